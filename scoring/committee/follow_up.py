"""What a chair does about a paper: handle its flag, or ask its area chair for another look."""

from django.urls import reverse
from django.utils import timezone

from scoring.committee.line import acceptance_line
from scoring.committee.listing import changing
from scoring.committee.models import LookRequest
from scoring.committee.oversight import TOOL, area_chairs_of, find_score, flagged, handlings_of
from surveys.conferences.models import Stage
from surveys.conferences.policy import Access, Action
from surveys.errors import OpenRankError
from surveys.mail.outbox import queue_message

MAX_NOTE_LENGTH = 2_000
REQUEST_MAIL = """\
A senior chair of {conference} asks you to take another look at one of your papers: at its
reviews, the discussion and your recommendation. Your page says which paper it is.

Such requests never give a reason, and do not suggest a change in either direction.
"""


def mark_handled(access: Access, handle: str, note: str) -> None:
    """Close a flag, or replace its note. Only chairs who see the paper's scores read the note."""
    with changing(access, Action.SEE_SCORES, TOOL):
        run, score = find_score(access, handle)
        if not run.scores.filter(flagged(acceptance_line(run)), pk=score.pk).exists():
            raise OpenRankError("This paper is not flagged now, so there is nothing to handle.")
        if len(note) > MAX_NOTE_LENGTH or "\0" in note:
            raise OpenRankError(f"A note is plain text of at most {MAX_NOTE_LENGTH:,} characters.")
        handlings_of(run, score).delete()
        access.conference.handlings.create(
            phase=run.phase,
            recommended=bool(score.recommended),
            paper_id=score.paper_id,
            note=note,
            by=access.address,
        )


def reopen_flag(access: Access, handle: str) -> None:
    with changing(access, Action.SEE_SCORES, TOOL):
        handlings_of(*find_score(access, handle)).delete()


def ask_for_another_look(access: Access, handle: str) -> None:
    """Ask about any paper, flagged or not, so that a request need not mean a flag."""
    conference = access.conference
    with changing(access, Action.SEE_SCORES, TOOL):
        paper_id = find_score(access, handle)[1].paper_id
        if conference.stage != Stage.REVIEW:
            raise OpenRankError("Decisions are final, so it is too late for another look.")
        if conference.look_requests.filter(paper_id=paper_id, done_at=None).exists():
            raise OpenRankError("The area chair has been asked already, and has not yet answered.")
        addresses = _reachable_area_chairs(access, paper_id)
        if not addresses:
            raise OpenRankError(
                "No area chair can see this paper in OpenRank. An organizer imports assignments "
                "and grants the role. Until then, write to the area chair, and give no reason."
            )
        LookRequest.objects.update_or_create(
            conference=conference,
            paper_id=paper_id,
            defaults={"asked_at": timezone.now(), "done_at": None},
        )
        for address in addresses:
            queue_message(
                conference,
                address,
                f"{conference.name}: please take another look at a paper",
                REQUEST_MAIL.format(conference=conference.name),
                staff_link_to=reverse("bands", args=[conference.slug]),
                listed=False,
            )


def _reachable_area_chairs(access: Access, paper_id: str) -> list[str]:
    """Return those who would find the request on their page, once they have signed in."""
    assigned = set(area_chairs_of(access, paper_id).values_list("imported_as", flat=True))
    chairs = (Access.of(address, access.conference) for address in sorted(assigned))
    return [
        chair.address
        for chair in chairs
        if chair.offers(Action.SEE_BANDS) and paper_id not in chair.hidden_papers
    ]
