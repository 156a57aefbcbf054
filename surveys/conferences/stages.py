"""A conference's stage moves by a date or by a person's audited step, never by an import."""

from django.db import transaction

from surveys.conferences import audit
from surveys.conferences.models import Conference, Decision, Stage
from surveys.conferences.policy import Access, Action
from surveys.conferences.signals import stage_changed
from surveys.errors import OpenRankError


def move_to(conference: Conference, stage: Stage, *, actor: str) -> None:
    """Call inside a transaction, with the conference locked."""
    conference.stage = stage
    if stage == Stage.REVIEW:
        conference.batches_at_close = conference.batches
    conference.save(update_fields=["stage", "batches_at_close"])
    audit.record(conference, actor, "stage changed", stage.label)
    stage_changed.send(sender=None, conference=conference)


@transaction.atomic
def confirm_decisions(access: Access) -> None:
    """Mark the imported decisions as final: authors have been notified of them."""
    access.conference.lock()
    access.require(Action.CONFIRM_DECISIONS)
    if not Decision.objects.current(access.conference).exists():
        raise OpenRankError("There are no decisions to confirm. An organizer imports them first.")
    move_to(access.conference, Stage.DECIDED, actor=access.address)
