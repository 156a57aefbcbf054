import pytest

from tests.api.helpers import staff_api


@pytest.fixture
def api(organizer):
    return staff_api(organizer)
