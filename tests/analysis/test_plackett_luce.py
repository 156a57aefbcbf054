import choix
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.analysis import plackett_luce
from scoring.analysis.inputs import prepare, reviewer_rankings
from scoring.analysis.plackett_luce import JUMP_RATE, fit_plackett_luce
from scoring.analysis.simulation import Simulation, simulate
from scoring.mechanism import ConvergenceError, Rankings


def fit(papers, *orders):
    """Fit lists of papers, best first, or dicts of ranks."""
    ranks = [o if isinstance(o, dict) else {p: r for r, p in enumerate(o)} for o in orders]
    rows = [(who, paper, rank) for who, each in enumerate(ranks) for paper, rank in each.items()]
    return fit_plackett_luce(Rankings.from_rows(rows, {p: p for p in range(papers)})[0])


@pytest.mark.parametrize("length", [2, 5])
def test_each_component_agrees_with_choix(length):
    rng = np.random.default_rng(length)
    small, large = ([rng.permutation(n)[:length] for _ in range(4 * n)] for n in (6, 25))

    fitted = fit(31, *small, *(order + 6 for order in large))

    expected = [
        choix.ilsr_rankings(n, orders, alpha=JUMP_RATE / n)
        for n, orders in ((6, small), (25, large))
    ]
    assert fitted.strength == pytest.approx(np.concatenate(expected), abs=1e-6)
    assert np.bincount(fitted.component).tolist() == [6, 25]


def test_papers_that_won_or_lost_everything_are_finite_and_in_order():
    strength = fit(3, *[[0, 1, 2]] * 50).strength
    assert np.isfinite(strength).all()
    assert strength[0] > strength[1] > strength[2]


def test_unanimous_reviewers_converge_though_weights_span_many_orders_of_magnitude():
    assert (np.diff(fit(10, *[range(10)] * 300).strength) < -3).all()


def test_tied_papers_are_equal_and_a_tie_alone_joins_nothing():
    fitted = fit(5, {0: 1, 1: 1, 2: 2}, {3: 1, 4: 1})
    assert len(set(fitted.component)) == 3
    assert fitted.on_scale([2, 4, 8, 1, 9]).tolist() == [6, 6, 2, 1, 9]


def test_scores_never_cross_between_components():
    assert fit(5, [0, 1], [2, 3]).on_scale([1, 2, 8, 9, 5]).tolist() == [2, 1, 9, 8, 5]


def test_no_rankings_leave_the_scores_alone():
    assert fit(2).on_scale([3, 7]).tolist() == [3, 7]


def test_a_long_chain_of_comparisons_converges():
    assert fit(2000, *([p, p + 1] for p in range(1999))).strength.argmin() == 1999


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.dictionaries(st.integers(0, 7), st.integers(1, 4)), max_size=8))
def test_each_component_keeps_its_total_score(rankings):
    fitted, raw = fit(8, *rankings), np.arange(8.0) ** 2
    totals = np.bincount(fitted.component, fitted.on_scale(raw))
    assert totals == pytest.approx(np.bincount(fitted.component, raw))


def test_it_undoes_reviewers_harshness():
    tables = simulate(Simulation(papers=600, review_noise=0.5))
    del tables["reviewer_rankings"]
    reviews, rng = tables["reviews"], np.random.default_rng(0)
    harshness = {reviewer: rng.normal(0, 3) for reviewer in sorted(set(reviews["reviewer_id"]))}
    reviews["score"][:] = [s + harshness[who] for s, who in reviews.rows("score", "reviewer_id")]
    inputs = prepare(reviews, None)
    raw = inputs.reviews.raw_scores()

    mapped = fit_plackett_luce(reviewer_rankings(tables, inputs)).on_scale(raw)

    _, with_raw, with_mapped = np.corrcoef([tables["qualities"]["quality"], raw, mapped])[0]
    assert with_mapped > with_raw + 0.15


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(plackett_luce, "MOST_ITERATIONS", 1)
    with pytest.raises(ConvergenceError, match="did not converge"):
        fit(3, [0, 1, 2])


def test_an_impossibly_long_ranking_is_refused():
    with pytest.raises(ConvergenceError, match="5,000 papers"):
        fit(5000, range(5000))
