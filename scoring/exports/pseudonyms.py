"""Replacing every id by a fresh random one, and putting rows in an order that tells nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from random import Random
from typing import Any

from surveys.tables import Table, Tables

PREFIXES = {
    "paper_id": "paper",
    "author_id": "author",
    "reviewer_id": "reviewer",
    "ranking_id": "list",
}


def pseudonymize(tables: Tables, random: Random, *, paper_answers: Collection[str]) -> Tables:
    """`paper_answers` names the columns of `responses` that hold one of the author's papers."""
    names = {
        column: _draw(prefix, (id_ for table in tables.values() for id_ in table[column]), random)
        for column, prefix in PREFIXES.items()
    }
    papers_of = defaultdict(set)
    for listing in ("rankings", "authorships"):
        if listing in tables:
            for author, paper in tables[listing].rows("author_id", "paper_id"):
                papers_of[author].add(paper)

    renamed = {}
    for name, table in tables.items():
        columns = {
            column: list(map(names[column].get, cells)) if column in names else cells
            for column, cells in table.columns.items()
        }
        for column in columns.keys() & paper_answers:
            # An answer must not link an author to a paper that the export otherwise does not.
            columns[column] = [
                names["paper_id"][paper] if paper in papers_of[author] else None
                for author, paper in table.rows("author_id", column)
            ]
        if name == "reviews":  # Afresh for each row, since a platform's id may link the phases.
            columns["review_id"] = list(_draw("review", range(len(table)), random).values())
        renamed[name] = _in_neutral_order(Table(name, columns))
    return renamed


def _draw(prefix: str, ids: Iterable[Any], random: Random) -> dict[Any, str]:
    distinct = dict.fromkeys(id_ for id_ in ids if id_ is not None)
    numbers = random.sample(range(1, len(distinct) + 1), len(distinct))
    width = len(str(len(distinct)))
    return {id_: f"{prefix}-{n:0{width}}" for id_, n in zip(distinct, numbers, strict=True)}


def _in_neutral_order(table: Table) -> Table:
    keys: list[Any]
    if table.name == "rankings":  # Rankings keep the lottery's order, which decides the blocks.
        lists = list(table.rows("round", "author_id"))
        turn = {each: number for number, each in enumerate(dict.fromkeys(lists))}
        keys = list(zip(map(turn.get, lists), table["rank"], table["paper_id"], strict=True))
    else:
        by = ("ranking_id", "paper_id", "author_id", "round", "review_id")
        keys = list(table.rows(*filter(table.has, by)))
    order = sorted(range(len(table)), key=keys.__getitem__)
    return Table(table.name, {n: [cells[i] for i in order] for n, cells in table.columns.items()})
