import os
import socket

import click

from openrank.startup import open_installation
from surveys.errors import OpenRankError


def require_free(bind: str) -> None:
    host, _, port = bind.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise OpenRankError(f'"{bind}" is not HOST:PORT, such as 127.0.0.1:8000.')
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host.strip("[]"), int(port)), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise OpenRankError(f"Cannot listen on {bind}: {reason}. Choose another.") from None


@click.command()
@click.option("--bind", default="127.0.0.1:8000", show_default=True, metavar="HOST:PORT")
@click.option(
    "--workers", default=2, show_default=True, type=click.IntRange(1), help="Web processes."
)
@click.option(
    "--only",
    type=click.Choice(["web", "jobs"]),
    help="Run one half, for installations on several machines.",
)
def command(bind: str, workers: int, only: str | None) -> None:
    """Migrate, then run the web server, the worker and the scheduler until stopped."""
    if only != "jobs":
        require_free(bind)
    open_installation()
    from django.conf import settings

    from openrank import processes

    commands = {
        "web": processes.web_command(bind, workers=workers, proxies=settings.TRUSTED_PROXIES),
        "jobs": processes.worker_command(),
    }
    stop = processes.stop_on_signals()
    chosen = [commands[only]] if only else list(commands.values())
    with processes.running(chosen, stop, with_scheduler=only != "web"):
        if only != "jobs":
            click.echo(f"Listening on {bind}, for {settings.PUBLIC_URL}.", err=True)
        if not os.environ.get("OPENRANK_URL"):
            click.echo(
                "OPENRANK_URL is not set. Set it to the https address of your proxy or, to try "
                f"OpenRank on this machine, to http://localhost:{bind.rpartition(':')[2]}.",
                err=True,
            )
        stop.wait()
