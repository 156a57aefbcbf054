"""Removing the fingerprints by which rows could be matched to a conference's public records.

Those are the author graph, the length of an author's list, and a paper's whole set of reviews.
What is kept is drawn at random, never by score or rank, so that comparisons stay unbiased.
"""

from collections import defaultdict
from random import Random
from typing import Any

from scoring.analysis.inputs import phases_in
from surveys.tables import Table, Tables
from surveys.tables.schema import PHASES

PAPERS_PER_RANKING = 3
REVIEWS_PER_PAPER = 2
SCORE_LEVELS = 11


def coarse_scores(reviews: Table) -> dict[str, list[float]]:
    """Return each paper's scores in the earliest phase, on a scale with few levels."""
    phase = phases_in(reviews)[0]
    rows = [
        (paper, score)
        for paper, score, its_phase in reviews.rows("paper_id", "score", "phase")
        if (its_phase or PHASES[0]) == phase
    ]
    levels = {score: score for _, score in rows}
    if len(levels) > SCORE_LEVELS:
        low, step = min(levels), (max(levels) - min(levels)) / (SCORE_LEVELS - 1)
        levels = {score: round(low + step * round((score - low) / step), 6) for score in levels}
    scores = defaultdict(list)
    for paper, score in rows:
        scores[paper].append(levels[score])
    return scores


def coarsen(tables: Tables, random: Random) -> Tables:
    scores = coarse_scores(tables["reviews"])
    sampled = [
        (paper, score)
        for paper, given in scores.items()
        for score in random.sample(given, min(len(given), REVIEWS_PER_PAPER))
    ]
    reviews: dict[str, list[Any]] = {
        "paper_id": [paper for paper, _ in sampled],
        "review_id": [str(number) for number in range(len(sampled))],
        "score": [score for _, score in sampled],
        "phase": [phases_in(tables["reviews"])[0]] * len(sampled),
    }
    coarse = {
        "reviews": Table("reviews", reviews),
        "rankings": _short_rankings(tables["rankings"], set(scores), random),
    }
    if decisions := tables.get("decisions"):
        known = decisions.where(
            paper in scores and accepted is not None
            for paper, accepted in decisions.rows("paper_id", "accepted")
        )
        labels = ["Accept" if accepted else "Reject" for accepted in known["accepted"]]
        coarse["decisions"] = Table("decisions", known.columns | {"decision": labels})
    if responses := tables.get("responses"):
        # Conferences publish their lists of reviewers and chairs.
        columns = {n: cells for n, cells in responses.columns.items() if n != "committee_role"}
        coarse["responses"] = Table("responses", columns)
    return coarse


def _short_rankings(rankings: Table, scored: set[str], random: Random) -> Table:
    """Keep a few papers of each author, and each paper for one author, so that no graph is left."""
    papers_of = defaultdict(set)
    for author, paper in rankings.rows("author_id", "paper_id"):
        papers_of[author].add(paper)
    owner: dict[str, str] = {}
    for author, papers in papers_of.items():
        free = sorted(paper for paper in papers if paper in scored and paper not in owner)
        if len(free) > 1:
            owner |= dict.fromkeys(random.sample(free, min(len(free), PAPERS_PER_RANKING)), author)
    return rankings.where(
        owner.get(paper) == author for author, paper in rankings.rows("author_id", "paper_id")
    )
