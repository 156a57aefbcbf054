"""Text cells as a file holds them, before any has a meaning."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice, zip_longest
from sys import intern

from surveys.tables import limits
from surveys.tables.cells import folded, is_score
from surveys.tables.problems import Problem, quoted, raise_any, refusal

# Few enough rows that they are freed before the garbage collector looks at them.
_BATCH = 500


@dataclass
class Sheet:
    """The rows below a header, column by column. Cells are trimmed text."""

    file: str
    header: list[str]
    columns: list[list[str]]
    row_numbers: list[int]
    tab: str = ""
    decimal_comma: bool = False

    @classmethod
    def of(cls, file: str, header: list[str], rows: Iterable[tuple[int, list[str]]]) -> "Sheet":
        """Build a sheet from rows, each with the number of the row that it came from."""
        sheet = cls(file, header, [[] for _ in header], [])
        for number, cells in rows:
            sheet.row_numbers.append(number)
            for column, cell in zip(sheet.columns, cells, strict=True):
                column.append(cell)
        return sheet

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def names(self) -> list[str]:
        return [folded(title) for title in self.header]

    def has(self, *names: str) -> bool:
        return all(folded(name) in self.names for name in names)

    def find(self, *names: str) -> str | None:
        """Return the first of these columns that exists, as the file spells it."""
        for name in map(folded, names):
            if name in self.names:
                return self.header[self.names.index(name)]
        return None

    def column(self, *names: str | None) -> list[str]:
        """Return the first of these columns that exists, or empty cells if none does."""
        title = self.find(*filter(None, names))
        if title is None:
            return [""] * len(self)
        first, *others = compress(self.columns, (name == folded(title) for name in self.names))
        if any(other != first for other in others):
            problem = f"Two columns are named {quoted(title)}."
            raise refusal(self.file, problem, "Rename or delete one of them.")
        return first

    def where(self, keep: Iterable[object]) -> "Sheet":
        mask = list(keep)
        if all(mask):
            return self
        columns = [list(compress(column, mask)) for column in self.columns]
        return replace(self, columns=columns, row_numbers=list(compress(self.row_numbers, mask)))


@dataclass
class Grid:
    """Every non-empty row of a text file or a worksheet. Its header is yet to be found."""

    file: str
    columns: list[list[str]]
    row_numbers: list[int]
    head: list[list[str]]  # The first rows, each at its own length.
    tab: str = ""
    decimal_comma: bool = False

    @classmethod
    def of(cls, file: str, rows: Iterable[Sequence[str]], tab: str = "") -> "Grid":
        grid = cls(file, [], [], [], tab)
        remaining, seen = iter(rows), 0
        while batch := list(islice(remaining, _BATCH)):
            filled = list(map(str.strip, map("".join, batch)))
            grid.row_numbers += compress(range(seen + 1, seen + len(batch) + 1), filled)
            seen += len(batch)
            batch = list(compress(batch, filled))
            width = max(len(grid.columns), max(map(len, batch), default=0))
            check_size(file, seen, width)
            grid._append(batch, width)
        return grid

    def _append(self, batch: list[Sequence[str]], width: int) -> None:
        wanted = limits.HEADER_SEARCH_ROWS - len(self.head)
        self.head += ([cell.strip() for cell in row] for row in batch[:wanted])
        earlier = len(self.row_numbers) - len(batch)
        self.columns += ([""] * earlier for _ in range(width - len(self.columns)))
        blank = [""] * len(batch)
        transposed = zip_longest(*batch, fillvalue="")
        for column in self.columns:
            # Interning keeps one copy of each id, score and label.
            column.extend(map(intern, map(str.strip, next(transposed, blank))))

    def header_index(self, is_header: Callable[[Collection[str]], bool]) -> int | None:
        """Find the first row whose folded cells pass the test."""
        rows = ({folded(cell) for cell in row if cell} for row in self.head)
        return next((index for index, names in enumerate(rows) if is_header(names)), None)

    def below(self, index: int) -> Sheet:
        """Return what stands below the header at `index`."""
        sheet = self.under(self.head[index], start=index + 1)
        # Files that were joined end to end repeat their header.
        marker = next(place for place, title in enumerate(sheet.header) if title)
        if sheet.header[marker] in sheet.columns[marker]:
            header = tuple(sheet.header)
            sheet = sheet.where(row != header for row in zip(*sheet.columns, strict=True))
        ends = {*range(len(sheet))[:1], *range(len(sheet))[-3:]}
        trim = {row for row in ends if _is_trim([column[row] for column in sheet.columns])}
        return sheet.where(row not in trim for row in range(len(sheet))) if trim else sheet

    def under(self, header: Sequence[str], start: int = 0) -> Sheet:
        """Return the rows from `start` on, with these column names."""
        numbers = self.row_numbers[start:]
        raise_any(
            Problem(
                self.file,
                "This row has more cells than the header.",
                "Put quotes around any value that holds the separator, or name the extra column.",
                number,
            )
            for extra in self.columns[len(header) :]
            for number in compress(numbers, extra[start:])
        )
        columns = [column[start:] for column in self.columns[: len(header)]]
        return Sheet(self.file, list(header), columns, numbers, self.tab, self.decimal_comma)


def _is_trim(row: list[str]) -> bool:
    """Tell a rule, a total or a footnote, at either end of a table, from its data."""
    first, *rest = filter(None, row)
    if not any(character.isalnum() for cell in row for character in cell):
        return True
    if folded(first).rstrip(":") in {"total", "grand total", "sum", "average", "mean"}:
        return all(map(is_score, rest))
    return not rest and first == row[0] and first.count(" ") > 1


def check_size(file: str, rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, limits.ROWS, "rows"),
        (columns, limits.COLUMNS, "columns"),
        (rows * columns, limits.CELLS, "cells"),
    ):
        if count > limit:
            fix = "Delete the rows and columns that are not needed, or split the file."
            raise refusal(file, f"It has more than {limit:,} {unit}.", fix)
