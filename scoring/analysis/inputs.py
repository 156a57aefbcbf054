"""Canonical reviews and rankings as the arrays that the mechanism and the estimators take."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.mechanism import ConferenceScores, Rankings, Reviews, ScoringError
from scoring.mechanism.arrays import Ints
from surveys.tables import Table, Tables
from surveys.tables.schema import PHASES


@dataclass(frozen=True, eq=False)
class Inputs:
    """One phase's reviews and one round's rankings, over the papers scored in that phase."""

    phase: str
    paper_ids: list[str]
    """Indexed by paper number, in the order of their first reviews."""
    reviews: Reviews
    review_rows: Ints
    """Per review: its row in the reviews table, for reading other columns."""
    rankings: Rankings
    author_ids: list[str]
    """Indexed by `rankings.owner`. It includes authors with too few scored papers to count."""

    @cached_property
    def paper_numbers(self) -> dict[str, int]:
        return {paper_id: number for number, paper_id in enumerate(self.paper_ids)}

    def score(self, *, weighted: bool = False) -> ConferenceScores:
        """Run all three strategies, with reviewers' confidences as weights if asked."""
        raw = self.reviews.raw_scores(weighted=weighted)
        weights = self.reviews.paper_weights() if weighted else None
        return ConferenceScores.compute(self.paper_ids, raw, self.rankings, weights)


def require_tables(*tables: object) -> None:
    """A DataFrame has not been through the readers' checks, and has NaN for an empty cell."""
    for table in tables:
        if not isinstance(table, Table):
            raise ScoringError(
                f"This takes OpenRank's tables, not a {type(table).__name__}. Save your data as "
                "canonical CSV files, and read them with surveys.tables.read_folder(folder)."
            )


def phases_in(reviews: Table) -> list[str]:
    """Return the phases that have reviews. A review that names none is from before rebuttal."""
    present = {phase or PHASES[0] for phase in set(reviews["phase"])}
    return [phase for phase in PHASES if phase in present]


def prepare(
    reviews: Table, rankings: Table | None, *, phase: str | None = None, round: int = 1
) -> Inputs:
    """Number the papers scored in a phase, and gather a round's rankings of them.

    The phase defaults to `pre_rebuttal`, or to the only one present. Reviews that name no phase
    at all are of the one asked for. Rankings keep the order of their first rows, which decides
    between blocks of equal size. A row with no round is in the first.
    """
    require_tables(reviews, *([] if rankings is None else [rankings]))
    phase = _chosen_phase(reviews, phase)
    unnamed = PHASES[0] if any(reviews["phase"]) else phase
    rows = [row for row, name in enumerate(reviews["phase"]) if (name or unnamed) == phase]
    paper_column, numbers = reviews["paper_id"], dict[str, int]()
    papers = [numbers.setdefault(paper_column[row], len(numbers)) for row in rows]
    review_rows = np.array(rows, dtype=np.intp)
    scores, confidences = (
        np.array(reviews[column], dtype=np.float64)[review_rows]
        for column in ("score", "confidence")
    )

    entries = () if rankings is None else rankings.rows("author_id", "paper_id", "rank", "round")
    in_round = (entry[:3] for entry in entries if (entry[3] or 1) == round)
    ranked, author_ids = Rankings.from_rows(in_round, numbers)
    scored = Reviews.from_arrays(papers, scores, confidences)
    return Inputs(phase, list(numbers), scored, review_rows, ranked, author_ids)


def reviewer_rankings(tables: Tables, inputs: Inputs) -> Rankings:
    """Return reviewers' own rankings or, failing those, the order of each reviewer's scores.

    The result is empty if there are neither rankings nor reviewer ids.
    """
    if stated := tables.get("reviewer_rankings"):
        rows = stated.rows("ranking_id", "paper_id", "rank")
        return Rankings.from_rows(rows, inputs.paper_numbers)[0]
    reviewers, given = tables["reviews"]["reviewer_id"], defaultdict(list)
    reviews = inputs.review_rows, inputs.reviews.paper, inputs.reviews.score
    for row, paper, score in zip(*(column.tolist() for column in reviews), strict=True):
        if reviewers[row] is not None:
            given[reviewers[row], inputs.paper_ids[paper]].append(score)
    derived = ((*key, -sum(scores) / len(scores)) for key, scores in given.items())
    return Rankings.from_rows(derived, inputs.paper_numbers)[0]


def _chosen_phase(reviews: Table, phase: str | None) -> str:
    present = phases_in(reviews)
    if phase is None:
        return present[0] if present else PHASES[0]
    if phase not in PHASES:
        raise ScoringError(f"No phase is named {phase!r}. Use {' or '.join(PHASES)}.")
    if any(reviews["phase"]) and phase not in present:
        raise ScoringError(f"There are no {phase} reviews: all of them are {present[0]}.")
    return phase
