import io
import zipfile

import openpyxl
import pytest
from click.testing import CliRunner

from openrank.cli import main
from surveys.tables import InputError
from surveys.tables.reading import SourceFile, read_files
from tests.paths import SAMPLES


def source(content, name="table.csv"):
    return SourceFile(name, content.encode() if isinstance(content, str) else content)


def sample(path, old="", new=""):
    """Return a sample export, with one piece of text replaced."""
    content = (SAMPLES / path).read_bytes()
    assert old.encode() in content
    return SourceFile(path.split("/")[1], content.replace(old.encode(), new.encode()))


def read(content, name="table.csv", **answers):
    return read_files([source(content, name)], answers)


def scores(reading):
    assert reading.questions == []
    return list(reading.tables["reviews"].rows("paper_id", "score"))


def refused(*files, answers=None):
    with pytest.raises(InputError) as caught:
        read_files(files, answers or {})
    return caught.value


def convert(*arguments):
    return CliRunner().invoke(main, ["convert", *map(str, arguments)], catch_exceptions=False)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
