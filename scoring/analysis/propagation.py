"""Expectation propagation for the posterior: rankings as constraints on authors' readings.

Quality is standardized, and a reading is `trust * quality + sqrt(1 - trust**2) * noise`. Each
*comparison* says that one reading exceeds another. Its messages to the two readings are normal,
and held as (precision, precision * mean), in which form they add up.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import erfcx

from scoring.mechanism import Rankings
from scoring.mechanism.arrays import (
    Bools,
    ConvergenceError,
    Floats,
    Ints,
    ranges,
    run_lengths,
    starts_of,
)

# In standard deviations of quality, per sweep.
TOLERANCE = 1e-5
MOST_SWEEPS = 20_000
# Between two large ties, each paper is compared with this many of the other's, to stay linear.
MOST_PARTNERS = 8


def propagate(
    mean: Floats, variance: Floats, rankings: Rankings, trust: float
) -> tuple[Floats, Floats]:
    """Update each paper's normal belief with the rankings, and return its mean and variance."""
    belief = np.stack([1 / variance, mean / variance])
    graph = Graph.of(rankings, belief)
    graph.settle(trust, MOST_SWEEPS)
    if graph.sweeps >= MOST_SWEEPS or not np.isfinite(graph.belief).all():
        raise ConvergenceError(f"The posterior did not converge in {MOST_SWEEPS:,} sweeps.")
    precision, shift = graph.belief
    return shift / precision, 1 / precision


@dataclass(eq=False)
class Graph:
    belief: Floats
    """(2, papers): the reviews' belief about quality, plus every message in `up`."""
    paper: Ints
    """Per reading, as is `ranking`."""
    ranking: Ints
    up: Floats
    """(2, readings): from each reading to its paper."""
    sides: Ints
    """(2, comparisons): the better and the worse reading."""
    messages: Floats
    """(2, 2, comparisons): from each comparison to its sides."""
    step: Floats
    """Per comparison: the share of an update that is taken."""
    sweeps: int = 0

    @classmethod
    def of(cls, rankings: Rankings, belief: Floats) -> Self:
        sides = _comparisons(rankings)
        # All comparisons update at once, so those that share a side of a reading would overshoot.
        crowd = np.maximum(np.bincount(sides[0])[sides[0]], np.bincount(sides[1])[sides[1]])
        up, messages = np.zeros((2, len(rankings.paper))), np.zeros((2, *sides.shape))
        return cls(belief, rankings.paper, rankings.ranking, up, sides, messages, 0.8 / crowd**0.5)

    def settle(self, trust: float, budget: int) -> None:
        """Sweep until nothing moves. Long rankings settle last, and are swept on their own."""
        while self.sweeps < budget:
            moving = self._sweep(trust) > TOLERANCE
            if not moving.any():
                return
            readings = np.bincount(self.ranking, moving)[self.ranking] > 0
            if readings.mean() < 0.5:
                self._settle_part(readings, trust, budget)

    def _settle_part(self, readings: Bools, trust: float, budget: int) -> None:
        comparisons = readings[self.sides[0]]
        papers, paper = np.unique(self.paper[readings], return_inverse=True)
        part = Graph(
            belief=self.belief[:, papers],
            paper=paper,
            ranking=np.unique(self.ranking[readings], return_inverse=True)[1],
            up=self.up[:, readings],
            sides=(np.cumsum(readings) - 1)[self.sides.compress(comparisons, axis=-1)],
            messages=self.messages.compress(comparisons, axis=-1),
            step=self.step[comparisons],
            sweeps=self.sweeps,
        )
        part.settle(trust, budget)
        self.belief[:, papers], self.up[:, readings] = part.belief, part.up
        self.messages[..., comparisons], self.sweeps = part.messages, part.sweeps

    def _sweep(self, trust: float) -> Floats:
        """Update every message once, and return how far each reading moved."""
        self.sweeps += 1
        noise = 1 - trust**2
        precision, shift = self.belief.take(self.paper, axis=1) - self.up
        down = np.stack([precision, trust * shift]) / (trust**2 + noise * precision)
        before = down + _totals(self.sides, self.messages, len(self.paper))

        update = _compare(before.take(self.sides, axis=1) - self.messages)
        self.messages += self.step * (update - self.messages)
        evidence = _totals(self.sides, self.messages, len(self.paper))

        up = evidence * [[trust**2], [trust]] / (1 + noise * evidence[0])
        self.belief += _totals(self.paper, up - self.up, self.belief.shape[1])
        self.up = up
        after = down + evidence
        moved = after[1] / after[0] - before[1] / before[0]
        return np.abs(moved) + np.abs(1 / after[0] - 1 / before[0])


def _compare(cavity: Floats) -> Floats:
    """Return messages that match the moments of two readings, given that the first is higher."""
    variance = 1 / cavity[0]
    mean = cavity[1] * variance
    total = variance[0] + variance[1]
    sd = np.sqrt(total)
    lead = (mean[0] - mean[1]) / sd
    # The normal density over its distribution function, in a form that holds far into the tail.
    pull = np.sqrt(2 / np.pi) / erfcx(-lead / np.sqrt(2))
    narrowing = np.clip(pull * (pull + lead), 0, 1)
    scale = 1 / (total - variance * narrowing)
    precision = narrowing * scale
    return np.stack([precision, precision * mean + [[1], [-1]] * (pull * sd) * scale])


def _totals(target: Ints, messages: Floats, size: int) -> Floats:
    return np.stack([np.bincount(target.ravel(), part.ravel(), size) for part in messages])


def _comparisons(rankings: Rankings) -> Ints:
    """Compare each tier of a ranking with the next. Papers within a tier are not compared."""
    sizes = run_lengths(rankings.ranking, rankings.rank)
    starts = starts_of(sizes)
    upper = np.flatnonzero(np.diff(rankings.ranking[starts]) == 0)
    larger = np.maximum(sizes[upper], sizes[upper + 1])
    smaller = np.minimum(sizes[upper], sizes[upper + 1])
    counts = larger * np.minimum(smaller, MOST_PARTNERS)

    upper, larger, smaller = (np.repeat(each, counts) for each in (upper, larger, smaller))
    turn, in_larger = np.divmod(ranges(np.zeros_like(counts), counts), larger)
    in_smaller = (in_larger + turn) % smaller
    members = np.where(sizes[upper] == larger, (in_larger, in_smaller), (in_smaller, in_larger))
    return np.stack([starts[upper], starts[upper + 1]]) + members
