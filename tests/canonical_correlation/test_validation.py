import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import nxtrade as nt
from nxtrade.canonical_correlation.analysis import Units

DRAWS = 200
MOST_FALSE_ALARMS = binom.ppf(0.99, DRAWS, 0.05)
PANEL = pd.MultiIndex.from_product([range(25), range(2000, 2008)], names=["country", "year"])


def p_values(draw, **options):
    rng = np.random.default_rng(0)
    with nt.batches(n_jobs=1):
        fits = (nt.cca(*draw(rng), permutations=99, seed=rng, **options) for _ in range(DRAWS))
        return np.array([fit.p_values for fit in fits])


def noise(rng):
    return rng.lognormal(size=(60, 10)), rng.normal(size=(60, 3))


def one_true_correlation(rng):
    x, y = noise(rng)
    y[:, 0] += 3 * x[:, 0]
    return x, y


def panel_noise(rng):
    """Each country keeps its own level for years, so its rows are not independent."""
    levels = np.repeat(rng.normal(size=(25, 7)), 8, axis=0)
    table = pd.DataFrame(levels + 0.3 * rng.normal(size=levels.shape), PANEL)
    return table.iloc[:, :5], table.iloc[:, 5:]


@pytest.mark.slow
@pytest.mark.parametrize(("draw", "ridge"), [(noise, 0), (noise, 0.5), (panel_noise, 0)])
def test_noise_is_rarely_significant(draw, ridge):
    p = p_values(draw, ridge=ridge)
    assert (p[:, 0] < 0.05).sum() <= MOST_FALSE_ALARMS
    assert 0.43 < p[:, 0].mean() < 0.65  # the larger of two p-values
    assert (np.diff(p) >= 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("ridge", [0, 0.5])
def test_noise_beside_a_true_correlation_is_rarely_significant(ridge):
    found = (p_values(one_true_correlation, ridge=ridge) < 0.05).sum(axis=0)
    assert found[0] >= 0.95 * DRAWS
    assert found[1] <= MOST_FALSE_ALARMS


def test_noise_that_grows_with_size_is_no_second_variate():
    rng = np.random.default_rng(0)
    size = rng.lognormal(0, 1.5, (300, 1))
    x, y = rng.poisson(size ** rng.uniform(1, 2, 30)), size * rng.lognormal(0, 0.5, (300, 3))
    first, second, _ = nt.cca(x, y, permutations=99).p_values
    assert first <= 0.05 < second


def test_holding_out_exposes_overfitting():
    rng = np.random.default_rng(0)
    first = nt.cca(rng.normal(size=(162, 129)), rng.normal(size=(162, 9))).summary().iloc[0]
    assert first.correlation > 0.95
    assert abs(first.held_out) < 0.25
    assert first.p > 0.05


def test_held_out_equals_refitting_without_each_country():
    x, y = panel_noise(np.random.default_rng(0))
    pairs = []
    for country in range(25):
        rest = y.drop(country)
        fit = nt.cca(x.drop(country), rest)
        v = (y.loc[country] - rest.mean()) / rest.std() @ fit.y_weights[0]
        pairs.append([fit.standardise(x.loc[country]) @ fit.x_weights[0], v])
    expected = np.corrcoef(np.hstack(pairs))[0, 1]
    assert nt.cca(x, y, folds=25).held_out[0] == pytest.approx(expected)


def test_countries_swap_year_for_year_with_those_that_have_the_same_years():
    rows = [("a", 1), ("b", 2), ("c", 1), ("a", 2), ("b", 1), ("d", 1), ("e", 2)]
    units = Units.of(pd.MultiIndex.from_tuples(rows, names=["country", "year"]))
    rng = np.random.default_rng(0)
    orders = {tuple(units.shuffle(rng)) for _ in range(50)}
    assert {"".join(rows[i][0] for i in order) for order in orders} == {
        "abcabde",
        "bacbade",
        "abdabce",
        "badbace",
    }
    assert all([rows[i][1] for i in order] == [year for _, year in rows] for order in orders)


def test_equal_seeds_give_equal_results_on_any_number_of_cores():
    x, y = noise(np.random.default_rng(0))
    with nt.batches(n_jobs=1):
        alone = nt.cca(x, y, seed=3).summary()
    pd.testing.assert_frame_equal(nt.cca(x, y, seed=3).summary(), alone)
    assert not nt.cca(x, y, seed=4).summary().equals(alone)
