import secrets

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Conference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("slug", models.SlugField(max_length=40, unique=True, verbose_name="short name")),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            (
                                "research",
                                "Research: rankings serve only the report, after decisions",
                            ),
                            (
                                "advisory",
                                "Advisory: senior chairs see adjusted scores once the round has closed",
                            ),
                            (
                                "randomized",
                                "Randomized: each author is drawn into one of those two arms",
                            ),
                        ],
                        default="research",
                        max_length=20,
                    ),
                ),
                (
                    "strategy",
                    models.CharField(
                        choices=[
                            (
                                "greedy",
                                "Greedy: the true order is an author's best, whatever co-authors report",
                            ),
                            (
                                "multi_owner",
                                "Multi-owner: the true order is best if co-authors report it too",
                            ),
                            ("simple_averaging", "Simple averaging: no such guarantee"),
                        ],
                        default="greedy",
                        max_length=20,
                    ),
                ),
                (
                    "weigh_by_confidence",
                    models.BooleanField(
                        default=False, verbose_name="weigh reviews by their confidence"
                    ),
                ),
                (
                    "lowest_score",
                    models.FloatField(default=1, verbose_name="lowest possible review score"),
                ),
                (
                    "highest_score",
                    models.FloatField(default=10, verbose_name="highest possible review score"),
                ),
                ("review_release", models.DateTimeField(verbose_name="review release (UTC)")),
                ("deletion_date", models.DateField()),
                (
                    "contact_email",
                    models.EmailField(max_length=254, verbose_name="contact address"),
                ),
                ("ethics_reference", models.CharField(blank=True, max_length=200)),
                ("privacy_url", models.URLField(blank=True, verbose_name="privacy notice")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("setup", "Setting up"),
                            ("ranking", "Authors are ranking"),
                            ("review", "Under review"),
                            ("decided", "Decided"),
                            ("deleted", "Data deleted"),
                        ],
                        default="setup",
                        max_length=10,
                    ),
                ),
                ("seed", models.CharField(default=secrets.token_hex, max_length=64)),
                ("batches", models.JSONField(default=dict)),
                ("batches_at_close", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slot", models.CharField(max_length=40)),
                ("row_count", models.IntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "conference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="conferences.conference",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Authorship",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("name", models.TextField()),
                ("email", models.TextField()),
                ("person", models.TextField()),
                ("imported_as", models.TextField()),
                ("author_id", models.TextField()),
                ("position", models.IntegerField(null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["batch", "paper_id"], name="authorship_paper"),
                    models.Index(fields=["batch", "person"], name="authorship_person"),
                    models.Index(fields=["batch", "author_id"], name="authorship_author_id"),
                    models.Index(
                        condition=models.Q(("email", models.F("imported_as")), _negated=True),
                        fields=["batch", "email"],
                        name="authorship_other_email",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Author",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("person", models.TextField()),
                ("name", models.TextField()),
                ("is_reachable", models.BooleanField()),
                ("paper_count", models.IntegerField()),
                ("name_key", models.TextField(default="")),
                ("has_namesake", models.BooleanField(default=False)),
                ("search_text", models.TextField(default="")),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["batch", "person", "search_text", "id"], name="author_person"
                    ),
                    models.Index(
                        condition=models.Q(("has_namesake", True)),
                        fields=["batch", "name_key", "search_text", "has_namesake", "id"],
                        name="author_namesake",
                    ),
                    models.Index(
                        condition=models.Q(("is_reachable", False)),
                        fields=["batch", "person", "search_text", "id"],
                        name="author_unreachable",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("name", models.TextField()),
                ("email", models.TextField()),
                ("person", models.TextField()),
                ("imported_as", models.TextField()),
                ("person_id", models.TextField()),
                ("role", models.TextField()),
                ("search_text", models.TextField(default="")),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["batch", "person"], name="assignment_person"),
                    models.Index(
                        condition=models.Q(("role", "reviewer"), _negated=True),
                        fields=["batch", "search_text", "paper_id", "role", "id"],
                        name="assignment_of_chair",
                    ),
                    models.Index(
                        condition=models.Q(("role", "ac")),
                        fields=["batch", "paper_id"],
                        name="assignment_of_area_chair",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="time"),
                ),
                ("actor", models.TextField(verbose_name="who")),
                ("event", models.CharField(max_length=40)),
                ("detail", models.TextField(blank=True)),
                (
                    "conference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="audit_log",
                        to="conferences.conference",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "base_manager_name": "objects",
                "indexes": [models.Index(fields=["conference", "event"], name="audit_event")],
            },
        ),
        migrations.CreateModel(
            name="Conflict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("person_id", models.TextField()),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["batch", "person_id"], name="conflict_person")],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("decision", models.TextField()),
                ("accepted", models.BooleanField(null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["batch", "paper_id"], name="decision_paper"),
                    models.Index(fields=["batch", "decision", "accepted"], name="decision_label"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Declaration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254)),
                ("identities", models.JSONField(default=list)),
                (
                    "conference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="declarations",
                        to="conferences.conference",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("conference", "address"), name="one_declaration"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(db_index=True, max_length=254)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("organizer", "organizer"),
                            ("pc", "program chair"),
                            ("sac", "senior area chair"),
                            ("ac", "area chair"),
                            ("analyst", "analyst"),
                            ("award_committee", "award committee member"),
                        ],
                        max_length=20,
                    ),
                ),
                ("granted_by", models.EmailField(max_length=254)),
                ("granted_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "conference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="conferences.conference",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("conference", "address", "role"), name="one_grant"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Hidden",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254)),
                ("people", models.JSONField(default=list)),
                ("papers", models.JSONField(default=list)),
                (
                    "conference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hidden",
                        to="conferences.conference",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("conference", "address"), name="one_hidden")
                ],
            },
        ),
        migrations.CreateModel(
            name="Merge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("alias", models.TextField()),
                ("person", models.TextField()),
                (
                    "conference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="merges",
                        to="conferences.conference",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("conference", "alias"), name="one_merge")
                ],
            },
        ),
        migrations.CreateModel(
            name="Recommendation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("recommendation", models.TextField()),
                ("accepted", models.BooleanField(null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["batch"], name="recommendation_batch")],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("review_id", models.TextField()),
                ("score", models.FloatField()),
                ("confidence", models.FloatField(null=True)),
                ("reviewer_id", models.TextField()),
                ("words", models.IntegerField(null=True)),
                ("replies", models.IntegerField(null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["batch"], name="review_batch")],
            },
        ),
        migrations.CreateModel(
            name="ReviewerRanking",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("ranking_id", models.TextField()),
                ("rank", models.IntegerField()),
                ("reviewer_id", models.TextField()),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [models.Index(fields=["batch"], name="reviewerranking_batch")],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paper_id", models.TextField()),
                ("title", models.TextField()),
                ("number", models.IntegerField(null=True)),
                ("url", models.TextField()),
                ("track", models.TextField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("submitted", "Submitted"),
                            ("withdrawn", "Withdrawn"),
                            ("desk_rejected", "Desk Rejected"),
                        ],
                        default="submitted",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="conferences.batch",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["batch", "paper_id"], name="submission_paper"),
                    models.Index(
                        condition=models.Q(("status", "submitted"), _negated=True),
                        fields=["batch", "paper_id"],
                        name="submission_gone",
                    ),
                ],
            },
        ),
    ]
