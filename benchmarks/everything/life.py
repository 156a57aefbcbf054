"""Taking one conference from its first import to its deletion, and timing all on the way."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.urls import reverse

from benchmarks.everything.costs import ACTIONS, COMMANDS, PAGES, Case, Cost, Costs, apart
from benchmarks.everything.offline import command_cost
from benchmarks.everything.reads import time_reads
from benchmarks.everything.steps import FOUNDER, SLUG, STAGES, VENUE_STEP, Cast
from benchmarks.everything.watching import watched
from surveys.errors import OpenRankError
from surveys.jobs.models import Job
from surveys.jobs.queue import runnable, send
from surveys.jobs.scheduler import PING
from surveys.jobs.work import run_job

DELIVERY = "surveys.mail.delivery.deliver"  # Mail stays queued: benchmarks.invitations sends it.


def live(case: Case) -> Costs:
    settings.MAIL_IS_CONFIGURED = True
    send(PING)  # As in a running server, the broker and the URLs are loaded.
    reverse("home")
    costs: Costs = {}
    for stage, steps in STAGES.items():
        connection.close()
        kept = case.folder / f"{stage}.sqlite3"
        is_wanted = any(case.wants(ACTIONS, step) for step in steps)
        if stage == "deleted":
            costs |= _time_commands(case)
            if not is_wanted:
                break
        database = Path(connection.settings_dict["NAME"])
        if case.is_kept and kept.exists() and not is_wanted:
            _replace(database, kept)
        else:
            if case.is_kept and stage == "ranking":
                _empty(database, case.folder / "empty.sqlite3")
            for step in filter(partial(_is_needed, case, stage), steps):
                costs |= _time_step(case, stage, step)
            if case.is_kept and stage != "deleted":
                with connection.cursor() as cursor:
                    cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                connection.close()
                shutil.copy(database, kept)
        if stage != "deleted":
            costs |= apart(time_reads, case, stage, costs)
    return costs


def _is_needed(case: Case, stage: str, step: str) -> bool:
    """Nothing but the rows about exports builds on one, and they take long."""
    if stage == "deleted":
        return case.wants(ACTIONS, VENUE_STEP if step == "(fetch)" else step)
    uses = [(ACTIONS, step), (PAGES, "export_archive"), (COMMANDS, "export")]
    return "export" not in step or any(case.wants(*row) for row in uses)


def _replace(database: Path, kept: Path) -> None:
    for log in database.parent.glob(f"{database.name}-*"):
        log.unlink()
    shutil.copy(kept, database)


def _empty(database: Path, empty: Path) -> None:
    if not empty.exists():
        shutil.copy(database, empty)
    _replace(database, empty)


def _time_step(case: Case, stage: str, step: str) -> Costs:
    try:
        costs = {step: apart(_act, case, stage, step)}
    except OpenRankError as error:  # Without rankings, say, there is no plan to draft.
        print(f"  {step}: {error}", file=sys.stderr)
        return {}
    while job := runnable().exclude(handler=DELIVERY).first():
        connection.close()
        row = f"{step}, job {job.handler.rpartition('.')[2]}"
        while row in costs:
            row += " again"
        costs[row] = apart(_work, case, job.pk)
        job.refresh_from_db()
        if job.state == Job.State.FAILED:
            print(f"  {row}: {job.message}", file=sys.stderr)
            del costs[row]
    connection.close()
    shown = not step.startswith("(") and case.wants(ACTIONS, step)
    return {(ACTIONS, row): cost for row, cost in costs.items() if shown}


def _act(case: Case, stage: str, step: str) -> Cost:
    cast = Cast(case)
    with watched(case) as cost:
        STAGES[stage][step](cast)
    return cost


def _work(case: Case, job_id: int) -> Cost:
    with watched(case) as cost:
        run_job(job_id)
    return cost


def _time_commands(case: Case) -> Costs:
    cast, backup = Cast(case), case.folder / "backup"
    connection.close()
    analyst = ("--conference", SLUG, "--as", cast.staff["analyst"].address)
    organizer = ("--conference", SLUG, "--as", cast.organizer.address, "--yes")
    commands: dict[str, tuple[object, ...]] = {
        "add-organizer": ("add-organizer", FOUNDER),
        "reset-second-factor": ("reset-second-factor", FOUNDER),
        "import, decisions": ("import", case.files / "decisions.csv", *organizer),
        "export, already built": ("export", *analyst, "--out", case.folder / "export.zip"),
        "backup": ("backup", backup),
    }
    backup.unlink(missing_ok=True)
    costs: Costs = {
        (COMMANDS, row): command_cost(case, *arguments)
        for row, arguments in commands.items()
        if case.wants(COMMANDS, row)
    }
    if backup.exists():
        costs[COMMANDS, "restore, to SQLite"] = apart(_restore, case, backup)
    return costs


def _restore(case: Case, backup: Path) -> Cost:
    folder = case.folder / "restored"
    os.environ["OPENRANK_DATA"] = str(folder)
    os.environ.pop("DATABASE_URL", None)
    cost = command_cost(case, "restore", backup)
    shutil.rmtree(folder)
    return cost
