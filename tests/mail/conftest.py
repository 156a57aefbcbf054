import pytest
from aiosmtpd.controller import Controller

from tests.factories import load_papers, make_round, make_staff
from tests.mail.helpers import OLGA, PAPERS, path_in
from tests.servers import Inbox, free_port


@pytest.fixture
def organizer(conference):
    return make_staff(conference, "organizer", address=OLGA)


@pytest.fixture
def round_(conference):
    load_papers(conference, PAPERS)
    return make_round(conference)


class Fussy(Inbox):
    """A mail server that can turn recipients away, reject what it has read, or go down."""

    def __init__(self):
        super().__init__()
        self.port = free_port()
        self.refusals = {}
        self.quotes_and_rejects = False
        self.after_each = lambda: None

    def start(self):
        self.server = Controller(self, hostname="127.0.0.1", port=self.port)
        self.server.start()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = await super().handle_DATA(server, session, envelope)
        self.after_each()
        if self.quotes_and_rejects:
            return f"554 Blocked: {path_in(self.messages[-1])}"
        return reply


@pytest.fixture
def fussy(settings, monkeypatch):
    smtp = Fussy()
    smtp.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", smtp.port
    monkeypatch.setenv("EMAIL_URL", f"smtp://127.0.0.1:{smtp.port}")
    yield smtp
    smtp.server.stop()
