"""Personal sign-in links. Only a hash is stored, so a link exists in its mail alone."""

import hashlib
import secrets
from datetime import datetime

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from surveys.accounts.models import SignInLink


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def absolute_url(path: str) -> str:
    """Build on the configured address, never on a request's Host header."""
    return settings.PUBLIC_URL + path


def create_link(address: str, purpose: str, *, destination: str, expires_at: datetime) -> str:
    """Return a new link. It works any number of times until it expires."""
    token = secrets.token_urlsafe(24)
    SignInLink.objects.create(
        token_hash=hash_token(token),
        address=address.lower(),
        purpose=purpose,
        destination=destination,
        expires_at=expires_at,
    )
    return absolute_url(reverse("follow_link", args=[token]))


def find_link(token: str) -> SignInLink | None:
    return SignInLink.objects.filter(pk=hash_token(token), expires_at__gt=timezone.now()).first()
