"""The database, the broker, the mail server and the disk go away, and come back."""

import base64
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
import requests
from redis import Redis

from tests.faults.conftest import new_conference
from tests.faults.steps import (
    MANY_AUTHORS,
    assert_scored,
    assert_was_run_again,
    closed_conference,
    frozen,
    import_reviews,
    kill,
    scoring_under_way,
    shared_settings,
    wait_for_import,
)
from tests.operations import inside
from tests.operations.authors import Rush
from tests.servers import eventually

DELIVERY = "surveys.mail.delivery.deliver"


def test_postgresql_crashing_in_a_rush_loses_no_acknowledged_ranking(running, postgres):
    server = running("postgresql")
    slug = new_conference(server, authors=1500)
    authors = server.call(inside.signed_in_authors, slug)

    with Rush(authors, server.port) as rush:
        postgres.crash()
        try:
            eventually(lambda: len(rush.failures) > 20)
            health = server.probe("/healthz")
            cookies = {"sessionid": authors[-1].session}
            page = requests.get(server.url + authors[-1].page, cookies=cookies, timeout=30)
        finally:
            postgres.start()
        rush.go_on()

    assert health == (503, {"database": False, "worker": "unknown"})
    assert (page.status_code, "Not available just now" in page.text) == (503, True)
    assert rush.statuses() == {503}
    assert all("not saved" in text for _, text in rush.failures)
    rush.assert_kept(server.call(inside.rankings, slug))


def test_postgresql_crashing_during_scoring_only_delays_it(running, postgres):
    server = running("postgresql")
    slug = closed_conference(server)
    import_reviews(
        server, slug, reviews := inside.reviews_file(slug, authors=MANY_AUTHORS, lowest=1)
    )

    job_id = scoring_under_way(server, slug)
    postgres.crash()
    postgres.start()

    assert_was_run_again(server, job_id)
    assert_scored(server, slug, reviews)


def test_authors_save_while_redis_is_down_and_jobs_run_once_it_is_back(running, redis):
    server = running("postgresql")
    ranking, slug = new_conference(server, authors=1500), closed_conference(server, authors=10)
    reviews = inside.reviews_file(slug, authors=10, lowest=1)

    with Rush(server.call(inside.signed_in_authors, ranking), server.port) as rush:
        redis.crash()
        try:
            rush.go_on()
            import_id, job_id = server.call(inside.upload, slug, reviews)
            server.wait_for_worker("silent")
            assert server.call(inside.job, pk=job_id)["state"] == "queued"
        finally:
            redis.start()

    wait_for_import(server, slug, import_id, "preview")
    server.call(inside.confirm, slug, import_id)
    assert_scored(server, slug, reviews)
    assert rush.failures == []
    rush.assert_kept(server.call(inside.rankings, ranking))


def test_a_job_whose_message_the_broker_lost_is_run_all_the_same(server):
    slug = closed_conference(server, authors=10)
    worker = server.master("celery")
    with frozen(worker, server):
        # A frozen worker's last request to Redis would still take one message.
        for _ in range(2):
            server.call(inside.deliver, 0)
        import_id, job_id = server.call(
            inside.upload, slug, inside.reviews_file(slug, authors=10, lowest=1)
        )
        lost = empty_the_broker(server)

    assert [job_id] in lost
    wait_for_import(server, slug, import_id, "preview")


def test_mail_waits_for_its_server_and_then_reaches_everyone_once(mailing_server, mail_server):
    server = mailing_server
    slug = new_conference(server, authors=30)
    mail_server.stop()
    try:
        server.call(inside.invite, slug)
        eventually(lambda: "cannot be reached" in server.log())
        assert mail_server.recipients(slug) == []
    finally:
        mail_server.start()

    eventually(lambda: len(mail_server.recipients(slug)) >= 30)
    eventually(lambda: server.call(inside.job, handler=DELIVERY)["state"] == "done")
    assert len(set(mail_server.recipients(slug))) == len(mail_server.recipients(slug)) == 30


