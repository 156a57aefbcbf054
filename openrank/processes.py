"""Starting, watching and stopping the web server, the worker and the scheduler."""

import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from surveys.jobs.scheduler import run_scheduler

logger = logging.getLogger(__name__)


def web_command(bind: str, *, workers: int, proxies: Sequence[str]) -> list[str]:
    return [
        *(sys.executable, "-m", "gunicorn", "openrank.wsgi"),
        f"--bind={bind}",
        f"--workers={workers}",
        "--threads=4",
        "--preload",
        "--graceful-timeout=5",
        "--log-level=warning",
        "--no-control-socket",
        f"--forwarded-allow-ips={','.join(proxies)}",
    ]


def worker_command() -> list[str]:
    return [
        *(sys.executable, "-m", "celery", "--quiet", "--app=openrank.celery", "worker"),
        *("--concurrency=2", "--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop


@contextmanager
def running(commands: Sequence[list[str]], stop: threading.Event) -> Iterator[None]:
    """Keep the commands and the scheduler running for as long as the block lasts."""
    threads = [threading.Thread(target=_keep_running, args=[each, stop]) for each in commands]
    threads.append(threading.Thread(target=run_scheduler, args=[stop]))
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _keep_running(command: list[str], stop: threading.Event) -> None:
    while not stop.is_set():
        process = subprocess.Popen(command, stdout=sys.stderr)
        while process.poll() is None and not stop.wait(0.2):
            pass
        if stop.is_set():
            process.terminate()
            try:
                process.wait(6)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGQUIT)  # A job that is cut short runs again.
                process.wait()
        else:
            logger.error("%s exited with status %s. Restarting.", command[2], process.returncode)
            stop.wait(1)
