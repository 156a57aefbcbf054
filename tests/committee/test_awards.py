import pytest

from scoring.committee.awards import Placing, nominate, remove_nominee, shortlist, shortlist_limit
from surveys.conferences.policy import Denied
from surveys.errors import OpenRankError
from tests.committee.cast import ADA, BEN, RANKINGS, Cast
from tests.factories import load_papers, make_response, make_round, make_staff, set_stage


@pytest.fixture
def decided(cast):
    cast.decide(rejected=["b2"])
    return cast


def placings(access):
    return {paper.paper_id: [*map(str, paper.placings)] for paper in shortlist(access).papers}


def test_a_chair_sees_where_authors_placed_the_shortlist_and_nothing_of_other_papers(decided):
    page = decided.post(decided.pc, "awards", papers="a1, #4\r\nsolo\n").text

    assert placings(decided.pc) == {"a1": ["first of four"], "a4": ["fourth of four"], "solo": []}
    assert [paper.is_flagged for paper in shortlist(decided.pc).papers] == [False, True, False]
    assert ADA not in page
    assert "paper a2" not in page


def test_co_authors_placings_are_sorted_so_that_their_order_names_nobody(conference):
    cast = Cast(conference, {ADA: [["a2"], ["a1"]], BEN: [["a1", "b1"], ["b2"]]})
    cast.decide()

    nominate(cast.pc, ["a1"])

    assert placings(cast.pc) == {"a1": ["joint first of three", "second of two"]}


@pytest.mark.parametrize(
    ("placing", "words", "is_low"),
    [
        (Placing(2, 1, 3), "second of three", False),
        (Placing(3, 1, 4), "third of four", True),
        (Placing(1, 4, 4), "joint first of four", False),
        (Placing(2, 3, 4), "joint second of four", True),
        (Placing(11, 1, 17), "11th of 17", True),
    ],
)
def test_a_placing_is_low_with_more_papers_above_it_than_below(placing, words, is_low):
    assert (str(placing), placing.is_low) == (words, is_low)


def test_removing_papers_or_changing_chairs_does_not_lift_the_limit(decided):
    other = make_staff(decided.conference, "pc")
    for paper in ("a1", "a2", "a3"):
        nominate(decided.pc, [paper])
        remove_nominee(decided.pc, paper)

    for chair in (decided.pc, other):
        with pytest.raises(OpenRankError, match="At most 3 papers"):
            nominate(chair, ["a1", "a4"])
    assert placings(other) == {}

    nominate(other, ["a1"])
    assert list(placings(decided.pc)) == ["a1"]


def test_the_limit_grows_with_the_submissions_at_the_close_and_with_no_later_import(conference):
    load_papers(conference, {f"p{n}": [ADA] for n in range(100)})
    set_stage(conference, "review")
    load_papers(conference, {f"p{n}": [ADA] for n in range(1000)})

    assert shortlist_limit(conference) == 5


@pytest.mark.parametrize(
    ("name", "problem"),
    [("typo 6", 'No accepted paper .* id or number "typo", "6"'), ("1-4", "At most 3")],
)
def test_a_problem_is_named_and_nothing_is_added(decided, name, problem):
    with pytest.raises(OpenRankError, match=problem):
        nominate(decided.pc, ["a1", name])

    assert not decided.conference.nominees.exists()


def test_a_range_adds_only_its_accepted_papers(decided):
    nominate(decided.pc, ["5-6"])

    assert [paper.number for paper in shortlist(decided.pc).papers] == [5]


def test_the_check_is_closed_before_decisions_and_to_the_award_committee(cast):
    with pytest.raises(Denied):
        nominate(cast.pc, ["a1"])
    cast.decide()

    for barred in (cast.sac, make_staff(cast.conference, "pc", "award_committee")):
        with pytest.raises(Denied):
            nominate(barred, ["a1"])
        with pytest.raises(Denied):
            shortlist(barred)


def test_the_second_round_is_never_shown(decided):
    second = make_round(decided.conference, 2, closed_at=decided.conference.review_release)
    make_response(second, ADA, RANKINGS[ADA][::-1])

    nominate(decided.pc, ["a1"])

    assert placings(decided.pc) == {"a1": ["first of four"]}
