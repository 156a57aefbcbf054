import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Event

import click
import requests

from openrank.commands.serve import require_free
from openrank.startup import open_installation
from surveys.tables import read_folder

# The demo must never touch a real installation's database, broker, mail server or venue.
REAL_SETTINGS = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SECRET_KEY", "OPENREVIEW_CLIENT_ID")
ADVICE = """Open a link to sign in as that role: ac is an area chair, sac a senior one, pc a program
chair. Start as the author, then follow the organizer's checklist. Ctrl-C ends the demo."""


@click.command()
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--from",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Fill the decided conference from these canonical files.",
)
def command(port: int, folder: Path | None) -> None:
    """Run two conferences in a temporary folder, and print a sign-in link for each role."""
    bind = f"127.0.0.1:{port}"
    require_free(bind)
    given = read_folder(folder) if folder else None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Also while preparing, leave no folder.
    with tempfile.TemporaryDirectory(prefix="openrank-demo-") as data:
        for name in REAL_SETTINGS:
            os.environ.pop(name, None)
        os.environ.update(OPENRANK_DATA=data, OPENRANK_URL=f"http://{bind}", OPENREVIEW_URL="")
        click.echo("Preparing two conferences, their scores and a report...", err=True)
        open_installation("openrank.demo.settings")
        from openrank import processes
        from openrank.demo.conferences import create_demo

        links = create_demo(given)
        stop = processes.stop_on_signals()
        web = processes.web_command(bind, workers=2, proxies=["127.0.0.1"])
        with processes.running([web, processes.worker_command()], stop):
            if _answers(f"http://{bind}/readyz", stop):
                click.echo("\n".join(f"{role}  {link}" for role, link in links.items()))
                click.echo(ADVICE, err=True)
            stop.wait()


def _answers(url: str, stop: Event) -> bool:
    with requests.Session() as session:
        session.trust_env = False  # No proxy stands between us and ourselves.
        while not stop.wait(0.1):
            with suppress(requests.RequestException):
                if session.get(url, timeout=5).ok:
                    return True
    return False
