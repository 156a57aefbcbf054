"""Probes and size limits."""

import threading
import time

import pytest

from openrank.middleware import UPLOAD_BYTES
from surveys.jobs import health
from surveys.jobs.models import Heartbeat
from surveys.jobs.queue import enqueue
from tests.factories import run_jobs, staff_client
from tests.servers import eventually

WARNING = "No worker is answering"


def post_claiming(client, path, size):
    return client.post(path, b"", content_type="text/plain", CONTENT_LENGTH=str(size))


def outlast_the_heartbeat(work):
    Heartbeat.objects.all().delete()
    eventually(health.worker_is_alive)


@pytest.mark.parametrize(("uptime", "state", "status"), [(0, "starting", 200), (60, "silent", 503)])
def test_a_missing_worker_is_reported_only_after_the_first_seconds(
    organizer, client, monkeypatch, caplog, uptime, state, status
):
    monkeypatch.setattr(health, "_started", time.monotonic() - uptime)

    reply = client.get("/readyz", HTTP_HOST="any.example.org")
    page = staff_client(organizer).get(f"/admin/{organizer.conference.slug}/jobs/")

    assert (reply.status_code, reply.json()["worker"]) == (status, state)
    assert (WARNING in page.text) == (state == "silent")
    assert client.get("/healthz").status_code == 200
    assert caplog.records == []


def test_a_worker_that_is_busy_with_a_long_job_counts_as_alive(transactional_db, settings):
    settings.JOB_LEASE_SECONDS = 1
    job = enqueue(outlast_the_heartbeat, "A long job", conference_id=None)
    threads = set(threading.enumerate())

    run_jobs()

    job.refresh_from_db()
    assert job.state == "done"
    eventually(lambda: set(threading.enumerate()) <= threads)


def test_a_large_body_is_refused_by_its_stated_length(client, db):
    reply = post_claiming(client, "/sign-in/", 2**20 + 1)
    assert reply.status_code == 413
    assert "limit of 1 MB" in reply.text


def test_only_staff_may_send_a_large_upload_and_only_up_to_the_limit(client, organizer):
    path, staff = f"/admin/{organizer.conference.slug}/imports/", staff_client(organizer)

    assert post_claiming(client, path, 2**21).status_code == 413
    assert post_claiming(staff, path, 2**21).status_code == 200
    assert post_claiming(staff, path, UPLOAD_BYTES + 1).status_code == 413


def test_a_null_character_in_an_address_is_refused(client, db):
    assert client.get("/sign-in/?next=%00").status_code == 400
