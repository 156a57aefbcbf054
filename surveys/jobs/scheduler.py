"""The clock: deadlines, reminders, deletion and the sweep all hang on its tick."""

import threading
import time

from django.conf import settings
from django.db import close_old_connections
from django.dispatch import Signal

from surveys.jobs.queue import send

PING = "openrank.ping"
TICK_SECONDS = 2

# Receivers are quick, queue a job for anything slow, and are safe with several schedulers.
tick = Signal()


def run_scheduler(stop: threading.Event) -> None:
    next_ping = 0.0
    while not stop.is_set():
        close_old_connections()
        if time.monotonic() >= next_ping:
            next_ping = time.monotonic() + settings.JOB_LEASE_SECONDS / 2
            send(PING)
        tick.send_robust(sender=None)  # Logs a receiver's failure and goes on.
        stop.wait(TICK_SECONDS)
