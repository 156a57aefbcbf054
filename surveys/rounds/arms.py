"""Drawing the authors of a randomized conference into the research and the advisory arm."""

from collections import Counter, defaultdict

from django.db import connection
from django.db.models import Count, Exists, OuterRef

from surveys.conferences.bulk import insert_rows
from surveys.conferences.models import Conference, Mode
from surveys.rounds.models import Arm, Draw, Response, Round
from surveys.rounds.participants import Participant, eligible_authors

TOP_STRATUM = 10  # Authors with this many submissions or more are one stratum.


def draw_arms(round_: Round) -> int:
    """Draw those who have no arm yet, and return how many. Call with the conference locked.

    Within a stratum, authors are lined up by the conference's seed and dealt in turn, so its
    two arms never differ by more than one author.
    """
    conference = round_.conference
    if conference.mode != Mode.RANDOMIZED:
        return 0
    drawn = Draw.objects.filter(conference=conference)
    waiting = eligible_authors(round_).exclude(Exists(drawn.filter(address=OuterRef("person"))))
    strata = defaultdict(list)
    for address, paper_count in waiting.values_list("person", "paper_count"):
        strata[min(paper_count, TOP_STRATUM)].append(address)
    if not strata:
        return 0
    dealt = Counter(dict(drawn.values_list("stratum").annotate(Count("pk"))))
    rows = []
    for stratum, addresses in strata.items():
        start = conference.lottery(f"stratum {stratum}") + dealt[stratum]
        addresses.sort(key=lambda address: conference.lottery(f"arm {address}"))
        rows += [
            (conference.pk, address, stratum, Arm.values[turn % 2])
            for turn, address in enumerate(addresses, start)
        ]
    insert_rows(Draw, ["conference_id", "address", "stratum", "arm"], sorted(rows))
    return len(rows)


def arm_of(participant: Participant, response: Response | None) -> str:
    """Return what this author is told. Nothing from the second round reaches the committee."""
    conference = participant.conference
    if participant.round.number == Round.SECOND or conference.mode == Mode.RESEARCH:
        return Arm.RESEARCH.value
    if conference.mode == Mode.ADVISORY:
        return Arm.ADVISORY.value
    return response.arm if response else _drawn_arm(conference, participant.address)


def _drawn_arm(conference: Conference, address: str) -> str:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT arm FROM rounds_draw WHERE conference_id = %s AND address = %s",
            [conference.pk, address],
        )
        row = cursor.fetchone()
    return row[0] if row else Arm.RESEARCH.value
