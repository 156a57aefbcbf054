"""What a file holds, told from its first bytes and never from its name."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import Any

from surveys.tables import limits
from surveys.tables.delimited import read_delimited
from surveys.tables.folders import check_length
from surveys.tables.problems import refusal
from surveys.tables.sheets import Grid
from surveys.tables.sources import SourceFile
from surveys.tables.workbooks import read_workbook, read_xml_workbook

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_BINARY_XLS = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".xls", ".xlsx", ".ods", ".xml"}
_JSON = re.compile(r'\{\s*["}]|\[\s*[{\[\]]')
_UNPACK = "Unpack it yourself, and use only the tables in it."


@dataclass(frozen=True)
class Document:
    """A parsed JSON file."""

    file: str
    data: Any


def unpack(file: SourceFile) -> list[SourceFile]:
    """Return the tables in a zip archive, or else the file itself."""
    check_length(file.name, len(file.content))
    if not file.content.startswith(_ZIP):
        return [file]
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            _refuse_bomb(file, archive)
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                return [file]
            members = list(_members(file.name, archive))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        problem = "The archive or workbook is damaged, cut short or protected by a password."
        raise refusal(file.name, problem, "Download it again.") from None
    if not members:
        raise refusal(file.name, "The archive holds no table.", "Use the CSV or workbook export.")
    return members


def _refuse_bomb(file: SourceFile, archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if len(members) > limits.ARCHIVE_MEMBERS:
        raise refusal(file.name, f"It holds more than {limits.ARCHIVE_MEMBERS:,} files.", _UNPACK)
    allowed = max(16 * limits.MEGABYTE, limits.PACKING_RATIO * len(file.content))
    allowed = min(allowed, limits.UNPACKED_BYTES)
    if sum(member.file_size for member in members) > allowed:
        problem = f"It would unpack to more than {allowed // limits.MEGABYTE:,} MB."
        raise refusal(file.name, problem, _UNPACK)
    # Python inflates other methods without a bound, whatever size they declare.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise refusal(file.name, "It uses an unusual compression method.", _UNPACK)


def _members(name: str, archive: zipfile.ZipFile) -> Iterator[SourceFile]:
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        is_fetch = fnmatch(path.name.lower(), "openreview*.jsonl")
        is_table = is_fetch or path.suffix.lower() in _TABLE_SUFFIXES
        if not is_table or path.name.startswith((".", "~$")):
            continue
        check_length(f"{name}/{path}", member.file_size)
        with archive.open(member) as stream:
            inner = SourceFile(f"{name}/{path}", stream.read(member.file_size))
        if inner.content.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(inner.content)) as workbook:
                _refuse_bomb(inner, workbook)
        yield inner


def open_file(file: SourceFile) -> list[Grid] | Document:
    if file.content.startswith((*_ZIP, _BINARY_XLS)):
        return read_workbook(file.name, file.content)
    if file.start.startswith("<"):
        return read_xml_workbook(file.name, file.content)
    if _JSON.match(file.start):
        return Document(file.name, _parse_json(file))
    return [read_delimited(file)]


def _parse_json(file: SourceFile) -> Any:
    try:
        return json.loads(file.content)
    except RecursionError:
        raise refusal(file.name, "Its JSON is nested too deeply.", "Download it again.") from None
    except ValueError as error:
        raise refusal(file.name, f"Its JSON is damaged: {error}.", "Download it again.") from None
