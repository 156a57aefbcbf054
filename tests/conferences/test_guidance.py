"""What the pages offer an organizer as the next thing to do."""

import re

from surveys.conferences.models import Stage
from surveys.imports.models import Import
from tests.factories import make_staff, set_stage, staff_client


def text_at(access, path=""):
    return staff_client(access).get(f"/admin/{access.conference.slug}/{path}").text


def fetched(organizer, state):
    return organizer.conference.imports.create(
        source=Import.Source.OPENREVIEW, state=state, created_by=organizer.address
    )


def test_the_step_for_a_second_program_chair_opens_the_form_on_that_role(organizer):
    link = re.search(r'href="([^"]+)">Add a second program chair', text_at(organizer))[1]
    assert '<option value="pc" selected>' in staff_client(organizer).get(link).text
    assert '<option value="" selected>' in text_at(organizer, "roles/grant/")


def test_tools_whose_time_has_not_come_are_shown_only_to_those_without_a_checklist(conference):
    assert "Emergency reviewers" not in text_at(make_staff(conference, "pc"))
    assert "Oversight" in text_at(make_staff(conference, "sac"))


def test_openreview_is_offered_only_where_it_is_on(organizer, monkeypatch):
    assert "Fetch from OpenReview" not in text_at(organizer, "imports/")
    monkeypatch.setenv("OPENREVIEW_URL", "http://127.0.0.1:1")
    assert "Fetch from OpenReview" in text_at(organizer, "imports/")


def test_a_failed_fetch_leads_back_to_its_page(organizer):
    record = fetched(organizer, Import.State.FAILED)
    assert '/imports/openreview/">Back to the fetch' in text_at(organizer, f"imports/{record.pk}/")


def test_a_venue_under_review_is_reminded_to_fetch_before_the_release(organizer):
    set_stage(organizer.conference, Stage.REVIEW)
    assert "just before reviews are released" not in text_at(organizer)
    fetched(organizer, Import.State.APPLIED)
    assert "just before reviews are released" in text_at(organizer)
