"""Counting a piece of work's queries, and finding its longest transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

from benchmarks.everything.costs import Case, Cost

WRITES = ("INSERT", "UPDATE", "DELETE", "VACUUM")


@contextmanager
def watched(case: Case) -> Iterator[Cost]:
    """On SQLite, a transaction holds the one write lock from its start."""
    queries, began, transactions = 0, None, [0.0]

    def committed() -> None:
        nonlocal began
        transactions.append(case.clock() - began)
        began = None

    def count(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        nonlocal queries, began
        queries, start = queries + ("SAVEPOINT" not in sql), case.clock()
        if connection.in_atomic_block and began is None:
            began = start
            connection.on_commit(committed)
        result = execute(sql, *arguments)
        if sql.startswith(WRITES):  # Outside a transaction, it is one by itself.
            transactions.append(case.clock() - start)
        return result

    with case.timed() as cost, connection.execute_wrapper(count):
        yield cost
    cost.queries, cost.longest_transaction = queries, max(transactions)
