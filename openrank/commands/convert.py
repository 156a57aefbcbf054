"""`openrank convert`: a platform's export as canonical files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from openrank.commands.answers import answer_option
from surveys.tables import write_folder
from surveys.tables.checks import resolve_references
from surveys.tables.folders import read_bytes
from surveys.tables.reading import SourceFile
from surveys.tables.unattended import read_unattended


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the canonical files.",
)
@click.option("--score", metavar="TEXT", help="Part of the name of the overall score's field.")
@click.option("--confidence", metavar="TEXT", help="Likewise for confidence, or `none`.")
@answer_option
def command(
    files: Sequence[Path],
    out: Path,
    score: str | None,
    confidence: str | None,
    answers: Mapping[str, str],
) -> None:
    """Turn a review platform's export into canonical files.

    FILES come from HotCRP, CMT, EasyChair or OpenReview, or are any table of reviews or papers.
    """
    fields = {key: text for key, text in (("score", score), ("confidence", confidence)) if text}
    sources = [SourceFile(path.name, read_bytes(path)) for path in files]
    reading = read_unattended(sources, {**answers, **fields})
    tables = dict(reading.tables)
    if "submissions" in tables:
        resolve_references(tables, (), None)
    elif reading.mentioned:
        tables["submissions"] = reading.mentioned
    for name in tables:
        target = out / f"{name}.csv"
        if target.exists() and any(path.samefile(target) for path in files):
            raise click.UsageError(f"{target} is one of the inputs. Choose another --out folder.")
    write_folder(tables, out)
    for note in reading.notes:
        click.echo(f"Note: {note}", err=True)
    click.echo(f"Read as: {reading.platform}")
    for name, table in tables.items():
        click.echo(f"{out / name}.csv: {len(table):,} {'row' if len(table) == 1 else 'rows'}")
