import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.factories import staff_client
from tests.servers import sign_in

pytestmark = pytest.mark.browser


def test_a_token_made_in_the_browser_works_in_the_reference_under_the_csp(site, page, organizer):
    complaints, requested = [], []
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requested.append(request.url))
    sign_in(page, site, staff_client(organizer))
    page.goto(site)
    page.get_by_role("link", name="API token").click()
    assert Axe().run(page).violations_count == 0
    page.get_by_label("Name").fill("Trying it out")
    page.get_by_label("Organize").check()
    page.get_by_role("button", name="Make the token").click()
    secret = page.locator("#secret").inner_text()

    with page.expect_navigation() as navigation:
        page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill(secret)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".modal-ux button.btn-done").click()
    page.get_by_text("List conferences").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text(organizer.conference.slug)
    assert "unsafe" not in navigation.value.headers["content-security-policy"]
    assert complaints == []
    assert [url for url in requested if not url.startswith((site, "data:"))] == []
    page.get_by_role("tab", name="Schema").first.click()
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    findings = Axe().run(page)  # Last, since axe itself offends the CSP here.
    assert findings.violations_count == 0, findings.generate_report()