def test_a_dead_worker_shows_in_readiness_and_the_admin_until_it_is_back(install, set_up):
    with install(set_up) as web:
        web.start("--only=web")
        slug = new_conference(web, authors=1)
        cookies = {"sessionid": web.call(inside.staff_session, slug)}

        def admin_warns():
            page = requests.get(f"{web.url}/admin/{slug}/jobs/", cookies=cookies, timeout=30)
            assert page.status_code == 200
            return "No worker is answering" in page.text

        with install(set_up, **shared_settings(web), OPENRANK_DATA=web.data) as jobs:
            jobs.launch("--only=jobs")
            web.wait_for_worker()
            assert (web.probe("/readyz")[0], admin_warns()) == (200, False)

            kill(*jobs.processes())
            web.wait_for_worker("silent")
            assert (web.probe("/readyz")[0], admin_warns()) == (503, True)
            assert web.probe("/healthz")[0] == 200
            assert "FAILED  worker" in web.run("doctor").stdout

            jobs.launch("--only=jobs")
            web.wait_for_worker()
            assert not admin_warns()
        assert web.log_records() == []


def test_on_a_full_disk_authors_are_told_and_nothing_is_lost(install, set_up, request):
    with small_disk() as disk, installed_on(disk, install, set_up, request) as server:
        slug = new_conference(server.start(), authors=2000)
        authors = server.call(inside.signed_in_authors, slug)

        with Rush(authors, server.port, at_once=4) as rush:
            filler = fill(disk)
            eventually(lambda: len(rush.failures) >= 10)
            filler.unlink()
            rush.go_on()

        assert rush.statuses() == {503}
        assert all("not saved" in json.loads(text)["message"] for _, text in rush.failures)
        assert {"SQLITE_FULL", "53100"} & {record.get("code") for record in server.log_records()}
        rush.assert_kept(server.call(inside.rankings, slug))


def test_an_import_that_fills_the_disk_waits_for_space(install, set_up, request):
    with small_disk() as disk, installed_on(disk, install, set_up, request) as server:
        slug = closed_conference(server)
        reviews = inside.reviews_file(slug, authors=MANY_AUTHORS, lowest=1)
        import_id, job_id = server.call(inside.upload, slug, reviews)
        server.close_shell()  # So that SQLite gives up the space of its write-ahead log.
        filler = fill(disk)
        os.truncate(filler, filler.stat().st_size - 2**21)

        server.start()
        eventually(lambda: "disk is full" in server.call(inside.job, pk=job_id)["message"])
        assert server.call(inside.reviews_in_force, slug) == []
        filler.unlink()

        wait_for_import(server, slug, import_id, "preview")
        server.call(inside.confirm, slug, import_id)
        assert_scored(server, slug, reviews)


def empty_the_broker(server):
    """Return the arguments of the messages that were waiting."""
    if url := server.environment.get("REDIS_URL"):
        with Redis.from_url(url) as client:
            messages, _ = client.pipeline().lrange("celery", 0, -1).flushdb().execute()
    else:
        with closing(sqlite3.connect(server.data / "broker.sqlite3", timeout=30)) as broker, broker:
            rows = broker.execute("DELETE FROM kombu_message RETURNING payload, visible")
            messages = [payload for payload, is_waiting in rows if is_waiting]
    return [json.loads(base64.b64decode(json.loads(each)["body"]))[0] for each in messages]


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory(prefix="openrank-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, check=False).returncode:
            pytest.skip("A small disk cannot be mounted here. It needs root, on Linux.")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def installed_on(disk, install, set_up, request):
    if set_up == "sqlite":
        with install(set_up, OPENRANK_DATA=disk / "data") as server:
            yield server
        return
    postgres = request.getfixturevalue("postgres")
    postgres.hand_over(disk)
    postgres.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
    url = postgres.new_database("TABLESPACE small")
    try:
        with install(set_up, DATABASE_URL=url) as server:
            yield server
    finally:
        postgres.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
        postgres.execute("DROP TABLESPACE small")


def fill(disk):
    filler = disk / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        for _ in range(129):
            file.write(bytes(2**20))
    assert os.statvfs(disk).f_bavail < 256
    return filler
