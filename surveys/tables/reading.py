"""From whatever files an organizer has to canonical tables."""

from collections.abc import Mapping, Sequence

from surveys.tables.delimited import read_delimited
from surveys.tables.questions import Question
from surveys.tables.sources import Reading, SourceFile
from surveys.tables.validation import canonical_draft, validate

__all__ = ["Question", "Reading", "SourceFile", "read_files"]


def read_files(files: Sequence[SourceFile], answers: Mapping[str, str] = {}) -> Reading:
    tables = {}
    for file in files:
        name = file.name.removesuffix(".csv")
        tables[name] = validate([canonical_draft(name, read_delimited(file.name, file.content))])
    return Reading("OpenRank", tables)
