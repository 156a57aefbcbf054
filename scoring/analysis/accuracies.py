"""Each estimator's errors for `results.json`, as far as the five-people rule allows."""

from dataclasses import replace

import numpy as np

from scoring.analysis import estimators
from scoring.analysis.holdout import Holdout, Trial
from scoring.analysis.results import Accuracy, MeasuredOn, value_of
from scoring.analysis.samples import FEWEST_PEOPLE, Sample
from scoring.analysis.study import Study
from scoring.mechanism import Mechanism, Rankings


def accuracies(study: Study) -> dict[str, Accuracy]:
    """Measure on ranked papers or, if too few people ranked, measure what needs no ranking."""
    found, holdout = dict.fromkeys(estimators.LABELS, Accuracy()), study.holdout()
    if holdout.papers.enough(np.ones(len(holdout.papers), dtype=bool)):
        found |= _measured(study.every_estimator, "ranked_papers")
        # Five co-authors may rank the same papers, of whom greedy hears only one.
        for strategy in ("greedy", "multi_owner"):
            if holdout.mechanism.rankings_used(strategy) < FEWEST_PEOPLE:
                found[strategy] = Accuracy()
    elif holdout.reviews.n_papers >= FEWEST_PEOPLE:
        whole = _on_all_papers(holdout, Sample(study.papers.shared[holdout.numbers]))
        compared = {"raw": estimators.raw, "shrinkage_only": estimators.shrinkage(whole)}
        found |= _measured(whole.run(compared, splits=study.splits, seed=study.seed), "all_papers")
    return found


def _measured(trial: Trial, papers: MeasuredOn) -> dict[str, Accuracy]:
    measured = {}
    for name in trial.errors:
        mse, mae, cut = map(value_of, (trial.mse(name), trial.mae(name), trial.cut(name)))
        is_as_flawless_as_raw = cut is None and mse == 0
        measured[name] = Accuracy(mse, mae, 0.0 if is_as_flawless_as_raw else cut, papers)
    return measured


def _on_all_papers(holdout: Holdout, papers: Sample) -> Holdout:
    """Replace the rankings by ties between neighbours, which hold every paper and say nothing."""
    paper = np.arange(len(papers))
    pair = np.minimum(paper, len(paper) - 2) // 2
    ties = Rankings.from_arrays(pair, paper, np.ones(len(paper)), len(paper))
    return replace(holdout, mechanism=Mechanism(ties), papers=papers)
