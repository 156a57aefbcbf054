"""Mistakes in the environment, and what the commands say about them."""

import re
import runpy
import ssl

import pytest
from aiosmtpd.controller import Controller
from click.testing import CliRunner
from django.db import OperationalError, connection
from kombu import Connection

from openrank import environment
from openrank.cli import main
from surveys.errors import OpenRankError
from tests.operations.installation import Installation
from tests.paths import CHECKOUT
from tests.servers import Inbox, free_port

MISTAKES = [
    (environment.database_url, "DATABASE_URL", "mysql://u:hunter2@localhost/db"),
    (environment.database_url, "DATABASE_URL", "postgres://u:hunter2/x@localhost/db"),
    (environment.database_url, "DATABASE_URL", "postgres://u:hunter2@localhost:port/db"),
    (environment.database_url, "DATABASE_URL", "sqlite:///relative.db"),
    (environment.redis_url, "REDIS_URL", "localhost:6379"),
    (environment.email_url, "EMAIL_URL", "consolemail://"),
    (environment.email_url, "EMAIL_URL", "smtp://u:hunter2#x@localhost"),
    (environment.email_url, "EMAIL_URL", "smtp://u:hunter2@mail.example.org:587"),
    (environment.public_url, "OPENRANK_URL", "http://rank.example.org"),
    (environment.public_url, "OPENRANK_URL", "https://rank.example.org/rank"),
    (environment.public_url, "OPENRANK_URL", "https://[rank.example.org"),
    (environment.trusted_proxies, "OPENRANK_PROXIES", "*"),
    (environment.lease_seconds, "OPENRANK_LEASE_SECONDS", "soon"),
    (environment.data_folder, "OPENRANK_DATA", f"{__file__}/data"),
]


def settings_with(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return runpy.run_path(CHECKOUT / "openrank/settings.py")


def test_a_mail_password_may_be_encrypted_by_djangos_own_option(monkeypatch):
    url = "smtp://u:hunter2@mail.example.org:587/?EMAIL_USE_TLS=True"

    assert settings_with(monkeypatch, EMAIL_URL=url)["EMAIL_USE_TLS"]


def test_a_secret_key_is_taken_as_it_is_even_if_it_starts_with_a_dollar(monkeypatch):
    assert settings_with(monkeypatch, SECRET_KEY="$k3y")["SECRET_KEY"] == "$k3y"


@pytest.mark.parametrize("query", ["", "?ssl_ca_certs=/etc/ours.pem"])
def test_the_certificate_of_redis_is_checked(monkeypatch, query):
    found = settings_with(monkeypatch, REDIS_URL=f"rediss://localhost/0{query}")

    # It connects only when it is used.
    broker = Connection(found["CELERY_BROKER_URL"], ssl=found.get("CELERY_BROKER_USE_SSL"))

    assert broker.ssl.get("ssl_cert_reqs", ssl.CERT_REQUIRED) == ssl.CERT_REQUIRED


@pytest.mark.parametrize(("read", "name", "value"), MISTAKES)
def test_a_mistake_is_named_without_its_password(monkeypatch, read, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(OpenRankError, match=name) as refusal:
        read()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        ("doctor", "EMAIL_URL", "mail.example.org"),
        ("serve --only=jobs", "DATABASE_URL", "postgres://u:hunter2@127.0.0.1:{closed}/db"),
    ],
)
def test_a_command_reports_a_mistake_on_standard_error(tmp_path, command, name, value):
    result = Installation(tmp_path).run(
        *command.split(), **{name: value.format(closed=free_port())}
    )

    assert (result.returncode, result.stdout) == (1, "")
    assert name in result.stderr
    assert "hunter2" not in result.stderr


def test_a_damaged_database_file_is_named_and_left_alone(tmp_path):
    installation = Installation(tmp_path)
    installation.data.mkdir()
    (file := installation.data / "openrank.sqlite3").write_text("Not a database. " * 100)

    result = installation.run("add-organizer", "ada@example.org")

    assert result.returncode == 1
    assert str(file) in result.stderr
    assert file.read_text() == "Not a database. " * 100


@pytest.mark.parametrize(
    "command",
    [
        "add-organizer ada@example.org",
        "reset-second-factor ada@example.org",
        "import --undo --conference c --as ada@example.org",
        "export --out never.zip --conference c --as ada@example.org",
    ],
)
def test_a_database_that_fails_in_the_middle_of_a_command_is_explained(db, monkeypatch, command):
    def fail(*_):
        raise OperationalError("database or disk is full")

    module = command.split()[0].replace("-", "_")
    monkeypatch.setattr(f"openrank.commands.{module}.open_installation", lambda: None)
    with connection.execute_wrapper(fail):
        result = CliRunner().invoke(main, command.split())

    assert "The database failed: database or disk is full" in result.stderr


def test_doctor_says_how_to_fix_each_part(tmp_path):
    closed = f"127.0.0.1:{free_port()}"
    result = Installation(tmp_path).run(
        "doctor", REDIS_URL=f"redis://:hunter2@{closed}", EMAIL_URL=f"smtp://u:hunter2@{closed}"
    )

    fixes = dict(re.findall(r"^FAILED  (.+?): (.*)$", result.stdout, re.MULTILINE))
    assert result.returncode == 1
    assert "openrank serve" in fixes["database"]
    assert "REDIS_URL" in fixes["broker"]
    assert "database" in fixes["worker"]
    assert "EMAIL_URL" in fixes["mail"]
    assert "does not answer" in fixes["public URL"]
    assert "certificate" in fixes["HTTPS"]
    assert "hunter2" not in result.stdout + result.stderr


def test_doctor_names_a_damaged_broker_file_and_not_redis(tmp_path):
    installation = Installation(tmp_path)
    installation.data.mkdir()
    (installation.data / "broker.sqlite3").write_text("What a failing disk left behind.")

    result = installation.run("doctor")

    assert re.search(r"^FAILED  broker: .*not a database.*broker.sqlite3", result.stdout, re.M)
    assert "REDIS_URL" not in result.stdout


def test_doctor_notices_a_mail_server_without_the_encryption_asked_for(tmp_path):
    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    server.start()
    try:
        result = Installation(tmp_path).run(
            "doctor", EMAIL_URL=f"smtp+tls://127.0.0.1:{server.port}"
        )
    finally:
        server.stop()

    assert re.search(r"^FAILED  mail: .*STARTTLS", result.stdout, re.MULTILINE)


def test_the_deployment_page_lists_every_variable():
    source = "".join(
        (CHECKOUT / f"openrank/{name}.py").read_text() for name in ("settings", "environment")
    )
    names = set(re.findall(r'(?:environ\.get|_service_url)\(\s*"([A-Z_]+)"', source))
    page = (CHECKOUT / "docs/deployment.md").read_text()

    assert {"DATABASE_URL", "EMAIL_FROM", "OPENRANK_DATA"} <= names
    assert {name for name in names if f"| `{name}` |" not in page} == set()
