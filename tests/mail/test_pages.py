import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse

from surveys.mail.opt_out import opt_out_url
from tests.mail.helpers import ADA, path_in, settle

pytestmark = pytest.mark.browser


def assert_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_author_asks_for_a_link_and_opts_out_on_a_phone(site, round_, inbox, new_page):
    page = new_page(viewport={"width": 320, "height": 640})
    page.goto(site + reverse("public_page", args=[round_.conference.slug]))
    assert_accessible(page)

    page.goto(site + reverse("author_sign_in"))
    page.get_by_role("button", name="Send me my link").click()
    page.get_by_role("heading", name="There is a problem").wait_for()
    assert_accessible(page)

    page.get_by_label("Email address").fill(ADA)
    page.get_by_role("button", name="Send me my link").click()
    page.get_by_role("heading", name="Check your mail").wait_for()
    assert_accessible(page)

    settle()
    page.goto(site + path_in(inbox.to(ADA)[0]))
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(site + reverse("author_home"))

    page.goto(opt_out_url(round_.conference, ADA))
    assert_accessible(page)
    page.get_by_role("button", name="Stop this mail").click()
    page.get_by_role("heading", name="You have opted out").wait_for()
    assert_accessible(page)
