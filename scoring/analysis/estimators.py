"""The estimators that the report compares. None reads the held-out reviews of a paper it scores."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from scoring.analysis.holdout import Estimator, Holdout, Shown
from scoring.analysis.posterior import fit_variances, posterior
from scoring.analysis.samples import incidence
from scoring.mechanism import STRATEGIES, Mechanism, Rankings, Reviews
from scoring.mechanism.arrays import Bools, Floats

LABELS = {
    "raw": "Raw scores",
    "simple_averaging": "Simple averaging",
    "greedy": "Greedy",
    "multi_owner": "Multi-owner",
    "shuffled_rankings": "Shuffled rankings",
    "shrinkage_only": "Shrinkage only",
    "posterior": "Posterior",
}


def raw(shown: Shown) -> Floats:
    return shown.raw


def isotonic(mechanism: Mechanism, strategy: str = "simple_averaging") -> Estimator:
    return lambda shown: mechanism.scores(shown.raw, strategy)


def shuffled(mechanism: Mechanism) -> Estimator:
    """Simple averaging, with each author's ranks dealt out afresh in every split."""

    def estimate(shown: Shown) -> Floats:
        ranks = mechanism.rankings.shuffled_ranks(shown.rng, len(shown.raw))
        return mechanism.scores(shown.raw, "simple_averaging", ranks=ranks)

    return estimate


def shrinkage(holdout: Holdout) -> Estimator:
    """Pull each score toward the mean, by as much as review noise warrants, with no rankings."""
    return _cross_fitted(holdout, None)


def posterior_mean(holdout: Holdout) -> Estimator:
    return _cross_fitted(holdout, holdout.rankings)


def _cross_fitted(holdout: Holdout, rankings: Rankings | None) -> Estimator:
    """Score each half of the ranked papers with variances that were fitted without it."""

    def among(papers: Bools) -> Rankings | None:
        return None if rankings is None else rankings.among(papers)

    parts = [
        (half, linked, among(linked), fit_variances(holdout.reviews.among(~half), among(~half)))
        for half, linked in _halves(holdout.mechanism)
        if half.any()
    ]

    def estimate(shown: Shown) -> Floats:
        result = shown.raw.copy()
        for half, linked, orders, variances in parts:
            # A batch of splits is one large conference, made of unconnected copies.
            score = shown.score[:, linked]
            count, n_papers, each = score.shape
            paper = np.repeat(np.arange(count * n_papers), each)
            copies = None if orders is None else _copies(orders, count)
            mean = posterior(Reviews.from_arrays(paper, score.ravel()), copies, variances).mean
            result[:, half] = mean.reshape(count, n_papers)[:, half[linked]]
        return result

    return estimate


def _halves(mechanism: Mechanism) -> list[tuple[Bools, Bools]]:
    """Split the ranked papers in two, and give each half with all that rankings link it to.

    Linked papers stay together, except that a web of most of the papers is split by its blocks.
    """
    rankings = mechanism.rankings
    first_paper = rankings.paper[rankings.starts][rankings.ranking]
    links = incidence(rankings.paper, first_paper, rankings.n_papers)
    links.resize(rankings.n_papers, rankings.n_papers)
    web, ranked = connected_components(links, directed=False)[1], rankings.ranked
    too_large = np.bincount(web)[web] > ranked.sum() / 2
    group = np.where(too_large, -2 - mechanism.blocks, web)
    side = np.full(len(web), -1)
    side[ranked] = np.unique(group[ranked], return_inverse=True)[1] % 2
    return [(side == each, np.isin(web, web[side == each])) for each in (0, 1)]


def _copies(rankings: Rankings, count: int) -> Rankings:
    paper = rankings.paper + rankings.n_papers * np.arange(count)[:, None]
    return Rankings(
        count * rankings.n_papers,
        np.arange(count * len(rankings)),
        np.tile(rankings.lengths, count),
        paper.ravel(),
        np.tile(rankings.rank, count),
    )


def strategies(holdout: Holdout) -> dict[str, Estimator]:
    return {"raw": raw, **{name: isotonic(holdout.mechanism, name) for name in STRATEGIES}}


def with_controls(holdout: Holdout) -> dict[str, Estimator]:
    return {
        **strategies(holdout),
        "shuffled_rankings": shuffled(holdout.mechanism),
        "shrinkage_only": shrinkage(holdout),
    }
