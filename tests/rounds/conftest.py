import pytest

from tests.factories import load_papers, make_round
from tests.rounds.cast import PAPERS


@pytest.fixture
def first(conference):
    """An open first round. Ada's papers a to d show the numbers 1 to 4."""
    load_papers(conference, PAPERS)
    return make_round(conference)
