from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver


@receiver(connection_created)
def limit_idle_transactions(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Otherwise a server that vanishes in a transaction keeps its locks for hours."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET idle_in_transaction_session_timeout = '5min'")
