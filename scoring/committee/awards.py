"""The award check: where their authors placed the papers of a short list, without names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.contrib.humanize.templatetags.humanize import apnumber, ordinal
from django.db import transaction
from django.db.models import Exists, OuterRef

from scoring.committee.listing import Paper, begin, live_submissions, papers_of
from scoring.committee.models import Nominee
from scoring.committee.oversight import NoSuchPaper
from surveys.conferences.models import Batch, Conference, Decision
from surveys.conferences.paper_lists import find_papers
from surveys.conferences.policy import Access, Action
from surveys.errors import OpenRankError
from surveys.rounds.tables import committee_rankings
from surveys.tables import Table

TOOL = "Award check"
SUBMISSIONS_PER_NOMINEE, FEWEST_NOMINEES, MOST_NOMINEES = 20, 3, 50
PLACES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


@dataclass(frozen=True)
class Placing:
    place: int  # One more than the papers ranked strictly above.
    tied: int  # The papers in that place, this one included.
    length: int

    @property
    def is_low(self) -> bool:
        """Whether the author put more of their papers above this one than below it."""
        above = self.place - 1
        return above > self.length - above - self.tied

    def __str__(self) -> str:
        place = PLACES[self.place - 1] if self.place <= len(PLACES) else ordinal(self.place)
        return f"{'joint ' if self.tied > 1 else ''}{place} of {apnumber(self.length)}"


@dataclass(frozen=True)
class NominatedPaper(Paper):
    placings: list[Placing]

    @property
    def is_flagged(self) -> bool:
        return any(placing.is_low for placing in self.placings)


@dataclass(frozen=True)
class Shortlist:
    limit: int  # How much of it is used is not shown: that would count hidden nominees.
    papers: list[NominatedPaper]


def shortlist(access: Access) -> Shortlist:
    begin(access, Action.CHECK_AWARDS, TOOL, needs_scores=False)
    conference = access.conference
    nominees = access.visible(conference.nominees.filter(is_listed=True), Action.CHECK_AWARDS)
    placings = dict(nominees.values_list("paper_id", "placings"))
    submissions = live_submissions(conference).filter(paper_id__in=placings)
    papers = [
        NominatedPaper(
            paper.paper_id,
            paper.number,
            paper.title,
            [Placing(*placing) for placing in placings[paper.paper_id]],
        )
        for paper in papers_of(submissions)
    ]
    return Shortlist(shortlist_limit(conference), papers)


def shortlist_limit(conference: Conference) -> int:
    """Count the submissions as they were when the round closed, so no import can raise it."""
    batch = Batch.objects.filter(pk=conference.batches_at_close.get("submissions", 0)).first()
    share = (batch.row_count if batch else 0) // SUBMISSIONS_PER_NOMINEE
    return max(FEWEST_NOMINEES, min(share, MOST_NOMINEES))


def nominate(access: Access, names: Sequence[str]) -> None:
    """Add papers, by id, number or range, to the shortlist: all of them, or none."""
    conference = access.conference
    begin(access, Action.CHECK_AWARDS, TOOL, needs_scores=False)
    limit = shortlist_limit(conference)
    too_many = OpenRankError(
        f"At most {limit} papers can ever be checked in this conference, counting those that "
        "were removed and those that other chairs entered. Nothing was added."
    )
    rejected = Decision.objects.current(conference).filter(accepted=False)
    eligible = live_submissions(conference).filter(
        ~Exists(rejected.filter(paper_id=OuterRef("paper_id")))
    )
    visible = access.visible(eligible, Action.CHECK_AWARDS)
    papers = find_papers(visible, names, noun="accepted paper that you may check")
    if len(papers) > limit:
        raise too_many
    placings = _placings(committee_rankings(conference), papers)
    with transaction.atomic():
        conference.lock()
        access.require(Action.CHECK_AWARDS)
        earlier = set(conference.nominees.values_list("paper_id", flat=True))
        if papers - earlier and len(papers | earlier) > limit:
            raise too_many
        conference.nominees.filter(paper_id__in=papers).update(is_listed=True)
        Nominee.objects.bulk_create(
            Nominee(conference=conference, paper_id=paper, placings=sorted(placings[paper]))
            for paper in papers - earlier
        )
        access.audit("award shortlist changed")


@transaction.atomic
def remove_nominee(access: Access, paper_id: str) -> None:
    """Take a paper off the list. It has been seen, so it still counts toward the limit."""
    nominees = access.visible(access.conference.nominees.all(), Action.CHECK_AWARDS)
    if not nominees.filter(paper_id=paper_id).update(is_listed=False):
        raise NoSuchPaper
    access.audit("award shortlist changed")


def _placings(rankings: Table, papers: Collection[str]) -> dict[str, list[tuple[int, int, int]]]:
    entries = [row for row in rankings.rows("author_id", "paper_id", "rank") if row[1] in papers]
    tiers: dict[str, Counter[int]] = {author: Counter() for author, _, _ in entries}
    for author, rank in rankings.rows("author_id", "rank"):
        if author in tiers:
            tiers[author][rank] += 1
    placings = defaultdict(list)
    for author, paper, rank in entries:
        sizes = tiers[author]
        if sizes.total() > 1:
            above = sum(size for other, size in sizes.items() if other < rank)
            placings[paper].append((above + 1, sizes[rank], sizes.total()))
    return placings
