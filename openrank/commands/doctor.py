import click

from openrank.startup import load_django
from surveys.errors import OpenRankError


@click.command()
def command() -> None:
    """Check database, broker, worker, mail, public URL and HTTPS, and say how to fix each."""
    load_django()
    from openrank.doctor import CHECKS

    failed = []
    for name, check in CHECKS.items():
        try:
            click.echo(f"ok      {name}: {check()}")
        except OpenRankError as error:
            click.echo(f"FAILED  {name}: {error}")
            failed.append(name)
    if failed:
        raise OpenRankError(f"To fix: {', '.join(failed)}.")
