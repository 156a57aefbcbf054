"""Responses as canonical tables. Nothing else outside this app reads what authors answered."""

from collections.abc import Iterable

from surveys.conferences.models import Conference
from surveys.rounds.models import Arm, Response, Round
from surveys.tables import Table, Tables


def committee_rankings(conference: Conference) -> Table:
    """Return the rankings that may reach the committee, in the order of the lottery.

    They are the advisory arm's, from the first round, once it has closed. Leaving the research
    data does not remove one, or leaving would be a way to move scores.
    """
    responses = Response.objects.filter(
        round__conference=conference,
        round__number=Round.FIRST,
        round__closed_at__isnull=False,
        arm=Arm.ADVISORY,
    )
    if not conference.advises_committee:
        responses = responses.none()
    return _rankings(conference, responses.values_list("address", "round__number", "tiers"))


def research_tables(conference: Conference) -> Tables:
    """Return what closed rounds give to research, without the authors who have left it."""
    responses = Response.objects.filter(
        round__conference=conference, round__closed_at__isnull=False, left_research=False
    )
    rows = responses.values_list("address", "round__number", "tiers")
    return {"rankings": _rankings(conference, rows)}


def _rankings(conference: Conference, rows: Iterable[tuple[str, int, list[list[str]]]]) -> Table:
    in_order = sorted(rows, key=lambda row: (row[1], conference.lottery(row[0])))
    cells = [
        (address, paper, rank, number)
        for address, number, tiers in in_order
        for rank, tier in enumerate(tiers, start=1)
        for paper in sorted(tier)
    ]
    names = ("author_id", "paper_id", "rank", "round")
    return Table("rankings", {name: [row[i] for row in cells] for i, name in enumerate(names)})
