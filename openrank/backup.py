"""Everything stored, in one zip file that does not depend on the kind of database.

The file names the migrations that its rows were written under. Restoring builds that schema,
loads the rows and migrates on, so a backup opens in every later release.
"""

import base64
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.apps.registry import Apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from openrank.models import SharedKey
from openrank.startup import migrate
from surveys.accounts.models import User
from surveys.conferences.bulk import insert_rows, update_statistics
from surveys.conferences.models import Conference
from surveys.errors import OpenRankError

FORMAT = 1
# Django fills the first three itself. The last holds only the key, which is in the manifest.
APPS_LEFT_OUT = {"admin", "auth", "contenttypes", "openrank"}
PLAIN_FIELDS = (
    *(models.CharField, models.TextField),
    *(models.BooleanField, models.IntegerField, models.FloatField),
)
ROWS_PER_LINE = 2_000
# What zipfile, json, the fields and the database raise on a damaged or foreign file.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError, ValidationError, DataError, IntegrityError),
)


def write_backup(path: Path) -> None:
    """Write one consistent moment, while the site goes on serving."""
    if path.exists() and path.stat().st_size:
        if not _is_backup(path):
            raise OpenRankError(f"{path} exists and is no backup. Choose another name.")
        if not is_in_use():
            raise OpenRankError(f"{path} was left as it is: an empty backup would replace it.")
    # Created readable by its owner only, and moved into place only when it is whole.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as staging:
        draft = Path(staging, "backup")
        with draft.open("wb") as file, _snapshot():
            _write_archive(file)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(0o600)
        draft.replace(path)


def restore_backup(path: Path) -> str:
    """Fill an empty installation, and return the secret key that the backup was made under."""
    if is_in_use():
        raise OpenRankError(
            "This installation is in use. Restore into an empty one: a new OPENRANK_DATA "
            "folder, or a new database in DATABASE_URL."
        )
    executor = MigrationExecutor(connection)
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            secret_key = manifest["secret_key"]
            targets = [(app, name) for app, name in manifest["migrations"]]
            if manifest["format"] != FORMAT or not executor.loader.graph.nodes.keys() >= {*targets}:
                raise OpenRankError(f"{path} is from a newer OpenRank. Upgrade, then restore it.")
            executor.migrate(targets)
            _load(archive, executor.loader.project_state(targets).apps)
    except DAMAGE as error:
        raise OpenRankError(
            f"{path} is not a whole OpenRank backup. Nothing was restored."
        ) from error
    migrate()
    SharedKey.objects.all().delete()
    return secret_key


def is_in_use() -> bool:
    tables = connection.introspection.table_names()
    return any(
        model._meta.db_table in tables and model._base_manager.exists()
        for model in (User, Conference)
    )


def _is_backup(path: Path) -> bool:
    with suppress(*DAMAGE), zipfile.ZipFile(path) as archive:
        return "migrations" in json.loads(archive.read("manifest.json"))
    return False


def _stored_models(registry: Apps) -> list[type[models.Model]]:
    every = registry.get_models(include_auto_created=True)
    return [model for model in every if model._meta.app_label not in APPS_LEFT_OUT]


@contextmanager
def _snapshot() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the one write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _write_archive(file: IO[bytes]) -> None:
    # The schema as it is, not as this release would have it: an upgrade begins with a backup.
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if not loader.graph.nodes.keys() >= {*applied}:
        raise OpenRankError("A newer OpenRank has used this database. Back it up with that one.")
    latest = list(dict(applied).items())
    manifest = {"format": FORMAT, "migrations": latest, "secret_key": settings.SECRET_KEY}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        for model in _stored_models(loader.project_state(latest).apps):
            with archive.open(f"{model._meta.label_lower}.jsonl", "w", force_zip64=True) as member:
                member.writelines(f"{line}\n".encode() for line in _lines(model))


def _lines(model: type[models.Model]) -> Iterator[str]:
    """The first line names the columns; each later one holds many rows."""
    fields = model._meta.fields
    names = [field.attname for field in fields]
    size = 1 if any(isinstance(field, models.BinaryField) for field in fields) else ROWS_PER_LINE
    rows = model._base_manager.order_by("pk").values_list(*names).iterator(size)
    yield json.dumps(names)
    while chunk := list(islice(rows, size)):
        yield json.dumps(chunk, default=_as_text)


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


@transaction.atomic
def _load(archive: zipfile.ZipFile, registry: Apps) -> None:
    restored = _stored_models(registry)
    with connection.cursor() as cursor:
        for model in restored:  # A server that has merely run has left a heartbeat and the like.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in restored:
            with archive.open(f"{model._meta.label_lower}.jsonl") as member, _filling(model):
                _insert_lines(model, member)
            update_statistics(model)
        for statement in connection.ops.sequence_reset_sql(no_style(), restored):
            cursor.execute(statement)


@contextmanager
def _filling(model: type[models.Model]) -> Iterator[None]:
    """Have SQLite index a table when it is full, which is quicker than row by row."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size=-100000")  # In kB, for sorting the indexes.
        indexes = cursor.execute(
            "SELECT name, sql FROM sqlite_master WHERE tbl_name = %s AND sql LIKE %s",
            [model._meta.db_table, "CREATE INDEX %"],
        ).fetchall()
        for name, _ in indexes:
            cursor.execute(f"DROP INDEX {connection.ops.quote_name(name)}")
        yield
        for _, statement in indexes:
            cursor.execute(statement)


def _insert_lines(model: type[models.Model], lines: Iterator[bytes]) -> None:
    by_name = {field.attname: field for field in model._meta.fields}
    fields = [by_name[name] for name in json.loads(next(lines, b""))]
    for line in lines:
        columns = map(_for_database, fields, zip(*json.loads(line), strict=True))
        insert_rows(model, [str(field.column) for field in fields], zip(*columns, strict=True))


def _for_database(field: "models.Field[Any, Any]", cells: tuple[Any, ...]) -> tuple[Any, ...]:
    if isinstance(getattr(field, "target_field", field), PLAIN_FIELDS):
        return cells
    database = connections["default"]  # Each use of `connection` would look it up again.
    return tuple(field.get_db_prep_save(field.to_python(cell), database) for cell in cells)
