"""What people do to a conference, stage by stage. Its staff are its most prolific authors."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from django.core.files import File
from django.db.models import Count
from django.utils import timezone

from benchmarks.everything.costs import Case
from benchmarks.everything.offline import IMPORTS
from openrank.demo.filling import answer_round
from scoring.committee.awards import nominate
from scoring.committee.line import set_line
from scoring.committee.plans import draft_plan, plan_in_force, publish_plan
from scoring.exports.operations import release_export, request_export
from surveys.accounts.models import User
from surveys.conferences.deletion import start_due_deletions
from surveys.conferences.models import Assignment, Author, Conference, Decision, Submission
from surveys.conferences.people import merge_people, undo_merge
from surveys.conferences.policy import Access, Action
from surveys.conferences.roles import declare_identities, grant_roles
from surveys.conferences.stages import confirm_decisions
from surveys.imports.applying import undo_import
from surveys.imports.assignments import assign_chair
from surveys.imports.operations import confirm_import, start_import
from surveys.jobs.scheduler import tick
from surveys.mail.mailings import schedule_reminder, send_invitations
from surveys.rounds.lifecycle import close_round, open_round
from surveys.rounds.participants import find_participant
from surveys.rounds.reports import report_paper
from surveys.rounds.responses import submit_response
from surveys.tables import read_folder, read_table
from surveys.tables.openreview.saved import FETCH_FILE
from tests.factories import days, make_conference, make_staff, make_user
from tests.openreview.fetched import fetch_lines
from tests.openreview.service import Service
from tests.openreview.venues import venue_of

SLUG, FOUNDER, CAST = "timed", "founder@example.org", "cast@example.org"
VENUE_STEP = "upload a whole OpenReview venue"
Step = Callable[["Cast"], object]


class Cast:
    """The conference as it is now, and the first holder of each role."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.conference = Conference.objects.filter(slug=SLUG).first() or self._found()
        self.authors = Author.objects.current(self.conference)
        self.staff = {
            grant.role: Access(User.objects.for_address(grant.address), self.conference)
            for grant in self.conference.grants.filter(granted_by=CAST).order_by("pk")
        }
        self.organizer, self.pc = self.staff["organizer"], self.staff.get("pc")

    @staticmethod
    def _found() -> Conference:
        conference = make_conference(slug=SLUG, mode="randomized", lowest_score=0)
        _appoint(conference, "organizer", FOUNDER)
        return conference

    @property
    def author(self) -> str:
        return self.staff["pc"].address

    def latest_import(self):
        return self.conference.imports.latest("pk")


def _appoint(conference: Conference, role: str, address: str) -> None:
    User.objects.filter(pk=make_user(address).pk).update(may_create_conferences=True)
    conference.declarations.get_or_create(address=address, defaults={"identities": []})
    conference.grants.update_or_create(address=address, role=role, defaults={"granted_by": CAST})


def appoint_authors(cast: Cast) -> None:
    prolific = cast.authors.order_by("-paper_count", "person").values_list("person", flat=True)
    for role, address in zip(("pc", "organizer", "analyst"), prolific[:3], strict=True):
        _appoint(cast.conference, role, address)
    for role in ("ac", "sac"):
        seats = Assignment.objects.current(cast.conference).filter(role=role)
        busiest = seats.values_list("imported_as").annotate(n=Count("pk")).latest("n")
        _appoint(cast.conference, role, busiest[0])


def upload(name: str, cast: Cast) -> None:
    with ExitStack() as stack:
        paths = (cast.case.files / f"{table}.csv" for table in IMPORTS[name])
        files = [File(stack.enter_context(path.open("rb")), path.name) for path in paths]
        start_import(cast.organizer, files)


def confirm(cast: Cast) -> None:
    record = cast.latest_import()
    confirm_import(cast.organizer, record, record.revision)


def importing(name: str) -> dict[str, Step]:
    return {f"upload {name}": partial(upload, name), f"confirm {name}": confirm}


def let_authors_respond(cast: Cast) -> None:
    names = ("authorships", "rankings", "responses")
    tables = {name: read_table(cast.case.files / f"{name}.csv", name) for name in names}
    answer_round(cast.conference.rounds.get(number=1), tables)


