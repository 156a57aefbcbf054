"""What every reader takes and gives."""

from dataclasses import dataclass, field

from surveys.tables.questions import Question
from surveys.tables.table import Table, Tables


@dataclass(frozen=True)
class SourceFile:
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Reading:
    """The canonical tables that some files fill. While a question is open, they are unusable."""

    platform: str
    tables: Tables
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The papers that review files name. Unreviewed ones are missing, so they are no full list.
    mentioned: Table | None = None
