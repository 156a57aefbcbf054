"""`openrank simulate`: an invented conference as canonical files, and what to expect of it."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from scoring.analysis.estimators import LABELS
from scoring.analysis.simulation import (
    SETTINGS,
    AuthorGraph,
    Expectations,
    Simulation,
    SimulationError,
    expectations,
    simulate,
)
from surveys.errors import OpenRankError
from surveys.tables import Tables, read_table, write_folder


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _option(name: str, text: str, **more: Any) -> Callable[[Any], Any]:
    default = getattr(Simulation, name)
    return click.option(_flag(name), default=default, show_default=True, help=text, **more)


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the files. Without it, only the expectations are printed.",
)
@_option("papers", "The number of submissions.")
@click.option(
    "--graph",
    type=click.Path(exists=True, path_type=Path),
    help="An authorships.csv, or its folder, in place of --papers. Only its shape is used.",
)
@_option("seed", "The same seed and options give the same files.")
@_option(
    "setting",
    "The paper's two settings, or rankings that carry no information.",
    type=click.Choice(SETTINGS),
)
@_option("response_rate", "The share of authors who respond.")
@_option("tie_rate", "The chance that a paper ties with the one above it.")
@_option(
    "ranking_noise",
    "The scale of authors' errors.  [default: 1, or 0 for biased_reviewers]",
    type=float,
)
@_option("reversed_rate", "The share of authors who rank worst first.")
@_option("reviews_per_paper", "Reviews of each paper, in each phase.")
@_option("review_noise", "The standard deviation of a review's error. Quality's is 1.25.")
@_option("informative_confidence", "Make confident reviews more accurate.", is_flag=True)
@_option("arms", "Draw authors into a research arm and an advisory arm.", is_flag=True)
@_option("strategic_effect", "Points that advisory-arm authors add to first-authored papers.")
@_option("prolific_author", "Add one author with this many papers.")
@_option("crowded_paper", "Give one paper this many authors.")
@click.pass_context
def command(context: click.Context, out: Path | None, graph: Path | None, **options: Any) -> None:
    """Invent a conference, and say what the mechanism would do for one like it.

    Everything in the files is simulated, and qualities.csv holds each paper's true quality.
    """
    if graph and context.get_parameter_source("papers") != click.core.ParameterSource.DEFAULT:
        raise click.UsageError("--graph sets the number of papers, so leave out --papers.")
    try:
        simulation = Simulation(**options)
        shape = _read_graph(graph) if graph else None
        if out:
            _write(simulate(simulation, shape), out)
            click.echo(f"Wrote an invented conference to {out}.\n")
        click.echo("\n".join(_describe(expectations(simulation, shape))))
    except SimulationError as error:
        raise click.UsageError(f"{_flag(error.option)} {error.problem}") from error


def _read_graph(path: Path) -> AuthorGraph:
    file = path / "authorships.csv" if path.is_dir() else path
    return AuthorGraph.from_table(read_table(file, "authorships"))


def _write(tables: Tables, out: Path) -> None:
    existing = [name for name in (*tables, "arms") if (out / f"{name}.csv").exists()]
    if existing and "qualities" not in existing:
        raise OpenRankError(
            f"{out} holds {existing[0]}.csv, and no qualities.csv to mark it as simulated. "
            "Give --out another folder, so that real data is not replaced."
        )
    write_folder(tables, out)
    if "arms" not in tables:
        (out / "arms.csv").unlink(missing_ok=True)


def _describe(expected: Expectations) -> Iterator[str]:
    runs = f"the mean of {expected.draws} simulations" if expected.draws > 1 else "one simulation"
    yield f"What to expect at {expected.papers:,} submissions ({runs})"
    if not expected.accuracy:
        yield "Nobody ranks two papers, so every paper keeps its raw score."
        return
    yield (
        f"About {expected.rankings:,.0f} rankings cover {expected.ranked_papers:,.0f} papers "
        f"({expected.ranked_papers / expected.papers:.0%}). On those, against true quality:\n"
    )
    row = "{:<18}{:>7}{:>12}{:>16}{:>15}".format
    yield row("", "MSE", "cut in MSE", "beats raw in", "top 30% found")
    for name, accuracy in expected.accuracy.items():
        cut = f"{expected.mse_reduction(name):z.1%}"
        wins = f"{expected.draws_better_than_raw(name)} of {len(accuracy.mse)} runs"
        against_raw = ("", "") if name == "raw" else (cut, wins)
        found = f"{accuracy.top_found.mean():.1%}"
        yield row(LABELS[name], f"{accuracy.mse.mean():.3f}", *against_raw, found)
    yield "\nShrinkage uses no rankings, and its cut is part of the posterior's."
    yield "The posterior is for analysis only: committees never see it."
    yield "These rankings are simulated. Real authors may rank better or worse."
