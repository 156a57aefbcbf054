from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from scoring.analysis import propagation
from scoring.analysis.posterior import Variances, fit_variances, posterior
from scoring.analysis.simulation import Simulation, draw, expectations
from scoring.mechanism import ConvergenceError, Rankings, Reviews, ScoringError

MODEL = Variances(mean=5, quality=1.5, review=2, trust=0.8)


def conference(scores, rankings):
    """Take one review, or a list of them, for each paper, and a dict of ranks for each author."""
    rows = [(a, paper, rank) for a, ranks in enumerate(rankings) for paper, rank in ranks.items()]
    papers = np.repeat(np.arange(len(scores)), [np.size(each) for each in scores])
    reviews = Reviews.from_arrays(papers, np.hstack(scores))
    return reviews, Rankings.from_rows(rows, {paper: paper for paper in range(len(scores))})[0]


def reading_noise(model):
    return np.sqrt(model.quality * (1 / model.trust**2 - 1))


def test_without_rankings_it_is_shrinkage_toward_the_mean():
    fitted = posterior(conference([[8], [1, 3]], [])[0], None, MODEL)
    assert fitted.mean == pytest.approx([5 + 3 * 1.5 / 3.5, 5 - 3 * 1.5 / 2.5])
    assert fitted.sd**2 == pytest.approx([1.5 * 2 / 3.5, 1.5 * 1 / 2.5])


def test_two_papers_agree_with_exact_integration():
    grid = np.stack(np.meshgrid(*[np.linspace(-4, 14, 300)] * 2)).reshape(2, -1)
    density = norm.pdf(grid, 5, 1.5**0.5) * norm.pdf([[3], [8]], grid, 2**0.5)
    weight = density.prod(axis=0) * norm.cdf(grid[0] - grid[1], 0, reading_noise(MODEL) * 2**0.5)

    fitted = posterior(*conference([3, 8], [{0: 1, 1: 2}]), MODEL)

    assert fitted.mean == pytest.approx(np.average(grid, axis=1, weights=weight), abs=1e-4)
    assert fitted.sd**2 == pytest.approx(np.cov(grid, aweights=weight, ddof=0).diagonal(), abs=1e-4)


@pytest.mark.parametrize(
    "rankings",
    [
        [{0: 1, 1: 2, 2: 3, 3: 4}],
        [{0: 1, 1: 1, 2: 2, 3: 2}],
        [{0: 1, 1: 2, 2: 2, 3: 3}],
        [{0: 1, 1: 2, 2: 3}, {1: 1, 0: 2, 3: 2}],
    ],
    ids=["strict", "two ties", "a tie in the middle", "co-authors disagree"],
)
def test_small_cases_agree_with_rejection_sampling(rankings):
    rng, (reviews, ranked) = np.random.default_rng(0), conference([5, [6, 7], 6, 4], rankings)
    prior = posterior(reviews, None, MODEL)
    quality = rng.normal(prior.mean, prior.sd, (400_000, 4))
    for ranks in rankings:
        reading = rng.normal(quality, reading_noise(MODEL))
        agrees = [
            reading[:, a] > reading[:, b] for a in ranks for b in ranks if ranks[a] < ranks[b]
        ]
        quality = quality[np.all(agrees, axis=0)]

    fitted = posterior(reviews, ranked, MODEL)

    assert fitted.mean == pytest.approx(quality.mean(axis=0), abs=0.03)
    assert fitted.sd == pytest.approx(quality.std(axis=0), abs=0.03)


