"""Everything stored, in one zip file that does not depend on the kind of database.

The file names the migrations that its rows were written under. Restoring builds that schema,
loads the rows and migrates on, so a backup opens in every later release.
"""

import base64
import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from surveys.accounts.models import User
from surveys.conferences.bulk import insert_rows
from surveys.errors import OpenRankError
from surveys.jobs.models import FilePart

FORMAT = 1
# Django makes these itself, and OpenRank stores nothing in them.
FRAMEWORK_APPS = {"admin", "auth", "contenttypes"}
PLAIN_FIELDS = (models.CharField, models.TextField, models.IntegerField, models.FloatField)


def write_backup(path: Path) -> None:
    """Write one consistent moment, while the site goes on serving."""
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
    executor = MigrationExecutor(connection)
    tables = connection.introspection.table_names()
    if User._meta.db_table in tables and User.objects.exists():
        raise OpenRankError(
            "This installation is in use. Restore into an empty one: a new OPENRANK_DATA "
            "folder, or a new database in DATABASE_URL."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            targets = [(app, name) for app, name in manifest["migrations"]]
            if manifest["format"] != FORMAT or not executor.loader.graph.nodes.keys() >= {*targets}:
                raise OpenRankError(f"{path} is from a newer OpenRank. Upgrade, then restore it.")
            executor.migrate(targets)
            _load(archive, executor.loader.project_state(targets).apps)
    except (zipfile.BadZipFile, zipfile.zlib.error, KeyError, ValueError) as error:  # type: ignore[attr-defined]
        raise OpenRankError(
            f"{path} is not a whole OpenRank backup. Nothing was restored."
        ) from error
    call_command("migrate", verbosity=0, skip_checks=True)
    return manifest["secret_key"]


def stored_models(registry: Apps = apps) -> list[type[models.Model]]:
    return [model for model in registry.get_models() if model._meta.app_label not in FRAMEWORK_APPS]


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
    manifest = {
        "format": FORMAT,
        "migrations": MigrationExecutor(connection).loader.graph.leaf_nodes(),
        "secret_key": settings.SECRET_KEY,
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        for model in stored_models():
            names = [field.attname for field in model._meta.fields]
            size = 1 if model is FilePart else 2_000
            rows = model._base_manager.order_by("pk").values_list(*names).iterator(size)
            # The first line names the columns; each later one holds many rows.
            with archive.open(f"{model._meta.label_lower}.jsonl", "w", force_zip64=True) as member:
                member.write(json.dumps(names).encode() + b"\n")
                while chunk := list(islice(rows, size)):
                    member.write(json.dumps(chunk, default=_as_text).encode() + b"\n")


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


@transaction.atomic
def _load(archive: zipfile.ZipFile, registry: Apps) -> None:
    restored = stored_models(registry)
    with connection.cursor() as cursor:
        for model in restored:  # A server that has merely run has left a heartbeat and the like.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in restored:
            with archive.open(f"{model._meta.label_lower}.jsonl") as member:
                by_name = {field.attname: field for field in model._meta.fields}
                fields = [by_name[name] for name in json.loads(member.readline())]
                for line in member:
                    columns = map(_for_database, fields, zip(*json.loads(line), strict=True))
                    rows = zip(*columns, strict=True)
                    insert_rows(model, [str(field.column) for field in fields], rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), restored):
            cursor.execute(statement)


def _for_database(field: "models.Field[Any, Any]", cells: tuple[Any, ...]) -> tuple[Any, ...]:
    if isinstance(getattr(field, "target_field", field), PLAIN_FIELDS):
        return cells
    return tuple(field.get_db_prep_save(field.to_python(cell), connection) for cell in cells)
