"""`kill -9`, in the middle of the work."""

import io
import zipfile
from collections import Counter

from tests.faults.conftest import new_conference
from tests.faults.steps import (
    MANY_AUTHORS,
    assert_scored,
    assert_was_run_again,
    closed_conference,
    import_reviews,
    kill,
    scoring_under_way,
    the_moment,
    wait_for_import,
    worker_of,
)
from tests.operations import inside
from tests.operations.authors import NO_REPLY, Rush
from tests.operations.installation import is_gone
from tests.servers import eventually

DELIVERY = "surveys.mail.delivery.deliver"


def test_killed_web_workers_lose_no_acknowledged_ranking(server):
    slug = new_conference(server, authors=1500)

    with Rush(server.call(inside.signed_in_authors, slug), server.port) as rush:
        for _ in range(3):
            kill(*server.master("gunicorn").children())
            rush.go_on()

    assert rush.statuses() == {NO_REPLY}
    rush.assert_kept(server.call(inside.rankings, slug))


def test_a_killed_web_server_is_replaced(server):
    slug = new_conference(server, authors=1500)
    master = server.master("gunicorn")

    with Rush(server.call(inside.signed_in_authors, slug), server.port) as rush:
        kill(master)
        eventually(lambda: rush.failures)
        rush.go_on()

    assert server.master("gunicorn") != master
    rush.assert_kept(server.call(inside.rankings, slug))


def test_an_import_whose_worker_is_killed_comes_in_whole(server):
    slug = closed_conference(server)
    reviews = inside.reviews_file(slug, authors=MANY_AUTHORS, lowest=1)
    import_id, job_id = server.call(inside.upload, slug, reviews)

    the_moment(lambda: server.call(inside.has_unfinished_rows, slug, "reviews"))
    kill(worker_of(server, job_id))

    assert server.call(inside.reviews_in_force, slug) == []
    assert_was_run_again(server, job_id)
    wait_for_import(server, slug, import_id, "preview")
    server.call(inside.confirm, slug, import_id)
    assert_scored(server, slug, reviews)
    assert not server.call(inside.has_unfinished_rows, slug, "reviews")


def test_scoring_whose_worker_is_killed_keeps_the_last_good_run_until_it_is_done(server):
    slug = closed_conference(server)
    older, newer = (inside.reviews_file(slug, authors=MANY_AUTHORS, lowest=n) for n in (1, 5))
    import_reviews(server, slug, older)
    assert_scored(server, slug, older)
    last_good = server.call(inside.scores_in_force, slug)
    import_reviews(server, slug, newer)

    job_id = scoring_under_way(server, slug)
    kill(worker_of(server, job_id))

    assert sorted(server.call(inside.scores_in_force, slug)) == sorted(last_good)
    assert_was_run_again(server, job_id)
    assert_scored(server, slug, newer)


def test_mailing_whose_worker_is_killed_reaches_everyone_and_repeats_one_at_most(
    mailing_server, mail_server
):
    server = mailing_server
    slug = new_conference(server, authors=60)
    killed = []

    def kill_before_replying(message):
        if len(mail_server.recipients(slug)) == 20:
            # The scheduler may have queued a second such job, which waits behind this one.
            job = server.call(inside.job, handler=DELIVERY, state="running")
            killed.append(worker_of(server, job["id"]))
            kill(*killed)

    mail_server.on_message = kill_before_replying
    server.call(inside.invite, slug)

    eventually(lambda: len(set(mail_server.recipients(slug))) == 60)
    assert len(killed) == 1
    assert Counter(Counter(mail_server.recipients(slug)).values()) == {1: 59, 2: 1}


def test_an_export_whose_worker_is_killed_is_offered_only_when_whole(server):
    slug = closed_conference(server, authors=40)
    import_reviews(server, slug, reviews := inside.reviews_file(slug, authors=40, lowest=1))
    assert_scored(server, slug, reviews)
    server.call(inside.decide, slug)
    job_id = server.call(inside.export, slug)

    the_moment(lambda: server.call(inside.job, pk=job_id)["progress"] >= 0.25)
    orphan = worker_of(server, job_id)
    kill(server.master("celery"))  # This time the whole worker, and not one of its processes.
    eventually(lambda: is_gone(orphan))

    assert server.call(inside.exported_archive, slug) is None
    assert_was_run_again(server, job_id)
    with zipfile.ZipFile(io.BytesIO(server.call(inside.exported_archive, slug))) as archive:
        assert archive.testzip() is None
        assert len(archive.read("rankings.csv").splitlines()) == 1 + 40 * inside.PAPERS_EACH


def test_after_everything_is_killed_a_restart_finishes_the_work(server, set_up, request):
    services = ["postgres", "redis"] if set_up == "postgresql" else []
    services = [request.getfixturevalue(name) for name in services]
    ranking, scored = new_conference(server, authors=4000), closed_conference(server)
    authors = server.call(inside.signed_in_authors, ranking)
    reviews = inside.reviews_file(scored, authors=MANY_AUTHORS, lowest=1)
    import_id, _ = server.call(inside.upload, scored, reviews)
    wait_for_import(server, scored, import_id, "preview")

    with Rush(authors, server.port, at_once=4) as rush:
        server.call(inside.confirm, scored, import_id)
        job_id = scoring_under_way(server, scored)
        kill(*server.processes())
        server.close_shell()
        for service in services:
            service.crash()
            service.start()
        server.start()
        rush.go_on()

    assert NO_REPLY in rush.statuses()
    rush.assert_kept(server.call(inside.rankings, ranking))
    assert_was_run_again(server, job_id)
    assert_scored(server, scored, reviews)


def test_a_job_cut_short_by_a_clean_stop_is_handed_back_at_once(server):
    slug = closed_conference(server, authors=40)
    import_reviews(server, slug, reviews := inside.reviews_file(slug, authors=40, lowest=1))
    assert_scored(server, slug, reviews)
    server.call(inside.decide, slug)
    job_id = server.call(inside.export, slug)
    the_moment(lambda: server.call(inside.job, pk=job_id)["progress"] >= 0.1)

    server.stop()

    job = server.call(inside.job, pk=job_id)
    assert (job["state"], job["attempts"]) == ("queued", 0)
    server.start()
    assert eventually(lambda: server.call(inside.exported_archive, slug))
