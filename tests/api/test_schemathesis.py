"""Generated calls, valid and not: none may crash, or get a reply outside the schema."""

import json
import os
from collections import Counter

import pytest
import schemathesis
from django.core.files.base import ContentFile
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from openrank.api import throttling
from openrank.api.schema import schema_json
from scoring.committee.plans import draft_plan
from scoring.exports.models import Export
from scoring.runs.models import Score
from surveys.imports.operations import start_import
from surveys.jobs.models import Job
from surveys.rounds.models import Response
from tests.api.helpers import Api, author_api, staff_api
from tests.factories import make_simulated_conference, make_staff, run_jobs

EXAMPLES = int(os.environ.get("API_EXAMPLES", "0"))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
QUICK = [("staff", "review"), ("author", "ranking")]
THOROUGH = [
    *(("staff", stage) for stage in ("setup", "ranking", "review", "decided")),
    *((kind, "review") for kind in ("author", "read only", "stranger", "nobody")),
    ("author", "ranking"),
]


def filled_conference(stage):
    """Return a member of staff with every role, and real values for the paths' parameters."""
    conference, _ = make_simulated_conference(stage, papers=30)
    chair = conference.grants.filter(role="ac").earliest("address").address
    staff = make_staff(conference, "organizer", "pc", "analyst", address=chair)
    staff.user.may_create_conferences = True
    staff.user.save()
    reviews = ContentFile(b"paper_id,review_id,score\nunknown,r1,5\n", "reviews.csv")
    record = start_import(staff, [reviews])
    run_jobs()
    if stage == "review":
        draft_plan(staff)
    score = Score.objects.order_by("paper_id").first()
    return staff, {
        "slug": conference.slug,
        "number": 2 if stage == "decided" else 1,
        "import_id": record.pk,
        "job_id": Job.objects.filter(conference_id=conference.pk).earliest("pk").pk,
        "grant_id": conference.grants.filter(role="sac").earliest("pk").pk,
        "export_id": Export.objects.create(
            conference=conference, kind="full", requested_by=chair
        ).pk,
        "handle": score.handle if score else "none",
    }


def api_of(kind, staff):
    match kind:
        case "staff" | "read only":
            return staff_api(staff, is_read_only=kind == "read only")
        case "author":
            return author_api(staff.conference, Response.objects.earliest("address").address)
        case "stranger":
            return staff_api(make_staff(staff.conference))
    return Api("wrong")


@pytest.mark.parametrize(("kind", "stage"), THOROUGH if EXAMPLES else QUICK)
def test_no_call_crashes_or_leaves_the_schema(db, monkeypatch, kind, stage):
    monkeypatch.setattr(throttling, "CALLS_PER_TOKEN", 10**9)
    monkeypatch.setattr(throttling, "CALLS_PER_ADDRESS", 10**9)
    staff, real = filled_conference(stage)
    schema = schemathesis.openapi.from_dict(json.loads(schema_json()))
    schema.app = get_wsgi_application()
    schema.config.generation.update(with_security_parameters=False)  # The token stays as it is.
    if not EXAMPLES:
        surveys = {"path_regex": "/surveys/"}
        schema = schema.include(**surveys) if kind == "author" else schema.exclude(**surveys)
    api, statuses = api_of(kind, staff), Counter()
    headers = {"Authorization": f"Bearer {api.secret}", "Host": "localhost", "Accept-Encoding": ""}

    @settings(
        max_examples=EXAMPLES or (8 if kind == "author" else 2),
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def try_out(operation, mode, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        if data.draw(st.integers(0, 7)) < 7:  # Or nearly every call would end as a 404.
            case.path_parameters = {name: real[name] for name in case.path_parameters or ()}
        with transaction.atomic():
            reply = case.call(headers=headers)
            transaction.set_rollback(True)  # Each call finds the conference as it was.
        statuses[reply.status_code] += 1
        case.validate_response(reply, checks=CHECKS)

    for found in schema.get_all_operations():
        operation = found.ok()
        try_out(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            try_out(operation, GenerationMode.NEGATIVE)

    print(kind, stage, sorted(statuses.items()))
    assert kind == "nobody" or not statuses[401]
    assert statuses[{"nobody": 401, "stranger": 404}.get(kind, 200)] > 5
    assert statuses[400] or kind not in ("staff", "read only")


@pytest.fixture(autouse=True)
def one_connection():
    """As Django's test client does, keep a request's end from closing the test's transaction."""
    for signal in request_started, request_finished:
        signal.disconnect(close_old_connections)
    yield
    for signal in request_started, request_finished:
        signal.connect(close_old_connections)
