"""Encrypting tokens under the installation's key, so that the database alone gives none away."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from surveys.errors import OpenRankError


def _cipher() -> Fernet:
    key = salted_hmac("openreview", "token", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))


def seal(token: str) -> str:
    return _cipher().encrypt(token.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:  # It has been wiped, or the key has changed.
        raise OpenRankError("The sign-in to OpenReview has run out. Sign in again.") from None
