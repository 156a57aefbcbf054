"""Models from and to hand-written SQL. On deadline night, having the ORM build a query would
cost several times what running it does."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from surveys.rounds.models import Draft, Response

M = TypeVar("M", bound=Model)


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
    with database.cursor() as cursor:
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
