"""Starting Django for the commands that need it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from openrank.environment import data_folder
from surveys.errors import OpenRankError


def load_django(settings_module: str = "openrank.settings") -> None:
    os.umask(0o077)  # The database holds rankings: nobody else on the machine may read it.
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        raise OpenRankError(
            f"A setting cannot be read: {error}\nCheck DATABASE_URL, REDIS_URL and EMAIL_URL."
        ) from error


def open_installation(settings_module: str = "openrank.settings") -> None:
    """Load Django and bring the database up to date."""
    load_django(settings_module)
    with database_errors_explained(), (data_folder() / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two commands may start together.
        if not is_migrated():
            call_command("migrate", verbosity=0, skip_checks=True)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        cause = str(error).partition("\n")[0]
        raise OpenRankError(
            f"The database failed: {cause}. Check DATABASE_URL, OPENRANK_DATA and the disk."
        ) from error
