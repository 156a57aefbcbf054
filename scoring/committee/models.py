from django.db import models
from django.utils import timezone

from surveys.conferences.models import Conference, Phase


class LineSetting(models.Model):
    """Where the program chairs put the acceptance line: at a score, or else at a rate."""

    conference = models.OneToOneField(Conference, models.CASCADE, related_name="+")
    score_tenths = models.BigIntegerField(null=True)
    percent = models.FloatField(null=True)


class Handling(models.Model):
    """A chair's word that a flag is dealt with. Another phase or recommendation is another flag."""

    conference = models.ForeignKey(Conference, models.CASCADE, related_name="handlings")
    phase = models.CharField(max_length=20, choices=Phase)
    recommended = models.BooleanField()
    paper_id = models.TextField()
    note = models.TextField()
    by = models.EmailField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conference", "phase", "recommended", "paper_id"], name="one_handling"
            )
        ]


class LookRequest(models.Model):
    """A request that the area chair look at a paper again. It has no room for a reason."""

    conference = models.ForeignKey(Conference, models.CASCADE, related_name="look_requests")
    paper_id = models.TextField()
    asked_at = models.DateTimeField(default=timezone.now)
    done_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conference", "paper_id"], name="one_look_request")
        ]


class Plan(models.Model):
    """A conference's plan for emergency reviewers: a draft, until it is published and frozen."""

    conference = models.OneToOneField(Conference, models.CASCADE, related_name="+")
    version = models.IntegerField()  # So that a chair publishes the draft that they read.
    budget = models.IntegerField(null=True)
    reviews_batch = models.BigIntegerField()
    published_at = models.DateTimeField(null=True)


class Band(models.TextChoices):
    TOP = "top", "Top 30%"
    MIDDLE = "middle", "Middle 40%"
    BOTTOM = "bottom", "Bottom 30%"


class PlanRow(models.Model):
    """One ranked paper in a plan. It holds no score, so it cannot give away a sign."""

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="rows", db_index=False)
    paper_id = models.TextField()
    place = models.IntegerField()  # As in `Score`.
    band = models.CharField(max_length=10, choices=Band)
    reviews_in = models.IntegerField()
    extra = models.IntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["plan", "paper_id"], name="planrow_paper"),
            models.Index(fields=["plan", "place", "paper_id"], name="planrow_place"),
            models.Index(
                fields=["plan", "band", "place", "paper_id", "extra"], name="planrow_band"
            ),
        ]


class Nominee(models.Model):
    """A paper that has been on the award shortlist. The row stays, and counts toward the limit."""

    conference = models.ForeignKey(Conference, models.CASCADE, related_name="nominees")
    paper_id = models.TextField()
    is_listed = models.BooleanField(default=True)
    placings = models.JSONField()  # For each ranking, sorted: [place, papers tied there, length].

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conference", "paper_id"], name="one_nominee")
        ]
