"""Who a browser is. An author's sign-in is apart from staff's, and opens only surveys."""

from allauth.account.utils import perform_login
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from surveys.accounts.models import User

AUTHOR_ADDRESS = "author_address"


def sign_in_author(request: HttpRequest, address: str) -> None:
    request.session.cycle_key()
    request.session[AUTHOR_ADDRESS] = address.lower()


def author_address(request: HttpRequest) -> str | None:
    return request.session.get(AUTHOR_ADDRESS)


def sign_in_staff(request: HttpRequest, address: str, *, destination: str) -> HttpResponse:
    """Sign in, by way of the second factor's page if the account has one."""
    return perform_login(request, User.objects.for_address(address), redirect_url=destination)


def lacks_second_factor(user: User) -> bool:
    return (
        settings.REQUIRE_SECOND_FACTOR
        and not Authenticator.objects.filter(
            user__email=user.email, type=Authenticator.Type.TOTP
        ).exists()
    )
