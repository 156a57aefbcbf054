"""CSV and its relatives with semicolons or tabs."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from surveys.tables import limits
from surveys.tables.problems import refusal
from surveys.tables.sheets import Grid
from surveys.tables.sources import SourceFile

_SAVE_AS_UTF8 = 'Save it as "CSV UTF-8" or as an .xlsx workbook.'
_SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


def read_delimited(file: SourceFile) -> Grid:
    _require_text(file)
    delimiter = _delimiter(file.as_text().read(_SAMPLE_CHARACTERS))
    grid = Grid.of(file.name, _rows(file, delimiter))
    grid.decimal_comma = delimiter == ";"
    return grid


def _require_text(file: SourceFile) -> None:
    try:
        text = file.as_text().read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refusal(file.name, f"Line {line} is not UTF-8 text.", _SAVE_AS_UTF8) from None
    if "\0" in text:
        raise refusal(file.name, "It holds binary data, not text.", _SAVE_AS_UTF8)


def _rows(file: SourceFile, delimiter: str) -> Iterator[list[str]]:
    lines, count = file.as_text(), 0
    try:
        # Spaces may follow the separator, as in: 7, "A title, with a comma".
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            count += 1
            yield row
    except csv.Error as error:
        if "field limit" in str(error):
            problem = f"A cell is longer than {limits.CELL_CHARACTERS:,} characters."
            fix = "Shorten it, or close the quotation mark that opens it."
        else:
            problem = "A quotation mark opens a cell but does not close at its end."
            fix = 'Put quotes around the whole cell and double those inside it ("").'
        raise refusal(file.name, problem, fix, count + 1) from None


def _delimiter(sample: str) -> str:
    """Pick the separator that splits the most rows, and splits them most evenly.

    `csv.Sniffer` gives up on a title above the header, and on HotCRP's short rows.
    """

    def fit(delimiter: str) -> tuple[int, int, int]:
        rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
        widths = Counter(len(row) for row in islice(rows, 100) if len(row) > 1)
        width, rows_of_that_width = widths.most_common(1)[0] if widths else (0, 0)
        return widths.total(), rows_of_that_width, width

    return max(",\t;", key=fit)
