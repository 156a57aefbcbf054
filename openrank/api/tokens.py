"""Making, finding and revoking tokens. Only a hash is stored, so a secret is shown once."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from openrank.api.models import Scope, Token
from surveys.accounts.links import hash_token
from surveys.accounts.models import User
from surveys.conferences import audit
from surveys.conferences.models import Conference, Stage
from surveys.conferences.policy import (
    Access,
    Action,
    Denied,
    conferences_of,
    require_may_create_conferences,
)
from surveys.errors import OpenRankError
from surveys.rounds.participants import conferences_of_author

PREFIX = "openrank_"  # So that a scanner for leaked secrets can tell one.
STAFF_SCOPES = [scope for scope in Scope if scope != Scope.RESPOND]
MOST_STAFF_DAYS, MOST_AUTHOR_DAYS = 365, 30
MOST_TOKENS = 20


def live_tokens() -> QuerySet[Token]:
    return Token.objects.filter(expires_at__gt=timezone.now()).select_related("user", "conference")


def staff_tokens(user: User) -> QuerySet[Token]:
    return live_tokens().filter(user=user, second_factor=_second_factor(user))


def author_tokens(address: str) -> QuerySet[Token]:
    return live_tokens().filter(user=None, author=address)


def live_conferences_of(user: User) -> QuerySet[Conference]:
    return conferences_of(user).exclude(stage=Stage.DELETED)


def require_may_make_tokens(user: User) -> None:
    """A token skips the second factor, so whoever needs one anywhere must have it first."""
    if user.may_create_conferences:
        require_may_create_conferences(user)
    for conference in conferences_of(user):
        Access(user, conference).require(Action.VISIT)


@transaction.atomic
def make_staff_token(
    user: User,
    *,
    name: str,
    scopes: Collection[str],
    days: int,
    conference: Conference | None = None,
    is_read_only: bool = False,
) -> str:
    """Return the secret of a new token. It never opens more than its owner's roles do."""
    require_may_make_tokens(user)
    if not scopes or not set(scopes) <= set(STAFF_SCOPES):
        raise OpenRankError(f"Choose at least one of the scopes {', '.join(STAFF_SCOPES)}.")
    if conference and conference not in live_conferences_of(user):
        raise Denied("You have no role in that conference.")
    token = Token(name=name, conference=conference, is_read_only=is_read_only, user=user)
    token.scopes, token.second_factor = sorted(set(scopes)), _second_factor(user)
    secret = _issue(token, staff_tokens(user), days, MOST_STAFF_DAYS)
    _audit(token, "API token made")
    return secret


def make_author_token(
    address: str, *, name: str, conference: Conference, days: int, is_read_only: bool = False
) -> str:
    """Return the secret of a token for one author's own response in one conference."""
    if conference not in conferences_of_author(address):
        raise Denied("That conference has no survey for your address.")
    token = Token(name=name, conference=conference, is_read_only=is_read_only, author=address)
    token.scopes = [Scope.RESPOND.value]
    return _issue(token, author_tokens(address), days, MOST_AUTHOR_DAYS)


@transaction.atomic
def revoke_token(token: Token) -> None:
    _audit(token, "API token revoked")
    token.delete()


def find_token(secret: str) -> Token | None:
    token = live_tokens().filter(secret_hash=hash_token(secret)).first()
    if token is None or (token.user and not staff_tokens(token.user).contains(token)):
        return None
    if token.last_used_on != (today := timezone.now().date()):
        Token.objects.filter(pk=token.pk).update(last_used_on=today)
    return token


def _second_factor(user: User) -> Authenticator | None:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).first()


def _issue(token: Token, others: QuerySet[Token], days: int, most_days: int) -> str:
    if not 1 <= days <= most_days:
        raise OpenRankError(f"A token lasts from 1 to {most_days} days.")
    if others.count() >= MOST_TOKENS:
        raise OpenRankError(f"You can hold at most {MOST_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token.secret_hash, token.expires_at = hash_token(secret), timezone.now() + timedelta(days=days)
    token.save()
    return secret


def _audit(token: Token, event: str) -> None:
    """Staff's only: an entry for an author's token would tell who is responding."""
    if token.user:
        detail = f"{', '.join(token.scopes)}; until {token.expires_at:%Y-%m-%d}"
        reached = [token.conference] if token.conference else live_conferences_of(token.user)
        for conference in reached:
            audit.record(conference, token.address, event, detail)
