"""Timing, peak memory and table printing for the benchmarks."""

import multiprocessing
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

OPENRANK = (sys.executable, "-m", "openrank")
MEGABYTE = 2**20

# A child's peak memory starts at its parent's, so commands are started from this small process.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


@dataclass(frozen=True)
class ProcessCost:
    seconds: float
    megabytes: float
    cpu_seconds: float


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """Call in a forked process, so that neither its settings nor its peak of memory carry over."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def best_seconds(
    work: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Return the shortest of several runs, which is the one least disturbed by other work."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    """Return the most that Python and NumPy allocate at once during a call."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / MEGABYTE
    finally:
        tracemalloc.stop()


def process_cost(*command: object, repeats: int = 1) -> ProcessCost:
    """Run a command, start-up included. Return its shortest time and peak resident memory."""
    launch = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    runs = []
    for _ in range(repeats):
        result = subprocess.run(launch, capture_output=True, text=True, check=False)
        if result.returncode:
            raise RuntimeError(result.stderr)
        runs.append(map(float, result.stdout.split()))
    seconds, resident, cpu_seconds = zip(*runs, strict=True)
    return ProcessCost(min(seconds), resident_megabytes(max(resident)), min(cpu_seconds))


def resident_megabytes(maxrss: float) -> float:
    return maxrss * (1 if sys.platform == "darwin" else 1024) / MEGABYTE


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print an aligned Markdown table, ready to paste into the docs."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        cells = (cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        print("|", " | ".join(cells), "|", flush=True)
