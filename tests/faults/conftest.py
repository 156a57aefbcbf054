"""Each fault is tried on both set-ups, with real processes that the tests start themselves."""

from itertools import count

import pytest

from tests.operations import inside
from tests.operations.installation import Installation
from tests.operations.services import Postgres, Redis
from tests.servers import Inbox

LEASE_SECONDS = 4
SET_UPS = ["sqlite", "postgresql"]
_numbers = count(1)


class MailServer(Inbox):
    def recipients(self, slug):
        addresses = [message["To"].addresses[0].addr_spec for message in list(self.messages)]
        return [address for address in addresses if address.startswith(f"{slug}-")]


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def mail_server():
    server = MailServer()
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def install(request, tmp_path_factory):
    """Make a new, empty installation of a set-up."""

    def make(set_up, **settings):
        if set_up == "postgresql":
            settings = {
                "DATABASE_URL": request.getfixturevalue("postgres").new_database(),
                "REDIS_URL": request.getfixturevalue("redis").new_database(),
            } | settings
        folder = tmp_path_factory.mktemp(set_up)
        return Installation(folder, OPENRANK_LEASE_SECONDS=LEASE_SECONDS, **settings)

    return make


@pytest.fixture(scope="session")
def running(install):
    """Return a set-up's running installation. Tests share it, each with its own conference."""
    started = {}

    def get(set_up):
        installation = started[set_up] = started.get(set_up) or install(set_up)
        if installation.server is None or installation.server.poll() is not None:
            installation.start()
        installation.wait_for_worker()
        return installation

    yield get
    for installation in started.values():
        installation.__exit__()


@pytest.fixture(params=SET_UPS)
def set_up(request):
    return request.param


@pytest.fixture
def server(running, set_up):
    return running(set_up)


@pytest.fixture
def mailing_server(install, set_up, mail_server):
    with install(set_up, EMAIL_URL=f"smtp://127.0.0.1:{mail_server.port}") as installation:
        yield installation.start()


def new_conference(installation, *, authors):
    return installation.call(inside.new_conference, f"fault{next(_numbers)}x", authors=authors)
