from typing import Any

from django.dispatch import receiver

from surveys.conferences.models import Conference
from surveys.conferences.signals import deletion_due
from surveys.jobs.scheduler import tick
from surveys.rounds.dashboard.snapshots import forget_snapshots, refresh_when_due


@receiver(tick)
def keep_figures_fresh(**_: Any) -> None:
    refresh_when_due()


@receiver(deletion_due)
def delete_figures(conference: Conference, **_: Any) -> None:
    forget_snapshots(conference)
