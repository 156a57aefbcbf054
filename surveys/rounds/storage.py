"""Locks and plain SQL for deadline night, when building a query costs more than running it."""

import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError, connection, connections, transaction

from surveys.errors import OpenRankError
from surveys.rounds.models import Draft, Response, Round

logger = logging.getLogger(__name__)


class Closed(OpenRankError):
    """The round takes no more changes."""


class NotSaved(OpenRankError):
    """The database could not write."""


def hold_off_authors(round_: Round) -> None:
    """Inside a transaction: wait for authors' writes in flight, and hold new ones until commit.

    On SQLite a transaction already excludes all others.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s::bigint)", [round_.pk])


@contextmanager
def authors_turn(round_: Round, address: str) -> Iterator[None]:
    """A transaction in which the round cannot close and this author has no other write.

    `round_` is brought up to date. On PostgreSQL authors share the round's lock, so none waits
    for another. It is an advisory lock, since a stream of shared row locks can starve a closer.
    """
    with failure_told(), transaction.atomic():
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                cursor.execute(
                    "SELECT pg_advisory_xact_lock_shared(%s::bigint),"
                    " pg_advisory_xact_lock(%s::int, %s::int)",
                    [round_.pk, round_.pk, zlib.crc32(address.encode()) >> 1],
                )
            cursor.execute(
                "SELECT 1 FROM rounds_round"
                " WHERE id = %s AND closed_at IS NULL AND deadline = %s AND edition = %s",
                [
                    round_.pk,
                    connection.ops.adapt_datetimefield_value(round_.deadline),
                    round_.edition,
                ],
            )
            is_unchanged = cursor.fetchone() is not None
        if not is_unchanged:
            round_.refresh_from_db(fields=["closed_at", "deadline", "edition", "edited_questions"])
        yield


@contextmanager
def failure_told() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, InterfaceError) as error:
        logger.exception("An author's change could not be written.")
        raise NotSaved(
            "This was not saved: the server could not write it down. Try again in a few minutes, "
            "and tell the organizers if it goes on."
        ) from error


def upsert(row: Response | Draft) -> None:
    """Write an author's one row of a round, in one statement."""
    database = connections["default"]
    fields = [field for field in row._meta.concrete_fields if not field.primary_key]
    columns = [str(field.column) for field in fields]
    with database.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {row._meta.db_table} ({', '.join(columns)})"
            f" VALUES ({', '.join(['%s'] * len(columns))}) ON CONFLICT (round_id, address)"
            f" DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns)}"
            " RETURNING id",
            [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields],
        )
        (row.pk,) = cursor.fetchone()
    row._state.adding = False


def stored_response(round_: Round, address: str) -> Response | None:
    query = "SELECT * FROM rounds_response WHERE round_id = %s AND address = %s"
    response = next(iter(Response.with_moved.raw(query, [round_.pk, address])), None)
    if response:
        response.round = round_
    return response


def stored_versions(round_: Round, address: str) -> tuple[str, str | None, str | None]:
    """Return the version of the author's response, and the version and tab of their draft."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT r.version, d.version, d.tab FROM (SELECT 1) AS one"
            " LEFT JOIN rounds_response r ON r.round_id = %s AND r.address = %s"
            " LEFT JOIN rounds_draft d ON d.round_id = %s AND d.address = %s",
            [round_.pk, address] * 2,
        )
        response, draft, tab = cursor.fetchone()
    return response or "", draft, tab


def delete_draft(round_: Round, address: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "DELETE FROM rounds_draft WHERE round_id = %s AND address = %s", [round_.pk, address]
        )
