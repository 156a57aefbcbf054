"""Whether jobs are being run."""

import time
from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.utils import timezone

from surveys.jobs.models import Heartbeat

_started = time.monotonic()


def record_heartbeat() -> None:
    """No transaction: a worker that stalled in one would hold the row, and stall all the others."""
    now = {"seen_at": timezone.now()}
    if not Heartbeat.objects.filter(pk=1).update(**now):
        Heartbeat.objects.get_or_create(pk=1, defaults=now)


def worker_is_alive() -> bool:
    """True if the scheduler's ping came through broker and worker lately, or a job is at work."""
    lately = timezone.now() - timedelta(seconds=_patience())
    return Heartbeat.objects.filter(seen_at__gt=lately).exists()


def worker_state() -> Literal["answering", "starting", "silent"]:
    """A worker that started together with this process gets time for its first answer."""
    if worker_is_alive():
        return "answering"
    return "starting" if time.monotonic() - _started < _patience() / 2 else "silent"


def _patience() -> float:
    return 2 * settings.JOB_LEASE_SECONDS
