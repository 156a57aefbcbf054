"""The clock: deadlines, reminders, deletion and the sweep all hang on its tick."""

import threading
import time
from contextlib import suppress

from celery import current_app
from django.conf import settings
from django.db import close_old_connections, connection
from django.dispatch import Signal

from surveys.jobs.queue import send

PING = "openrank.ping"
TICK_SECONDS = 2
PURGE_SECONDS = 3600

# Receivers are quick, queue a job for anything slow, and are safe with several schedulers.
tick = Signal()


def run_scheduler(stop: threading.Event) -> None:
    next_ping, next_purge = 0.0, time.monotonic() + PURGE_SECONDS
    while not stop.is_set():
        close_old_connections()
        if time.monotonic() >= next_purge:
            next_purge += PURGE_SECONDS
            _empty_the_broker()
        if time.monotonic() >= next_ping:
            next_ping = time.monotonic() + settings.JOB_LEASE_SECONDS / 2
            send(PING)
        tick.send_robust(sender=None)  # Logs a receiver's failure and goes on.
        stop.wait(TICK_SECONDS)
    connection.close()


def _empty_the_broker() -> None:
    """SQLite's broker keeps every message it has delivered. The sweep resends any still needed."""
    with suppress(Exception):  # A broker that is away is reported by the next ping.
        current_app.control.purge()
