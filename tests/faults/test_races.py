"""Two things at once: messages, imports, runs, servers, and a submission against the close."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from openrank.doctor import check_broker
from openrank.startup import migrate
from tests.faults.conftest import new_conference
from tests.faults.steps import (
    MANY_AUTHORS,
    assert_scored,
    closed_conference,
    frozen,
    import_reviews,
    scoring_under_way,
    shared_settings,
    the_moment,
    wait_for_import,
    worker_of,
)
from tests.operations import inside
from tests.operations.authors import Rush
from tests.servers import eventually


def test_a_task_delivered_again_during_and_after_its_run_runs_once(server):
    slug = closed_conference(server)
    reviews = inside.reviews_file(slug, authors=MANY_AUTHORS, lowest=1)
    import_id, job_id = server.call(inside.upload, slug, reviews)

    server.call(inside.deliver, job_id)
    the_moment(lambda: server.call(inside.job, pk=job_id)["state"] == "running")
    server.call(inside.deliver, job_id)
    assert server.call(inside.job, pk=job_id)["state"] == "running"
    wait_for_import(server, slug, import_id, "preview")
    server.call(inside.deliver, job_id)
    server.call(inside.confirm, slug, import_id)

    assert_scored(server, slug, reviews)
    assert server.call(inside.job, pk=job_id)["attempts"] == 1
    assert server.log().count(f"Job {job_id} started") == 1


def test_of_two_racing_imports_the_newer_wins_even_if_confirmed_first(server):
    slug = closed_conference(server, authors=500)
    older, newer = (inside.reviews_file(slug, authors=500, lowest=n) for n in (1, 5))
    first, second = (server.call(inside.upload, slug, file)[0] for file in (older, newer))
    for import_id in (first, second):
        wait_for_import(server, slug, import_id, "preview")

    server.call(inside.confirm, slug, second, first)

    wait_for_import(server, slug, first, "failed")
    assert_scored(server, slug, newer)


def test_a_run_that_stalls_and_wakes_up_does_not_replace_one_on_newer_reviews(server):
    slug = closed_conference(server)
    older, newer = (inside.reviews_file(slug, authors=MANY_AUTHORS, lowest=n) for n in (1, 5))
    import_reviews(server, slug, older)
    stalled = worker_of(server, scoring_under_way(server, slug))

    with frozen(stalled, server):
        assert server.call(inside.scores_in_force, slug) == []
        import_reviews(server, slug, newer)
        eventually(lambda: min(raw_scores(server, slug), default=0) >= 5)
        eventually(lambda: server.call(inside.is_idle, slug))
        logged = len(server.log_records())

    # It finds that its run is gone, or its lease, and gives up.
    eventually(lambda: stalled.pid in [r["process"] for r in server.log_records()[logged:]])
    assert_scored(server, slug, newer)


def test_a_submission_racing_the_close_either_counts_or_is_refused(server):
    slug = new_conference(server, authors=1500)

    with Rush(server.call(inside.signed_in_authors, slug), server.port) as rush:
        at_the_close = server.call(inside.close, slug)
        eventually(lambda: len(rush.failures) >= 16)

    assert rush.statuses() == {409}
    assert rush.acknowledged == at_the_close == server.call(inside.rankings, slug)


def test_a_submission_racing_the_deadline_either_counts_or_is_refused(server):
    slug = new_conference(server, authors=3000)

    with Rush(server.call(inside.signed_in_authors, slug), server.port) as rush:
        server.call(inside.end_round_in, slug, seconds=0.3)
        eventually(lambda: server.call(inside.stage, slug) == "review")

    assert rush.statuses() == {409}
    assert rush.acknowledged == server.call(inside.rankings, slug)


def test_servers_that_start_together_migrate_once_and_share_all_state(install, set_up):
    """On PostgreSQL each has a data folder of its own, and nobody has set SECRET_KEY."""
    with install(set_up) as one:
        shared = shared_settings(one) or {"OPENRANK_DATA": one.data}
        with install(set_up, **shared) as two:
            for server in (one.launch(), two.launch()):
                server.wait_until_up()
            slug = new_conference(one, authors=1500)
            with Rush(one.call(inside.signed_in_authors, slug), one.port, two.port) as rush:
                rush.go_on()
                assert rush.failures == []
            one.call(inside.close, slug)
            reviews = inside.reviews_file(slug, authors=1500, lowest=1)
            one.stop()
            import_id, _ = one.call(inside.upload, slug, reviews)

            wait_for_import(two, slug, import_id, "preview")
            rush.assert_kept(two.call(inside.rankings, slug))
            records = one.log_records() + two.log_records()
            assert [record for record in records if record["level"] != "INFO"] == []


def test_servers_and_a_doctor_that_meet_a_new_broker_at_one_moment_all_reach_it(install):
    data = install("sqlite").data
    starts = [inside.start_scheduler, inside.start_scheduler, check_broker]

    with ExitStack() as stack:
        together = stack.enter_context(multiprocessing.get_context("spawn").Manager()).Barrier(3)
        pool = stack.enter_context(ThreadPoolExecutor(3))
        shells = [stack.enter_context(install("sqlite", OPENRANK_DATA=data)) for _ in starts]
        shells[0].call(migrate)
        complaints = pool.map(
            lambda shell, start: shell.call(inside.complaints_of, start, together), shells, starts
        )

        assert list(complaints) == [[], [], []]


def raw_scores(server, slug):
    return [raw for _, raw, _ in server.call(inside.scores_in_force, slug)]
