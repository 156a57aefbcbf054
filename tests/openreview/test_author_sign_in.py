import pytest
import requests
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.contrib.auth import SESSION_KEY
from django.test import Client
from django.urls import reverse

from surveys.accounts.models import User
from surveys.accounts.sessions import AUTHOR_ADDRESS
from tests.factories import make_staff
from tests.openreview.service import Answer

pytestmark = pytest.mark.django_db


def way_back(client):
    """Start signing in, and return the address to which the provider sends the browser."""
    authorize = client.get(reverse("openreview_sign_in"))["Location"]
    return requests.get(authorize, allow_redirects=False).headers["Location"]


def test_an_organizers_address_is_signed_in_as_an_author_and_nothing_more(
    conference, provider, client
):
    make_staff(conference, "organizer", address="ada@example.org")

    reply = client.get(way_back(client))

    assert reply["Location"] == reverse("author_home")
    assert client.session[AUTHOR_ADDRESS] == "ada@example.org"
    assert SESSION_KEY not in client.session
    assert [model.objects.count() for model in (User, SocialAccount, SocialToken)] == [1, 0, 0]
    assert "client_secret" not in provider.to("/oidc/token")[0].body


@pytest.mark.parametrize(
    "spoil",
    [
        lambda provider: provider.user.update(email_verified=False),
        lambda provider: provider.user.pop("email_verified"),
        lambda provider: provider.user.pop("email"),
        lambda provider: provider.user.update(email="****@example.org"),
        lambda provider: provider.id_token_changes.update(nonce="another"),
        lambda provider: provider.id_token_changes.update(aud="another-client"),
        lambda provider: provider.id_token_changes.update(iss="another-issuer"),
        lambda provider: provider.id_token_changes.update(sub="~Another1"),
        lambda provider: provider.id_token_changes.update(exp=1),
        lambda provider: setattr(provider, "consents", False),
        lambda provider: provider.interrupt("/oidc/token", Answer(b"Away", 503)),
        lambda provider: provider.interrupt(
            "/oidc/token", Answer({"access_token": "invented.access"})
        ),
        lambda provider: provider.interrupt("/oidc/userinfo", Answer(b"<html>")),
    ],
)
def test_anything_short_of_a_verified_address_leads_back_to_the_mailed_link(
    provider, client, spoil
):
    spoil(provider)

    page = client.get(way_back(client), follow=True)

    assert AUTHOR_ADDRESS not in client.session
    assert "ask for a link by mail" in page.text


def test_the_way_back_works_once_and_only_in_the_browser_that_started(provider, client):
    url, other = way_back(client), Client()

    other.get(url)
    client.get(url)
    assert client.session[AUTHOR_ADDRESS] == "ada@example.org"

    assert AUTHOR_ADDRESS not in other.session
    assert client.get(url)["Location"] == reverse("author_sign_in")


def test_a_provider_that_is_away_gives_a_message(provider, client):
    provider.interrupt("/.well-known/openid-configuration", Answer(b"Away", 503))

    assert "did not work" in client.get(reverse("openreview_sign_in"), follow=True).text


def test_only_authors_pages_offer_it_and_only_with_a_client_id(
    conference, provider, client, settings
):
    pages = [reverse("author_sign_in"), f"/c/{conference.slug}/", reverse("account_login")]

    def offered():
        return ["Sign in with OpenReview" in client.get(page).text for page in pages]

    assert offered() == [True, True, False]
    settings.OPENREVIEW_CLIENT_ID = ""
    assert offered() == [False, False, False]
    for name in ("openreview_sign_in", "openreview_callback"):
        assert client.get(reverse(name)).status_code == 404
    assert provider.requests == []
