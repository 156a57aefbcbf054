"""Models from and to hand-written SQL. On deadline night, having the ORM build a query would
cost several times what running it does."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Field, Model

from surveys.rounds.models import Draft, Response

M = TypeVar("M", bound=Model)


def prepared_cursor() -> CursorWrapper:
    """A cursor whose statements PostgreSQL plans once. Planning them costs more than running."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    if database.vendor != "postgresql":
        return database.cursor()
    from psycopg import Cursor  # SQLite's users need not wait for it to load.

    database.close_if_health_check_failed()
    database.ensure_connection()
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    with database.wrap_database_errors:
        return wrap(Cursor(database.connection))


@cache
def columns(model: type[Model], alias: str) -> str:
    """Return the select list that `load` reads."""
    return ", ".join(f"{alias}.{field.column}" for field in model._meta.concrete_fields)


def load(model: type[M], cells: list[Any]) -> M:
    """Take one model's columns off the front of a row."""
    count = len(model._meta.concrete_fields)
    values, database = cells[:count], connections[DEFAULT_DB_ALIAS]
    del cells[:count]
    for index, column, convert in _converters(model):
        values[index] = convert(values[index], column, database)
    return model.from_db(DEFAULT_DB_ALIAS, (), values)


def upsert(row: Response | Draft) -> None:
    """Write an author's one row of a round, in one statement."""
    database = connections[DEFAULT_DB_ALIAS]
    statement, fields = _upsert_statement(type(row))
    with prepared_cursor() as cursor:
        values = [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]
        cursor.execute(statement, values)
        (row.pk,) = cursor.fetchone()
    row._state.adding = False


@cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    selected = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    return [
        (index, column, convert)
        for index, column in enumerate(selected)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]


@cache
def _upsert_statement(model: type[Model]) -> tuple[str, Sequence[Field]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    names = [str(field.column) for field in fields]
    statement = (
        f"INSERT INTO {model._meta.db_table} ({', '.join(names)})"
        f" VALUES ({', '.join(['%s'] * len(names))}) ON CONFLICT (round_id, address)"
        f" DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in names)} RETURNING id"
    )
    return statement, fields
