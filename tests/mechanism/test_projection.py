from itertools import permutations

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

from scoring.mechanism import ScoringError, project

quick = settings(derandomize=True, deadline=None, max_examples=80)
papers = st.lists(
    st.tuples(st.floats(-100, 100), st.integers(1, 5), st.floats(0.1, 10)), min_size=1, max_size=9
).map(lambda rows: np.array(rows).T)


def solve_quadratic_program(scores, ranks, weights):
    """Minimize the weighted squares under every pairwise constraint, through the dual."""
    better, worse = np.nonzero(ranks[:, None] < ranks)
    if not len(better):
        return scores
    constraints = np.eye(len(scores))[better] - np.eye(len(scores))[worse]
    root = np.sqrt(weights)
    multipliers = nnls(constraints.T / root[:, None], -root * scores)[0]
    return scores + constraints.T @ multipliers / weights


def test_the_papers_example():
    assert project([8, 7, 4, 3], [1, 3, 2, 4]).tolist() == [8, 5.5, 5.5, 3]


def test_tied_papers_do_not_constrain_each_other():
    assert project([3, 9, 5], [1, 1, 2]).tolist() == [4, 9, 4]


def test_only_the_order_of_the_ranks_matters():
    assert project([8, 7, 4, 3], [-5, 0.75, 0.5, 1e12]).tolist() == [8, 5.5, 5.5, 3]


def test_a_heavier_paper_moves_less():
    assert project([4, 8], [1, 2], weights=[3, 1]).tolist() == [5, 5]


def test_scores_that_fit_their_ranking_come_back_bit_for_bit():
    scores = [0.7, 0.1, 0.1, 0.1, -1 / 3]
    assert project(scores, [1, 2, 3, 4, 5]).tolist() == scores


def test_read_only_input_is_accepted_and_an_empty_one_gives_nothing():
    scores = np.array([1.0, 3.0])
    scores.flags.writeable = False
    assert project(scores, [1, 2]).tolist() == [2, 2]
    assert project([], []).tolist() == []


@pytest.mark.parametrize("weighted", [False, True])
def test_tied_rankings_agree_with_a_quadratic_programming_solver(weighted):
    rng = np.random.default_rng(0)
    for size in rng.integers(2, 12, 200):
        scores, ranks = rng.normal(0, 30, size), rng.integers(1, 5, size)
        weights = rng.uniform(0.1, 10, size) if weighted else np.ones(size)
        fitted = project(scores, ranks, weights=weights if weighted else None)
        assert fitted == pytest.approx(solve_quadratic_program(scores, ranks, weights), abs=1e-8)


@quick
@given(papers)
def test_a_projection_respects_its_ranking(columns):
    scores, ranks, weights = columns
    fitted = project(scores, ranks, weights=weights)
    better, worse = np.nonzero(ranks[:, None] < ranks)
    assert (fitted[better] >= fitted[worse] - 1e-10).all()


@quick
@given(papers)
def test_a_projection_keeps_the_sum(columns):
    scores, ranks, weights = columns
    assert project(scores, ranks).sum() == pytest.approx(scores.sum(), abs=1e-9)
    weighted = project(scores, ranks, weights=weights)
    assert weighted @ weights == pytest.approx(scores @ weights, abs=1e-8)


@quick
@given(papers)
def test_projecting_twice_changes_nothing(columns):
    scores, ranks, _ = columns
    once = project(scores, ranks)
    assert project(once, ranks) == pytest.approx(once, abs=1e-10)


def test_unequal_weights_can_reward_a_false_ranking():
    totals = [project([6, 5], ranks, weights=[3, 1]).sum() for ranks in permutations([1, 2])]
    assert totals == [11, 11.5]


@pytest.mark.parametrize(
    ("scores", "ranks", "weights", "message"),
    [
        ([1, np.nan], [1, 2], None, "Scores must be finite"),
        ([1, np.inf], [1, 2], None, "Scores must be finite"),
        ([1, None], [1, 2], None, "Scores must be finite"),
        ([1, "high"], [1, 2], None, "Scores must be a list of numbers"),
        ([1, 2], [1, np.nan], None, "Ranks must be finite"),
        ([1, 2], [1], None, "one rank per score"),
        ([[1, 2]], [[1, 2]], None, "one rank per score"),
        ([1, 2], [1, 2], [1, 0], "above zero"),
        ([1, 2], [1, 2], [1], "one weight per score"),
    ],
)
def test_bad_input_is_named(scores, ranks, weights, message):
    with pytest.raises(ScoringError, match=message):
        project(scores, ranks, weights=weights)


def test_series_are_matched_by_their_labels():
    scores, ranks = pandas.Series({7: 8, 0: 4}), pandas.Series({0: 1, 7: 2})

    assert project(scores, ranks).tolist() == [6, 6]
    assert project(scores, ranks, weights=pandas.Series({0: 3, 7: 1})).tolist() == [5, 5]
    assert project([4, 8], ranks, weights=pandas.Series({7: 1, 0: 3})).tolist() == [5, 5]


@pytest.mark.parametrize("labels", [["a", "c"], ["b", "a", "a"], [0, 1]])
def test_series_with_other_labels_are_refused(labels):
    with pytest.raises(ScoringError, match="Ranks are labelled with other papers"):
        project(pandas.Series({"a": 8, "b": 4}), pandas.Series(1, labels))


def test_columns_of_one_frame_go_together_whatever_its_index():
    frame = pandas.DataFrame({"score": [4, 8], "rank": [1, 2]}, index=["ada", "ada"])

    assert project(frame["score"], frame["rank"]).tolist() == [6, 6]
