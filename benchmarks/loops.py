"""The three strategies as one would first write them: a projection call for each ranking.

A ranking is a pair of arrays, (papers, ranks). This module imports nothing of OpenRank.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy.optimize import isotonic_regression

Ranking = tuple[np.ndarray, np.ndarray]
Fit = Callable[[np.ndarray], np.ndarray]


def scipy_fit(scores: np.ndarray) -> np.ndarray:
    return isotonic_regression(scores, increasing=False).x


def averaged(raw: np.ndarray, rankings: list[Ranking], fit: Fit = scipy_fit) -> np.ndarray:
    total, count = np.zeros(len(raw)), np.zeros(len(raw))
    for papers, ranks in rankings:
        best_first = papers[np.lexsort((-raw[papers], ranks))]
        total[best_first] += fit(raw[best_first])
        count[best_first] += 1
    return np.where(count > 0, total / np.maximum(count, 1), raw)


def segments(rankings: list[Ranking]) -> dict[str, list[Ranking]]:
    """Return, for each strategy, the rankings or parts of rankings that it projects."""
    rank_of = [
        dict(zip(papers.tolist(), ranks.tolist(), strict=True)) for papers, ranks in rankings
    ]
    rankers = defaultdict(set)
    for author, ranks in enumerate(rank_of):
        for paper in ranks:
            rankers[paper].add(author)

    def part(author: int, block: list[int]) -> Ranking:
        return np.array(block), np.array([rank_of[author][paper] for paper in block])

    greedy, multi_owner, taken = [], [], set()
    queue = sorted((-len(ranks), author) for author, ranks in enumerate(rank_of))
    while queue:
        minus_size, author = heapq.heappop(queue)
        block = [paper for paper in rank_of[author] if paper not in taken]
        if len(block) < 2:
            continue
        if len(block) < -minus_size:
            heapq.heappush(queue, (-len(block), author))
            continue
        taken.update(block)
        greedy.append(part(author, block))
        owners = set.intersection(*(rankers[paper] for paper in block))
        multi_owner += [part(owner, block) for owner in owners]
    return {"simple_averaging": rankings, "greedy": greedy, "multi_owner": multi_owner}


def all_scores(
    raw: np.ndarray, rankings: list[Ranking], fit: Fit = scipy_fit
) -> dict[str, np.ndarray]:
    return {name: averaged(raw, parts, fit) for name, parts in segments(rankings).items()}
