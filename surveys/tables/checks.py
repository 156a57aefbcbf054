"""Checks that need more than one file, or the conference's own settings."""

from collections.abc import Collection, Iterator

from surveys.tables.id_repair import agree_on_paper_ids
from surveys.tables.problems import Problem, quoted, raise_any
from surveys.tables.table import Table, Tables


def resolve_references(
    tables: Tables, known_papers: Collection[str], scale: tuple[float, float] | None
) -> None:
    """Spell ids as the known papers do. Raise InputError for others, and for scores off the scale.

    The papers in `tables["submissions"]` count as known, beside `known_papers`.
    """
    agree_on_paper_ids(tables.values(), known_papers)
    known = set(known_papers)
    if "submissions" in tables:
        known.update(tables["submissions"]["paper_id"])
    problems = [
        problem
        for table in tables.values()
        if table.has("paper_id")
        for problem in _unknown_papers(table, known)
    ]
    if scale and "reviews" in tables:
        problems += _outside_scale(tables["reviews"], *scale)
    raise_any(problems)


def _unknown_papers(table: Table, known: set[str]) -> Iterator[Problem]:
    papers = table["paper_id"]
    unknown = set(papers) - known
    if not unknown:
        return
    if known.isdisjoint(papers) and len(unknown) > 1:
        fix = (
            f"The conference's ids look like {quoted(min(known))}. Use the column that holds those."
            if known
            else "Import the submissions first, or together with this file."
        )
        problem = f"No id in this column, such as {quoted(papers[0])}, matches a paper."
        yield table.problem(0, "paper_id", problem, fix)
        return
    for index, paper in enumerate(papers):
        if paper in unknown:
            fix = "Correct the id, or include that paper with the submissions."
            yield table.problem(index, "paper_id", f"There is no paper {quoted(paper)}.", fix)


def _outside_scale(reviews: Table, low: float, high: float) -> Iterator[Problem]:
    outside = {score for score in set(reviews["score"]) if not low <= score <= high}
    for index, score in enumerate(reviews["score"] if outside else ()):
        if score in outside:
            problem = f"{score:g} is outside this conference's scale of {low:g} to {high:g}."
            yield reviews.problem(index, "score", problem, "Correct the cell, or change the scale.")
