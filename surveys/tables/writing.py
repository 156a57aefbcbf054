"""Writing tables: verbatim for programs, defused for spreadsheets, and never half-way."""

import csv
import io
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fsync
from pathlib import Path

from defusedcsv import csv as defused_csv

from surveys.tables.table import Table, Tables


def csv_text(table: Table) -> str:
    """Return a table as a canonical file. Ids are verbatim, even those that start with `-`."""
    columns = [_written(values) for values in table.columns.values()]
    text = _csv(table.columns, zip(*columns, strict=True), csv.QUOTE_MINIMAL)
    if "\r" in text:  # With LF line ends, the csv module leaves a lone CR unquoted.
        return _csv(table.columns, zip(*columns, strict=True), csv.QUOTE_ALL)
    return text


def _csv(header: Iterable[str], rows: Iterable[Sequence[object]], quoting: int) -> str:
    output = io.StringIO(newline="")
    writer = csv.writer(output, lineterminator="\n", quoting=quoting)  # type: ignore[arg-type]
    writer.writerow(header)
    writer.writerows(rows)
    return output.getvalue()


def _written(values: Sequence[object]) -> Sequence[object]:
    if set(map(type, values)) <= {str, int, type(None)}:
        return values
    return list(map(_cell, values))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value).removesuffix(".0") if isinstance(value, float) else value


def spreadsheet_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Return a download meant for a spreadsheet.

    Text cannot become a formula, numbers stay numbers, and a byte-order mark keeps accents intact.
    """
    output = io.StringIO(newline="")
    writer = defused_csv.writer(output)
    writer.writerow(header)
    writer.writerows(rows)
    return output.getvalue().encode("utf-8-sig")


def write_folder(tables: Tables, folder: str | PathLike[str]) -> None:
    files = {f"{name}.csv": csv_text(table).encode() for name, table in tables.items()}
    replace_files(folder, files)


def replace_files(folder: str | PathLike[str], files: Mapping[str, bytes]) -> None:
    """Put files in a folder. None is replaced until all are written; other files stay."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
        staged = {folder / name: Path(staging, str(index)) for index, name in enumerate(files)}
        for (target, path), content in zip(staged.items(), files.values(), strict=True):
            if target.is_dir():
                raise IsADirectoryError(f"{target} is a folder, so it cannot be written as a file.")
            target.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.write(content)
                file.flush()
                fsync(file.fileno())
            if target.exists():
                path.chmod(target.stat().st_mode)  # A private file stays private.
        for target, path in staged.items():
            path.replace(target)
