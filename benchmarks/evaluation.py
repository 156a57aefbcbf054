"""Time the evidence report: its splits against a SciPy loop, and its growth to 50,000 papers.

    python -m benchmarks.evaluation [FOLDER]

FOLDER holds the canonical files on which splits are timed, such as ICLR 2023's. Without it, they
are timed on a simulated conference of 5,000 papers.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import loops
from benchmarks.measure import OPENRANK, best_seconds, process_cost
from scoring.analysis import estimators
from scoring.analysis.holdout import Holdout
from scoring.analysis.simulation import Simulation, simulate
from scoring.analysis.study import Study
from scoring.mechanism import STRATEGIES
from surveys.tables import read_folder

SPLITS = 100
SIZES = (5_000, 50_000)


def errors_by_loop(holdout: Holdout, orders: dict[str, list[loops.Ranking]]) -> list[float]:
    ranked, errors = holdout.rankings.ranked, np.zeros(len(STRATEGIES))
    for shown, proxies in holdout.splits(SPLITS, seed=0):
        for raw, proxy in zip(shown.raw, proxies, strict=True):
            fits = [loops.averaged(raw, orders[name]) for name in STRATEGIES]
            errors += ((np.array(fits) - proxy)[:, ranked] ** 2).mean(axis=1)
    return list(errors / SPLITS)


def errors_by_openrank(study: Study) -> list[float]:
    holdout = Holdout.of(study.reviews, study.rankings, study.papers)
    trial = holdout.run(estimators.strategies(holdout), splits=SPLITS, seed=0)
    return [trial.errors[name].squared.mean() for name in STRATEGIES]


def main() -> None:
    tables = read_folder(sys.argv[1]) if sys.argv[1:] else simulate(Simulation(papers=SIZES[0]))
    study = Study(tables, SPLITS, seed=0)
    rankings, found, expected = study.holdout().rankings, [], []
    papers, ranks = (
        np.split(each, rankings.starts[1:]) for each in (rankings.paper, rankings.rank)
    )
    orders = loops.segments(list(zip(papers, ranks, strict=True)))  # The loop gets these for free.
    once = partial(best_seconds, repeats=1, clock=time.process_time)
    ours = once(lambda: found.extend(errors_by_openrank(study)))
    theirs = once(lambda: expected.extend(errors_by_loop(study.holdout(), orders)))
    np.testing.assert_allclose(found, expected)
    print(f"{SPLITS} splits of three strategies on {len(study.rankings):,} rankings, same errors:")
    print(f"  OpenRank {ours:.2f} s, SciPy loop {theirs:.2f} s: {theirs / ours:.0f}x (target 10x)")

    print("openrank evaluate as a whole process, on simulated conferences with every table:")
    seconds = []
    for papers in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            options = ["--papers", str(papers), "--arms", "--tie-rate", "0.1", "--seed", "1"]
            process_cost(*OPENRANK, "simulate", *options, "--out", folder)
            cost = process_cost(*OPENRANK, "evaluate", folder, "--out", Path(folder, "report"))
        cpu, peak = cost.cpu_seconds, cost.megabytes
        seconds.append(cpu)
        print(f"  {papers:>6,} papers: {cpu:5.1f} s, {peak:4.0f} MB (target: under 1,000 MB)")
    print(f"  {seconds[1] / seconds[0]:.1f}x the time for {SIZES[1] // SIZES[0]}x the papers")


if __name__ == "__main__":
    main()
