import pytest

from surveys.accounts.links import create_link
from surveys.accounts.sessions import lacks_second_factor
from surveys.conferences.recovery import reset_second_factor
from surveys.errors import OpenRankError
from tests.factories import days, make_staff, staff_client


def test_a_reset_ends_what_the_lost_device_holds_and_is_audited(organizer, client):
    conference, lost_device = organizer.conference, staff_client(organizer)
    colleague = make_staff(conference, "pc")
    page = f"/admin/{conference.slug}/"
    old_link = create_link(organizer.address, "staff", destination=page, expires_at=days(1))

    reset_second_factor(organizer.address.upper())

    assert lost_device.get(page).url.startswith("/sign-in/")
    assert client.post(old_link).status_code == 410
    entry = conference.audit_log.get(event="second factor reset")
    assert (entry.actor, entry.detail) == ("server administrator", organizer.address)
    assert not lacks_second_factor(colleague.user)

    new_link = create_link(organizer.address, "staff", destination=page, expires_at=days(1))
    assert client.post(new_link, follow=True).request["PATH_INFO"] == "/account/app/"


def test_a_mistyped_address_resets_nothing(organizer):
    with pytest.raises(OpenRankError, match="Check the address"):
        reset_second_factor("nobody@example.org")
