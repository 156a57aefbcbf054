"""What to expect of a conference like the simulated one, measured against the true qualities."""

from dataclasses import dataclass, replace

import numpy as np

from scoring.analysis.orders import top_found
from scoring.analysis.posterior import fit_variances, posterior
from scoring.analysis.simulation.graph import AuthorGraph
from scoring.analysis.simulation.model import draw
from scoring.analysis.simulation.options import Simulation
from scoring.mechanism import Mechanism, Rankings, Reviews
from scoring.mechanism.arrays import Floats

# Small conferences vary most, so they are drawn most often.
PAPERS_IN_ALL, MOST_DRAWS = 30_000, 40


@dataclass(frozen=True)
class Accuracy:
    """One estimator on the ranked papers: a value for each draw that had any."""

    mse: Floats
    top_found: Floats
    """The share of the true top 30% that are in the estimator's top 30%."""


@dataclass(frozen=True)
class Expectations:
    papers: int
    draws: int
    rankings: float
    ranked_papers: float
    accuracy: dict[str, Accuracy]
    """By estimator, `raw` included. Empty if no draw had a ranking."""

    def mse_reduction(self, estimator: str) -> float:
        raw = self.accuracy["raw"].mse.mean()
        return float(1 - self.accuracy[estimator].mse.mean() / raw) if raw else 0.0

    def draws_better_than_raw(self, estimator: str) -> int:
        return int(np.sum(self.accuracy[estimator].mse < self.accuracy["raw"].mse))


def expectations(
    simulation: Simulation, graph: AuthorGraph | None = None, *, draws: int | None = None
) -> Expectations:
    """Draw the conference with consecutive seeds, starting at its own, and score each draw."""
    papers = simulation.papers if graph is None else graph.n_papers
    draws = draws or max(1, min(MOST_DRAWS, PAPERS_IN_ALL // papers))
    counts, measured = [], dict[str, list[tuple[float, float]]]()
    for seed in range(simulation.seed, simulation.seed + draws):
        drawn = draw(replace(simulation, seed=seed), graph)
        ranked = drawn.rankings.ranked
        counts.append((len(drawn.rankings), ranked.sum()))
        if ranked.any():
            for name, scores in estimates(drawn.reviews, drawn.rankings).items():
                measured.setdefault(name, []).append(errors(scores[ranked], drawn.quality[ranked]))
    accuracy = {name: Accuracy(*np.transpose(rows)) for name, rows in measured.items()}
    rankings, ranked_papers = np.mean(counts, axis=0).tolist()
    return Expectations(papers, draws, rankings, ranked_papers, accuracy)


def estimates(reviews: Reviews, rankings: Rankings) -> dict[str, Floats]:
    raw, variances = reviews.raw_scores(), fit_variances(reviews, rankings)
    return {
        "raw": raw,
        **Mechanism(rankings).all_scores(raw),
        "shrinkage_only": posterior(reviews, None, variances).mean,
        "posterior": posterior(reviews, rankings, variances).mean,
    }


def errors(scores: Floats, quality: Floats) -> tuple[float, float]:
    """Return the MSE, and the share of the true top papers found. Tied scores share the places."""
    return float(np.mean((scores - quality) ** 2)), top_found(scores, quality)
