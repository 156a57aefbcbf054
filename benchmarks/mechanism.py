"""The mechanism against loops that call SciPy once per ranking, with every author responding."""

import numpy as np

from benchmarks import loops
from benchmarks.graphs import iclr_graph
from benchmarks.measure import best_seconds, peak_megabytes, print_table
from scoring.analysis.simulation import Simulation, draw
from scoring.mechanism import Mechanism, Rankings


def compare(copies: int) -> list[list[str]]:
    drawn = draw(Simulation(seed=7001, response_rate=1, tie_rate=0.1), iclr_graph(copies))
    raw, given = drawn.reviews.raw_scores(), drawn.rankings
    # Both sides start from arrays in which no ranking is sorted yet.
    order = np.lexsort((given.paper, given.ranking))
    paper, rank = given.paper[order], given.rank[order]
    cuts = given.starts[1:]
    by_author = list(zip(np.split(paper, cuts), np.split(rank, cuts), strict=True))

    def mechanism() -> Mechanism:
        return Mechanism(Rankings.from_arrays(given.ranking, paper, rank, len(raw)))

    contests = {
        "simple averaging": (
            lambda: [mechanism().scores(raw, "simple_averaging")],
            lambda: [loops.averaged(raw, by_author)],
            "20x",
        ),
        "all three strategies": (
            lambda: list(mechanism().all_scores(raw).values()),
            lambda: list(loops.all_scores(raw, by_author).values()),
            "5x",
        ),
    }
    rows = []
    for name, (ours, theirs, target) in contests.items():
        np.testing.assert_allclose(ours(), theirs(), rtol=0, atol=1e-9)
        fast, slow = best_seconds(ours, 15), best_seconds(theirs)
        times = [f"{fast * 1000:.1f} ms", f"{slow * 1000:.0f} ms", f"{slow / fast:.1f}x", target]
        rows.append([name, f"{len(raw):,}", *times, f"{peak_megabytes(ours):.0f} MB"])
    return rows


if __name__ == "__main__":
    print_table(
        "The mechanism on ICLR 2023's author graph, and on ten copies of it",
        ["work", "papers", "OpenRank", "loop", "ratio", "target", "allocated"],
        compare(1) + compare(10),
    )
