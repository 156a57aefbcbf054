"""Putting mail in the outbox, and waking the job that empties it."""

from collections.abc import Iterable
from functools import partial

from django.db import transaction
from django.utils import timezone

from surveys.conferences.models import Conference
from surveys.jobs.models import Job
from surveys.jobs.queue import RUN_JOB, lease_end, send
from surveys.mail.models import Kind, Message

# All mail leaves through one job row, which belongs to no conference and is used again and again.
# A new row for each receipt would let an organizer count responses by the gaps in job numbers.
DELIVERY_JOB = -1


def queue_message(
    conference: Conference,
    address: str,
    subject: str,
    body: str,
    *,
    staff_link_to: str | None = None,
    listed: bool = True,
) -> None:
    """Queue a plain-text mail, as part of the current transaction.

    With `staff_link_to`, a staff sign-in link to that path is added as the mail leaves.
    Organizers see a listed message's address and state, and nothing at all of an unlisted one.
    """
    message = Message(
        conference=conference,
        kind=Kind.NOTICE,
        address=address.lower(),
        subject=subject,
        body=body,
        link_to=staff_link_to or "",
        listed=listed,
    )
    queue_all([message])


def queue_all(messages: Iterable[Message]) -> None:
    """Queue messages, except those whose occasion has been written about already."""
    Message.objects.bulk_create(messages, ignore_conflicts=True, batch_size=1000)
    wake_delivery()


def wake_delivery() -> None:
    """Queue the delivery job, unless it is queued or at work."""
    fresh = {"state": Job.State.QUEUED, "attempts": 0, "overdue_at": lease_end()}
    job, woken = Job.objects.get_or_create(
        pk=DELIVERY_JOB,
        defaults={"handler": "surveys.mail.delivery.deliver", "title": "Mail", "lane": "mail"}
        | fresh,
    )
    if job.is_finished:
        ended = Job.objects.filter(pk=DELIVERY_JOB).exclude(state__in=Job.UNFINISHED)
        woken = bool(ended.update(not_before=timezone.now(), **fresh))
    if woken:
        transaction.on_commit(partial(send, RUN_JOB, DELIVERY_JOB))
