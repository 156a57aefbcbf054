from typing import Any

from allauth.mfa.signals import authenticator_added
from django.contrib.auth import update_session_auth_hash
from django.dispatch import receiver
from django.http import HttpRequest

from surveys.accounts.models import User


@receiver(authenticator_added)
def end_other_sessions(request: HttpRequest, user: User, **_: Any) -> None:
    """Sessions begun before the second factor existed never passed it."""
    user.set_unusable_password()  # A new random value, which sessions are bound to.
    user.save(update_fields=["password"])
    update_session_auth_hash(request, user)
