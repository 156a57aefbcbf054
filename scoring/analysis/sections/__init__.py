"""The report's analyses, in the order in which they are read. Add a new one to `ANALYSES`."""

from collections.abc import Callable
from dataclasses import dataclass

from scoring.analysis.results import Body
from scoring.analysis.sections import (
    accuracy,
    arms,
    disagreement,
    extensions,
    outcomes,
    response,
    reviewers,
    robustness,
    selection,
    summary,
)
from scoring.analysis.study import Study


@dataclass(frozen=True)
class Analysis:
    chapter: str
    title: str
    function: Callable[[Study], Body]
    work: int = 1
    """Its running time relative to the others, for the progress bar."""


ANALYSES = (
    Analysis("Summary", "The answer", summary.answer, 40),
    Analysis("Summary", "How to read this report", summary.reading_guide),
    Analysis("Summary", "What the report rests on", summary.participation),
    Analysis("Accuracy", "How close did each score come?", accuracy.errors),
    Analysis("Accuracy", "The original study's test", accuracy.paired_test),
    Analysis("Accuracy", "Small and large errors", accuracy.error_sizes),
    Analysis("Accuracy", "Do longer rankings gain more?", accuracy.by_ranking_length),
    Analysis("Accuracy", "Do papers with more authors gain more?", accuracy.by_authors),
    Analysis("Accuracy", "Does the choice of review matter?", accuracy.repeated_splits),
    Analysis("Accuracy", "Against true quality", accuracy.true_quality),
    Analysis("Robustness", "With scores after rebuttal", robustness.after_rebuttal, 10),
    Analysis("Robustness", "With two reviews shown", robustness.two_reviews, 8),
    Analysis("Robustness", "With an outlying score", robustness.outliers, 8),
    Analysis("Robustness", "With committee members' rankings only", robustness.committee, 5),
    Analysis("Selection", "Which score picks the better papers?", selection.picks),
    Analysis("Selection", "How much would the top change?", selection.overlap),
    Analysis("Selection", "What if authors reversed their rankings?", selection.reversal),
    Analysis("Outcomes", "Decisions on authors' best and worst papers", outcomes.decisions),
    Analysis("Outcomes", "Scores of authors' best and worst papers", outcomes.score_gap),
    Analysis("Outcomes", "Score gains in rebuttal", outcomes.rebuttal_gain),
    Analysis("Outcomes", "Effort in rebuttal", outcomes.rebuttal_effort),
    Analysis("Disagreement", "Between co-authors", disagreement.coauthors),
    Analysis("Disagreement", "Where reviewers differ", disagreement.residual_by_variance),
    Analysis("Disagreement", "Where reviewers are unsure", disagreement.residual_by_confidence),
    Analysis("Disagreement", "The most unexpected outcome", disagreement.most_unexpected),
    Analysis("Response", "Who responded?", response.rate),
    Analysis("Response", "Do respondents differ from the others?", response.bias),
    Analysis("Response", "How soon, and how quickly?", response.timing),
    Analysis("Response", "Answers to the questions", response.questions),
    Analysis("Response", "Do authors know how noisy reviews are?", response.probability_curve),
    Analysis("Response", "Did authors change their minds?", response.second_round),
    Analysis("Other methods", "The posterior", extensions.posterior),
    Analysis("Other methods", "Weighting reviews by confidence", extensions.weights, 8),
    Analysis("Other methods", "Reviewers' orders in place of scores", reviewers.as_input, 15),
    Analysis("Other methods", "Leaving out doubtful rankings", extensions.screening, 10),
    Analysis("Randomized arms", "Do authors rank differently when it counts?", arms.comparison),
)
