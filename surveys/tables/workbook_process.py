"""Read a workbook from standard input and print its rows as JSON lines.

The library allocates a sheet's whole rectangle, and aborts if it cannot, so two far-apart cells
could end the caller. It therefore runs in this process of its own, with limited memory.
"""

import contextlib
import io
import json
import sys
from collections.abc import Iterator, Sequence
from itertools import islice

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from surveys.tables import limits


def _text(value: object) -> str:
    if isinstance(value, CellError):  # Read as empty, it would drop a review without a word.
        return value.value
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def main() -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Not every system has limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limits.WORKBOOK_MEMORY, limits.WORKBOOK_MEMORY))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    for index, about in enumerate(workbook.sheets_metadata):
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_index(index)
        if sheet.end is None:
            continue
        if (sheet.end[0] + 1) * sheet.width > limits.CELLS:
            raise MemoryError
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        while batch := [list(map(_text, row)) for row in islice(rows, 500)]:
            print(json.dumps([about.name, batch]))


if __name__ == "__main__":
    main()
