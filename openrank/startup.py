"""Starting Django for the commands that need it."""

import fcntl
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, InterfaceError, connection
from django.db.migrations.executor import MigrationExecutor

from openrank.environment import KEY_FILE, data_folder
from surveys.errors import OpenRankError
from surveys.tables import replace_files

SCHEMA_LOCK = -1  # PostgreSQL's advisory locks with positive numbers are those of rounds.


def load_django(settings_module: str = "openrank.settings") -> None:
    os.umask(0o077)  # The database holds rankings: nobody else on the machine may read it.
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    os.environ["OPENRANK_DATA"] = str(data_folder())  # Our processes start in another folder.
    django.setup()
    logging.getLogger("surveys.jobs").setLevel(logging.WARNING)  # A command says what it does.


def open_installation(settings_module: str = "openrank.settings") -> None:
    """Load Django and bring the database up to date."""
    load_django(settings_module)
    with database_errors_explained(), schema_locked():
        migrate()
        share_secret_key()


def migrate() -> None:
    if not is_migrated():
        call_command("migrate", verbosity=0, skip_checks=True)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def share_secret_key() -> None:
    """With a key of its own, a server would reject the sessions and links of the others."""
    if connection.vendor == "postgresql" and not os.environ.get("SECRET_KEY"):
        keys = apps.get_model("openrank", "SharedKey").objects
        shared, _ = keys.get_or_create(pk=1, defaults={"key": settings.SECRET_KEY})
        if shared.key != settings.SECRET_KEY:
            keep_secret_key(shared.key)


def keep_secret_key(key: str) -> None:
    """Use the key, and put it where every process of this data folder reads it."""
    replace_files(data_folder(), {KEY_FILE: key.encode()})
    settings.SECRET_KEY = key


@contextmanager
def folder_locked() -> Iterator[None]:
    """Wait for other commands and servers that are making tables in this data folder."""
    with (data_folder() / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def schema_locked() -> Iterator[None]:
    """Wait for other commands and servers that are migrating or restoring, on any machine."""
    with folder_locked():
        if connection.vendor != "postgresql":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
            yield  # After a failure the command ends, and the lock with its connection.
            cursor.execute("SELECT pg_advisory_unlock(%s)", [SCHEMA_LOCK])


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, InterfaceError) as error:
        cause = str(error).partition("\n")[0]
        where = (
            "DATABASE_URL, and that PostgreSQL is running and has space"
            if connection.vendor == "postgresql"
            else f"the file {connection.settings_dict['NAME']}, its permissions and its disk"
        )
        raise OpenRankError(f"The database failed: {cause}. Check {where}.") from error
