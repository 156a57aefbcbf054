import pytest

from surveys.tables.openreview import client
from tests.openreview.provider import CLIENT_ID, Provider
from tests.openreview.service import Service
from tests.openreview.venues import sample_venue


@pytest.fixture
def service(monkeypatch):
    """The sample venue, in pages of four, for this process and a `worker` requested after it."""
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))
    with Service(sample_venue(), page_size=4).serving() as running:
        monkeypatch.setenv("OPENREVIEW_URL", running.url)
        yield running


@pytest.fixture
def provider(monkeypatch, settings):
    """An OpenID provider that has approved this site. Request `site` first."""
    settings.OPENREVIEW_CLIENT_ID = CLIENT_ID
    with Provider(f"{settings.PUBLIC_URL}/openreview/callback/").serving() as running:
        monkeypatch.setenv("OPENREVIEW_URL", running.url)
        yield running
