from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from surveys.conferences.admin import RecordList
from surveys.conferences.models import AuditEntry, Submission
from surveys.conferences.policy import Action
from surveys.jobs.models import Job
from surveys.jobs.queue import jobs_of


class Submissions(RecordList):
    record = Submission
    action = Action.ORGANIZE
    heading = "Submissions"
    empty = "There are no submissions yet. Import them from your review platform."
    list_display = ("paper_id", "number", "title", "track", "status")
    list_filter = ("status",)
    ordering = ("paper_id",)
    search_fields = ("paper_id__exact", "number__exact", "title")

    def rows(self) -> QuerySet[Any]:
        return Submission.objects.current(self.access.conference)


class AuditLog(RecordList):
    record = AuditEntry
    action = Action.READ_AUDIT_LOG
    heading = "Audit log"
    empty = "Nothing has happened yet."
    list_display = ("at", "actor", "event", "detail")
    list_filter = ("event",)
    ordering = ("-pk",)
    search_fields = ("actor", "event", "detail")

    def rows(self) -> QuerySet[Any]:
        return self.access.conference.audit_log.all()


class Jobs(RecordList):
    record = Job
    action = Action.ORGANIZE
    heading = "Jobs"
    empty = "No job has run yet. Imports, scoring, mail and exports will show here."
    list_display = ("created_at", "title", "status", "message")
    list_filter = ("state",)
    ordering = ("-pk",)

    def rows(self) -> QuerySet[Any]:
        return jobs_of(self.access.conference.pk)

    @admin.display(ordering="state")
    def status(self, job: Job) -> str:
        return job.get_state_display() + ("" if job.is_finished else f" ({job.percent}%)")
