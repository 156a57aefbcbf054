"""The permutation test that decides whether rankings carried information."""

import numpy as np

from scoring.analysis.orders import net_wins, total_by_ranking
from scoring.analysis.results import Verdict
from scoring.analysis.samples import FEWEST_PEOPLE
from scoring.mechanism import Mechanism, Rankings
from scoring.mechanism.arrays import Floats

SHUFFLES = 1999
LEVEL = 0.05
FEWEST_BLOCKS = 10
CELLS_PER_BATCH = 2**18


def separate_rankings(mechanism: Mechanism) -> Rankings:
    """Cut rankings down to their greedy blocks, and drop those that order nothing.

    Co-authors often repeat one opinion. With each paper in one ranking only, it counts once.
    """
    whole = mechanism.rankings
    taken = mechanism.blocks[whole.paper] == whole.ranking
    blocks = Rankings.from_arrays(
        whole.ranking[taken], whole.paper[taken], whole.rank[taken], whole.n_papers
    )
    return blocks.select(total_by_ranking(blocks, blocks.rank - 1.0) > 0)


def shortfall(rankings: int, reviews: int = 1) -> str:
    """Say how many rankings of papers with this many reviews are needed, and how many there are.

    The number of separate ones is never given. It depends on who tied all their papers, and often
    differs from the number of rankings by one person.
    """
    papers = "reviewed papers" if reviews == 1 else f"papers that have {reviews} or more reviews"
    needed = f"This needs {FEWEST_BLOCKS} separate rankings of {papers}"
    if rankings < FEWEST_BLOCKS:
        return f"{needed}, and there are {rankings if rankings >= FEWEST_PEOPLE else 'under five'}."
    return (
        f"{needed}. There are {rankings:,} rankings in all, but under {FEWEST_BLOCKS} put two such "
        "papers in order once each paper counts for one author only."
    )


def judge(mechanism: Mechanism, raw: Floats, rng: np.random.Generator) -> Verdict:
    """Test whether higher-ranked papers scored higher than they do under shuffled rankings.

    The statistic is the mean score gap over ordered pairs of papers. A ranking's pairs are
    weighted by one over its length, so that it counts in proportion to its papers.
    """
    blocks = separate_rankings(mechanism)
    if len(blocks) < FEWEST_BLOCKS:
        return Verdict("too_few")
    length = blocks.lengths[blocks.ranking]
    weight = net_wins(blocks) / length / ((blocks.rank - 1) / length).sum()
    score = raw[blocks.paper] - raw[blocks.paper].mean()
    gap = (weight * score).sum()

    shuffled = np.zeros(SHUFFLES)
    for size in np.unique(blocks.lengths):
        weights, scores = (values[length == size].reshape(-1, size) for values in (weight, score))
        for batch in np.array_split(shuffled, min(SHUFFLES, _batches(scores.size))):
            drawn = rng.permuted(np.broadcast_to(scores, (len(batch), *scores.shape)), axis=2)
            batch += (drawn * weights).sum(axis=(1, 2))

    as_large = np.count_nonzero(shuffled >= gap - 1e-9 * np.abs(score).max())
    p_value = float(1 + as_large) / (1 + SHUFFLES)
    usual = float(np.quantile(shuffled, 1 - LEVEL))
    return Verdict("informative" if p_value <= LEVEL else "no_evidence", p_value, float(gap), usual)


def _batches(cells: int) -> int:
    return 1 + cells * SHUFFLES // CELLS_PER_BATCH
