from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from surveys.conferences import audit
from surveys.conferences.policy import Denied
from surveys.conferences.setup import change_settings
from surveys.conferences.signals import deletion_due
from surveys.errors import OpenRankError
from surveys.jobs.scheduler import tick
from surveys.rounds.lifecycle import change_deadline, close_round, open_round, reopen_round
from surveys.rounds.models import Draft, Draw, PaperReport, Response, Round
from surveys.rounds.participants import deadline_text, eligible_authors
from surveys.rounds.reports import report_paper
from surveys.rounds.responses import save_draft
from surveys.rounds.storage import Closed
from tests.factories import (
    days,
    load_papers,
    make_conference,
    make_staff,
    set_stage,
    staff_client,
)
from tests.rounds.cast import ADA, BEN, CAT, PAPERS, as_author, respond


def stage(conference):
    conference.refresh_from_db()
    return conference.stage


def test_an_organizer_opens_closes_and_reopens_from_the_pages(conference, organizer):
    load_papers(conference, PAPERS | {"f": ["~No_Address1"]})
    client, pages = staff_client(organizer), f"/admin/{conference.slug}/rounds/"
    day = days(5).date()
    form = {"deadline": f"{day}T23:59", "time_zone": "Etc/GMT+12"}

    assert "Open the first round" in client.get(pages).text
    client.post(pages + "1/deadline/", form)
    round_ = Round.objects.get()
    assert stage(conference) == "ranking"
    assert round_.deadline == datetime.fromisoformat(f"{day}T23:59-12:00")
    assert deadline_text(round_).endswith("23:59 (Anywhere on Earth)")
    assert {author.person for author in eligible_authors(round_)} == {ADA, BEN}
    assert f'value="{day}T23:59"' in client.get(pages + "1/deadline/").text

    client.post(pages + "1/close/")
    assert "is not open" in client.post(pages + "1/deadline/", form).text
    assert stage(conference) == "review"
    client.post(pages + "1/deadline/", form | {"step": "Reopen the first round"})
    assert stage(conference) == "ranking"


def test_a_round_needs_authors_an_organizer_and_a_sound_deadline(conference, organizer):
    with pytest.raises(OpenRankError, match="No author could take part"):
        open_round(organizer, 1, deadline=days(3))
    load_papers(conference, PAPERS)
    with pytest.raises(Denied):
        open_round(make_staff(conference, "pc"), 1, deadline=days(3))
    for options, reason in [
        ({"deadline": days(-1)}, "in the future"),
        ({"deadline": days(31)}, "after the review release"),
        ({"deadline": datetime.fromisoformat("9999-12-31T23:59")}, "after the review release"),
        ({"deadline": days(3), "time_zone": "Middle/Earth"}, "not a time zone"),
    ]:
        with pytest.raises(OpenRankError, match=reason):
            open_round(organizer, 1, **options)

    assert (stage(conference), Round.objects.count()) == ("setup", 0)


def test_the_deadline_refuses_at_once_and_the_scheduler_then_closes(first):
    Round.objects.update(deadline=timezone.now() - timedelta(seconds=1))

    with pytest.raises(Closed):
        respond(first)
    tick.send(sender=None)
    tick.send(sender=None)

    assert stage(first.conference) == "review"
    closings = first.conference.audit_log.filter(event="round closed")
    assert [entry.actor for entry in closings] == ["scheduler"]


def test_the_first_round_never_passes_the_review_release(first, organizer):
    change_deadline(organizer, 1, deadline=days(20))
    with pytest.raises(OpenRankError, match="after the review release"):
        change_deadline(organizer, 1, deadline=days(31))
    with pytest.raises(OpenRankError, match="must end before reviews"):
        change_settings(organizer, review_release=days(10))

    close_round(organizer, 1)
    change_settings(organizer, review_release=days(-1))

    with pytest.raises(OpenRankError, match="once reviews are out"):
        reopen_round(organizer, 1, deadline=days(1))


def test_the_first_round_stays_closed_once_a_chair_has_looked(first, organizer):
    close_round(organizer, 1)
    audit.record(first.conference, "chair@example.org", audit.COMMITTEE_VIEW)

    with pytest.raises(OpenRankError, match="committee has seen"):
        reopen_round(organizer, 1, deadline=days(1))


def test_the_second_round_waits_for_final_decisions_and_leaves_the_stage(first, organizer):
    close_round(organizer, 1)
    with pytest.raises(OpenRankError, match="decisions as final"):
        open_round(organizer, 2, deadline=days(40))
    set_stage(first.conference, "decided")

    with pytest.raises(OpenRankError, match="deletion date"):
        open_round(organizer, 2, deadline=datetime(2999, 1, 1, tzinfo=UTC))
    assert open_round(organizer, 2, deadline=days(40)).is_open
    close_round(organizer, 2)

    assert stage(first.conference) == "decided"


def test_a_deadline_in_any_zone_comes_before_the_deletion(first, organizer):
    set_stage(first.conference, "decided")
    eve = first.conference.deletion_date - timedelta(days=1)

    with pytest.raises(OpenRankError, match="deletion date"):  # Anywhere on Earth.
        open_round(organizer, 2, deadline=datetime.fromisoformat(f"{eve}T23:59"))
    assert open_round(organizer, 2, deadline=datetime.fromisoformat(f"{eve}T11:59")).is_open


def test_deletion_removes_all_of_one_conference_and_nothing_of_another(db):
    conferences = [make_conference(mode="randomized") for _ in range(2)]
    for conference in conferences:
        load_papers(conference, PAPERS)
        round_ = open_round(make_staff(conference, "organizer"), 1, deadline=days(3))
        respond(round_)
        save_draft(as_author(round_, BEN), tiers=[["a"]], answers={})
        report_paper(as_author(round_, CAT), note="Paper 9")
    late = as_author(round_)

    set_stage(conference, "deleted")
    deletion_due.send(sender=None, conference=conference)

    with pytest.raises(Closed):
        save_draft(late, tiers=[], answers={})
    kept = {conferences[0].pk}
    for model in (Response, Draft):
        assert set(model.objects.values_list("round__conference", flat=True)) == kept
    for model in (Draw, PaperReport):
        assert set(model.objects.values_list("conference", flat=True)) == kept
