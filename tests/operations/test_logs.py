import json
import logging
import string

import billiard.util
import pytest
from billiard.pool import MAXMEM_USED_FMT
from celery import Celery
from django.dispatch import Signal
from hypothesis import given, settings
from hypothesis import strategies as st

from openrank.celery import keep_djangos_logging
from openrank.logs import JsonFormatter
from surveys.mail.opt_out import opt_out_url

RANKING = "paper17 before paper4"


def line_for(message, *arguments):
    record = logging.LogRecord("test", logging.ERROR, "", 0, message, arguments, None)
    return JsonFormatter().format(record)


def fail(**_):
    raise ValueError(RANKING)


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(JsonFormatter())
    return caplog


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.text(string.ascii_letters + string.digits + "-_.", min_size=12),
    st.sampled_from(
        [
            "Internal Server Error: /link/%s/",
            "Invalid HTTP request line: 'GET /opt-out/%s/'",
            "Error handling request GET /openreview/callback/?state=1&code=%s",
            "Cannot connect to redis://:%s@127.0.0.1:6379/0",
            "Invalid header: Bearer %s",
            "Refused %s@example.org",
        ]
    ),
)
def test_a_secret_in_a_message_is_hidden(secret, message):
    line = line_for(message, secret)
    assert secret not in line
    assert "[hidden]" in json.loads(line)["message"]


def test_a_real_opt_out_link_is_hidden_whole(conference):
    line = line_for("Failed: %s", opt_out_url(conference, "ada@example.org"))
    assert json.loads(line)["message"] == "Failed: http://localhost/opt-out/[hidden]/"


def test_a_failing_receiver_is_logged_by_place_and_not_by_text(log):
    signal = Signal()
    signal.connect(fail)

    signal.send_robust(sender=None)

    assert json.loads(log.text)["error"] == "builtins.ValueError"
    assert json.loads(log.text)["stack"][-1].endswith(" fail")
    assert RANKING not in log.text


def test_a_worker_process_that_gives_memory_back_is_no_warning(log):
    keep_djangos_logging()

    billiard.util.warning(MAXMEM_USED_FMT.format(200_000, 150_000))
    billiard.util.warning("Something else.")

    assert log.messages == ["Something else."]


def test_a_failing_task_is_logged_without_its_text(log):
    with Celery(set_as_current=False, broker="memory://", fixups=[]) as app:
        app.task(fail, shared=False).apply()

    assert "raised unexpected" in log.text
    assert RANKING not in log.text
