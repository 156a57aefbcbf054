"""What the server's holder does for a member of staff who has lost their second factor."""

from allauth.mfa.models import Authenticator
from django.db import transaction

from surveys.accounts.models import SignInLink, User
from surveys.conferences import audit
from surveys.conferences.policy import conferences_of
from surveys.errors import OpenRankError

SERVER_HOLDER = "server administrator"


@transaction.atomic
def reset_second_factor(address: str) -> None:
    user = User.objects.filter(email=address.lower()).first()
    if user is None or not Authenticator.objects.filter(user=user).delete()[0]:
        raise OpenRankError(f"{address} has no second factor. Check the address.")
    # The lost device may hold a session or an old mail, which would now be enough to get in.
    user.set_unusable_password()  # A new random value, which sessions are bound to.
    user.save(update_fields=["password"])
    SignInLink.objects.filter(address=user.email, purpose=SignInLink.Purpose.STAFF).delete()
    for conference in conferences_of(user):
        audit.record(conference, SERVER_HOLDER, "second factor reset", user.email)