def test_the_fit_recovers_the_variances_and_the_trust():
    rng, papers = np.random.default_rng(1), np.arange(12_000)
    quality, reviewed = rng.normal(5, 1.5**0.5, len(papers)), np.repeat(papers, 1 + papers % 3)
    reviews = Reviews.from_arrays(reviewed, rng.normal(quality[reviewed], 2**0.5))
    reading = rng.normal(quality, reading_noise(MODEL))
    fitted = fit_variances(reviews, Rankings.from_arrays(papers // 20, papers, -reading, 12_000))
    assert vars(fitted) == pytest.approx(vars(MODEL), rel=0.05)


@pytest.mark.parametrize(("setting", "gain"), [("noisy_rankings", 0.06), ("biased_reviewers", 0.2)])
def test_good_rankings_add_to_shrinkage_and_pick_better_papers(setting, gain):
    expected = expectations(Simulation(papers=3000, setting=setting), draws=3)
    assert expected.mse_reduction("posterior") > expected.mse_reduction("shrinkage_only") + gain
    found = {name: each.top_found.mean() for name, each in expected.accuracy.items()}
    assert found["posterior"] > found["raw"]


@pytest.mark.parametrize("options", [{"setting": "random_rankings"}, {"reversed_rate": 1}])
def test_bad_rankings_hurt_the_mechanism_but_not_the_posterior(options):
    cut = expectations(Simulation(papers=3000, **options), draws=3).mse_reduction
    assert cut("simple_averaging") < 0
    assert cut("posterior") == pytest.approx(cut("shrinkage_only"), abs=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tie_rate": 0.4},
        {"response_rate": 1, "prolific_author": 200, "crowded_paper": 300, "tie_rate": 0.9},
    ],
)
def test_ninety_percent_intervals_cover_about_that_share(options):
    drawn = draw(Simulation(papers=4000, seed=3, **options))
    low, high = posterior(drawn.reviews, drawn.rankings).interval(0.9)
    covered = (low < drawn.quality) & (drawn.quality < high)
    assert 0.88 < covered[drawn.rankings.ranked].mean() < 0.92


def test_variances_fitted_elsewhere_serve_papers_with_one_review():
    other, drawn = draw(Simulation(seed=1)), draw(Simulation(seed=2, reviews_per_paper=1))
    variances = fit_variances(other.reviews, other.rankings)
    fitted = posterior(drawn.reviews, drawn.rankings, variances)
    assert np.mean((fitted.mean - drawn.quality) ** 2) == pytest.approx(np.mean(fitted.sd**2), 0.15)
    assert not fitted.variances.assumed
    assert posterior(drawn.reviews, drawn.rankings).variances.assumed


def test_the_scale_of_the_scores_does_not_matter():
    drawn = draw(Simulation(papers=200))
    usual = posterior(drawn.reviews, drawn.rankings)
    scaled = posterior(replace(drawn.reviews, score=drawn.reviews.score * 20 - 100), drawn.rankings)
    assert scaled.mean == pytest.approx(usual.mean * 20 - 100, abs=1e-3)
    assert scaled.sd == pytest.approx(usual.sd * 20, abs=1e-3)


def test_equal_scores_stay_as_they_are():
    fitted = posterior(*conference([[6, 6], 6, 6], [{0: 1, 1: 2, 2: 3}]))
    assert (fitted.mean.tolist(), fitted.sd.tolist()) == ([6, 6, 6], [0, 0, 0])


@pytest.mark.parametrize("tiers", [[1] * 200, [1, 199], [100, 100], [99, 2, 99]])
@pytest.mark.parametrize("direction", [1, -1])
def test_long_rankings_and_large_ties_converge_even_against_the_reviews(tiers, direction):
    ranks = dict(enumerate(np.repeat(np.arange(len(tiers)), tiers)))
    scores = 5 + direction * np.linspace(4, -4, 200)
    fitted = posterior(*conference(scores, [ranks]), replace(MODEL, trust=0.995))
    assert fitted.mean[0] > fitted.mean[-1]


def test_a_long_ranking_full_of_ties_errs_by_under_a_quarter_of_a_standard_deviation():
    papers = np.arange(240)
    model = Variances(mean=0, quality=1, review=1e6, trust=0.5)
    fitted = posterior(*conference(papers * 0, [dict(enumerate(papers // 4))]), model)
    normal_scores = norm.isf((papers + 0.5) / 240).reshape(-1, 4).mean(axis=1).repeat(4)
    assert (np.abs(fitted.mean - 0.5 * normal_scores) < fitted.sd / 4).all()


def test_three_hundred_unanimous_coauthors_settle_the_order():
    unanimous = [dict(enumerate(range(10)))] * 300
    fitted = posterior(*conference(np.linspace(6, 4, 10), unanimous), MODEL)
    assert (np.diff(fitted.mean) < -0.5).all()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.integers(-3, 100), min_size=1, max_size=3), min_size=1, max_size=6),
    st.lists(st.dictionaries(st.integers(0, 5), st.integers(1, 4)), max_size=5),
)
def test_any_small_conference_gets_finite_answers(scores, rankings):
    fitted = posterior(*conference(scores, rankings))
    assert np.isfinite([fitted.mean, fitted.sd]).all()


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(propagation, "MOST_SWEEPS", 2)
    with pytest.raises(ConvergenceError, match="did not converge"):
        posterior(*conference([3, 8], [{0: 1, 1: 2}]), MODEL)


def test_reviews_and_rankings_of_different_papers_are_refused():
    with pytest.raises(ScoringError, match="2 papers, but the rankings 3"):
        posterior(conference([1, 2], [])[0], conference([1, 2, 3], [])[1])
