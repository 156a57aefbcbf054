import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
import requests
from requests.adapters import HTTPAdapter

from tests.operations import inside
from tests.operations.installation import Installation, is_gone
from tests.paths import CHECKOUT
from tests.servers import eventually


class FromAnotherAddress(HTTPAdapter):
    def init_poolmanager(self, *arguments, **options):
        super().init_poolmanager(*arguments, source_address=("127.0.0.2", 0), **options)


@pytest.fixture(scope="module")
def unconfigured(tmp_path_factory):
    """It is started in a folder of someone's own scripts, one named like a package of ours."""
    folder = tmp_path_factory.mktemp("serve")
    (folder / "scoring.py").write_text("raise SystemExit('A script of mine was run.')")
    (folder / "tmp").mkdir()
    with Installation(folder, OPENRANK_URL=None, TMPDIR=folder / "tmp") as installation:
        yield installation


@pytest.fixture
def server(unconfigured):
    if unconfigured.server is None or unconfigured.server.poll() is not None:
        unconfigured.start()
    return unconfigured


def test_it_is_healthy_and_ready_from_its_first_answer_with_no_configuration(server):
    assert server.probe("/readyz")[0] == 200
    server.wait_for_worker()
    assert server.probe("/healthz") == (200, {"database": True, "worker": "answering"})


def test_only_its_owner_can_read_the_data_folder(server):
    modes = {}
    for path in (server.data, *server.data.iterdir()):
        with suppress(FileNotFoundError):  # The broker's journal comes and goes with each message.
            modes[path.name] = path.stat().st_mode
    assert {"data", "openrank.sqlite3", "secret-key"} <= modes.keys()
    assert [name for name, mode in modes.items() if mode & 0o077] == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has 127.0.0.2 by default.")
def test_only_the_proxy_is_believed_that_a_request_came_by_https(server):
    https = {"headers": {"X-Forwarded-Proto": "https"}, "allow_redirects": False, "timeout": 30}
    with requests.Session() as stranger:
        stranger.mount("http://", FromAnotherAddress())
        assert stranger.get(server.url, **https).headers["Location"] == "https://localhost/"
    assert requests.get(server.url, **https).status_code == 200
    assert requests.get(server.url, allow_redirects=False, timeout=30).status_code == 301


def test_djangos_deployment_check_is_clean(unconfigured):
    check = [sys.executable, CHECKOUT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    output = subprocess.check_output(check, env=unconfigured.environment, text=True)
    assert "no issues (0 silenced)" in output


def test_a_taken_port_is_refused_clearly(server):
    result = server.run("serve", f"--bind=127.0.0.1:{server.port}")
    assert result.returncode == 1
    assert "Address already in use" in result.stderr


def test_gunicorn_and_django_log_in_json_and_without_links(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"GET /link/secret-token/\r\n\r\n")
        assert b" 400 " in connection.recv(100)
    https = {"X-Forwarded-Proto": "https", "Origin": "https://localhost"}
    for path in ("/link/secret-token/", "/sign-in/?next=/link/secret-token/"):
        assert requests.post(server.url + path, headers=https, timeout=30).status_code == 403

    loggers = {record["logger"] for record in server.log_records()}
    assert {"gunicorn.error", "django.security.csrf"} <= loggers
    assert "secret-token" not in server.log()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_stopping_it_leaves_no_process_and_prints_nothing(server, number):
    eventually(lambda: len(server.master("celery").children()) == 2)
    processes, log = server.processes(), server.log()

    os.killpg(server.server.pid, number)  # A terminal, too, signals the whole group.

    assert server.server.wait(30) == (-number if number == signal.SIGKILL else 0)
    eventually(lambda: all(map(is_gone, processes)), seconds=10)
    assert server.log() == log
    assert "superuser" not in log
    assert number == signal.SIGKILL or list(server.data.with_name("tmp").iterdir()) == []


def test_a_stop_that_lands_in_a_finalizer_still_hands_the_job_back_quietly(tmp_path):
    with Installation(tmp_path) as server:
        job_id = server.start().call(inside.queue_lingering)
        eventually(lambda: server.call(inside.job, pk=job_id)["progress"])
        log = server.log()

        server.stop()

        job = server.call(inside.job, pk=job_id)
        assert (job["state"], job["attempts"], server.log()) == ("queued", 0, log)
