"""The files that a program chair takes to the review platform."""

from scoring.committee.listing import Paper, begin, live_submissions, papers_of
from scoring.committee.models import PlanRow
from scoring.committee.plans import TOOL, published_plan
from scoring.runs.ranked import ranked_papers
from surveys.conferences.paper_lists import as_number
from surveys.conferences.policy import Access, Action
from surveys.errors import OpenRankError
from surveys.rounds.tables import committee_rankings
from surveys.tables import spreadsheet_csv
from surveys.tables.hotcrp_tags import emergency_tags_csv

REVIEWERS_IF_RANKED, REVIEWERS_OTHERWISE = 3, 4
PAPER_COLUMNS = ("paper_id", "number", "title")


def initial_reviewers(access: Access) -> list[tuple[Paper, int]]:
    """Return how many reviewers each paper starts with. It needs no reviews."""
    begin(access, Action.DIRECT_REVIEW, f"{TOOL}: initial numbers downloaded", needs_scores=False)
    ranked = ranked_papers(committee_rankings(access.conference))
    return [
        (paper, REVIEWERS_IF_RANKED if paper.paper_id in ranked else REVIEWERS_OTHERWISE)
        for paper in _papers(access)
    ]


def initial_reviewers_csv(access: Access) -> bytes:
    rows = ((p.paper_id, p.number, p.title, count) for p, count in initial_reviewers(access))
    return spreadsheet_csv([*PAPER_COLUMNS, "reviewers"], rows)


def plan_csv(access: Access) -> bytes:
    rows = ((p.paper_id, p.number, p.title, band, extra) for p, band, extra in _published(access))
    return spreadsheet_csv([*PAPER_COLUMNS, "band", "extra_reviewers"], rows)


def plan_hotcrp_tags(access: Access) -> bytes:
    counts = []
    for paper, _, extra in _published(access):
        if (number := as_number(paper.label)) is None:
            raise OpenRankError(
                "HotCRP names papers by number, and these submissions were imported without "
                "numbers. Download the plain file instead."
            )
        counts.append((number, extra))
    return emergency_tags_csv(counts).encode()


def _papers(access: Access) -> list[Paper]:
    return papers_of(access.visible(live_submissions(access.conference), Action.DIRECT_REVIEW))


def _published(access: Access) -> list[tuple[Paper, str, int]]:
    begin(access, Action.DIRECT_REVIEW, f"{TOOL}: plan downloaded")
    if not (plan := published_plan(access.conference)):
        raise OpenRankError("Publish the plan first. A draft can still change.")
    rows = PlanRow.objects.filter(plan=plan).values_list("paper_id", "band", "extra")
    shares = {paper: (band, extra) for paper, band, extra in rows}
    return [(paper, *shares.get(paper.paper_id, ("", 0))) for paper in _papers(access)]
