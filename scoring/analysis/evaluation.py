"""Run every analysis on a conference's canonical tables."""

from collections.abc import Callable, Mapping

from scoring.analysis.accuracies import accuracies
from scoring.analysis.inputs import require_tables
from scoring.analysis.results import Note, Results, Section, UnavailableError
from scoring.analysis.sections import ANALYSES
from scoring.analysis.sections.summary import headline
from scoring.analysis.study import Study
from scoring.mechanism import ConvergenceError, ScoringError
from surveys.tables import Tables

MOST_SPLITS = 10_000


def evaluate(
    tables: Tables,
    *,
    splits: int = 100,
    seed: int = 0,
    progress: Callable[[float, str], None] | None = None,
) -> Results:
    """Find out whether authors' rankings carried information, and what it was worth.

    Only `reviews` is required: an analysis that lacks its data says what to import. `splits` is
    how often reviews are dealt into shown and held out. `progress` gets the share done and the
    title of the next analysis. Results depend on the seed and on the rows and their order, never
    on how ids are spelled, and hold no id and no figure that rests on fewer than five people.
    """
    if not 1 <= splits <= MOST_SPLITS:
        raise ScoringError(f"The number of splits must be from 1 to {MOST_SPLITS:,}, not {splits}.")
    if seed < 0:
        raise ScoringError(f"The seed must be 0 or more, not {seed}.")
    require_tables(*(tables.values() if isinstance(tables, Mapping) else [tables]))
    if "reviews" not in tables or not len(tables["reviews"]):
        raise ScoringError("There are no reviews to evaluate. Import reviews.csv first.")

    report = progress or (lambda done, title: None)
    study, sections = Study(tables, splits, seed), list[Section]()
    total, before = sum(analysis.work for analysis in ANALYSES), 0
    for analysis in ANALYSES:
        study.progress = _stretch(report, before / total, analysis.work / total, analysis.title)
        study.progress(0)
        try:
            body = analysis.function(study)
        except (UnavailableError, ConvergenceError) as reason:
            body = [Note(str(reason))]
        sections.append(Section(analysis.function.__name__, analysis.chapter, analysis.title, body))
        before += analysis.work
    results = Results(splits, seed, headline(study), study.verdict, accuracies(study), sections)
    report(1.0, "Done")
    return results


def _stretch(
    report: Callable[[float, str], None], start: float, width: float, title: str
) -> Callable[[float], None]:
    """Map one analysis's progress to its stretch of the whole. A second trial does not go back."""
    furthest = 0.0

    def advance(done: float) -> None:
        nonlocal furthest
        furthest = max(furthest, done)
        report(min(start + width * furthest, 1.0), title)

    return advance
