import pytest

from scoring.committee.bands import area_view
from scoring.committee.downloads import initial_reviewers, plan_csv, plan_hotcrp_tags
from scoring.committee.oversight import Query, worklist
from scoring.committee.plans import draft_plan, publish_plan, read_plan
from surveys.errors import OpenRankError
from surveys.tables import Table
from tests.committee.cast import ADA, AUTHORS, REVIEWS, Cast, csv_rows
from tests.factories import (
    load,
    load_papers,
    load_reviews,
    make_response,
    make_round,
    make_staff,
    run_jobs,
    set_stage,
    table,
)


def publish(access, **options):
    publish_plan(access, draft_plan(access, **options))


def extras(access):
    return {row["paper_id"]: int(row["extra_reviewers"]) for row in csv_rows(plan_csv(access))}


def test_ranked_papers_start_with_three_reviewers_and_others_with_four(conference):
    cast = Cast(conference, reviews={})

    rows = csv_rows(cast.get(cast.pc, "initial_reviewers_file").content)

    assert {row["paper_id"]: row["reviewers"] for row in rows} == {
        **dict.fromkeys(["a1", "a2", "a3", "a4", "b1", "b2"], "3"),
        "solo": "4",
    }
    with pytest.raises(OpenRankError, match="before rebuttal"):
        draft_plan(cast.pc)


def test_the_plan_goes_by_band_and_leaves_unranked_papers_alone(cast):
    publish(cast.pc)

    assert extras(cast.pc) == {"a2": 2, "a3": 2, "b1": 1, "b2": 1, "a1": 0, "a4": 0, "solo": 0}


def test_the_plan_keeps_to_a_budget(cast):
    cast.post(cast.pc, "emergency_plan", budget="3")
    assert read_plan(cast.pc).extra == 3

    cast.post(cast.pc, "emergency_plan", budget="0")
    assert read_plan(cast.pc).extra == 0
    assert "from 0 to" in cast.post(cast.pc, "emergency_plan", budget="-1").text


def test_the_plan_uses_the_scores_before_rebuttal_even_when_later_ones_are_in(cast):
    load_reviews(cast.conference, REVIEWS | {"a1": [1], "a4": [10]}, phase="post_rebuttal")
    run_jobs()

    publish(cast.pc)

    assert extras(cast.pc)["a1"] == 0


def test_an_area_chair_sees_bands_and_counts_only_once_the_plan_is_published(cast):
    def seen():
        return [(p.paper_id, p.band, p.extra) for p in area_view(cast.ac).listing.rows]

    version = draft_plan(cast.pc)
    assert {(band, extra) for _, band, extra in seen()} == {(None, None)}
    with pytest.raises(OpenRankError, match="Publish"):
        plan_csv(cast.pc)

    publish_plan(cast.pc, version)

    assert seen() == [
        ("a2", "top", 2),
        ("a3", "top", 2),
        ("b1", "middle", 1),
        ("solo", None, 0),
        ("secret-own", "top", 2),
    ]


def test_a_published_plan_is_frozen(cast):
    publish(cast.pc)
    before = plan_csv(cast.pc)
    load_reviews(cast.conference, REVIEWS | {"a1": [1], "a4": [10]})
    run_jobs()

    with pytest.raises(OpenRankError, match="no longer change"):
        draft_plan(cast.pc, budget=1)
    assert plan_csv(cast.pc) == before


def test_a_chair_cannot_publish_a_draft_that_has_been_replaced(cast):
    read = draft_plan(cast.pc)
    draft_plan(cast.pc, budget=1)

    with pytest.raises(OpenRankError, match="replaced"):
        publish_plan(cast.pc, read)


def test_new_reviews_void_a_draft_and_the_next_waits_for_their_scores(cast):
    version = draft_plan(cast.pc)
    load_reviews(cast.conference, REVIEWS | {"a1": [1]})

    assert read_plan(cast.pc) is None
    with pytest.raises(OpenRankError, match="replaced"):
        publish_plan(cast.pc, version)
    with pytest.raises(OpenRankError, match="up-to-date"):
        draft_plan(cast.pc)


def test_a_paper_withdrawn_later_leaves_the_lists_and_the_file(cast):
    publish(cast.pc)
    cast.withdraw("a2")

    assert "a2" not in extras(cast.pc)
    assert read_plan(cast.pc).extra == 4
    assert "a2" not in [paper.paper_id for paper in area_view(cast.ac).listing.rows]


def test_another_chair_can_download_what_is_hidden_from_the_first(cast):
    other = make_staff(cast.conference, "pc")
    publish(cast.pc)

    assert extras(other) == extras(cast.pc) | {
        "secret-own": 2,
        "secret-near": 2,
        "secret-conflict": 0,
    }
    assert len(initial_reviewers(other)) == len(AUTHORS)


def test_hotcrp_tags_are_for_chairs_only_and_clear_no_other_chairs_tags(cast):
    publish(cast.pc)

    rows = csv_rows(plan_hotcrp_tags(cast.pc))

    assert {row["paper"]: row["tag_value"] for row in rows} == {
        "2": "2",
        "3": "2",
        "5": "1",
        "6": "1",
    }
    assert all(row["action"] == "tag" and row["tag"].startswith("~~") for row in rows)


def test_without_numbers_hotcrp_is_explained_and_a_title_never_becomes_a_formula(cast):
    publish(cast.pc)
    load(cast.conference, table("submissions", {"paper_id": "a2", "title": "=1+1"}))

    assert csv_rows(plan_csv(cast.pc))[0]["title"] == "'=1+1"
    with pytest.raises(OpenRankError, match="by number"):
        plan_hotcrp_tags(cast.pc)


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [((None, None, None), ["2", "10", "11"]), ((100, 9, 20), ["2", "11", "10"])],
)
def test_every_list_is_in_the_order_of_numbers_or_else_of_ids(conference, numbers, expected):
    papers = {"10": [4], "2": [6], "11": [5]}
    load_papers(conference, {paper: [ADA] for paper in papers})
    load(conference, Table("submissions", {"paper_id": [*papers], "number": [*numbers]}))
    make_response(make_round(conference), ADA, [[paper] for paper in papers])
    set_stage(conference, "review")
    load_reviews(conference, papers)
    run_jobs()
    chair = make_staff(conference, "pc")

    publish(chair)

    assert [paper.paper_id for paper in read_plan(chair).listing.rows] == expected
    assert list(extras(chair)) == expected
    assert [
        paper.paper_id for paper in worklist(chair, Query(sort="paper")).listing.rows
    ] == expected


def test_with_no_rankings_there_is_nothing_to_plan(conference):
    cast = Cast(conference, rankings={})

    assert "nothing to plan" in cast.post(cast.pc, "emergency_plan").text
