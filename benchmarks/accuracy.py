"""Accuracy against true quality, simulated on ICLR 2023's author graph with 30% responding."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from benchmarks.graphs import iclr_graph
from benchmarks.measure import print_table
from scoring.analysis.posterior import posterior
from scoring.analysis.simulation import AuthorGraph, Simulation, draw
from scoring.analysis.simulation.model import MEAN_QUALITY, QUALITY_SD
from scoring.analysis.simulation.outlook import errors, estimates
from scoring.mechanism import STRATEGIES

# Development and the tests use seeds below 1000.
SEEDS = range(9000, 9030)
ICLR_SCALE = np.array([1.0, 3, 5, 6, 8, 10])


@dataclass(frozen=True)
class Case:
    simulation: Simulation = field(default_factory=Simulation)
    quality: Callable[[np.random.Generator, int], np.ndarray] | None = None
    scale: np.ndarray | None = None


def skewed_quality(rng: np.random.Generator, papers: int) -> np.ndarray:
    """A gamma distribution of skewness 1.4, with the usual mean and spread."""
    return (MEAN_QUALITY + QUALITY_SD * (rng.gamma(2, size=papers) - 2) / np.sqrt(2)).clip(0, 10)


CASES = {
    "noisy rankings": Case(),
    "biased reviewers": Case(Simulation(setting="biased_reviewers")),
    "random rankings": Case(Simulation(setting="random_rankings")),
}
WRONG_MODEL = {
    "skewed quality": Case(quality=skewed_quality),
    "ICLR's uneven scale": Case(scale=ICLR_SCALE),
    "one review a paper": Case(Simulation(reviews_per_paper=1)),
    "one precise review a paper": Case(Simulation(reviews_per_paper=1, review_noise=0.4)),
    "a fifth of rankings reversed": Case(Simulation(reversed_rate=0.2)),
    "all rankings reversed": Case(Simulation(reversed_rate=1)),
    "30% of neighbours tied": Case(Simulation(tie_rate=0.3)),
}
PAPER = {
    "noisy rankings": ["0.55", "14.03%", "9.52%", "8.79%"],
    "biased reviewers": ["0.57", "23.54%", "22.71%", "18.49%"],
}
TARGETS = {
    "noisy rankings": ["14.03%", "at least 32%"],
    "biased reviewers": ["23.54%", "at least 52%"],
    "random rankings": ["", "within 1 point of shrinkage only"],
}


class Measured:
    """Every estimator's errors on the ranked papers, for each seed."""

    def __init__(self, case: Case, graph: AuthorGraph) -> None:
        self.mse: dict[str, list[float]] = defaultdict(list)
        self.found: dict[str, list[float]] = defaultdict(list)
        self.covered: list[float] = []
        for seed in SEEDS:
            self._measure(case, graph, replace(case.simulation, seed=seed))

    def _measure(self, case: Case, graph: AuthorGraph, simulation: Simulation) -> None:
        rng = simulation.random("quality")
        quality = case.quality(rng, graph.n_papers) if case.quality else None
        drawn = draw(simulation, graph, quality=quality)
        reviews, ranked = drawn.reviews, drawn.rankings.ranked
        if case.scale is not None:
            nearest = np.abs(drawn.impression[:, None] - case.scale).argmin(axis=1)
            reviews = replace(reviews, score=case.scale[nearest])
        for name, scores in estimates(reviews, drawn.rankings).items():
            mse, found = errors(scores[ranked], drawn.quality[ranked])
            self.mse[name].append(mse)
            self.found[name].append(found)
        low, high = posterior(reviews, drawn.rankings).interval(0.9)
        self.covered.append(np.mean(((low <= drawn.quality) & (drawn.quality <= high))[ranked]))

    def cut(self, name: str) -> str:
        cuts = 100 * (1 - np.divide(self.mse[name], self.mse["raw"]))
        return f"{cuts.mean():.1f}% ± {cuts.std(ddof=1) / np.sqrt(len(cuts)):.1f}"

    def posterior_cells(self) -> list[str]:
        found = " / ".join(f"{np.mean(self.found[name]):.1%}" for name in ("raw", "posterior"))
        coverage = f"{np.mean(self.covered):.1%}"
        return [self.cut("posterior"), self.cut("shrinkage_only"), coverage, found]


def main() -> None:
    graph = iclr_graph()
    results = {name: Measured(case, graph) for name, case in (CASES | WRONG_MODEL).items()}
    print(f"Cuts in MSE on ranked papers: mean ± standard error over {len(SEEDS)} seeds.")

    rows = []
    for name in CASES:
        if name in PAPER:
            rows.append([name, "the paper", *PAPER[name], ""])
        result = results[name]
        found = (f"{np.mean(result.found[each]):.1%}" for each in ("raw", "greedy"))
        raw = f"{np.mean(result.mse['raw']):.2f}"
        rows.append([name, "OpenRank", raw, *map(result.cut, STRATEGIES), " / ".join(found)])
    header = ["setting", "source", "raw MSE", "simple averaging", "greedy", "multi-owner"]
    print_table("The three strategies", [*header, "top 30% found, raw / greedy"], rows)

    columns = [
        "posterior",
        "shrinkage only",
        "90% intervals cover",
        "top 30% found, raw / posterior",
    ]
    print_table(
        "The posterior. Its intervals should cover 88-92%",
        ["setting", "the paper's best", "target", *columns],
        ([name, *TARGETS[name], *results[name].posterior_cells()] for name in CASES),
    )
    print_table(
        "The posterior where its model is wrong, with noisy rankings",
        ["case", "simple averaging", *columns],
        (
            [name, results[name].cut("simple_averaging"), *results[name].posterior_cells()]
            for name in WRONG_MODEL
        ),
    )


if __name__ == "__main__":
    main()
