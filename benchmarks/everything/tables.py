"""Printing the costs as Markdown."""

from collections import defaultdict

from benchmarks.everything.costs import ACTIONS, API, COMMANDS, FILES, LIBRARY, PAGES, Cost, Costs
from benchmarks.measure import print_table

TITLES = {
    PAGES: "Pages and admin lists. Target: growth of at most 5x. MB: allocated by the request",
    API: "API reads. Target: growth of at most 5x. MB: allocated by the request",
    FILES: "Downloads, whose size grows with the conference. MB: allocated by the request",
    ACTIONS: "Actions, which pages and API share, and their jobs. MB: the whole process",
    COMMANDS: "Commands, as whole processes",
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
    untimed = defaultdict(list)
    for (_, row), status in largest.items():
        if isinstance(status, int) and (FILES, row) not in largest:
            untimed[status].append(row)
    for status, names in sorted(untimed.items()):
        print(f"\nNot timed, since a GET is answered with {status}: {', '.join(names)}.")


def print_shapes(size: int, usual: Costs, odd: dict[str, Costs]) -> None:
    def slowdown(key: tuple[str, str]) -> float:
        times = [getattr(costs.get(key), "seconds", 0) for costs in (usual, *odd.values())]
        return max(times) / (times[0] + NOISE_SECONDS)

    timed = [key for key, cost in usual.items() if isinstance(cost, Cost)]
    worst = sorted(timed, key=slowdown, reverse=True)[:ODD_ROWS_SHOWN]
    print_table(
        f"Odd shapes at {size:,} submissions: the {len(worst)} of {len(timed)} rows that slow most",
        ["row", "usual", *odd],
        ([": ".join(key), *(_time(c.get(key)) for c in (usual, *odd.values()))] for key in worst),
    )


def _cells(sizes: list[int], costs: list[Cost | int | None], last: Cost) -> dict[str, str]:
    timed = [cost for cost in costs if isinstance(cost, Cost)]
    cells = {f"{size:,}": _time(cost) for size, cost in zip(sizes, costs, strict=True)}
    cells["growth"] = f"{last.seconds / timed[0].seconds:,.1f}x"
    if last.queries is not None:
        cells["queries"] = ", ".join(dict.fromkeys(str(cost.queries) for cost in timed))
    cells["MB"] = f"{last.megabytes:.{1 if last.megabytes < 10 else 0}f}"
    if last.longest_transaction is not None:
        cells["longest transaction"] = _time(Cost(last.longest_transaction))
    return cells


def _time(cost: Cost | int | None) -> str:
    if not isinstance(cost, Cost):
        return "-"
    if cost.seconds >= 1:
        return f"{cost.seconds:.1f} s"
    return f"{1000 * cost.seconds:.{1 if cost.seconds < 0.01 else 0}f} ms"
