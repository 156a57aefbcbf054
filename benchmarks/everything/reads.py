"""Every URL of the resolver, fetched by someone who may see it, with each list's variations."""

import logging
from collections import deque
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from django.test import Client
from django.urls import reverse

from benchmarks.everything.costs import API, FILES, PAGES, Case, Cost, Costs
from benchmarks.everything.steps import SLUG, Cast
from benchmarks.everything.watching import watched
from benchmarks.measure import peak_megabytes
from openrank.api.needs import Caller
from scoring.committee.oversight import Query, worklist
from surveys.conferences.policy import RULES, Action
from surveys.mail.models import Mailing
from tests.factories import author_client, staff_client
from tests.secrecy.world import routes, with_token

REPEATS, ENOUGH_SECONDS = 3, 0.3
LAST = 1_000_000
# The others are timed in the first stage that offers them.
AT_EVERY_STAGE = ("conference", "author_home", "responses", "scoring", "imports")
VARIATIONS: dict[str, dict[str, dict[str, Any]]] = {
    "oversight": {
        "last page": {"page": LAST},
        "by raw score, last page": {"sort": "-raw", "page": LAST},
        "open flags": {"show": "flagged"},
        "search, common": {"q": "for"},
        "search, no match": {"q": "nowhere"},
    },
    "emergency_plan": {"last page": {"page": LAST}},
    "api_oversight_worklist": {"search, no match": {"search": "nowhere"}},
}


def time_reads(case: Case, stage: str, earlier: Costs) -> Costs:
    logging.disable(logging.ERROR)  # Refusals are expected, and listed under the tables.
    cast, costs = Cast(case), {}
    parameters, client_of = _parameters(cast), cache(partial(_client, cast))
    for name, view, needed in routes():
        kind = API if hasattr(view, "needs") else PAGES
        row = f"{name} ({stage})" if name in AT_EVERY_STAGE else name
        is_timed = any(isinstance(earlier.get((each, row)), Cost) for each in (kind, FILES))
        if is_timed or not case.wants(kind, row):
            continue
        url = reverse(name, kwargs={key: parameters[key] for key in needed})
        fetch = partial(_fetch, client_of(_role(view)), url)
        reply = fetch({})
        if reply.status_code != 200:
            costs[kind, row] = reply.status_code
            continue
        if "Content-Disposition" in reply.headers:  # A file grows with the conference.
            costs[FILES, row] = _cost(case, partial(fetch, {}))
            continue
        for label, query in [("", {}), *VARIATIONS.get(name, {}).items(), *_variations(reply)]:
            costs[kind, f"{row}, {label}" if label else row] = _cost(case, partial(fetch, query))
    return costs


def _cost(case: Case, fetch: Any) -> Cost | int:
    runs: list[Cost] = []
    while len(runs) < REPEATS and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        with watched(case) as cost:
            status = fetch().status_code
        if status != 200:
            return status
        runs.append(cost)
    return Cost(min(run.seconds for run in runs), peak_megabytes(fetch), runs[-1].queries)


def _fetch(client: Client, url: str, query: dict[str, Any]) -> Any:
    reply = client.get(url, query, headers={"host": "localhost"})
    if reply.streaming:
        deque(reply.streaming_content, maxlen=0)
    return reply


def _variations(reply: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Whatever an admin list offers: search, each order, each filter and its last page."""
    if not (changes := (getattr(reply, "context_data", None) or {}).get("cl")):
        return
    yield "last page", {"p": changes.paginator.num_pages}
    if changes.search_fields:
        yield "search, common", {"q": "a"}
        yield "search, no match", {"q": "nowhere"}
    for place, column in enumerate(changes.list_display):
        sortable = changes.sortable_by is None or column in changes.sortable_by
        if sortable and changes.get_ordering_field(column):
            yield f"by {column}", {"o": f"-{place}"}
    for column in changes.list_filter:
        value = changes.root_queryset.values_list(column, flat=True).first()
        if value is not None:
            yield f"one {column}", {f"{column}__exact": value}


def _role(view: Any) -> str:
    need = view.needs.get("GET") if hasattr(view, "needs") else view.policy
    if need in ("public", "author", Caller.AUTHOR):
        return "public" if need == "public" else "author"
    action = next((each for each in Action if need in (each, each.value)), Action.VISIT)
    roles = RULES[action].roles
    return next(role for role in ("organizer", "pc", "ac", "analyst") if role in roles)


def _client(cast: Cast, role: str) -> Client:
    if role == "public":
        return Client()
    if role == "author":
        client = author_client(cast.author)
        return with_token(client, author=cast.author, conference=cast.conference)
    return with_token(staff_client(cast.staff[role]), staff=cast.staff[role].user)


def _parameters(cast: Cast) -> dict[str, object]:
    """A parameter that is new in the URLs is a KeyError."""
    conference, record = cast.conference, cast.latest_import()
    rows = worklist(cast.pc, Query()).listing.rows if cast.pc.offers(Action.SEE_SCORES) else []
    latest = {
        "grant_id": conference.grants,
        "author_id": cast.authors.filter(person=cast.author),
        "merge_id": conference.merges,
        "export_id": conference.exports,
        "reminder_id": Mailing.objects,
    }
    return {
        "slug": SLUG,
        "number": 1,
        "token": "unknown",
        "kind": "invitation",
        "question_key": "confidence",
        "import_id": record.pk,
        "job_id": record.job_id,
        "report_id": 1,
        "handle": rows[0].handle if rows else 0,
        **{name: getattr(each.order_by("pk").last(), "pk", 0) for name, each in latest.items()},
    }
