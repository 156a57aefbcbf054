"""Jobs that keep one row and are run again and again, out of the organizers' sight.

A new row for each receipt would let an organizer count responses by the gaps in job numbers.
"""

from enum import IntEnum
from functools import partial

from django.db import transaction
from django.utils import timezone

from surveys.jobs.models import Job
from surveys.jobs.queue import RUN_JOB, lease_end, send


class Standing(IntEnum):
    """Each one's job number, which no other job can get."""

    DELIVER_MAIL = -1
    COUNT_RESPONSES = -2


def wake(standing: Standing, handler: str) -> None:
    """Queue the job, unless it is queued or at work. `handler` is a dotted path."""
    fresh = {"state": Job.State.QUEUED, "attempts": 0, "overdue_at": lease_end()}
    names = {"handler": handler, "title": standing.name, "lane": standing.name}
    job, woken = Job.objects.get_or_create(pk=standing.value, defaults=names | fresh)
    if job.is_finished:
        ended = Job.objects.filter(pk=job.pk).exclude(state__in=Job.UNFINISHED)
        woken = bool(ended.update(not_before=timezone.now(), **fresh))
    if woken:
        transaction.on_commit(partial(send, RUN_JOB, job.pk))
