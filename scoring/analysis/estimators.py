"""The estimators that the report compares. None reads the held-out reviews of a paper it scores."""

import numpy as np

from scoring.analysis.holdout import Estimator, Holdout, Shown
from scoring.analysis.posterior import fit_variances, posterior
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


def halves(holdout: Holdout) -> tuple[Bools, Bools]:
    """Split the ranked papers in two, keeping blocks whole so that each half has rankings."""
    blocks, ranked = holdout.mechanism.blocks, holdout.rankings.ranked
    even = np.unique(blocks, return_inverse=True)[1] % 2 == 0
    return ranked & even, ranked & ~even


def shrinkage(holdout: Holdout) -> Estimator:
    """Pull each score toward the mean, by as much as review noise warrants, with no rankings."""
    return _cross_fitted(holdout, None)


def posterior_mean(holdout: Holdout) -> Estimator:
    return _cross_fitted(holdout, holdout.rankings)


def _cross_fitted(holdout: Holdout, rankings: Rankings | None) -> Estimator:
    """Score each half of the ranked papers with variances that were fitted without it."""
    ranked = holdout.rankings.ranked
    fits = [
        (
            half[ranked],
            fit_variances(holdout.reviews.among(~half), rankings and rankings.among(~half)),
        )
        for half in halves(holdout)
    ]
    of_ranked = rankings and rankings.among(ranked)

    def estimate(shown: Shown) -> Floats:
        # A batch of splits is one large conference, made of unconnected copies.
        score = shown.score[:, ranked]
        count, n_papers, each = score.shape
        reviews = Reviews.from_arrays(np.repeat(np.arange(count * n_papers), each), score.ravel())
        copies = of_ranked and _copies(of_ranked, count)
        first, second = (posterior(reviews, copies, fit).mean.reshape(count, -1) for _, fit in fits)
        result = shown.raw.copy()
        result[:, ranked] = np.where(fits[0][0], first, second)
        return result

    return estimate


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
