"""Whether jobs are being run."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from surveys.jobs.models import Heartbeat


def record_heartbeat() -> None:
    Heartbeat.objects.update_or_create(pk=1, defaults={"seen_at": timezone.now()})


def worker_is_alive() -> bool:
    """True if the scheduler's ping came through broker and worker lately, or a job is at work."""
    lately = timezone.now() - timedelta(seconds=2 * settings.JOB_LEASE_SECONDS)
    return Heartbeat.objects.filter(seen_at__gt=lately).exists()
