from pathlib import Path

import click

from openrank.startup import open_installation


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write everything stored to FILE. The site can go on serving meanwhile.

    FILE holds every ranking and the secret key, so keep it as you keep the server.
    """
    if not file.parent.is_dir():
        raise click.BadParameter(f"There is no folder {file.parent}.")
    open_installation()
    from openrank.backup import write_backup

    write_backup(file)
    click.echo(f"Wrote {file}.", err=True)
