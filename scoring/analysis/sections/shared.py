"""The table that most analyses of accuracy end in, and the words that go with it."""

from collections.abc import Iterable

from scoring.analysis.estimators import LABELS
from scoring.analysis.holdout import Trial
from scoring.analysis.orders import TOP_SHARE
from scoring.analysis.results import (
    Cell,
    Estimate,
    Figure,
    ResultTable,
    Style,
    quoted,
    sign_of,
    written,
)

CUT = "Cut in squared error"
PICKS = f"Right picks for the top {TOP_SHARE:.0%}"
ICML_CUTS = {"simple_averaging": 0.2348, "greedy": 0.2130, "multi_owner": 0.1938}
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


def effect(cut: Figure, subject: str = "the error", *, interval: bool = False) -> str:
    """Say "cut the error by 5%", or "raised the error by 5%" for a negative cut."""
    if not isinstance(cut, Estimate):
        return f"had no measurable effect on {subject}"
    verb = "cut"
    if cut.value < 0:
        low, high = (None if end is None else -end for end in (cut.high, cut.low))
        verb, cut = "raised", Estimate(-cut.value, low, high)
    return f"{verb} {subject} by {(quoted if interval else written)(cut, 'percent')}"


def cut_with_controls(trial: Trial) -> str:
    """Say what simple averaging did to the error, beside both controls."""
    ours, shuffled, shrunk = map(trial.cut, CONTROLLED)
    finding = by_sign(
        trial.cut("simple_averaging", beyond="shuffled_rankings"),
        "so the authors' own order did better",
        "so the authors' own order did worse",
        "which is not clearly different",
    )
    return (
        f"Isotonic scores, which fit the rankings, {effect(ours, interval=True)}. Rankings "
        f"shuffled at random {effect(shuffled, 'it')}, {finding}. Pulling all scores toward the "
        f"mean, with no rankings (shrinkage), {effect(shrunk, 'it')}."
    )


def picks_in_words(trial: Trial) -> str:
    """Say what simple averaging did to the picks. A gain counts only beyond shuffled rankings."""
    gain = trial.hit_gain("simple_averaging")
    # Where an author's papers are alike in quality, any pooling of them improves the picks.
    is_beyond_shuffled = sign_of(trial.hit_gain("simple_averaging", beyond="shuffled_rankings")) > 0
    finding = by_sign(
        gain,
        "The rankings improved the picks."
        if is_beyond_shuffled
        else "The picks improved, but not clearly more than with shuffled rankings.",
        "The rankings made the picks worse.",
        "The rankings made no clear difference to the picks.",
    )
    ours, shuffled, raw = (
        written(trial.hit_rate(name), "percent")
        for name in ("simple_averaging", "shuffled_rankings", "raw")
    )
    return (
        f"{finding} Of the top {TOP_SHARE:.0%} of papers by isotonic score, {ours} were also at "
        f"the top for the other reviewers, against {raw} by raw score and {shuffled} with shuffled "
        f"rankings. The gain over raw scores is {quoted(gain, 'percent')}."
    )
