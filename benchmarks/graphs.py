"""ICLR 2023's author graph, for the benchmarks that simulate on it."""

import numpy as np

from scoring.analysis.simulation import AuthorGraph
from surveys.tables import read_table
from tests.paths import ICLR


def iclr_graph(copies: int = 1) -> AuthorGraph:
    """Return the real graph, or several copies of it side by side."""
    graph = AuthorGraph.from_table(read_table(ICLR / "authorships.csv", "authorships"))
    copy = np.arange(copies)[:, None]
    return AuthorGraph(
        (graph.paper + copy * graph.n_papers).ravel(),
        (graph.author + copy * graph.n_authors).ravel(),
    )
