"""What the fault tests do to an installation, and what they then expect of it."""

import csv
import io
import sqlite3
import time
from collections import defaultdict
from contextlib import closing, contextmanager, suppress
from statistics import fmean

import psutil
import pytest
from scipy.optimize import isotonic_regression

from tests.faults.conftest import new_conference
from tests.operations import inside
from tests.operations.installation import is_gone
from tests.servers import eventually

# Enough that writing their reviews, or their scores, takes several transactions.
MANY_AUTHORS = 6_000
SCORING = "scoring.runs.jobs.score_phase"


def the_moment(condition):
    """As `eventually`, but looking so often that a job is caught in the act."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "The moment never came."
        time.sleep(0.003)
    return value


def closed_conference(server, *, authors=MANY_AUTHORS):
    slug = new_conference(server, authors=authors)
    server.call(inside.respond_for_everyone, slug)
    server.call(inside.close, slug)
    return slug


def wait_for_import(server, slug, import_id, status):
    def settled():
        found = server.call(inside.import_status, slug, import_id)
        return found not in ("reading", "applying") and found

    assert eventually(settled) == status


def import_reviews(server, slug, reviews):
    """Upload and confirm. The worker goes on to apply and score them."""
    import_id, _ = server.call(inside.upload, slug, reviews)
    wait_for_import(server, slug, import_id, "preview")
    server.call(inside.confirm, slug, import_id)
    return import_id


def scoring_under_way(server, slug):
    """Return the scoring job once it has written some of its rows."""
    the_moment(lambda: server.call(inside.has_unfinished_rows, slug, "scores"))
    return server.call(inside.job, handler=SCORING)["id"]


def worker_of(server, job_id):
    """Return the process that last took this job."""
    started = [r for r in server.log_records() if r["message"].startswith(f"Job {job_id} started")]
    return server.own_process(started[-1]["process"])


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: all(map(is_gone, processes)))


def assert_was_run_again(server, job_id):
    """A second attempt shows that the fault came in the middle of the first."""
    eventually(lambda: server.call(inside.job, pk=job_id)["finished_at"])
    job = server.call(inside.job, pk=job_id)
    assert job["state"] == "done", job["message"]
    assert job["attempts"] > 1


def assert_scored(server, slug, reviews):
    """The reviews of this file are in force, with one right score for each paper."""
    eventually(lambda: server.call(inside.is_idle, slug))
    rows = [(row["paper_id"], float(row["score"])) for row in csv.DictReader(io.StringIO(reviews))]
    assert sorted(server.call(inside.reviews_in_force, slug)) == sorted(rows)
    given = defaultdict(list)
    for paper, score in rows:
        given[paper].append(score)
    expected = {}
    for tiers in server.call(inside.rankings, slug).values():
        papers = [paper for (paper,) in tiers]
        fit = isotonic_regression([fmean(given[paper]) for paper in papers], increasing=False)
        expected |= dict(zip(papers, fit.x, strict=True))
    stored = server.call(inside.scores_in_force, slug)
    assert len(stored) == len(given)
    assert {paper: greedy for paper, _, greedy in stored} == pytest.approx(expected)
    assert not server.call(inside.has_unfinished_rows, slug, "scores")


def shared_settings(server):
    """What another server needs in order to join this one."""
    names = ("DATABASE_URL", "REDIS_URL")
    return {name: server.environment[name] for name in names if name in server.environment}


@contextmanager
def frozen(process, server):
    """Stall a process at a moment when it holds no SQLite lock, which would stall all others."""

    def freeze():
        process.suspend()
        the_moment(lambda: process.status() == psutil.STATUS_STOPPED)
        try:
            for file in server.data.glob("*.sqlite3"):
                with closing(sqlite3.connect(file, timeout=0.3)) as database:
                    database.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            process.resume()
            return False
        return True

    the_moment(freeze)
    try:
        yield
    finally:
        process.resume()
