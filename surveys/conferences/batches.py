"""Writing canonical tables as batches of rows, and switching a conference over to them.

SQLite has one writer, so a large table is never replaced in one transaction. It is written as a
new batch in short ones, which nobody sees until one pointer is switched. Undo switches it back.

A slot is a table's name, followed for reviews by the phase: `reviews.pre_rebuttal`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, repeat
from typing import Any

from django.db import connection, models, transaction

from surveys.conferences.models import (
    Assignment,
    Author,
    Authorship,
    Batch,
    Conference,
    Conflict,
    Decision,
    Phase,
    Recommendation,
    Record,
    Review,
    ReviewerRanking,
    Submission,
)
from surveys.conferences.signals import tables_changed
from surveys.tables import Table, Tables

MODELS: dict[str, type[Record]] = {
    model.table: model
    for model in (
        Submission,
        Authorship,
        Author,
        Review,
        Recommendation,
        Decision,
        Assignment,
        Conflict,
        ReviewerRanking,
    )
}
PERSON_ID_COLUMNS = {"authorships": "author_id", "assignments": "person_id"}
ROWS_PER_TRANSACTION = 5_000


def review_slot(phase: str) -> str:
    return f"reviews.{phase}"


def model_of(slot: str) -> type[Record]:
    return MODELS[slot.split(".")[0]]


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert plain values in short transactions: several times faster than `bulk_create`."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    remaining = iter(rows)
    while chunk := list(islice(remaining, ROWS_PER_TRANSACTION)):
        with transaction.atomic(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in chunk:
                        copy.write_row(row)
            else:
                places = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO {target} VALUES ({places})", chunk)


def delete_rows(rows: models.QuerySet[Any]) -> None:
    """Delete in short transactions."""
    while rows.exists():
        rows.model.objects.filter(pk__in=rows.values("pk")[:ROWS_PER_TRANSACTION]).delete()


def write_batches(conference: Conference, tables: Mapping[str, Table]) -> dict[str, int]:
    """Write tables, keyed by slot, and return the pointers that would put them in force."""
    pointers = {
        slot: _write(conference, slot, _columns(conference, table))
        for slot, table in tables.items()
    }
    if pointers.keys() & {"submissions", "authorships"}:
        pointers["authors"] = _write(conference, "authors", _authors(conference.batches | pointers))
    return pointers


def switch_batches(conference: Conference, pointers: Mapping[str, int | None]) -> None:
    """Put batches in force, inside a transaction. None empties a slot."""
    conference.lock()
    merged = conference.batches | dict(pointers)
    conference.batches = {slot: batch for slot, batch in merged.items() if batch is not None}
    conference.save(update_fields=["batches"])
    tables_changed.send(sender=None, conference=conference, slots=set(pointers))


def delete_batches(batches: models.QuerySet[Batch]) -> None:
    for batch in list(batches):
        delete_rows(model_of(batch.slot).objects.filter(batch=batch))
        batch.delete()


def by_slot(tables: Tables) -> dict[str, Table]:
    """Key canonical tables by slot. Reviews without a phase count as before rebuttal."""
    slots = {name: table for name, table in tables.items() if name in MODELS and name != "reviews"}
    if reviews := tables.get("reviews"):
        phases = [phase or Phase.PRE_REBUTTAL.value for phase in reviews["phase"]]
        for wanted in sorted(set(phases)):
            rows = [row for row, phase in enumerate(phases) if phase == wanted]
            columns = {
                name: [cells[row] for row in rows] for name, cells in reviews.columns.items()
            }
            slots[review_slot(wanted)] = Table("reviews", columns)
    return slots


def stored_table(pointers: Mapping[str, int], slot: str) -> Table | None:
    """Read one slot back as a canonical table, in the order in which it was imported."""
    if slot not in pointers:
        return None
    model = model_of(slot)
    names = [name for name in _field_names(model) if name not in ("person", "imported_as")]
    rows = list(model.objects.filter(batch=pointers[slot]).order_by("pk").values_list(*names))
    columns = {
        name: [None if row[index] == "" else row[index] for row in rows]
        for index, name in enumerate(names)
    }
    if model is Review:
        columns["phase"] = [slot.split(".")[1]] * len(rows)
    return Table(model.table, columns)


def _field_names(model: type[Record]) -> list[str]:
    return [field.name for field in model._meta.fields if field.name not in ("id", "batch")]


def _write(conference: Conference, slot: str, columns: dict[str, list[Any]]) -> int:
    count = len(next(iter(columns.values())))
    batch = Batch.objects.create(conference=conference, slot=slot, row_count=count)
    rows = zip(repeat(batch.pk), *columns.values())
    insert_rows(model_of(slot), ["batch_id", *columns], rows)
    return batch.pk


def _columns(conference: Conference, table: Table) -> dict[str, list[Any]]:
    model = MODELS[table.name]
    columns: dict[str, list[Any]] = {}
    if id_column := PERSON_ID_COLUMNS.get(table.name):
        merged = dict(conference.merges.values_list("alias", "person"))
        columns["imported_as"] = _people(table[id_column], table["email"])
        columns["person"] = [merged.get(person, person) for person in columns["imported_as"]]
    for field in model._meta.fields:
        if field.name in ("id", "batch", *columns):
            continue
        empty = field.get_default()
        cells = table[field.name]
        columns[field.name] = cells if empty is None else [cell or empty for cell in cells]
    return columns


def _people(ids: list[str], emails: list[str | None]) -> list[str]:
    """Name each row's person by the first address that their id has anywhere in the table."""
    addresses: dict[str, str] = {}
    for person_id, email in zip(ids, emails, strict=True):
        if address := email or (person_id if "@" in person_id else None):
            addresses.setdefault(person_id, address.lower())
    return [addresses.get(person_id, person_id) for person_id in ids]


def _authors(pointers: dict[str, int]) -> dict[str, list[Any]]:
    live = Submission.objects.among(pointers).filter(status=Submission.Status.SUBMITTED)
    live_papers = set(live.values_list("paper_id", flat=True))
    rows = list(Authorship.objects.among(pointers).values_list("person", "paper_id", "name"))
    names: dict[str, str] = {}
    for person, _, name in rows:
        names[person] = names.get(person) or name
    pairs = {(person, paper) for person, paper, _ in rows if paper in live_papers}
    counts = Counter(person for person, _ in pairs)
    people = sorted(names)
    return {
        "person": people,
        "name": [names[person] for person in people],
        "is_reachable": ["@" in person for person in people],
        "paper_count": [counts[person] for person in people],
    }
