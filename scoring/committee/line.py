"""The acceptance line. It rests on raw scores alone, so it says nothing about any ranking."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from django.db import transaction

from scoring.committee.listing import begin
from scoring.committee.models import LineSetting
from scoring.runs.decimals import tenths
from scoring.runs.models import Run
from surveys.conferences.policy import Access, Action
from surveys.errors import OpenRankError


@dataclass(frozen=True)
class Line:
    """A paper is on the side of acceptance if its score, to one decimal, is at least this."""

    tenths: int
    source: Literal["score", "rate", "recommendations"]
    percent: float | None = None

    @property
    def score(self) -> float:
        return self.tenths / 10


def acceptance_line(run: Run) -> Line | None:
    """Return the chairs' line or, until they set one, that of the share recommended so far."""
    setting = LineSetting.objects.filter(conference=run.conference_id).first()
    if setting and setting.score_tenths is not None:
        return Line(setting.score_tenths, "score")
    if not run.raw_counts:
        return None
    if setting and setting.percent is not None:
        return Line(_cut(run.raw_counts, setting.percent / 100), "rate", setting.percent)
    if share := run.recommended_share:
        return Line(_cut(run.raw_counts, share), "recommendations", 100 * share)
    return None


def line_setting(access: Access) -> dict[str, float | None]:
    """Return what `set_line` was last given."""
    begin(access, Action.DIRECT_REVIEW, "Acceptance line")
    setting = LineSetting.objects.filter(conference=access.conference).first() or LineSetting()
    score = None if setting.score_tenths is None else setting.score_tenths / 10
    return {"score": score, "percent": setting.percent}


@transaction.atomic
def set_line(access: Access, *, score: float | None = None, percent: float | None = None) -> None:
    """Put the line at a score, or at a target acceptance rate. Give neither for the default."""
    conference = access.conference
    conference.lock()
    access.require(Action.DIRECT_REVIEW)
    if score is not None and percent is not None:
        raise OpenRankError("Give a score or an acceptance rate, not both.")
    lowest, highest = conference.lowest_score, conference.highest_score
    if score is not None and not lowest <= score <= highest:
        raise OpenRankError(f"The line must lie on the review scale, {lowest:g} to {highest:g}.")
    if score is not None and round(score, 1) != score:
        raise OpenRankError("Scores are compared to one decimal. Give the line to one decimal too.")
    if percent is not None and not 1 <= percent <= 99:
        raise OpenRankError("Give the acceptance rate as a percentage from 1 to 99, such as 25.")
    LineSetting.objects.update_or_create(
        conference=conference,
        defaults={"score_tenths": None if score is None else tenths(score), "percent": percent},
    )
    # Not the value: a chair may have picked it by looking at isotonic scores.
    access.audit("acceptance line set")


def _cut(raw_counts: list[list[int]], share: float) -> int:
    """Return the raw score at or above which the share of papers comes nearest to `share`."""
    scores, counts = zip(*raw_counts, strict=True)
    target = share * sum(counts)
    cuts = zip(scores, accumulate(counts), strict=True)
    return min(cuts, key=lambda cut: abs(cut[1] - target))[0]
