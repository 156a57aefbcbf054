"""One conference's tables, and the arrays and results that several analyses share."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from scoring.analysis import estimators
from scoring.analysis.groups import Groups, common
from scoring.analysis.holdout import Estimator, Holdout, Trial
from scoring.analysis.inputs import Inputs, phases_in, prepare
from scoring.analysis.orders import mean_or_nan, means, totals
from scoring.analysis.people import Answers, People
from scoring.analysis.results import UnavailableError, Verdict
from scoring.analysis.samples import FEWEST_PEOPLE, Sample, incidence
from scoring.analysis.verdict import FEWEST_BLOCKS, judge, separate_rankings, shortfall
from scoring.mechanism import Mechanism
from scoring.mechanism.arrays import ConvergenceError, Floats
from surveys.tables import Table, Tables

# A split costs the posterior as much as dozens cost the other estimators.
POSTERIOR_SPLITS = 20


class Study:
    """Papers are those scored in the phase, and rankings those of the first round."""

    def __init__(self, tables: Tables, splits: int, seed: int, phase: str | None = None) -> None:
        self.tables = {name: table for name, table in tables.items() if len(table)}
        self.splits, self.seed = splits, seed
        self.inputs: Inputs = prepare(tables["reviews"], tables.get("rankings"), phase=phase)
        self.reviews, self.rankings = self.inputs.reviews, self.inputs.rankings
        self.mechanism = Mechanism(self.rankings)
        self.raw = self.reviews.raw_scores()
        self._holdouts: dict[int, Holdout] = {}
        self.progress: Callable[[float], None] = lambda done: None
        """Told what share of a trial's splits is done."""

    def rng(self, purpose: str) -> np.random.Generator:
        """Return a generator of its own, so that one analysis never changes another's draws."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def table(self, name: str, *columns: str) -> Table:
        """Return a table that has these columns filled in, or say what to import."""
        table = self.tables.get(name)
        if table is None:
            wanted = f" with the column {columns[0]}" if columns else ""
            raise UnavailableError(f"To see this, import {name}.csv{wanted}.")
        for column in columns:
            if all(value is None for value in table[column]):
                raise UnavailableError(
                    f"This needs {column}, which no row of responses.csv has."
                    if name == "responses"  # These come from authors, and cannot be imported.
                    else f"To see this, import the column {column} in {name}.csv."
                )
        return table

    def require_rankings(self) -> None:
        if self.verdict.answer == "too_few":
            raise UnavailableError(f"Too few to tell. {shortfall(len(self.rankings))}")

    def per_paper(self, rows: Iterable[tuple[Any, ...]]) -> Floats:
        """Average the values of (paper id, value) rows for each paper. NaN where it has none."""
        numbers, count = self.inputs.paper_numbers, len(self.raw)
        known = [(numbers[id_], x) for id_, x in rows if id_ in numbers and x is not None]
        paper, value = np.array(known, dtype=float).reshape(-1, 2).T
        return means(paper.astype(np.intp), value, count)

    def holdout(self, shown: int = 1) -> Holdout:
        """Return the papers that can show this many reviews and still hold one out."""
        if shown not in self._holdouts:
            self._holdouts[shown] = Holdout.of(self.reviews, self.rankings, self.papers, shown)
        return self._holdouts[shown]

    def judged(self, holdout: Holdout) -> Holdout:
        """Return the holdout, if it has enough rankings to draw conclusions from."""
        self.require_rankings()
        if len(separate_rankings(holdout.mechanism)) < FEWEST_BLOCKS:
            lack = shortfall(len(self.rankings), reviews=holdout.shown + 1)
            raise UnavailableError(f"Too few to tell, since one review is held out. {lack}")
        return holdout

    def run(
        self, holdout: Holdout, compared: Mapping[str, Estimator], at_most: int | None = None
    ) -> Trial:
        splits = min(self.splits, at_most or self.splits)
        return holdout.run(compared, splits=splits, seed=self.seed, progress=self.progress)

    @cached_property
    def every_estimator(self) -> Trial:
        """The main trial, however few the rankings. It lacks a posterior that did not settle."""
        holdout = self.holdout()
        compared = estimators.with_controls(holdout)
        trial = holdout.run(compared, splits=self.splits, seed=self.seed)
        with suppress(ConvergenceError):
            pair = {"twin": compared["shrinkage_only"], "it": estimators.posterior_mean(holdout)}
            short = self.run(holdout, pair, at_most=POSTERIOR_SPLITS).errors
            trial.errors["posterior"] = short["it"].extended(
                short["twin"], trial.errors["shrinkage_only"]
            )
        return trial

    @property
    def trial(self) -> Trial:
        self.judged(self.holdout())
        return self.every_estimator

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.mechanism, self.raw, self.rng("verdict"))

    @cached_property
    def people(self) -> People:
        return People(self.tables, self.inputs)

    @cached_property
    def papers(self) -> Sample:
        """A row for each paper."""
        ranked_by = incidence(self.rankings.paper, self.rankings.ranking, len(self.raw))
        return Sample(self.people.scored_papers.T.tocsr(), ranked_by)

    @cached_property
    def rankers(self) -> Sample:
        """A row for each ranking."""
        rankings = self.rankings
        return Sample(incidence(rankings.ranking, rankings.paper, len(rankings)))

    def answers_by_ranking(self, column: str, round: int = 1) -> Answers:
        """Per ranking: its author's entry in a column of the responses, or None."""
        self.table("responses", column)
        return self.people.answers(column, round)[self.rankings.owner]

    @cached_property
    def after_rebuttal(self) -> "Study":
        if len(phases_in(self.tables["reviews"])) < 2:
            raise UnavailableError(
                "To see this, import reviews from both phases, before and after rebuttal."
            )
        return Study(self.tables, self.splits, self.seed, "post_rebuttal")

    @cached_property
    def final_scores(self) -> Floats:
        """Per paper: its raw score after rebuttal or, failing that, before."""
        if len(phases_in(self.tables["reviews"])) < 2:
            return self.raw
        return np.where(np.isnan(self.rebuttal_gain), self.raw, self.raw + self.rebuttal_gain)

    @cached_property
    def rebuttal_gain(self) -> Floats:
        """Per paper: how much its raw score rose in rebuttal. NaN without a later score."""
        after = self.after_rebuttal
        return self.per_paper(zip(after.inputs.paper_ids, after.raw, strict=True)) - self.raw

    @cached_property
    def decisions(self) -> Groups:
        """Papers by their decision, from the best-scoring one down. Rare ones are left out."""
        decided = dict(self.table("decisions").rows("paper_id", "decision"))
        self.require_rankings()
        labels = np.array([decided.get(id_) for id_ in self.inputs.paper_ids], dtype=object)
        groups = common(labels, lambda group: group.sum() >= FEWEST_PEOPLE)
        if len(groups) < 2:
            raise UnavailableError(
                "Too few to tell. This needs two decisions with five papers each, and "
                f"{'only one has' if groups else 'none has'} as many."
            )
        return sorted(groups, key=lambda group: -self.final_scores[group[1]].mean())

    @cached_property
    def residual(self) -> Floats:
        """Per paper: its score under simple averaging, minus its raw score."""
        return self.mechanism.scores(self.raw, "simple_averaging") - self.raw

    @cached_property
    def review_variance(self) -> Floats:
        """Per paper: the sample variance of its scores. NaN with a single review."""
        deviation = self.reviews.score - self.raw[self.reviews.paper]
        squares = totals(self.reviews.paper, deviation**2, len(self.raw))
        return mean_or_nan(squares, self.reviews.counts.astype(float) - 1)

    def review_mean(self, column: str) -> Floats:
        """Per paper: the mean of a column of the reviews, in this phase if it is given there."""
        reviews = self.table("reviews", column)
        rows = list(reviews.rows("paper_id", column))
        in_phase = self.per_paper(rows[row] for row in self.inputs.review_rows.tolist())
        return self.per_paper(rows) if np.isnan(in_phase).all() else in_phase
