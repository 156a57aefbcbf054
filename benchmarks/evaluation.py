"""Time the evidence report: its splits against a SciPy loop, and its growth to 50,000 papers.

    python -m benchmarks.evaluation [FOLDER]

FOLDER holds the canonical files on which splits are timed, such as ICLR 2023's. Without it, they
are timed on a simulated conference of 5,000 papers.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.optimize import isotonic_regression

from scoring.analysis import estimators
from scoring.analysis.holdout import Holdout
from scoring.analysis.simulation import Simulation, simulate
from scoring.analysis.study import Study
from scoring.mechanism import STRATEGIES
from scoring.mechanism.arrays import Floats, Ints
from surveys.tables import read_folder

SPLITS = 100
SIZES = (5_000, 50_000)

Order = tuple[Ints, Ints]


def orders_by_strategy(holdout: Holdout) -> dict[str, list[Order]]:
    """List each projection's (papers, ranks), so that the loop need not find blocks itself."""
    rankings, blocks = holdout.rankings, holdout.mechanism.blocks
    sizes = np.bincount(blocks[blocks >= 0])
    orders: dict[str, list[Order]] = {name: [] for name in STRATEGIES}
    cuts = rankings.starts[1:]
    each = zip(np.split(rankings.paper, cuts), np.split(rankings.rank, cuts), strict=True)
    for position, (papers, ranks) in enumerate(each):
        orders["simple_averaging"].append((papers, ranks))
        for block in set(blocks[papers].tolist()) - {-1}:
            inside = blocks[papers] == block
            if inside.sum() == sizes[block]:
                orders["multi_owner"].append((papers[inside], ranks[inside]))
            if block == position:
                orders["greedy"].append((papers[inside], ranks[inside]))
    return orders


def fit_by_loop(raw: Floats, orders: list[Order]) -> Floats:
    total, count = np.zeros(len(raw)), np.zeros(len(raw))
    for papers, ranks in orders:
        best_first = papers[np.lexsort((-raw[papers], ranks))]
        total[best_first] += isotonic_regression(raw[best_first], increasing=False).x
        count[best_first] += 1
    return np.where(count > 0, total / np.maximum(count, 1), raw)


def errors_by_loop(holdout: Holdout, orders: dict[str, list[Order]]) -> list[float]:
    ranked, errors = holdout.rankings.ranked, np.zeros(len(STRATEGIES))
    for shown, proxies in holdout.splits(SPLITS, seed=0):
        for raw, proxy in zip(shown.raw, proxies, strict=True):
            fits = [fit_by_loop(raw, orders[name]) for name in STRATEGIES]
            errors += ((np.array(fits) - proxy)[:, ranked] ** 2).mean(axis=1)
    return list(errors / SPLITS)


def errors_by_openrank(study: Study) -> list[float]:
    holdout = Holdout.of(study.reviews, study.rankings, study.papers)
    trial = holdout.run(estimators.strategies(holdout), splits=SPLITS, seed=0)
    return [trial.errors[name].squared.mean() for name in STRATEGIES]


def timed(work: Callable[[], list[float]]) -> tuple[float, list[float]]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def run_command(*arguments: str) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of one `openrank` process."""
    command = [sys.executable, "-m", "openrank", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"openrank {arguments[0]} failed.")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 1e6


def main() -> None:
    tables = read_folder(sys.argv[1]) if sys.argv[1:] else simulate(Simulation(papers=SIZES[0]))
    study = Study(tables, SPLITS, seed=0)
    orders = orders_by_strategy(study.holdout())
    ours, found = timed(lambda: errors_by_openrank(study))
    theirs, expected = timed(lambda: errors_by_loop(study.holdout(), orders))
    np.testing.assert_allclose(found, expected)
    print(f"{SPLITS} splits of three strategies on {len(study.rankings):,} rankings, same errors:")
    print(f"  OpenRank {ours:.2f} s, SciPy loop {theirs:.2f} s: {theirs / ours:.0f}x (target 10x)")

    print("openrank evaluate as a whole process, on simulated conferences with every table:")
    seconds = []
    for papers in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            options = ["--papers", str(papers), "--arms", "--tie-rate", "0.1", "--seed", "1"]
            run_command("simulate", *options, "--out", folder)
            cpu, peak = run_command("evaluate", folder, "--out", str(Path(folder, "report")))
        seconds.append(cpu)
        print(f"  {papers:>6,} papers: {cpu:5.1f} s, {peak:4.0f} MB (target: under 1,000 MB)")
    print(f"  {seconds[1] / seconds[0]:.1f}x the time for {SIZES[1] // SIZES[0]}x the papers")


if __name__ == "__main__":
    main()
