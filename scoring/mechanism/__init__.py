"""The Isotonic Mechanism: move review scores as little as possible to fit authors' rankings.

`project` serves one author and `score_conference` a conference. `Mechanism` is the same work on
arrays, prepared once for repeated evaluation. Everywhere, rank 1 is best, equal ranks tie, and
a higher score is better.

Method: Su et al., arXiv:2408.13430. Multi-owner strategy: Wu et al., arXiv:2306.11154.
"""

from scoring.mechanism.arrays import ConvergenceError, ScoringError
from scoring.mechanism.conference import ConferenceScores, score_conference
from scoring.mechanism.projection import project
from scoring.mechanism.rankings import Rankings
from scoring.mechanism.reviews import Reviews
from scoring.mechanism.strategies import STRATEGIES, Mechanism, Reach, Strategy

__all__ = [
    "STRATEGIES",
    "ConferenceScores",
    "ConvergenceError",
    "Mechanism",
    "Rankings",
    "Reach",
    "Reviews",
    "ScoringError",
    "Strategy",
    "project",
    "score_conference",
]
