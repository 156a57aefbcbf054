import os
from pathlib import Path

import click

from openrank.environment import KEY_FILE, data_folder
from openrank.startup import (
    database_errors_explained,
    keep_secret_key,
    load_django,
    schema_locked,
    share_secret_key,
)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Fill an empty installation from a backup, on SQLite or PostgreSQL alike."""
    load_django()
    from openrank.backup import restore_backup

    with database_errors_explained(), schema_locked():
        secret_key = restore_backup(file)
        keep_secret_key(secret_key)
        share_secret_key()
    click.echo(f"Restored {file}. Now start, or restart, `openrank serve`.", err=True)
    if (os.environ.get("SECRET_KEY") or secret_key) != secret_key:
        click.echo(
            f"SECRET_KEY differs from the backup's, which is now in {data_folder() / KEY_FILE}. "
            "Until it is the same, sessions and opt-out links from before do not work.",
            err=True,
        )
