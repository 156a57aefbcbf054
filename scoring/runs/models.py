from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Length
from django.utils import timezone

from surveys.conferences.models import Conference, Phase

# How chairs see submissions listed. Without numbers, the id "2" still comes before "10".
PAPER_ORDER = (F("number").asc(nulls_last=True), Length("paper_id"), "paper_id")


class Run(models.Model):
    """One scoring of one phase. Nobody sees its rows until it is current."""

    conference = models.ForeignKey(Conference, models.CASCADE, related_name="runs")
    phase = models.CharField(max_length=20, choices=Phase)
    inputs = models.JSONField()  # See `scoring.runs.status.inputs_of`.
    is_current = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # For the acceptance line. Both cover listed papers, and neither depends on a ranking.
    raw_counts = models.JSONField(default=list)  # Pairs of (tenths, papers), best first.
    recommended_share = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conference", "phase"], condition=Q(is_current=True), name="one_current_run"
            )
        ]


class Span(models.IntegerChoices):
    """How long a ranking bears on a paper. An exact length would often name its author."""

    NONE = 0, "Not reached"
    PAIR = 2, "2 papers"
    SHORT = 3, "3 or 4 papers"
    LONG = 5, "5 or more papers"


def _list_index(column: str, *more: str) -> models.Index:
    """Serve one sort order, and every filter under it, without reading the table."""
    # Unless it also holds the column of its condition, SQLite may prefer a smaller index.
    filtered = ("paper_id", "isotonic_tenths", "recommended", "span", "is_listed")
    return models.Index(
        fields=list(dict.fromkeys(["run", column, "place", *more, *filtered])),
        condition=Q(is_listed=True),
        name=f"score_by_{column}",
    )


class Score(models.Model):
    """A paper's scores, with all that a chair's list shows of it, so that lists need no join."""

    run = models.ForeignKey(Run, models.DO_NOTHING, related_name="scores", db_index=False)
    paper_id = models.TextField()
    handle = models.CharField(max_length=14)  # Names the paper in URLs, in every run alike.
    is_listed = models.BooleanField()  # False once withdrawn or desk-rejected.
    number = models.IntegerField(null=True)
    place = models.IntegerField()  # In `PAPER_ORDER`.
    search_title = models.TextField()  # Without case or accents, which SQLite cannot drop.
    title = models.TextField()
    reviews = models.JSONField()  # Pairs of (score, confidence).
    recommendation = models.TextField()
    recommended = models.BooleanField(null=True)

    raw = models.FloatField()
    simple_averaging = models.FloatField()
    greedy = models.FloatField()
    multi_owner = models.FloatField()

    # What people see, sort and filter by: the conference's strategy, to one decimal.
    raw_tenths = models.BigIntegerField()
    isotonic_tenths = models.BigIntegerField()
    gap_tenths = models.BigIntegerField()  # Between those two; -1 if no ranking reached it.
    span = models.SmallIntegerField(choices=Span)
    is_ranked = models.BooleanField()  # A ranked paper may still fall in no block.

    class Meta:
        indexes = [
            models.Index(fields=["run", "handle"], name="score_handle"),
            _list_index("search_title", "number"),
            *map(_list_index, ("gap_tenths", "isotonic_tenths", "raw_tenths", "place", "paper_id")),
        ]
