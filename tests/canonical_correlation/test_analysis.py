import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn.linear_model import LinearRegression, Ridge

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning, UnknownNameError

seeds, widths = st.integers(0, 10**6), st.integers(1, 7)


def tables(seed=0, p=5, q=3, n=40):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) @ rng.normal(size=(p, p)) + 3
    Y = (X @ rng.normal(size=(p, q)) + 3 * rng.normal(size=(n, q))) * 10.0 ** np.arange(q)
    labels = [f"row{i}" for i in range(n)]
    return pd.DataFrame(X, labels).add_prefix("x"), pd.DataFrame(Y, labels).add_prefix("y")


def standardised(table):
    return (table - table.mean()) / table.std()


@pytest.mark.slow
@given(seeds, widths, widths)
def test_correlations_are_cosines_of_principal_angles(seed, p, q):
    X, Y = tables(seed, p, q)
    angles = subspace_angles(standardised(X), standardised(Y))
    np.testing.assert_allclose(nt.cca(X, Y).correlations, np.cos(angles)[::-1], atol=1e-7)


@given(seeds, widths, widths, st.sampled_from([0, 0.1, 10]))
def test_weights_variates_and_loadings_agree(seed, p, q, ridge):
    X, Y = tables(seed, p, q)
    result = nt.cca(X, Y, ridge=ridge)
    u, v = standardised(X) @ result.x_weights, standardised(Y) @ result.y_weights
    np.testing.assert_allclose([u.var(), v.var()], 1)
    np.testing.assert_allclose(u.corrwith(v), result.correlations)
    assert (np.diff(result.correlations) <= 0).all()
    for k in u:
        np.testing.assert_allclose(X.corrwith(u[k]), result.x_loadings[k], atol=1e-9)
        np.testing.assert_allclose(Y.corrwith(v[k]), result.y_loadings[k], atol=1e-9)
        assert result.y_loadings[k].max() == result.y_loadings[k].abs().max()


@pytest.mark.parametrize(("p", "q"), [(2, 7), (7, 2), (4, 4)])
def test_association_is_the_formula_and_least_squares(p, q):
    X, Y = tables(1, p, q)
    result, new = nt.cca(X, Y), tables(2, p, q)[0]
    formula = (result.x_weights * result.correlations) @ result.y_weights.T @ Y.corr()
    np.testing.assert_allclose(result.association, formula, atol=1e-9)
    np.testing.assert_allclose(result.predict(new), LinearRegression().fit(X, Y).predict(new))


def test_association_with_ridge_is_ridge_regression():
    X, Y = tables()
    oracle = Ridge(0.5 * (len(X) - 1)).fit(standardised(X), standardised(Y))
    np.testing.assert_allclose(nt.cca(X, Y, ridge=0.5).association, oracle.coef_.T)


@given(seeds)
def test_constant_and_dependent_columns_change_nothing(seed):
    X, Y = tables(seed)
    padded_x = X.assign(constant=0.1, copy=X.x0, total=X.x1 + X.x2)
    plain, padded = nt.cca(X, Y), nt.cca(padded_x, Y.assign(zero=0, copy=Y.y1))
    np.testing.assert_allclose(padded.correlations, plain.correlations)
    np.testing.assert_allclose(padded.predict(padded_x)[Y.columns], plain.predict(X), atol=1e-6)
    assert (padded.x_weights.loc["constant"] == 0).all()
    assert padded.x_loadings.loc["constant"].isna().all()


def test_as_many_columns_as_rows():
    X, Y = np.split(np.random.default_rng(0).normal(size=(30, 33)), [30], axis=1)
    with pytest.raises(InputError, match=r"too few.*ridge"):
        nt.cca(X, Y)
    first = nt.cca(X, Y, ridge=0.1).summary().iloc[0]
    assert first.held_out < 0.5 < first.correlation
    assert first.p > 0.05


def test_rows_and_columns_are_matched_by_label():
    X, Y = tables()
    plain, shuffled = nt.cca(X, Y), nt.cca(X, Y.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.y_variates, plain.y_variates)
    pd.testing.assert_frame_equal(plain.predict(X.iloc[:, ::-1].assign(name="a")), plain.predict(X))


def test_index_levels_are_matched_by_name_and_tuples_by_value():
    index = pd.MultiIndex.from_product([range(8), range(5)], names=["country", "year"])
    X, Y = (table.set_axis(index) for table in tables())
    expected = nt.cca(X, Y).correlations
    np.testing.assert_allclose(nt.cca(X, Y.swaplevel().sort_index()).correlations, expected)
    flat = X.set_axis(index.to_flat_index())
    np.testing.assert_allclose(nt.cca(flat, Y[::-1]).correlations, expected)


def test_rows_left_out_are_counted_and_reported():
    X, Y = tables()
    Y.iloc[10, 0] = np.nan
    with pytest.warns(NxtradeWarning, match="34 rows.* 1 with a missing value, 3 .* X .* 2 .* Y"):
        result = nt.cca(X[2:], Y[:-3].astype("Float64"))
    assert result.left_out.to_dict() == {"only_in_x": 3, "only_in_y": 2, "missing": 1}
    assert list(result.x.index) == list(X.index[2:-3].drop("row10"))


def test_logarithms_recover_a_power_law():
    X = pd.DataFrame({"count": [0, 1, 3, 7, 20]})
    result = nt.cca(X, 5 * (1 + X["count"]) ** 2, log_x=True, log_y=True)
    assert result.predict(pd.DataFrame({"count": [99]})).iloc[0, 0] == pytest.approx(50_000)


X, Y = tables()


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (X.assign(name="a"), Y, {}, "'name' of X does not hold numbers"),
        (X, Y.assign(day=pd.Timestamp(0)), {}, "'day' of Y"),
        (X.assign(x1=np.inf), Y, {}, "column 'x1', X has an infinite"),
        (X, Y.to_numpy(), {}, "matched by label"),
        (X.to_numpy(), Y.to_numpy()[1:], {}, "equal length"),
        (X, Y.reset_index(drop=True), {}, "share no row label"),
        (X, pd.concat([Y, Y]), {}, "two rows labelled 'row0'"),
        (X, Y * 0, {}, "Every column of Y is constant"),
        (X[:2], Y[:2], {}, "at least 3"),
        (X[[]], Y, {}, "X is empty"),
        ("text", Y, {}, "must be a table"),
        (X - 99, Y, {"log_x": True}, "negative"),
        (X, Y * 0, {"log_y": True}, "0 or less"),
        (X, Y, {"ridge": -1}, "at least 0"),
        (X, Y, {"graph": np.ones((3, 3))}, "'row0' is no node"),
        (X, Y, {"folds": 1}, "folds"),
        (X, Y, {"permutations": 0}, "permutations"),
    ],
)
def test_bad_input(x, y, options, message):
    with pytest.raises(InputError, match=message):
        nt.cca(x, y, **options)


def test_bad_names():
    with pytest.raises(UnknownNameError, match="index level 'country'"):
        nt.cca(X, Y, groups="country")
    with pytest.raises(InputError, match="lacks the column 'x0'"):
        nt.cca(X, Y).predict(X.drop(columns="x0"))
