from typing import Any

from django.dispatch import receiver

from scoring.runs.jobs import delete_runs, refresh_scores
from surveys.conferences.models import Conference
from surveys.conferences.signals import (
    deletion_due,
    settings_changed,
    stage_changed,
    tables_changed,
)


@receiver([stage_changed, tables_changed, settings_changed])
def keep_scores_fresh(conference: Conference, **_: Any) -> None:
    refresh_scores(conference)


@receiver(deletion_due)
def delete_scores(conference: Conference, **_: Any) -> None:
    delete_runs(conference.runs.all())
