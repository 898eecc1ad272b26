import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import nxtrade as nt
from nxtrade.errors import NxtradeWarning

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.poisson(5, (50, 4)), columns=list("abcd"))
Y = pd.DataFrame({"gdp": X.a + rng.lognormal(size=50), "people": rng.lognormal(size=50)})


@pytest.mark.filterwarnings("ignore:Too few rows")
@parametrize_with_checks([nt.CCA()])
def test_keeps_the_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", [{}, {"ridge": 0.3, "log_x": True, "log_y": True}])
def test_agrees_with_the_function_and_matches_rows_by_label(options):
    estimator, result = nt.CCA(**options).fit(X, Y[::-1]), nt.cca(X, Y, **options)
    for name in ["correlations", "x_weights", "y_weights", "x_loadings", "y_loadings"]:
        np.testing.assert_allclose(getattr(estimator, f"{name}_"), getattr(result, name))
    np.testing.assert_allclose(estimator.association_, result.association)
    np.testing.assert_allclose(estimator.predict(X), result.predict(X))
    np.testing.assert_allclose(estimator.transform(X), result.x_variates)


def test_variates_feed_a_pipeline():
    pipeline = make_pipeline(nt.CCA(), LinearRegression()).fit(X, Y)
    np.testing.assert_allclose(pipeline.predict(X), LinearRegression().fit(X, Y).predict(X))


def test_forced_correlations_are_not_reported():
    with pytest.warns(NxtradeWarning, match="Too few rows"):
        assert np.isnan(nt.CCA().fit(X[:5], Y[:5]).correlations_).all()
