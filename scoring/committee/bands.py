"""What an area chair sees. Nothing here reads a score, so nothing can give away a sign."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from scoring.committee.listing import (
    Listing,
    Paper,
    begin,
    changing,
    live_submissions,
    page_of,
    papers_of,
)
from scoring.committee.models import Band, PlanRow
from scoring.committee.oversight import NoSuchPaper
from scoring.committee.plans import published_plan
from surveys.conferences.policy import Access, Action

TOOL = "Area chair's papers"


@dataclass(frozen=True)
class BandedPaper(Paper):
    band: Band | None  # None before the plan is published, and for a paper outside it.
    extra: int | None  # None before the plan is published.


@dataclass(frozen=True)
class RequestedPaper(Paper):
    asked_at: datetime


@dataclass(frozen=True)
class AreaView:
    is_published: bool
    requests: list[RequestedPaper]
    listing: Listing[BandedPaper]


def area_view(access: Access, *, page: int | str = 1) -> AreaView:
    begin(access, Action.SEE_BANDS, TOOL)
    conference = access.conference
    own = access.visible(live_submissions(conference), Action.SEE_BANDS)
    shown, plan = page_of(own, page), published_plan(conference)
    rows = PlanRow.objects.filter(plan=plan, paper_id__in=[paper.paper_id for paper in shown])
    shares: dict[str, tuple[Band | None, int | None]] = {
        row.paper_id: (Band(row.band), row.extra) for row in rows
    }
    no_share = (None, 0 if plan else None)
    papers = [
        BandedPaper(
            paper.paper_id, paper.number, paper.title, *shares.get(paper.paper_id, no_share)
        )
        for paper in shown
    ]

    waiting = access.visible(conference.look_requests.filter(done_at=None), Action.SEE_BANDS)
    asked = dict(waiting.values_list("paper_id", "asked_at"))
    requests = [
        RequestedPaper(paper.paper_id, paper.number, paper.title, asked[paper.paper_id])
        for paper in papers_of(own.filter(paper_id__in=waiting.values("paper_id")))
        if paper.paper_id in asked
    ]
    return AreaView(plan is not None, requests, Listing.of(shown, papers))


def mark_looked_again(access: Access, paper_id: str) -> None:
    """Tell the senior chairs that a request has been met."""
    with changing(access, Action.SEE_BANDS, TOOL):
        requests = access.visible(access.conference.look_requests.all(), Action.SEE_BANDS)
        if not requests.filter(paper_id=paper_id).update(done_at=timezone.now()):
            raise NoSuchPaper
