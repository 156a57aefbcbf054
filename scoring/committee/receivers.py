from typing import Any

from django.dispatch import receiver

from scoring.committee.models import LineSetting, Plan
from scoring.runs.status import committee_is_advised
from surveys.conferences.models import Conference
from surveys.conferences.signals import deletion_due, settings_changed, stage_changed


@receiver([stage_changed, settings_changed])
def forget_when_no_longer_advised(conference: Conference, **_: Any) -> None:
    if not committee_is_advised(conference):
        forget_committee_work(conference)


@receiver(deletion_due)
def forget_committee_work(conference: Conference, **_: Any) -> None:
    Plan.objects.filter(conference=conference).delete()
    LineSetting.objects.filter(conference=conference).delete()
    for rows in (conference.handlings, conference.look_requests, conference.nominees):
        rows.all().delete()
