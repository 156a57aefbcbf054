"""A table in memory, column by column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

from surveys.tables.problems import Problem


@dataclass
class Table:
    """Typed columns of equal length. An empty cell is None, as is all of an absent column.

    A table that was read from files knows the file and spreadsheet row of each of its rows.
    """

    name: str
    columns: dict[str, list[Any]]
    files: Sequence[str] = field(default=(), compare=False)
    row_numbers: Sequence[int] = field(default=(), compare=False)
    # The file's own name for a column, by file and canonical name, where it differs.
    headers: dict[tuple[str, str], str] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if len({len(values) for values in self.columns.values()}) > 1:
            raise ValueError(f"The columns of {self.name} differ in length.")

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows of {', '.join(self.columns)}>"

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, column: str) -> list[Any]:
        return self.columns[column] if column in self.columns else [None] * len(self)

    def has(self, column: str) -> bool:
        return column in self.columns

    def rows(self, *columns: str) -> Iterator[tuple[Any, ...]]:
        """Iterate over the named columns, or over all of them."""
        return zip(*(self[column] for column in columns or self.columns), strict=True)

    def where(self, keep: Iterable[object]) -> "Table":
        """Return the rows whose entry in `keep` is true."""
        mask = list(keep)
        return Table(
            self.name,
            {name: list(compress(values, mask)) for name, values in self.columns.items()},
            list(compress(self.files, mask)),
            list(compress(self.row_numbers, mask)),
            self.headers,
        )

    def distinct(self, *columns: str) -> "Table":
        """Keep the first of the rows that agree in the named columns, or in all."""
        first: dict[tuple[Any, ...], int] = {}
        rows = enumerate(self.rows(*columns))
        return self.where(first.setdefault(row, index) == index for index, row in rows)

    def file_of(self, index: int) -> str:
        return self.files[index] if self.files else f"{self.name}.csv"

    def row_of(self, index: int) -> int:
        return self.row_numbers[index] if self.row_numbers else index + 2

    def problem(self, index: int, column: str, problem: str, fix: str) -> Problem:
        """Describe a fault in one cell, at the place where the user will find it."""
        file = self.file_of(index)
        header = self.headers.get((file, column), column)
        return Problem(file, problem, fix, self.row_of(index), header)


Tables = dict[str, Table]


def stack(tables: Sequence[Table]) -> Table:
    """Join tables of one kind, such as the tracks of a conference, end to end."""
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(name for table in tables for name in table.columns)
    return Table(
        tables[0].name,
        {name: [value for table in tables for value in table[name]] for name in names},
        [table.file_of(index) for table in tables for index in range(len(table))],
        [table.row_of(index) for table in tables for index in range(len(table))],
        {key: header for table in tables for key, header in table.headers.items()},
    )
