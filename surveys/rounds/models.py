from datetime import datetime

from django.db import models
from django.utils import timezone

from surveys.conferences.models import Conference


class Arm(models.TextChoices):
    RESEARCH = "research"
    ADVISORY = "advisory"


class Round(models.Model):
    FIRST, SECOND = 1, 2

    conference = models.ForeignKey(Conference, models.CASCADE, related_name="rounds")
    number = models.IntegerField()
    deadline = models.DateTimeField(null=True)
    time_zone = models.CharField(max_length=64, default="Etc/GMT+12")
    includes_single_paper_authors = models.BooleanField(default=True)
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conference", "number"], name="one_round")]

    @property
    def is_open(self) -> bool:
        """True until the very moment of the deadline, whether or not the scheduler has run."""
        return self.is_open_at(timezone.now())

    def is_open_at(self, moment: datetime) -> bool:
        return bool(
            self.opened_at and not self.closed_at and self.deadline and moment < self.deadline
        )


class Response(models.Model):
    """What an author last submitted. It belongs to an address, and a draft is not one."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="responses")
    address = models.TextField()
    arm = models.CharField(max_length=10, choices=Arm)  # What this author was told.
    tiers = models.JSONField(default=list)  # Lists of tied paper ids, best first.
    answers = models.JSONField(default=dict)
    left_research = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    submitted_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "address"], name="one_response")]


class Draft(models.Model):
    """Work in progress. It counts for nothing until it is submitted."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="drafts")
    address = models.TextField()
    content = models.JSONField(default=dict)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "address"], name="one_draft")]
