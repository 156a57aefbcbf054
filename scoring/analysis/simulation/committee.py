"""Invented reviewers and chairs. Some are authors, and nobody handles their own paper."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from scoring.analysis.simulation.graph import AuthorGraph
from scoring.mechanism.arrays import Ints

PAPERS_PER_REVIEWER = 4
PAPERS_PER_AREA_CHAIR = 15
AREA_CHAIRS_PER_SENIOR = 10
AUTHOR_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Committee:
    """People are numbered as authors are, and those who are not authors come after them."""

    n_people: int
    reviewers: Ints
    """A row per paper."""
    area_chair: Ints
    senior_area_chair: Ints


def appoint(graph: AuthorGraph, reviews_per_paper: int, rng: np.random.Generator) -> Committee:
    papers = np.arange(graph.n_papers)
    # Authors of several papers are the likeliest to serve.
    seniority = np.log(graph.papers_per_author) * 2 + rng.gumbel(size=graph.n_authors)
    candidates, n_people = np.argsort(-seniority), graph.n_authors

    # Each seat on a paper is filled from its own panel, so nobody sits twice on one paper.
    seats = []
    for load in [PAPERS_PER_AREA_CHAIR] + [PAPERS_PER_REVIEWER] * reviews_per_paper:
        size = ceil(len(papers) / load)
        authors, candidates = np.split(candidates, [int(size * AUTHOR_SHARE)])
        outsiders = n_people + np.arange(size - len(authors))
        n_people += len(outsiders)
        seat = np.concatenate([authors, outsiders])[rng.permutation(papers) % size]
        own = graph.wrote(seat, papers)
        seat[own] = rng.choice(outsiders, own.sum())
        seats.append(seat)

    area = np.unique(seats[0], return_inverse=True)[1]
    senior = n_people + area % ceil((area.max() + 1) / AREA_CHAIRS_PER_SENIOR)
    return Committee(int(senior.max()) + 1, np.column_stack(seats[1:]), seats[0], senior)


def declare_conflicts(
    graph: AuthorGraph, committee: Committee, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Return (paper, person): members with their own papers, and some they do not handle."""
    seats = np.column_stack(
        [committee.reviewers, committee.area_chair, committee.senior_area_chair]
    )
    members = np.unique(seats)
    own = np.isin(graph.author, members)
    paper, person = rng.integers(graph.n_papers, size=len(members)), members
    declared = (seats[paper] != person[:, None]).all(axis=1) & ~graph.wrote(person, paper)
    return (
        np.concatenate([graph.paper[own], paper[declared]]),
        np.concatenate([graph.author[own], person[declared]]),
    )
