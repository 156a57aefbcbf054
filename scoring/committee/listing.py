"""What the committee's lists share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.paginator import Page
from django.db import transaction
from django.db.models import QuerySet

from scoring.runs.models import PAPER_ORDER
from surveys.conferences import audit
from surveys.conferences.models import Conference, Submission
from surveys.conferences.paging import TwoEndedPaginator
from surveys.conferences.policy import Access, Action

Row = TypeVar("Row")
PAGE_SIZE = 50


@dataclass(frozen=True)
class Paper:
    paper_id: str
    number: int | None
    title: str

    @property
    def label(self) -> str:
        return self.paper_id if self.number is None else str(self.number)


@dataclass(frozen=True)
class Listing(Generic[Row]):
    """One page of a list."""

    rows: list[Row]
    count: int
    page: int
    pages: int

    @classmethod
    def of(cls, page: Page, rows: Iterable[Row]) -> "Listing[Row]":
        return cls(list(rows), page.paginator.count, page.number, page.paginator.num_pages)


def page_of(rows: QuerySet[Any], number: int | str, count: int | None = None) -> Page:
    """Return that page or, where there is none such, the first or the last."""
    paginator = TwoEndedPaginator(rows, PAGE_SIZE)
    if count is not None:  # Saves counting again.
        paginator.count = count
    return paginator.get_page(number)


def begin(access: Access, action: Action, tool: str, *, needs_scores: bool = True) -> None:
    """Ask the policy, and audit.

    Organizers read the log, so an entry names the tool and no more. Even the kind of step, such
    as handling a flag, would tell on a chair who has few papers.
    """
    access.require(action)
    is_empty = needs_scores and not access.conference.runs.exists()
    # A page with nothing on it yet must not bar reopening a round that was closed by mistake.
    access.audit("committee view, no scores yet" if is_empty else audit.COMMITTEE_VIEW, tool)


@contextmanager
def changing(access: Access, action: Action, tool: str) -> Iterator[None]:
    """A transaction under the conference's lock. A refusal tells something, so it stays audited."""
    begin(access, action, tool)
    with transaction.atomic():
        access.conference.lock()
        access.require(action)
        yield


def live_submissions(conference: Conference) -> QuerySet[Submission]:
    return Submission.live(conference.batches).order_by(*PAPER_ORDER)


def papers_of(submissions: QuerySet[Submission]) -> list[Paper]:
    return [Paper(*row) for row in submissions.values_list("paper_id", "number", "title")]
