"""The columns that several platforms' readers derive from a sheet."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from surveys.tables.cells import folded
from surveys.tables.fields import Field
from surveys.tables.id_repair import repaired_ids
from surveys.tables.labels import status_of
from surveys.tables.sheets import Sheet


def ids(sheet: Sheet, column: str) -> list[str]:
    """Return a column of ids for joining files, with `12.0` read as `12`."""
    return repaired_ids(sheet.column(column))


def statuses(sheet: Sheet, label: str) -> list[str] | None:
    if not sheet.has(label):
        return None
    known = {text: status_of(text) for text in set(sheet.column(label))}
    return [known[text] for text in sheet.column(label)]


def running_numbers(keys: Iterable[Hashable]) -> list[str]:
    """Count each key's rows from 1: a, a, b gives 1, 2, 1."""
    counts: Counter[Hashable] = Counter()
    numbers = []
    for key in keys:
        counts[key] += 1
        numbers.append(str(counts[key]))
    return numbers


def review_ids(papers: Sequence[str], within_paper: Sequence[str]) -> list[str]:
    """Name each review after its paper and its reviewer or number, or else its place."""
    places = running_numbers(papers)
    rows = zip(papers, within_paper, places, strict=True)
    return [f"{paper}.{own.lower()}" if own else f"{paper}#{place}" for paper, own, place in rows]


def form_of(sheet: Sheet, without: Iterable[str]) -> list[Field]:
    """Return every named column but these as a field of the review form."""
    taken = {"", *map(folded, without)}
    return [
        Field(title, sheet.column(title))
        for title in dict.fromkeys(sheet.header)
        if folded(title) not in taken
    ]


def with_names(sheet: Sheet, paper: str, email: str) -> Sheet:
    """Return a sheet of people with the columns `paper`, `name` and `email`."""
    given = sheet.column("given name", "first name", "first")
    family = sheet.column("family name", "last name", "last")
    whole = sheet.column("author name", "name", "full name", "author")
    names = [f"{a} {b}".strip() or name for a, b, name in zip(given, family, whole, strict=True)]
    columns = [sheet.column(paper), names, sheet.column(email)]
    return Sheet(sheet.file, [paper, "name", "email"], columns, sheet.row_numbers)
