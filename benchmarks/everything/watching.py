"""Counting a piece of work's queries, and finding its longest transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

from benchmarks.everything.costs import Case, Cost


@contextmanager
def watched(case: Case) -> Iterator[Cost]:
    """On SQLite, a transaction holds the one write lock from its start."""
    queries, began, transactions = 0, None, [0.0]

    def committed() -> None:
        nonlocal began
        transactions.append(case.clock() - began)
        began = None

    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal queries, began
        queries += 1
        if connection.in_atomic_block and began is None:
            began = case.clock()
            connection.on_commit(committed)
        return execute(*arguments)

    with case.timed() as cost, connection.execute_wrapper(count):
        yield cost
    cost.queries, cost.longest_transaction = queries, max(transactions)
