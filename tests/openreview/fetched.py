"""Fetching from the local service into memory."""

from surveys.tables.openreview import read_saved
from surveys.tables.openreview.client import Client
from surveys.tables.openreview.fetching import Fetch
from surveys.tables.sources import SourceFile
from tests.openreview.service import TOKEN
from tests.openreview.venues import VENUE


def fetch_lines(rebuttal_start=None, *, kept=()):
    lines = list(kept)
    Fetch(
        Client(TOKEN), VENUE, rebuttal_start, kept=kept, keep=lines.append, report=lambda *_: None
    ).run()
    return lines


def reading_of(lines, answers=None):
    return read_saved([SourceFile("openreview.jsonl", b"".join(lines))], answers or {})
