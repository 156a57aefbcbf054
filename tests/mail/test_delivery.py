import os
import signal
from collections import Counter

import psutil
import pytest
from django.urls import reverse

from surveys.jobs.models import Job
from surveys.jobs.queue import runnable
from surveys.jobs.work import run_job
from surveys.mail import delivery
from surveys.mail.listing import mail_status
from surveys.mail.mailings import send_invitations, set_send_rate
from surveys.mail.models import Message
from surveys.mail.outbox import queue_message
from tests.factories import load_papers, make_round, run_jobs, staff_client
from tests.mail.helpers import ADA, BEN, CY, OLGA, invite, let_pass, recipients, settle
from tests.servers import eventually


def problems_page(organizer, **query):
    return staff_client(organizer).get(
        reverse("mail_problems", args=[organizer.conference.slug]), query
    )


def test_mail_waits_while_the_server_is_down_however_long(round_, organizer, fussy):
    fussy.server.stop()
    invite(organizer)
    for _ in range(12):
        let_pass(hours=3)
    status = mail_status(organizer)
    assert (status.waiting, status.failed) == (4, 0)
    assert "cannot be reached" in status.outage

    fussy.start()
    let_pass(minutes=1)

    assert recipients(fussy) == [ADA, BEN, CY, OLGA]
    assert mail_status(organizer).outage == ""


def test_a_refused_address_is_listed_with_the_reason_and_can_be_retried(round_, organizer, fussy):
    fussy.refusals = {ADA: "550 No such <b>mailbox</b>", BEN: "550 Gone"}
    invite(organizer)
    assert recipients(fussy) == [CY, OLGA]
    page = problems_page(organizer).text
    assert "550 No such &lt;b&gt;mailbox" in page
    assert CY not in page
    assert "Invitation: sent." in problems_page(organizer, q=CY.upper()).text

    fussy.refusals.clear()
    retry = reverse("retry_mail", args=[round_.conference.slug])
    staff_client(organizer).post(retry, {"address": ADA})
    settle()
    assert recipients(fussy) == [ADA, CY, OLGA]

    staff_client(organizer).post(retry)
    settle()
    assert recipients(fussy) == [ADA, BEN, CY, OLGA]


def test_a_temporary_refusal_is_retried_ever_later_and_then_fails(round_, organizer, fussy):
    fussy.refusals = {ADA: "450 Later", BEN: "452 Full"}
    invite(organizer)
    assert recipients(fussy) == [CY, OLGA]

    let_pass(minutes=1)
    del fussy.refusals[ADA]
    let_pass(minutes=1)
    assert ADA not in recipients(fussy)
    let_pass(minutes=4)
    assert ADA in recipients(fussy)

    for _ in delivery.RETRY_MINUTES:
        let_pass(days=1)
    assert Message.objects.get(address=BEN).state == "failed"


@pytest.mark.parametrize("address", ["a@example.org, b@example.org", "é@example.org", "a@b\nc.org"])
def test_an_impossible_address_fails_alone(conference, inbox, address):
    queue_message(conference, address, "Subject", "Text")
    queue_message(conference, ADA, "Subject", "Text")
    run_jobs()

    assert recipients(inbox) == [ADA]
    assert Message.objects.get(address=address).state == "failed"


def test_mail_can_be_written_to_files(conference, settings, tmp_path):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = tmp_path

    queue_message(conference, ADA, "Subject", "Text", staff_link_to="/admin/")
    settle()

    [file] = tmp_path.iterdir()
    assert "http://localhost/link/" in file.read_text()


def test_delivery_gives_up_its_worker_between_turns(round_, organizer, inbox, monkeypatch):
    monkeypatch.setattr(delivery, "MESSAGES_PER_TURN", 1)
    set_send_rate(organizer, 60_000)
    run_job(send_invitations(organizer, 1).pk)

    run_job(runnable().first().pk)
    assert len(inbox.messages) == 1

    let_pass(seconds=1)
    assert len(inbox.messages) == 4
    assert Job.objects.filter(conference_id=round_.conference_id).count() == 1


@pytest.fixture
def short_leases(settings, monkeypatch):
    settings.JOB_LEASE_SECONDS = 2
    monkeypatch.setenv("OPENRANK_LEASE_SECONDS", "2")


def test_a_killed_worker_neither_loses_mail_nor_sends_the_batch_again(
    short_leases, fussy, worker, organizer
):
    authors = [f"author{n}@example.org" for n in range(30)]
    load_papers(organizer.conference, {"p1": authors})
    make_round(organizer.conference)
    killed = []

    def kill_at_the_tenth():
        if len(fussy.messages) != 10:
            return
        for process in psutil.Process().children(recursive=True):
            if any(c.raddr and c.raddr.port == fussy.port for c in process.net_connections()):
                os.kill(process.pid, signal.SIGKILL)
                killed.append(process.pid)

    fussy.after_each = kill_at_the_tenth
    set_send_rate(organizer, 60_000)
    send_invitations(organizer, 1)
    eventually(lambda: Message.objects.filter(state="sent").count() == 30)

    assert len(killed) == 1
    copies = Counter(recipients(fussy))
    assert set(copies) == set(authors)
    assert copies.total() == 31  # The one in flight when the worker died came twice.
