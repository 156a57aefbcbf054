from datetime import timedelta

import click
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from openrank.startup import database_errors_explained, open_installation


@click.command("add-organizer")
@click.argument("email")
@database_errors_explained()
def command(email: str) -> None:
    """Let EMAIL create conferences, and print a sign-in link that lasts a day.

    Run it again for a new link.
    """
    open_installation()
    from django.urls import reverse
    from django.utils import timezone

    from surveys.accounts.links import create_link
    from surveys.accounts.models import SignInLink, User

    try:
        validate_email(email)
    except ValidationError:
        raise click.BadParameter(f'"{email}" is not an email address.') from None
    user = User.objects.for_address(email)
    user.may_create_conferences = True
    user.save(update_fields=["may_create_conferences"])
    link = create_link(
        user.email,
        SignInLink.Purpose.STAFF,
        destination=reverse("admin_home"),
        expires_at=timezone.now() + timedelta(days=1),
    )
    click.echo(link)
