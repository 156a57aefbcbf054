"""Drawing the authors of a randomized conference into the research and the advisory arm."""

from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from surveys.conferences.bulk import ROWS_PER_TRANSACTION, insert_rows
from surveys.conferences.models import Conference
from surveys.jobs.turns import taking_turns
from surveys.rounds.models import Arm, Draw, Response, Round
from surveys.rounds.participants import Participant, eligible_authors
from surveys.rounds.plain_sql import prepared_cursor

TOP_STRATUM = 10  # Authors with this many submissions or more are one stratum.


def draws_of(conference: Conference) -> QuerySet[Draw]:
    return Draw.objects.filter(conference=conference)


def draw_arms(round_: Round) -> None:
    """Draw those who have no arm yet. With the conference locked, that is sure to be all of them.

    Otherwise it writes in short transactions, and stops if someone else is drawing too. It writes
    in the order of the deal, so a draw that was cut short goes on to the same result.
    """
    if not round_.is_randomized:
        return
    conference, drawn = round_.conference, draws_of(round_.conference)
    before = drawn.count()
    rows = _deal(round_)
    for done in taking_turns(range(0, len(rows), ROWS_PER_TRANSACTION)):
        some = sorted(rows[done : done + ROWS_PER_TRANSACTION])
        with transaction.atomic():
            conference.lock()
            if drawn.count() != before + done:
                return
            insert_rows(Draw, ["conference_id", "address", "stratum", "arm"], some)


def arm_of(participant: Participant, response: Response | None) -> str:
    """Return what this author is told."""
    round_ = participant.round
    if not round_.is_randomized:
        return round_.common_arm
    if response:
        return response.arm
    with prepared_cursor() as cursor:
        cursor.execute(
            "SELECT arm FROM rounds_draw WHERE conference_id = %s AND address = %s",
            [round_.conference_id, participant.address],
        )
        row = cursor.fetchone()
    return row[0] if row else round_.common_arm


def _deal(round_: Round) -> list[tuple[int, str, int, str]]:
    """Line each stratum up by the seed and deal in turn: its arms differ by one author at most."""
    conference, drawn = round_.conference, draws_of(round_.conference)
    waiting = eligible_authors(round_).exclude(Exists(drawn.filter(address=OuterRef("person"))))
    strata = defaultdict(list)
    for address, paper_count in waiting.values_list("person", "paper_count"):
        strata[min(paper_count, TOP_STRATUM)].append(address)
    if not strata:
        return []
    dealt = Counter(dict(drawn.values_list("stratum").annotate(Count("pk"))))
    arms, rows = Arm.values, []
    for stratum, addresses in strata.items():
        start = conference.lottery(f"stratum {stratum}") + dealt[stratum]
        addresses.sort(key=lambda address: conference.lottery(f"arm {address}"))
        rows += [
            (conference.pk, address, stratum, arms[turn % 2])
            for turn, address in enumerate(addresses, start)
        ]
    return rows
