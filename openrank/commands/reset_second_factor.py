import click

from openrank.startup import database_errors_explained, open_installation


@click.command("reset-second-factor")
@click.argument("email")
@database_errors_explained()
def command(email: str) -> None:
    """Remove EMAIL's authenticator and recovery codes, and sign them out everywhere.

    Make sure first, by another way than mail, that it is really they who ask.
    """
    open_installation()
    from surveys.conferences.recovery import reset_second_factor

    reset_second_factor(email)
    click.echo(
        f"{email} can now ask for a link on the sign-in page, and set up a new authenticator.",
        err=True,
    )
