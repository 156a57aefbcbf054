import pytest
from django.urls import reverse

from surveys.conferences.signals import deletion_due
from surveys.errors import OpenRankError
from surveys.imports.openreview.messaging import preview_message, send_message, usual_wording
from surveys.imports.openreview.models import GroupMessage, SignIn
from tests.factories import make_round, make_staff, set_stage, staff_client
from tests.openreview.service import Answer, error, rate_limit
from tests.openreview.steps import connect
from tests.openreview.venues import VENUE

PATH = "/messages/requests"


@pytest.fixture
def wording(conference, organizer, service):
    make_round(conference)
    connect(organizer)
    return usual_wording(conference)


def test_one_request_sends_the_public_address_to_the_authors_group(organizer, service, wording):
    preview = preview_message(organizer, **wording)
    assert service.messages == []

    send_message(organizer, **wording, earlier=preview.earlier)

    assert f"http://localhost/c/{organizer.conference.slug}/" in preview.text
    assert service.messages == [
        {
            "groups": [f"{VENUE}/Authors"],
            "subject": preview.subject,
            "message": preview.text,
            "invitation": f"{VENUE}/-/Edit",
            "signature": VENUE,
            "replyTo": "contact@example.org",
            "useJob": True,
            "fromName": "EXC 2027",
            "fromEmail": "exc2027-notifications@example.org",
        }
    ]
    assert not SignIn.objects.exists()


def test_a_second_click_or_a_second_organizer_sends_nothing(
    conference, organizer, service, wording
):
    other = make_staff(conference, "organizer")
    connect(other)
    url = reverse("openreview_send", args=[conference.slug])

    for access in (organizer, organizer, other):
        page = staff_client(access).post(url, wording | {"earlier": 0}, follow=True)

    assert len(service.to(PATH)) == 1
    assert "No other was sent" in page.text


def test_a_message_of_unknown_fate_is_not_retried_and_is_shown_as_such(organizer, service, wording):
    service.interrupt(PATH, Answer(b"Gateway timeout", 504))

    with pytest.raises(OpenRankError, match="may have sent it"):
        send_message(organizer, **wording, earlier=0)
    connect(organizer)
    with pytest.raises(OpenRankError, match="No other was sent"):
        send_message(organizer, **wording, earlier=0)

    url = reverse("openreview_message", args=[organizer.conference.slug])
    preview = staff_client(organizer).post(url, wording).text
    assert "may have gone" in preview
    assert "Send all authors another message" in preview
    assert len(service.to(PATH)) == 1


@pytest.mark.parametrize("answer", [error(403, "ForbiddenError"), lambda: rate_limit(1800)])
def test_a_refused_message_can_be_sent_later(organizer, service, wording, answer):
    service.interrupt(PATH, answer)

    with pytest.raises(OpenRankError):
        send_message(organizer, **wording, earlier=0)
    assert service.messages == []
    send_message(organizer, **wording, earlier=0)

    assert len(service.messages) == 1


def test_a_message_needs_the_address_an_open_round_and_no_personal_link(
    organizer, service, wording
):
    with pytest.raises(OpenRankError, match="Put the survey's address"):
        send_message(organizer, "Hello", "Please rank.", earlier=0)
    with pytest.raises(OpenRankError, match="personal link"):
        send_message(organizer, "Hello", f"{wording['text']} http://localhost/link/a/", earlier=0)
    set_stage(organizer.conference, "review")
    with pytest.raises(OpenRankError, match="while the ranking round is open"):
        send_message(organizer, **wording, earlier=0)

    assert service.to(PATH) == []


def test_deletion_removes_the_record_of_a_message(conference, organizer, wording):
    send_message(organizer, **wording, earlier=0)

    deletion_due.send(sender=None, conference=conference)

    assert not GroupMessage.objects.exists()
