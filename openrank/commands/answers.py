"""The `--answer` option of the commands that read a platform's files."""

from collections.abc import Sequence

import click


def _pairs(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("Write KEY=VALUE, as the open question shows it.")
    return dict(map(_split, given))


def _split(pair: str) -> tuple[str, str]:
    # Labels in keys can hold "=", and so can the names of fields in values.
    names_a_field = pair.partition("=")[0].partition(":")[0] in {"score", "confidence", "paper"}
    key, _, value = pair.partition("=") if names_a_field else pair.rpartition("=")
    return key, value


answer_option = click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="Answer a question that an earlier try printed. Can be repeated.",
)
