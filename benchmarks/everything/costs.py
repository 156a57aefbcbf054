"""What a case is, and what a row costs."""

import re
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.measure import resident_megabytes

PAGES, API, ACTIONS = "pages", "api", "actions"  # These must not grow with the conference,
FILES, BULK, JOBS = "downloads", "bulk actions", "jobs"  # and these no faster than their input.
COMMANDS, LIBRARY = "commands", "library"
OFFERED = "offered"  # No table: by the name of each URL pattern, the methods that it answers.

REPEATS, REPEATS_WHEN_ODD, ENOUGH_SECONDS = 5, 3, 1


@dataclass
class Cost:
    seconds: float = 0
    megabytes: float = 0
    queries: int | None = None
    longest_transaction: float | None = None
    route: str = ""  # Such as "POST grant_role" or "openrank score".
    input_rows: int = 0


# By kind and row. In place of a cost stands the reason why there was nothing to time.
Costs = dict[tuple[str, str], Cost | str]


@dataclass(frozen=True)
class Case:
    """One simulated conference, and which rows to measure on it."""

    folder: Path
    simulation: dict[str, Any]
    rows: str
    uses_cpu_time: bool
    is_kept: bool
    shows_memory: bool  # Tracing allocations takes several times as long as the work.
    lists_routes: bool
    is_odd: bool  # In shape. To save time, it leaves out accounts and the installation's commands.

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def clock(self) -> Callable[[], float]:
        return time.process_time if self.uses_cpu_time else time.perf_counter

    def wants(self, kind: str, row: str) -> bool:
        return bool(re.search(self.rows, f"{kind}: {row}"))

    def input_rows(self, *tables: str) -> int:
        """The rows of these simulated tables or, by default, of them all."""
        paths = [self.files / f"{name}.csv" for name in tables] or self.files.glob("*.csv")
        return sum(map(_rows_in, paths))

    @contextmanager
    def timed(self) -> Iterator[Cost]:
        cost, start = Cost(), self.clock()
        yield cost
        cost.seconds = self.clock() - start
        cost.megabytes = resident_megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)

    def median(self, measure: Callable[[], Cost]) -> Cost:
        """The middle one of a few runs, or of fewer where they take long."""
        runs: list[Cost] = []
        end = time.perf_counter() + ENOUGH_SECONDS
        repeats = REPEATS_WHEN_ODD if self.is_odd else REPEATS
        while len(runs) < repeats and time.perf_counter() < end:
            runs.append(measure())
        return sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]


@cache
def _rows_in(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file) - 1
