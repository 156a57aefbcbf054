"""Printing the costs as Markdown."""

from benchmarks.everything.costs import (
    ACTIONS,
    API,
    BULK,
    COMMANDS,
    FILES,
    JOBS,
    LIBRARY,
    PAGES,
    Cost,
    Costs,
)
from benchmarks.measure import print_table

ALLOCATED = "MB: allocated by the request"
ROLLED_BACK = f"each rolled back, so without its commit and its jobs. {ALLOCATED}"
TITLES = {
    PAGES: f"Pages and admin lists. {ALLOCATED}",
    API: f"API reads. {ALLOCATED}",
    ACTIONS: f"Small actions, {ROLLED_BACK}",
    BULK: f"Actions on the whole conference, {ROLLED_BACK}",
    FILES: f"Downloads. {ALLOCATED}",
    JOBS: "Actions done once for good, by their page, and their jobs. MB: the whole process",
    COMMANDS: "Commands, run once as whole processes",
    LIBRARY: "Library calls. MB: allocated by the call",
}
ODD_ROWS_SHOWN = 25
NOISE_SECONDS = 0.01


def print_sizes(by_size: dict[int, Costs]) -> None:
    largest = by_size[max(by_size)]
    for kind, title in TITLES.items():
        rows = []
        for key, last in largest.items():
            if key[0] == kind and isinstance(last, Cost):
                costs = [each.get(key) for each in by_size.values()]
                rows.append({kind: key[1]} | _cells(list(by_size), costs, last))
        if rows:
            print_table(title, list(rows[0]), (list(row.values()) for row in rows))


def print_shapes(size: int, usual: Costs, odd: dict[str, Costs]) -> None:
    def slowdown(key: tuple[str, str]) -> float:
        times = [getattr(costs.get(key), "seconds", 0) for costs in (usual, *odd.values())]
        return max(times) / (times[0] + NOISE_SECONDS)

    timed = [key for key, cost in usual.items() if isinstance(cost, Cost)]
    worst = sorted(timed, key=slowdown, reverse=True)[:ODD_ROWS_SHOWN]
    print_table(
        f"Odd shapes at {size:,} submissions: the {len(worst)} of {len(timed)} rows that slow most",
        ["row", "usual", *odd],
        (
            [": ".join(key), *(time_text(c.get(key)) for c in (usual, *odd.values()))]
            for key in worst
        ),
    )


def _cells(sizes: list[int], costs: list[Cost | str | None], last: Cost) -> dict[str, str]:
    timed = [cost for cost in costs if isinstance(cost, Cost)]
    cells = {f"{size:,}": time_text(cost) for size, cost in zip(sizes, costs, strict=True)}
    cells["growth"] = f"{last.seconds / timed[0].seconds:,.1f}x" if timed[1:] else "-"
    if last.queries is not None:
        cells["queries"] = ", ".join(dict.fromkeys(str(cost.queries) for cost in timed))
    cells["MB"] = f"{last.megabytes:.{1 if last.megabytes < 10 else 0}f}"
    if last.longest_transaction is not None:
        cells["longest transaction"] = time_text(Cost(last.longest_transaction))
    return cells


def time_text(cost: Cost | str | None) -> str:
    if not isinstance(cost, Cost):
        return "-"
    if cost.seconds >= 1:
        return f"{cost.seconds:.1f} s"
    return f"{1000 * cost.seconds:.{1 if cost.seconds < 0.01 else 0}f} ms"
