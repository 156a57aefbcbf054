"""Sign in with OpenReview (OpenID Connect, with PKCE).

It proves an author's address, as a mailed link does. It never makes or signs in a member of staff.
"""

import secrets
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET
from requests import RequestException

from surveys.accounts.guards import public
from surveys.accounts.links import absolute_url
from surveys.accounts.sessions import sign_in_author
from surveys.errors import OpenRankError
from surveys.tables.openreview.client import service_url
from surveys.tables.openreview.people import real_address

FAILED = "Signing in with OpenReview did not work. Try again, or ask for a link by mail."
UNVERIFIED = (
    "OpenReview has not confirmed your profile's preferred address. Confirm it there, or ask for "
    "a link by mail."
)
# OpenReview is away, or its answers lack what OpenID Connect requires.
BREAKDOWNS = (RequestException, KeyError, TypeError, ValueError, OpenRankError)


def button(request: HttpRequest) -> dict[str, bool]:
    """A context processor for accounts/openreview_button.html."""
    return {"offers_openreview_sign_in": bool(settings.OPENREVIEW_CLIENT_ID)}


class Exchange(OpenIDConnectOAuth2Adapter):
    basic_auth = False  # A public client has no secret.

    def get_provider(self) -> "Provider":
        return Provider.configured(self.request)

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return absolute_url(reverse("openreview_callback"))


class Provider(OpenIDConnectProvider):
    oauth2_adapter_class = Exchange

    @classmethod
    def configured(cls, request: HttpRequest) -> "Provider":
        if not settings.OPENREVIEW_CLIENT_ID:
            raise Http404
        app = SocialApp(
            provider=cls.id,
            provider_id="openreview",
            name="OpenReview",
            client_id=settings.OPENREVIEW_CLIENT_ID,
            settings={"server_url": service_url(), "oauth_pkce_enabled": True},
        )
        return cls(request, app)


class AuthorsOnly(DefaultSocialAccountAdapter):
    """Ends allauth's flow at the point where it would look for, or make, a user."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        claims = sociallogin.account.extra_data
        id_token, userinfo = claims["id_token"], claims["userinfo"]
        is_ours = id_token.get("nonce") == sociallogin.state["data"]["nonce"]
        if not is_ours or id_token["sub"] != userinfo["sub"]:
            raise ImmediateHttpResponse(_failure(request))
        verified = (each.email for each in sociallogin.email_addresses if each.verified)
        if not (address := real_address(next(verified, ""))):
            raise ImmediateHttpResponse(_failure(request, UNVERIFIED))
        sign_in_author(request, address)
        raise ImmediateHttpResponse(redirect("author_home"))

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        raise ImmediateHttpResponse(_failure(request))


def _failure(request: HttpRequest, reason: str = FAILED) -> HttpResponse:
    messages.error(request, reason)
    return redirect("author_sign_in")


@public
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    nonce = {"nonce": secrets.token_urlsafe()}
    try:
        provider = Provider.configured(request)
        return provider.redirect(request, AuthProcess.LOGIN, data=nonce, auth_params={**nonce})
    except ImmediateHttpResponse as ended:
        return ended.response
    except BREAKDOWNS:
        return _failure(request)


@public
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    try:
        exchange = Provider.configured(request).get_oauth2_adapter(request)
        return OAuth2CallbackView.adapter_view(exchange)(request)
    except BREAKDOWNS:
        return _failure(request)
