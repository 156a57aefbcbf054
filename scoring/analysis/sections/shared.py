"""The table that most analyses of accuracy end in, and the words that go with it."""

from collections.abc import Iterable

from scoring.analysis.estimators import LABELS
from scoring.analysis.holdout import Trial
from scoring.analysis.results import Cell, ResultTable, Style, quoted, sign_of, written

CUT = "Cut in squared error"
CONTROLLED = ("simple_averaging", "shuffled_rankings", "shrinkage_only")


def percent_columns(names: Iterable[str]) -> dict[str, Style]:
    return dict.fromkeys(names, "percent")


def cuts_table(key: str, caption: str, trial: Trial) -> ResultTable:
    rows: list[list[Cell]] = [
        [LABELS[name], trial.mse(name), None if name == "raw" else trial.cut(name)]
        for name in trial.errors
    ]
    return ResultTable(
        key, caption, {"Score": "text", "Squared error": "number", CUT: "percent"}, rows
    )


def by_sign(figure: Cell, above: str, below: str, unclear: str) -> str:
    """Choose words by where the figure's interval lies, so that noise is never called a finding."""
    return {1: above, -1: below, 0: unclear}[sign_of(figure)]


def cut_with_controls(trial: Trial) -> str:
    """Say what simple averaging did to the error, beside both controls."""
    ours, shuffled, shrunk = map(trial.cut, CONTROLLED)
    finding = by_sign(
        trial.cut("simple_averaging", beyond="shuffled_rankings"),
        "so the authors' order did better than chance",
        "so the authors' order did worse than chance",
        "so the authors' order was not clearly better than chance",
    )
    return (
        f"Fitting scores to the rankings cut the error by {quoted(ours, 'percent')}. Shuffled "
        f"rankings cut it by {written(shuffled, 'percent')}, {finding}. Shrinkage, which uses no "
        f"rankings, cut it by {written(shrunk, 'percent')}."
    )
