"""Which ranked papers get emergency reviewers.

Method: Su et al., arXiv:2408.13430. By the size of the residual, the top 30% get two more
reviewers, the next 40% one and the rest none.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import fsum, inf, log

from scoring.committee.models import Band
from scoring.runs.decimals import tenths

TOP_SHARE, HELPED_SHARE = 0.3, 0.7
EXTRA = {Band.TOP: 2, Band.MIDDLE: 1, Band.BOTTOM: 0}
MOST_EXTRA = max(EXTRA.values())

Urgency = tuple[int, float, float, int]


@dataclass(frozen=True)
class Candidate:
    paper_id: str
    urgency: Urgency
    reviews_in: int


def urgency(residual: float, reviews: Sequence[Sequence[float | None]], ticket: int) -> Urgency:
    """Return a key that sorts the neediest paper first, and is blind to the residual's sign.

    The residual counts to one decimal, or trying budgets would tell a chair the next one. Ties go
    to the lower mean confidence, then the higher variance of the scores, then the lottery.
    """
    scores = [score for score, _ in reviews if score is not None]
    stated = [confidence for _, confidence in reviews if confidence is not None]
    mean = fsum(scores) / len(scores)
    variance = fsum((score - mean) ** 2 for score in scores) / len(scores)
    confidence = fsum(stated) / len(stated) if stated else inf
    return -tenths(abs(residual)), round(confidence, 9), -round(variance, 9), ticket


def allocate(
    candidates: Sequence[Candidate], *, outside: Collection[str] = (), budget: int | None = None
) -> list[tuple[Band, int]]:
    """Return each candidate's band and number of extra reviewers.

    Papers `outside` are measured against the cut-offs of the others, and move neither these nor
    the budget. So totals over the others say nothing about them. There must be some others.
    """
    scale = sorted(each.urgency for each in candidates if each.paper_id not in outside)
    quantiles = [(bisect_left(scale, each.urgency) + 0.5) / len(scale) for each in candidates]
    bands = [_band(quantile) for quantile in quantiles]
    if budget is None:
        return [(band, EXTRA[band]) for band in bands]
    bids = [_bids(each, quantile) for each, quantile in zip(candidates, quantiles, strict=True)]
    counted = sorted(
        bid
        for each, own in zip(candidates, bids, strict=True)
        if each.paper_id not in outside
        for bid in own
    )
    won = counted[:budget]
    return [
        (band, sum(bid <= won[-1] for bid in own) if won else 0)
        for band, own in zip(bands, bids, strict=True)
    ]


def _band(quantile: float) -> Band:
    if quantile < TOP_SHARE:
        return Band.TOP
    return Band.MIDDLE if quantile < HELPED_SHARE else Band.BOTTOM


def _bids(candidate: Candidate, quantile: float) -> list[tuple[float, Urgency]]:
    """Price a paper's next reviews. A budget buys the cheapest.

    The method gives a fourth review to 70% of papers and a fifth to 30%, so each review that a
    paper has makes its next one 7/3 times as dear. With three reviews everywhere and a budget of
    one a paper, this is the method's own plan.
    """
    step = log(HELPED_SHARE / TOP_SHARE)
    held = range(candidate.reviews_in, candidate.reviews_in + MOST_EXTRA)
    return [(log(quantile) + step * count, candidate.urgency) for count in held]