def respond(cast: Cast) -> None:
    participant = find_participant(cast.author, SLUG, 1)
    tiers = [[paper] for paper in participant.papers]
    submit_response(participant, tiers=tiers, answers={}, consent=True)


def merge(cast: Cast) -> None:
    outsiders = cast.authors.exclude(person__in=cast.organizer.circle)
    merge_people(cast.organizer, outsiders.latest("person").person, "merged@example.org")


def assign(cast: Cast) -> None:
    numbers = [str(number) for number in range(1, 21)]
    assign_chair(cast.organizer, "typed@example.org", "ac", numbers)


def publish(cast: Cast) -> None:
    plan = plan_in_force(cast.conference)
    publish_plan(cast.pc, plan.version if plan else 0)


def nominate_one(cast: Cast) -> None:
    live = Submission.objects.current(cast.conference).filter(status="submitted")
    accepted = Decision.objects.current(cast.conference).filter(accepted=True)
    papers = cast.pc.visible(live, Action.CHECK_AWARDS)
    if paper := papers.filter(paper_id__in=accepted.values("paper_id")[:500]).first():
        nominate(cast.pc, [paper.paper_id])


def fetch_from_a_local_openreview(cast: Cast) -> None:
    saved = cast.case.folder / FETCH_FILE
    if not saved.exists():
        with Service(venue_of(read_folder(cast.case.files))).serving() as service:
            os.environ["OPENREVIEW_URL"] = service.url
            saved.write_bytes(b"".join(fetch_lines()))


def upload_the_fetch(cast: Cast) -> None:
    organizer = make_staff(make_conference(slug="fetched", lowest_score=0), "organizer")
    with (cast.case.folder / FETCH_FILE).open("rb") as file:
        start_import(organizer, [File(file, FETCH_FILE)], phase="post_rebuttal")


def delete(cast: Cast) -> None:
    Conference.objects.filter(slug=SLUG).update(deletion_date=timezone.now().date())
    start_due_deletions()


# Steps in brackets only prepare others, and are left out of the table.
STAGES: dict[str, dict[str, Step]] = {
    "ranking": {
        **importing("papers"),
        **importing("chairs"),
        "(staff)": appoint_authors,
        "grant a role": lambda c: grant_roles(c.organizer, [("second@example.org", "pc")]),
        "declare identities": lambda c: declare_identities(c.organizer, ["alias@example.org"]),
        "assign papers by hand": assign,
        "open a randomized round": lambda c: open_round(c.organizer, 1, deadline=days(7)),
        "send invitations": lambda c: send_invitations(c.organizer, 1),
        "(responses)": let_authors_respond,
        "save a ranking": respond,
        "report a paper": lambda c: report_paper(find_participant(c.author, SLUG, 1), note="Odd."),
        "merge two authors": merge,
        "undo a merge": lambda c: undo_merge(c.organizer, c.conference.merges.get()),
        "(a merge to list)": merge,
        "schedule a reminder": lambda c: schedule_reminder(c.organizer, 1),
        "scheduler's tick": lambda c: tick.send(sender=None),
    },
    "review": {
        "close the round": lambda c: close_round(c.organizer, 1),
        **importing("reviews"),
        "set the acceptance line": lambda c: set_line(c.pc, percent=30),
        "draft the plan": lambda c: draft_plan(c.pc),
        "draft it to a budget": lambda c: draft_plan(c.pc, budget=c.case.simulation["papers"] // 3),
        "publish the plan": publish,
        **importing("decisions"),
        "undo an import": lambda c: undo_import(c.organizer, c.latest_import()),
        "(upload again)": partial(upload, "decisions"),
        "(confirm again)": confirm,
        "(tick)": lambda c: tick.send(sender=None),
    },
    "decided": {
        "confirm decisions as final": lambda c: confirm_decisions(c.pc),
        "check an award nominee": nominate_one,
        "export the report": lambda c: request_export(c.staff["analyst"], "report"),
        "export coarsened rows": lambda c: request_export(c.staff["analyst"], "coarsened"),
        "export full rows": lambda c: request_export(c.staff["analyst"], "full"),
        "release an export": lambda c: release_export(c.pc, c.conference.exports.latest("pk")),
    },
    "deleted": {
        "delete the data": delete,
        "(fetch)": fetch_from_a_local_openreview,
        VENUE_STEP: upload_the_fetch,
    },
}
