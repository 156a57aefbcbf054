"""The first page: the answer in plain words, the terms, and how many took part."""

from scoring.analysis.estimators import LABELS
from scoring.analysis.results import (
    Body,
    Cell,
    Finding,
    Note,
    ResultTable,
    UnavailableError,
    Verdict,
    sign_of,
    written,
)
from scoring.analysis.samples import reportable
from scoring.analysis.sections.shared import (
    CONTROLLED,
    CUT,
    ICML_CUTS,
    PICKS,
    by_sign,
    cut_with_controls,
    picks_in_words,
)
from scoring.analysis.study import Study
from scoring.analysis.verdict import SHUFFLES, shortfall
from surveys.tables.schema import PHASES

BACKWARD_P = 0.99


def headline(study: Study) -> str:
    if study.verdict.answer == "too_few":
        return "The rankings are too few to tell whether they carried information."
    if _ran_backward(study.verdict):
        return "The rankings ran against the reviews."
    if study.verdict.answer == "no_evidence":
        return "There is no clear sign that the rankings carried information."
    try:
        trial = study.trial
    except UnavailableError:
        return "The rankings carried information about the papers."
    over_raw = sign_of(trial.cut("simple_averaging"))
    if over_raw <= 0:
        outcome = "made scores worse" if over_raw else "did not clearly improve scores"
        return f"The rankings carried information, but fitting to them {outcome}."
    return by_sign(
        trial.cut("simple_averaging", beyond="shuffled_rankings"),
        "The rankings carried information, and made scores more accurate.",
        "The rankings carried information, but random ones improved the scores more.",
        "The rankings carried information, but random ones improved the scores about as much.",
    )


def _ran_backward(verdict: Verdict) -> bool:
    """Whether nearly every shuffle did better. With equal scores, all do only as well."""
    if verdict.p_value is None or verdict.score_gap is None or verdict.shuffled_gap is None:
        return False
    return verdict.p_value >= BACKWARD_P and round(verdict.score_gap + verdict.shuffled_gap, 9) < 0


def answer(study: Study) -> Body:
    body: Body = []
    if "qualities" in study.tables:
        body.append(Note("This conference is invented: its reviews and rankings are simulated."))
    if study.verdict.answer == "too_few":
        return [
            *body,
            f"{shortfall(len(study.rankings))} With so few, luck can look like skill, and a figure "
            "could give away what one person said.",
            "This is no evidence against the rankings. The report leaves out what it cannot "
            "support, and says for each analysis what it would need.",
        ]
    body.append(Finding("How sure are we?", _certainty(study)))
    try:
        trial = study.trial
    except UnavailableError as reason:
        return [*body, Note(f"How much this is worth cannot be measured. {reason}")]
    rows: list[list[Cell]] = [
        [
            "Authors' rankings" if name == "simple_averaging" else LABELS[name],
            None if name == "raw" else trial.cut(name),
            trial.hit_rate(name),
            ICML_CUTS.get(name),
        ]
        for name in ("raw", *CONTROLLED)
    ]
    table = ResultTable(
        "summary",
        "The rankings (by simple averaging) beside the two controls",
        {"Score": "text", CUT: "percent", PICKS: "percent", "Cut at ICML 2023": "percent"},
        rows,
    )
    return [
        *body,
        Finding(
            "How much did they help?",
            "We showed each method one review per paper, and measured its error against "
            f"the other reviews. {cut_with_controls(trial)} A committee has several reviews of "
            "each paper, so expect smaller cuts there.",
        ),
        Finding("Would they pick better papers?", picks_in_words(trial)),
        table.chart("bars", "Error removed by the rankings, and by the controls", CUT, first_row=1),
        table,
    ]


def _certainty(study: Study) -> str:
    verdict = study.verdict
    assert verdict.p_value is not None
    assert verdict.score_gap is not None
    as_large = round(verdict.p_value * (SHUFFLES + 1)) - 1
    direction = "higher" if verdict.score_gap >= 0 else "lower"
    if verdict.answer == "informative":
        conclusion = "Chance is an unlikely explanation."
    elif _ran_backward(verdict):
        conclusion = (
            "Chance seldom does so badly. Check that in these data rank 1 is best and a higher "
            "score is better."
        )
    else:
        conclusion = (
            "Chance could explain that. It does not prove the rankings worthless: a small effect "
            "takes many rankings to show."
        )
    return (
        f"When an author put one paper above another, reviewers scored it on average "
        f"{written(abs(verdict.score_gap))} points {direction}. We shuffled each author's ranking "
        f"{SHUFFLES:,} times, and {f'{as_large:,}' if as_large else 'none'} of the shuffles "
        f"matched the reviews as well (p = {verdict.p_value:.4f}). {conclusion}"
    )


def reading_guide(study: Study) -> Body:
    terms = {
        "Raw score": "The mean of a paper's review scores.",
        "Isotonic score": "The raw score, moved as little as possible to fit authors' rankings.",
        "Simple averaging, greedy, multi-owner": "Three ways to combine co-authors' rankings. "
        "Unless another is named, figures use simple averaging.",
        "Shuffled rankings": "A control: each author's ranks are dealt out at random. Fitting to "
        "any ranking evens out extreme scores, so even these can cut the error.",
        "Shrinkage only": "A control: every score is pulled toward the conference's mean. It shows "
        "what can be gained without asking authors anything, and hardly changes the order.",
        "Squared error": "Nobody knows a paper's true quality, so a method is shown one review and "
        "compared with the mean of the others, which are held out. This is the squared distance "
        f"between the two (proxy MSE), over ranked papers and {study.splits:,} random splits.",
        "Posterior": "A statistical model that joins shrinkage and rankings. For analysis only.",
        "Cut": "The share of the raw scores' squared error that a method removes. A negative cut "
        "means that the error grew.",
        "Gain, difference": "Between two percentages, it is in percentage points.",
        "A range with a figure": "Its 95% interval, also drawn as a line in charts. It allows for "
        "papers that share an author. Repeated splits are not counted as new data.",
        "Withheld": "The figure, or its remainder, rests on fewer than five people. Small groups "
        "are merged with their neighbours.",
        "ICML 2023, the original study": "Su et al., arXiv:2408.13430. Its figures are for "
        "comparison only.",
    }
    return [
        ResultTable(
            "terms",
            "Terms used in this report",
            {"Term": "text", "Meaning": "text"},
            [*terms.items()],
        )
    ]


def participation(study: Study) -> Body:
    people, ranked = study.people, study.rankings.ranked
    rows: list[list[Cell]] = [
        ["Papers with a review", len(study.raw), None],
        ["Reviews", len(study.reviews), None],
        ["Rankings of two or more reviewed papers", reportable(len(study.rankings)), 1342],
        ["Papers in those rankings", study.papers.count(ranked), 2592],
    ]
    if "authorships" in study.tables:
        submissions = len(study.tables.get("submissions", people.paper_numbers))
        rows[:0] = [["Submissions", submissions, 6538], ["Authors", len(people), 18535]]
    scores = "scores as given, which name no phase"
    if any(study.tables["reviews"]["phase"]):
        scores = f"scores from {'before' if study.inputs.phase == PHASES[0] else 'after'} rebuttal"
    return [
        f"Unless a section says otherwise, it uses the first round's rankings and the {scores}. "
        "Findings hold for ranked papers; others keep their raw scores.",
        ResultTable(
            "participation",
            "Size of the data",
            {"Counted": "text", "Here": "count", "ICML 2023": "count"},
            rows,
        ),
    ]
