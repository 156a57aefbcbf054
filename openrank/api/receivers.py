from typing import Any

from allauth.mfa.signals import authenticator_added
from django.dispatch import receiver
from django.utils import timezone

from openrank.api.models import Token
from surveys.accounts.models import User
from surveys.conferences.models import Conference
from surveys.conferences.signals import deletion_due
from surveys.jobs.scheduler import tick


@receiver(deletion_due)
def delete_tokens(conference: Conference, **_: Any) -> None:
    Token.objects.filter(conference=conference).delete()


@receiver(tick)
def forget_expired_tokens(**_: Any) -> None:
    if (expired := Token.objects.filter(expires_at__lt=timezone.now())).exists():
        expired.delete()


@receiver(authenticator_added)
def delete_earlier_tokens(user: User, **_: Any) -> None:
    """They never passed this second factor, and must not come back should it be removed."""
    Token.objects.filter(user=user, second_factor=None).delete()
