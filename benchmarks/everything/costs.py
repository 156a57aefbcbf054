"""What a case is, what a row costs, and the process of its own in which it is measured."""

import multiprocessing
import re
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.measure import resident_megabytes

PAGES, API, FILES = "pages", "api", "downloads"
ACTIONS, COMMANDS, LIBRARY = "actions", "commands", "library"


@dataclass
class Cost:
    seconds: float = 0
    megabytes: float = 0
    queries: int | None = None
    longest_transaction: float | None = None


# By kind and row. In place of a cost stands the HTTP status of a URL that gave nothing to time.
Costs = dict[tuple[str, str], Cost | int]


@dataclass(frozen=True)
class Case:
    """One simulated conference, and which rows to measure on it."""

    name: str
    folder: Path
    simulation: dict[str, Any] = field(default_factory=dict)
    rows: str = ""
    uses_cpu_time: bool = False
    is_kept: bool = False

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def clock(self) -> Callable[[], float]:
        return time.process_time if self.uses_cpu_time else time.perf_counter

    def wants(self, kind: str, row: str) -> bool:
        return bool(re.search(self.rows, f"{kind}: {row}"))

    @contextmanager
    def timed(self) -> Iterator[Cost]:
        cost, start = Cost(), self.clock()
        yield cost
        cost.seconds = self.clock() - start
        cost.megabytes = resident_megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """Call in a forked process, so that no peak of memory carries over to the next row."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()
