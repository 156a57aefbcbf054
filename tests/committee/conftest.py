import pytest

from tests.committee.cast import Cast


@pytest.fixture
def cast(conference):
    return Cast(conference)
