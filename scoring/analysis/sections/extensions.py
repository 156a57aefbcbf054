"""Methods beyond the original study: the posterior, confidence weights and screening."""

import numpy as np

from scoring.analysis import estimators
from scoring.analysis.holdout import Estimator, Shown
from scoring.analysis.orders import contradictions
from scoring.analysis.people import as_numbers
from scoring.analysis.posterior import fit_variances
from scoring.analysis.results import (
    Body,
    Cell,
    Note,
    ResultTable,
    UnavailableError,
    quoted,
    sign_of,
)
from scoring.analysis.samples import FEWEST_PEOPLE
from scoring.analysis.sections.shared import CUT, by_sign, effect, percent_columns
from scoring.analysis.study import Study
from scoring.mechanism import Mechanism, Rankings
from scoring.mechanism.arrays import Bools, Floats

LOW_CONFIDENCE = 2
HASTY_SECONDS = 30


def posterior(study: Study) -> Body:
    trial = study.trial
    if "posterior" not in trial.errors:
        raise UnavailableError("The posterior did not converge on these data, so it is left out.")
    whole, shrunk = trial.cut("posterior"), trial.cut("shrinkage_only")
    added = trial.cut("posterior", beyond="shrinkage_only")
    trust = fit_variances(study.reviews, study.rankings).trust
    finding = by_sign(
        added,
        "Shrinkage alone gives much of such a gain",
        "Shrinkage alone did better",
        "Shrinkage alone did about as well",
    )
    return [
        "The posterior is a statistical model of reviews and rankings together. It shrinks every "
        "score toward the mean, and learns from the data how far to trust authors: here "
        f"{trust:.2f}, where 0 ignores them and 1 takes their order as fact.",
        f"It {effect(whole, interval=True)}. {finding}: it {effect(shrunk)}, which leaves "
        f"{quoted(added, 'percent')} to the rankings. Nobody has proved that the posterior rewards "
        "honest rankings, so committees never see it.",
        ResultTable(
            "posterior",
            "What the rankings add to shrinkage",
            {"Score": "text", **percent_columns([CUT, "Gain in right picks"])},
            [
                ["Posterior", whole, trial.hit_gain("posterior")],
                ["Shrinkage only", shrunk, trial.hit_gain("shrinkage_only")],
                ["Difference", added, trial.hit_gain("posterior", beyond="shrinkage_only")],
            ],
        ),
    ]


def weights(study: Study) -> Body:
    study.table("reviews", "confidence")
    if np.ptp(study.reviews.weight) == 0:
        raise UnavailableError("All reviews have the same confidence, so weights change nothing.")
    holdout = study.judged(study.holdout(shown=2))

    def weighted_raw(shown: Shown) -> Floats:
        return np.average(shown.score, axis=2, weights=shown.weight)

    def weighted_isotonic(shown: Shown) -> Floats:
        total = shown.weight.sum(axis=2)
        return holdout.mechanism.scores(weighted_raw(shown), "simple_averaging", weights=total)

    compared: dict[str, Estimator] = {
        "raw": estimators.raw,
        "Raw, weighted": weighted_raw,
        "Isotonic": estimators.isotonic(holdout.mechanism),
        "Isotonic, weighted": weighted_isotonic,
        "Shuffled rankings": estimators.shuffled(holdout.mechanism),
        "Shrinkage only": estimators.shrinkage(holdout),
    }
    trial = study.run(holdout, compared)
    unweighted = {"Raw, weighted": "raw", "Isotonic, weighted": "Isotonic"}
    gains = {name: trial.cut(name, beyond=plain) for name, plain in unweighted.items()}
    on_raw, on_isotonic = (
        by_sign(gain, "helped", "hurt", "made no clear difference to") for gain in gains.values()
    )
    return [
        f"Giving confident reviewers more weight {on_raw} raw scores, and {on_isotonic} isotonic "
        "scores. Two reviews of each paper are shown here, so that there is something to weigh, "
        "and the held-out reviews are not weighted.",
        ResultTable(
            "confidence_weights",
            "Error with and without confidence weights",
            {"Score": "text", **percent_columns([CUT, "Of which from weights"])},
            [[name, trial.cut(name), gains.get(name)] for name in list(compared)[1:]],
        ),
    ]


def doubtful(study: Study, rankings: Rankings) -> dict[str, Bools]:
    """Per rule and ranking: whether to leave it out. No rule reads a review."""
    better, _, against, others = contradictions(rankings)
    opposed, compared = (
        np.bincount(rankings.ranking[better], count, len(rankings)) for count in (against, others)
    )
    confidence, seconds = (
        as_numbers(study.people.answers(column)[rankings.owner])
        for column in ("q_confidence", "seconds_spent")
    )
    return {
        f"Confidence of {LOW_CONFIDENCE} or less": confidence <= LOW_CONFIDENCE,
        f"Made in under {HASTY_SECONDS} seconds": seconds < HASTY_SECONDS,
        "Co-authors dispute half or more": (opposed > 0) & (2 * opposed >= compared),
    }


def screening(study: Study) -> Body:
    holdout = study.judged(study.holdout())
    rules = doubtful(study, holdout.rankings)
    usable = {r: out for r, out in rules.items() if min(out.sum(), (~out).sum()) >= FEWEST_PEOPLE}
    absent = Note(
        "A rule is shown only if it leaves out at least five rankings and keeps five. Rules on "
        "confidence and haste need the columns q_confidence and seconds_spent in responses.csv."
    )
    if not usable:
        return [absent]
    compared: dict[str, Estimator] = {"raw": estimators.raw}
    for rule, out in {"None": np.zeros(len(holdout.rankings), dtype=bool), **usable}.items():
        mechanism = Mechanism(holdout.rankings.select(~out))
        compared[rule] = estimators.isotonic(mechanism)
        compared[f"shuffled {rule}"] = estimators.shuffled(mechanism)
    trial = study.run(holdout, compared)

    def lead(rule: str) -> Floats:
        return trial.errors[f"shuffled {rule}"].squared - trial.errors[rule].squared

    rows: list[list[Cell]] = [["None", None, trial.cut("None"), None, None]]
    for rule, out in usable.items():
        changes = trial.cut(rule, beyond="None"), trial.share_of_raw(lead(rule) - lead("None"))
        rows.append([rule, int(out.sum()), trial.cut(rule), *changes])
    helped = " and ".join(f"“{row[0]}”" for row in rows if sign_of(row[3]) > 0)
    finding = f"leaving out {helped} helped" if helped else "no rule clearly helped"
    return [
        f"Would scores be better without some rankings? Here {finding}. Dropping any ranking loses "
        "some evening-out, so the last column shows how the lead over shuffled rankings changed. "
        "All rules are judged on the same papers. None reads a review, and none changes the "
        "committee's scores.",
        ResultTable(
            "screening",
            "Simple averaging when rankings are left out",
            {
                "Left out": "text",
                "Rankings": "count",
                **percent_columns([CUT, "Change in the cut", "Change in the lead"]),
            },
            rows,
        ),
        *([absent] if len(usable) < len(rules) else []),
    ]
