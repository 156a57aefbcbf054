"""What a token must be to pass. It only narrows: the policy still decides for its owner."""

from enum import Enum

from django.db.models import QuerySet

from openrank.api.models import Scope, Token
from surveys.conferences.models import Conference
from surveys.conferences.policy import Action, Denied, conferences_of


class Caller(Enum):
    """Who may call an endpoint that is about no conference's roles."""

    ANYONE_WITH_A_TOKEN = "token"
    STAFF = "staff"
    FOUNDER = "founder"  # May create conferences.
    AUTHOR = "author"


Need = Action | Caller

# None stands for any scope of staff's.
SCOPES: dict[Need, Scope | None] = {
    Caller.STAFF: None,
    Caller.FOUNDER: Scope.ORGANIZE,
    Caller.AUTHOR: Scope.RESPOND,
    Action.VISIT: None,
    Action.ORGANIZE: Scope.ORGANIZE,
    Action.MANAGE_ROLES: Scope.ORGANIZE,
    Action.SEE_BANDS: Scope.COMMITTEE,
    Action.SEE_SCORES: Scope.COMMITTEE,
    Action.DIRECT_REVIEW: Scope.COMMITTEE,
    Action.CHECK_AWARDS: Scope.COMMITTEE,
    Action.CONFIRM_DECISIONS: Scope.APPROVE,
    Action.RELEASE_ROWS: Scope.APPROVE,
    Action.ANALYSE: Scope.EXPORTS,
}


class OutOfScope(Denied):
    pass


def conferences_in_reach(token: Token) -> QuerySet[Conference]:
    """To a token, no other conference exists. An author's has no standing in any."""
    if token.user is None:
        return Conference.objects.none()
    own = conferences_of(token.user)
    return own.filter(pk=token.conference_id) if token.conference_id else own


def require_in_scope(token: Token, need: Need, *, writes: bool) -> None:
    if need is Caller.ANYONE_WITH_A_TOKEN:
        return
    if need is Caller.AUTHOR and token.user:
        raise OutOfScope('A staff token never answers as an author. Make one under "My surveys".')
    if need is not Caller.AUTHOR and not token.user:
        raise OutOfScope("An author's token opens only their own survey and response.")
    if (scope := SCOPES[need]) and scope not in token.scopes:
        raise OutOfScope(f'This needs a token with the scope "{scope}".')
    if writes and token.is_read_only:
        raise OutOfScope("This token can only read.")
    if need is Caller.FOUNDER and token.conference_id:
        raise OutOfScope("A token for one conference cannot create another.")
