from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.committee.allocation import Candidate, allocate, urgency

quick = settings(derandomize=True, deadline=None, max_examples=50)
papers = st.lists(st.tuples(st.floats(-3, 3), st.integers(1, 6)), min_size=1, max_size=30)


def candidates(drawn):
    return [
        Candidate(str(n), urgency(residual, [(5, 3)], n), reviews_in)
        for n, (residual, reviews_in) in enumerate(drawn)
    ]


def extras(drawn, **options):
    return [extra for _, extra in allocate(candidates(drawn), **options)]


def test_thirty_percent_get_two_more_forty_one_and_the_rest_none():
    drawn = [((-1) ** n * n / 10, 3) for n in range(100)]

    assert extras(drawn) == [0] * 30 + [1] * 40 + [2] * 30


def test_a_budget_of_one_review_a_paper_gives_the_methods_own_plan():
    drawn = [(n / 10, 3) for n in range(100)]

    assert extras(drawn, budget=100) == extras(drawn)


def test_a_budget_counts_the_reviews_that_are_in():
    assert extras([(1.0, 6), (0.9, 3), (0.8, 1)], budget=3) == [0, 1, 2]


def test_ties_go_to_low_confidence_then_high_variance_then_the_lottery():
    in_order = [
        urgency(-0.1, [(5, 5), (5, 5)], 9),
        urgency(0, [(5, 2), (5, 2)], 8),
        urgency(0, [(1, 3), (9, 3)], 7),
        urgency(0.01, [(5, 3), (5, None)], 1),
        urgency(0.04, [(5, 3), (5, 3)], 2),
        urgency(0, [(1, None), (9, None)], 0),
    ]

    assert sorted(in_order) == in_order


@quick
@given(papers, st.integers(0, 70))
def test_a_budget_is_spent_exactly_up_to_two_a_paper(drawn, budget):
    given_out = extras(drawn, budget=budget)

    assert sum(given_out) == min(budget, 2 * len(drawn))
    assert Counter(given_out).keys() <= {0, 1, 2}


@quick
@given(papers, st.none() | st.integers(0, 70))
def test_the_sign_of_a_residual_never_matters(drawn, budget):
    flipped = [(-residual, reviews_in) for residual, reviews_in in drawn]

    assert allocate(candidates(flipped), budget=budget) == allocate(
        candidates(drawn), budget=budget
    )


@quick
@given(papers, papers, st.none() | st.integers(0, 70))
def test_papers_outside_change_nothing_for_the_others(drawn, hidden, budget):
    outside = {str(n) for n in range(len(drawn), len(drawn) + len(hidden))}

    together = allocate(candidates(drawn + hidden), outside=outside, budget=budget)

    assert together[: len(drawn)] == allocate(candidates(drawn), budget=budget)
