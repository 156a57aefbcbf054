"""Starting Django for the commands that need it."""

import os

import django
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from surveys.errors import OpenRankError


def load_django(settings_module: str = "openrank.settings") -> None:
    os.umask(0o077)  # The database holds rankings: nobody else on the machine may read it.
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    django.setup()


def open_installation(settings_module: str = "openrank.settings") -> None:
    """Load Django and bring the database up to date."""
    load_django(settings_module)
    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise OpenRankError(
            f"The database cannot be opened: {error}\nCheck DATABASE_URL and OPENRANK_DATA."
        ) from error
