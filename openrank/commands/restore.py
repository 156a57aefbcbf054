import os
from pathlib import Path

import click

from openrank.environment import KEY_FILE, data_folder
from openrank.startup import database_errors_explained, load_django


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Fill an empty installation from a backup, on SQLite or PostgreSQL alike."""
    load_django()
    from openrank.backup import restore_backup

    with database_errors_explained():
        secret_key = restore_backup(file)
    key_file = data_folder() / KEY_FILE
    key_file.write_text(secret_key)
    click.echo(f"Restored {file}.", err=True)
    if os.environ.get("SECRET_KEY", secret_key) != secret_key:
        click.echo(
            f"SECRET_KEY differs from the backup's, which is now in {key_file}. Until it is the "
            "same, sessions and opt-out links from before do not work.",
            err=True,
        )
