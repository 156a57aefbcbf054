"""How close each estimator comes to the held-out reviews."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from scoring.analysis.estimators import LABELS
from scoring.analysis.groups import bands, even_edges
from scoring.analysis.orders import tidy, top_found
from scoring.analysis.results import Body, Cell, Estimate, ResultTable, UnavailableError
from scoring.analysis.sections.shared import (
    CONTROLLED,
    CUT,
    ICML_CUTS,
    PICKS,
    cut_with_controls,
    percent_columns,
)
from scoring.analysis.simulation.outlook import estimates
from scoring.analysis.study import Study
from scoring.mechanism.arrays import Bools, Floats, Ints

ICML_RAW_MSE = 2.57


def errors(study: Study) -> Body:
    trial = study.trial
    table = ResultTable(
        "accuracy",
        "Error against held-out reviews, on ranked papers",
        {
            "Score": "text",
            "Squared error": "number",
            "Absolute error": "number",
            **percent_columns([CUT, "Cut at ICML 2023"]),
        },
        [
            [
                LABELS[name],
                trial.mse(name),
                trial.mae(name),
                None if name == "raw" else trial.cut(name),
                ICML_CUTS.get(name),
            ]
            for name in trial.errors
        ],
    )
    margin = trial.cut("simple_averaging", beyond="shuffled_rankings")
    beyond = ResultTable(
        "accuracy_beyond_controls",
        "Simple averaging's cut, minus each control's",
        {"Control": "text", "Difference": "percent"},
        [
            [LABELS["shuffled_rankings"], margin],
            [LABELS["shrinkage_only"], trial.cut("simple_averaging", beyond="shrinkage_only")],
        ],
    )
    return [
        f"{cut_with_controls(trial)} This measure rewards any evening-out of a single noisy "
        "review, so judge the rankings by their lead over the shuffled ones, and by the picks. "
        "Much of the posterior's cut is shrinkage.",
        table.chart("bars", "How much each method cut the raw error", CUT, first_row=1),
        table,
        f"At ICML 2023 the raw scores' squared error was {ICML_RAW_MSE}.",
        beyond,
    ]


def paired_t_test(saved: Floats) -> list[Cell]:
    """Return the one-sided p-value that the mean is above zero, and its 95% and 99% intervals."""
    mean = float(saved.mean())
    if np.ptp(saved) <= 1e-9 * np.abs(saved).max():
        return [None, Estimate(mean), None, None]
    two_sided = stats.ttest_1samp(saved, 0)
    at_95, at_99 = (map(float, two_sided.confidence_interval(level)) for level in (0.95, 0.99))
    p_value = stats.ttest_1samp(saved, 0, alternative="greater").pvalue
    return [float(p_value), Estimate(mean, *at_95), *at_99]


def paired_test(study: Study) -> Body:
    trial = study.trial
    raw = trial.errors["raw"]
    rows = [
        [
            LABELS[name],
            *paired_t_test(raw.first_split**2 - record.first_split**2),
            trial.papers.mean(raw.squared - record.squared),
        ]
        for name, record in trial.errors.items()
        if name != "raw"
    ]
    return [
        "The ICML 2023 study used a paired one-sided t-test on one split. It treats papers as "
        "independent and asks only whether the error fell, which a control can pass too. The last "
        "column uses all splits and allows for shared authors: prefer it.",
        ResultTable(
            "paired_test",
            "Squared error saved per paper, compared with raw scores",
            {
                "Score": "text",
                "p": "p",
                **dict.fromkeys(
                    ("Saved in one split", "99% low", "99% high", "Saved in all"), "number"
                ),
            },
            rows,
        ),
    ]


def error_sizes(study: Study) -> Body:
    trial = study.trial
    names = ("raw", *CONTROLLED)
    size = tidy(np.abs([trial.errors[name].first_split for name in names]))

    def enough(inside: Bools) -> bool:
        return all(map(trial.papers.enough, inside))

    groups = bands(size, even_edges(float(np.quantile(size, 0.9)), 6), enough)
    if len(groups) < 2:
        raise UnavailableError("Too few to tell. The errors do not fill two bands of five people.")
    shares = np.array([inside.mean(axis=1) for _, inside in groups])
    lead = np.cumsum(shares[:, 1:] - shares[:, :1], axis=0)[:-1]
    labels = [LABELS[name] for name in names]
    histogram, cumulative = (
        ResultTable(
            key,
            caption,
            {"Distance from the held-out reviews": "text", **percent_columns(columns)},
            [[label, *row] for (label, _), row in zip(groups, values.tolist(), strict=False)],
        )
        for key, caption, columns, values in (
            ("error_histogram", "Share of papers by size of error, in one split", labels, shares),
            ("error_cdf", "Extra share of papers in this band or a smaller one", labels[1:], lead),
        )
    )
    return [
        "A better score has fewer papers in the bands on the right.",
        histogram.chart("columns", "Papers by size of error", *labels, value_label="Papers"),
        histogram,
        "The next chart adds the bands up, and subtracts the raw scores' total (the difference of "
        "the CDFs). Above zero, a method has more small errors than raw scores.",
        cumulative.chart("lines", "Lead over raw scores", *labels[1:], value_label="Extra papers"),
        cumulative,
    ]


def _cuts_by(study: Study, key: str, heading: str, values: Ints, edges: Sequence[int]) -> Body:
    trial, labels = study.trial, [LABELS[name] for name in CONTROLLED]
    table = ResultTable(
        key,
        f"{CUT}, by {heading.lower()}",
        {heading: "text", "Papers": "count", **percent_columns(labels)},
        [
            [label, trial.papers.count(group), *(trial.cut(n, among=group) for n in CONTROLLED)]
            for label, group in bands(values, edges, trial.papers.enough, whole=True)
        ],
    )
    return [
        table.chart("lines", "The rankings beside the controls", *labels, value_label=CUT),
        table,
    ]


def by_ranking_length(study: Study) -> Body:
    holdout = study.judged(study.holdout())
    length = holdout.mechanism.reach("simple_averaging").length[holdout.rankings.ranked]
    return [
        "Each paper counts under the longest ranking that holds it. Longer rankings even out more "
        "scores even when shuffled, so look at the distance between the lines.",
        *_cuts_by(study, "by_ranking_length", "Papers in ranking", length, (3, 4, 6, 10)),
    ]


def by_authors(study: Study) -> Body:
    study.table("authorships")
    holdout = study.judged(study.holdout())
    authors = np.diff(holdout.papers.shared.indptr)
    return [
        "A paper with more authors is likelier to be in several rankings, or in a long one.",
        *_cuts_by(study, "by_authors", "Authors of the paper", authors, (3, 4, 5, 6, 8)),
    ]


def repeated_splits(study: Study) -> Body:
    trial = study.trial
    raw = trial.errors["raw"].by_split
    if not raw.all():
        raise UnavailableError("In some splits raw scores had no error, so there was none to cut.")
    rows: list[list[Cell]] = []
    for name, record in list(trial.errors.items())[1:]:
        cut = 1 - record.by_split / raw[: len(record.by_split)]
        spread = np.quantile(cut, [0, 0.5, 1]).tolist()
        rows.append([LABELS[name], len(cut), *spread, float(np.mean(cut > 0))])
    return [
        "Each split shows a different random review of each paper. The spread below is how much a "
        "study with a single split could be swayed by that draw. It is not a margin of error, "
        "since all splits reuse the same reviews.",
        ResultTable(
            "repeated_splits",
            f"{CUT}, split by split",
            {
                "Score": "text",
                "Splits": "count",
                **percent_columns(["Lowest", "Median", "Highest", "Splits with a cut"]),
            },
            rows,
        ),
    ]


def true_quality(study: Study) -> Body:
    if "qualities" not in study.tables:
        return []
    study.require_rankings()
    quality = study.per_paper(study.tables["qualities"].rows("paper_id", "quality"))
    known = study.rankings.ranked & ~np.isnan(quality)
    if not study.papers.enough(known):
        raise UnavailableError("To see this, give ranked papers a row in qualities.csv.")
    shuffle = study.rankings.shuffled_ranks(study.rng("true quality"), 1)[0]
    scores = {
        **estimates(study.reviews, study.rankings),
        "shuffled_rankings": study.mechanism.scores(study.raw, "simple_averaging", ranks=shuffle),
    }
    squared = {name: np.where(known, score - quality, 0) ** 2 for name, score in scores.items()}
    rows: list[list[Cell]] = [
        [
            LABELS[name],
            study.papers.mean(squared[name], known),
            study.papers.ratio(squared["raw"] - squared[name], squared["raw"], known),
            top_found(scores[name][known], quality[known]),
        ]
        for name in LABELS
    ]
    rows[0][2] = None
    return [
        "A simulation knows each paper's true quality, so here every method reads all reviews and "
        "is judged by the truth. The posterior includes shrinkage, so only its lead over shrinkage "
        "comes from the rankings.",
        ResultTable(
            "true_quality",
            "Error against true quality, on ranked papers",
            {"Score": "text", "Squared error": "number", **percent_columns([CUT, PICKS])},
            rows,
        ),
    ]
