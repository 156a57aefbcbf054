"""What became of the papers that their authors ranked highest and lowest."""

import numpy as np
from scipy import stats

from scoring.analysis.groups import bands, categories
from scoring.analysis.orders import total_by_ranking
from scoring.analysis.results import (
    Body,
    Cell,
    Note,
    ResultTable,
    UnavailableError,
    quoted,
    written,
)
from scoring.analysis.sections.shared import by_sign, percent_columns
from scoring.analysis.study import Study
from scoring.mechanism.arrays import Bools, Floats, Ints

ENDS = "Highest-ranked", "Lowest-ranked"
ICML_ORALS_FIRST = 0.691


def extremes(study: Study) -> tuple[Ints, Ints, Bools]:
    """Per ranking: its best paper, its worst, and whether they differ in rank. Ties go by lot."""
    study.require_rankings()
    rankings = study.rankings
    lot = study.rng("extremes").random(len(rankings.paper))
    paper = rankings.paper[np.lexsort((lot, rankings.rank, rankings.ranking))]
    last = rankings.starts + rankings.lengths - 1
    return paper[rankings.starts], paper[last], rankings.rank[last] > 1


def _compared(study: Study, values: Floats, among: Bools | None = None) -> list[Cell]:
    """Return the mean for best papers, for worst papers, and of the difference."""
    best, worst, ordered = extremes(study)
    gap = values[best] - values[worst]
    known = ordered & ~np.isnan(gap) & (True if among is None else among)
    return [study.rankers.mean(each, known) for each in (values[best], values[worst], gap)]


def _comparison(key: str, caption: str, first: str, rows: list[list[Cell]]) -> ResultTable:
    return ResultTable(
        key, caption, {first: "text"} | dict.fromkeys((*ENDS, "Difference"), "number"), rows
    )


def decisions(study: Study) -> Body:
    label = np.full(len(study.raw), None, dtype=object)
    for name, group in study.decisions:
        label[group] = name
    best, worst, ordered = extremes(study)
    ends = label[np.array([best, worst])]
    decided = ordered & np.not_equal(ends, np.array(None)).all(axis=0)
    ends[:, ~decided] = None
    groups = categories(ends, lambda inside: all(map(study.rankers.enough, inside)))
    if len(groups) < 2:
        raise UnavailableError("Too few to tell. Two decisions need five people at each end.")
    order = [name for name, _ in study.decisions if name != "Other"] + ["Other"]
    groups.sort(key=lambda group: order.index(group[0]))

    rankers = study.rankers
    table = ResultTable(
        "decisions",
        "Decisions on each author's highest- and lowest-ranked paper",
        {"Decision": "text"} | percent_columns([*ENDS, "Difference"]),
        [
            [
                name,
                *(rankers.share(end, decided) for end in inside),
                rankers.mean(inside[0] * 1.0 - inside[1], decided),
            ]
            for name, inside in groups
        ],
    )
    test = stats.chi2_contingency([inside.sum(axis=1) for _, inside in groups], correction=False)
    return [
        "If rankings said nothing about decisions, the two bars would match. The original study's "
        f"chi-square test gives {written(test.statistic)} on {test.dof} degrees of freedom "
        f"(p: {written(test.pvalue, 'p')}). It counts a paper again for each co-author, which the "
        "intervals allow for. Where papers tie at either end, one is drawn by lot.",
        table.chart("bars", table.caption, *ENDS, value_label="Share of papers"),
        table,
        _best_decision_first(study),
    ]


def _best_decision_first(study: Study) -> ResultTable:
    rankings, (decision, awarded) = study.rankings, study.decisions[0]
    first = np.bincount(rankings.paper, rankings.rank == 1, len(awarded)) > 0
    chance = total_by_ranking(rankings, (rankings.rank == 1) * 1.0) / rankings.lengths
    never_first = np.ones(len(awarded))
    np.multiply.at(never_first, rankings.paper, 1 - chance[rankings.ranking])
    here, shuffled = study.papers.share(first, awarded), float(1 - never_first[awarded].mean())
    return ResultTable(
        "best_decision_first",
        "Share of the best decision's ranked papers that an author had put first",
        {"Decision": "text"} | percent_columns(["Here", "Shuffled rankings", "ICML 2023 orals"]),
        [[decision, here, shuffled, ICML_ORALS_FIRST]],
    )


def score_gap(study: Study) -> Body:
    ordered = extremes(study)[2]
    lengths = np.where(ordered, study.rankings.lengths, np.nan)
    groups = bands(lengths, (3, 4, 6, 10), study.rankers.enough, whole=True)
    overall = _compared(study, study.raw)
    rows = [[label, *_compared(study, study.raw, group)] for label, group in groups]
    table = _comparison("score_gap", "Mean raw score", "Papers in ranking", rows)
    return [
        f"An author's highest-ranked paper scored on average {quoted(overall[2])} points above "
        "their lowest-ranked. Shuffled rankings would give zero.",
        table.chart("lines", "Score gap between best and worst paper", "Difference"),
        table,
    ]


def rebuttal_gain(study: Study) -> Body:
    row = _compared(study, study.rebuttal_gain)
    return [
        by_sign(
            row[2],
            "Authors' favourite papers gained more in rebuttal than their least favourite.",
            "Authors' favourite papers gained less in rebuttal than their least favourite.",
            "Authors' favourite and least favourite papers did not clearly differ in rebuttal.",
        ),
        _comparison("rebuttal_gain", "Change in rebuttal", "Measure", [["Raw score", *row]]),
    ]


def rebuttal_effort(study: Study) -> Body:
    rows, notes = [], []
    for column in ("words", "replies"):
        try:
            values = study.review_mean(column)
        except UnavailableError as reason:
            notes.append(Note(str(reason)))
        else:
            rows.append([column.capitalize(), *_compared(study, values)])
    if not rows:
        raise UnavailableError("To see this, import the columns words and replies in reviews.csv.")
    return [
        "Authors may fight harder for the papers that they believe in. If so, part of those "
        "papers' gain in rebuttal comes from effort and not from quality.",
        _comparison("rebuttal_effort", "Rebuttal per review", "Measure", rows),
        *notes,
    ]
