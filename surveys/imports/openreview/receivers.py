from typing import Any

from django.dispatch import receiver

from surveys.conferences.models import Conference
from surveys.conferences.signals import deletion_due
from surveys.imports.openreview.clearing import clear_ended, stop_unwanted
from surveys.imports.openreview.models import GroupMessage, LinkedVenue, SignIn, Sync
from surveys.jobs.scheduler import tick


@receiver(tick)
def clear_up_after_fetches(**_: Any) -> None:
    stop_unwanted()
    clear_ended()


@receiver(deletion_due)
def delete_openreview_data(conference: Conference, **_: Any) -> None:
    Sync.objects.filter(record__conference=conference).delete()
    for model in (SignIn, GroupMessage, LinkedVenue):
        model.objects.filter(conference=conference).delete()
