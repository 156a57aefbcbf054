"""Starting, watching and stopping the web server, the worker and the scheduler."""

import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from openrank.startup import folder_locked
from surveys.jobs.queue import send
from surveys.jobs.scheduler import PING, run_scheduler

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5
# Leads a command's process group, and ends the group when our end of its pipe closes. That
# happens even if this process is killed outright, so nothing is ever left behind.
REAPER = ("/bin/sh", "-c", "read line; kill -s KILL 0")
# gunicorn and Celery import from the folder that they start in, where anything might lie.
PACKAGES = Path(__file__).resolve().parents[1]


def web_command(
    bind: str, *, workers: int, proxies: Sequence[str], application: str = "openrank.wsgi"
) -> list[str]:
    return [
        *(sys.executable, "-m", "gunicorn", application),
        f"--bind={bind}",
        f"--workers={workers}",
        "--threads=4",
        "--preload",
        f"--graceful-timeout={GRACE_SECONDS}",
        "--log-level=warning",
        "--logger-class=openrank.logs.GunicornLogger",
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
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: stop.set())
    return stop


@contextmanager
def running(
    commands: Sequence[list[str]], stop: threading.Event, *, with_scheduler: bool = True
) -> Iterator[None]:
    """Keep the commands and the scheduler running for as long as the block lasts."""
    threads = [threading.Thread(target=_keep_running, args=[each, stop]) for each in commands]
    if with_scheduler:
        # The first message makes the tables of SQLite's broker, and of two makers one fails.
        with folder_locked():
            send(PING)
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
        with _started(command) as process:
            while process.poll() is None and not stop.wait(0.2):
                pass
        if not stop.is_set():
            logger.error("%s exited with status %s. Restarting.", command[2], process.returncode)
            stop.wait(1)


@contextmanager
def _started(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command in a process group of its own, which Ctrl-C reaches only through us."""
    with subprocess.Popen(REAPER, stdin=subprocess.PIPE, process_group=0) as reaper:
        process = subprocess.Popen(
            command,
            cwd=PACKAGES,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            process_group=reaper.pid,
        )
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS + 1)
    process.wait()
