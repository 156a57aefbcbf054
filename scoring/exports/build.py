"""Building an export's files."""

import io
import math
import tempfile
import zipfile
from collections.abc import Mapping
from random import SystemRandom
from typing import NamedTuple

from django.conf import settings

from scoring.analysis.evaluation import evaluate
from scoring.exports.coarsening import coarsen
from scoring.exports.dictionary import data_package
from scoring.exports.matching import Matches, match_coarsened, match_full
from scoring.exports.models import Export
from scoring.exports.pseudonyms import pseudonymize
from scoring.exports.scores import scores_table
from scoring.exports.source import Exclusions, close_rank_gaps, source_tables
from scoring.report import report_files
from surveys.conferences.policy import Access
from surveys.errors import OpenRankError
from surveys.jobs.work import Work
from surveys.rounds.tables import paper_columns
from surveys.tables import Table, Tables, read_folder, replace_files, spreadsheet_csv

ANONYMOUS_TITLE = "An anonymized conference" + (
    " (a demo: the rankings may be simulated)" if settings.IS_DEMO else ""
)


class Built(NamedTuple):
    archive: io.BytesIO
    report: io.BytesIO


def build(work: Work, export: Export, access: Access, exclusions: Exclusions) -> Built:
    """Return the files. For rows, also note on the unsaved `export` how much could be matched."""
    conference = export.conference
    work.report(0, "Gathering the data")
    tables = source_tables(access, exclusions)
    if not tables.get("reviews"):
        raise OpenRankError("There are no reviews to analyse. An organizer imports them first.")

    files: dict[str, bytes] = {}
    if export.has_rows:
        work.report(0.1, "Anonymizing, and trying to match the rows to public records")
        tables, matches = _anonymize(export, tables)
        export.papers_matched = _percent(matches.papers)
        export.authors_matched = _percent(matches.authors)
        files = {f"{name}.csv": _csv(table) for name, table in tables.items()}
        written, tables = tables, _as_the_analyst_reads(files)
        scores = scores_table(tables)
        files["scores.csv"] = _csv(scores)
        files["datapackage.json"] = data_package(
            written | {"scores": scores},
            {q.column: q.text for round_ in conference.rounds.all() for q in round_.questions},
            coarsened=export.kind == Export.Kind.COARSENED,
        )
        del written, scores  # The analysis needs their memory.

    results = evaluate(tables, progress=lambda done, title: work.report(0.25 + 0.65 * done, title))
    work.report(0.9, "Writing the files")
    report = report_files(results, title=ANONYMOUS_TITLE if export.has_rows else conference.name)
    folder = "report/" if export.has_rows else ""
    files |= {folder + name: content for name, content in report.items()}
    return Built(_zip(files), io.BytesIO(report["report.html"]))


def _anonymize(export: Export, real: Tables) -> tuple[Tables, Matches]:
    random = SystemRandom()
    if export.kind == Export.Kind.COARSENED:
        rows = coarsen(real, random)
        rows["rankings"] = close_rank_gaps(rows["rankings"])
        matches = match_coarsened(rows, real)
    else:
        rows, matches = real, match_full(real)
    return pseudonymize(rows, random, paper_answers=paper_columns(export.conference)), matches


def _percent(share: float) -> int:
    """Round up, so that 0% means that nothing was matched."""
    return math.ceil(round(share * 100, 6))


def _csv(table: Table) -> bytes:
    return spreadsheet_csv(list(table.columns), table.rows())


def _as_the_analyst_reads(files: Mapping[str, bytes]) -> Tables:
    """Read the written files back, so that `openrank evaluate` reproduces the report exactly."""
    with tempfile.TemporaryDirectory() as folder:
        replace_files(folder, files)
        return read_folder(folder)


def _zip(files: Mapping[str, bytes]) -> io.BytesIO:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)  # Dated 1980: not even the archive has a timestamp.
            member.external_attr = 0o600 << 16
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED)
    buffer.seek(0)
    return buffer
