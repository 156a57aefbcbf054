import pytest
from playwright.sync_api import expect

from tests.factories import days, load_papers, make_round, staff_client
from tests.openreview.expected import expected_papers, expected_people, papers_in, people_in
from tests.openreview.service import CODE, PASSWORD, TOKEN, USERNAME, rate_limit
from tests.openreview.steps import stored
from tests.openreview.venues import REBUTTAL_START, VENUE, sample_venue
from tests.servers import sign_in

pytestmark = pytest.mark.browser


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def confirm(page):
    press(page, "Confirm the import")
    page.get_by_text("This import was applied").wait_for()


def test_an_organizer_syncs_the_sample_venue_and_its_variants(
    site, service, worker, page, conference, organizer
):
    page.set_default_timeout(90_000)
    service.second_factors = ["emailOtp"]
    service.content = sample_venue("notes_page1", "notes_page2", "notes_author_objects")
    service.interrupt("/edges", lambda: rate_limit(1))
    conference.review_release = days(-1)
    conference.save()
    sign_in(page, site, staff_client(organizer))

    page.goto(f"{site}/admin/{conference.slug}/imports/")
    press(page, "Fetch from OpenReview")
    press(page, "Sign in to OpenReview")
    page.get_by_label("Venue id").fill(VENUE)
    page.get_by_label("Your address on OpenReview").fill(USERNAME)
    page.get_by_label("Your OpenReview password").fill("wrong password")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("did not accept this address and password")
    assert "wrong password" not in page.content()
    page.get_by_label("Your OpenReview password").fill(PASSWORD)
    press(page, "Sign in")
    page.get_by_label("Code").fill(CODE)
    press(page, "Confirm the code")
    page.get_by_label("when rebuttal began").fill(f"{REBUTTAL_START:%Y-%m-%dT%H:%M}")
    press(page, "Fetch and preview")
    confirm(page)

    assert papers_in(stored(conference, "pre_rebuttal")) == expected_papers("pre_rebuttal_score")
    assert papers_in(stored(conference, "post_rebuttal")) == expected_papers()
    assert people_in(stored(conference, "post_rebuttal")) == expected_people()

    service.content = (
        sample_venue()
    )  # The same venue, with the older author lists and plain scores.
    page.goto(f"{site}/admin/{conference.slug}/imports/openreview/")
    press(page, "Sign in to OpenReview")
    press(page, "Paste a token instead")
    page.get_by_label("Token").fill(TOKEN)
    press(page, "Sign in")
    press(page, "Fetch and preview")
    page.get_by_text("already has all of this").wait_for()


def test_an_organizer_previews_changes_and_sends_the_message(
    site, service, page, conference, organizer
):
    make_round(conference)
    sign_in(page, site, staff_client(organizer))

    page.goto(f"{site}/admin/{conference.slug}/imports/openreview/")
    press(page, "send all authors one message")
    press(page, "Sign in to OpenReview")
    press(page, "Paste a token instead")
    page.get_by_label("Venue id").fill(VENUE)
    page.get_by_label("Token").fill(TOKEN)
    press(page, "Sign in")
    press(page, "Preview")
    press(page, "Change it")
    page.get_by_label("Subject").fill("<b>Rank</b> & see")
    press(page, "Preview")
    expect(page.locator(".card")).to_contain_text("<b>Rank</b> & see")
    press(page, "Send it to all authors")

    expect(page.get_by_role("status")).to_contain_text("OpenReview is sending")
    (message,) = service.messages
    assert message["subject"] == "<b>Rank</b> & see"
    assert f"\n\n{site}/c/{conference.slug}/\n\n" in message["message"]


def test_an_author_signs_in_with_openreview_under_the_sites_csp(site, provider, page, conference):
    load_papers(conference, {"p1": ["ada@example.org"], "p2": ["ada@example.org"]})
    make_round(conference)

    page.goto(f"{site}/c/{conference.slug}/")
    press(page, "Sign in with OpenReview")

    expect(page.get_by_role("link", name="My surveys")).to_be_visible()
    expect(page.locator("main")).to_contain_text(conference.name)
    expect(page.get_by_role("link", name="Conferences")).to_have_count(0)
