"""CCA as a scikit-learn estimator, for pipelines, searches and cross-validation."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    MultiOutputMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from nxtrade.canonical_correlation.fitting import cross_correlations, logarithms, match, solve
from nxtrade.errors import caution
from nxtrade.network import Array


class CCA(
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    MultiOutputMixin,
    RegressorMixin,
    BaseEstimator,
):
    """Canonical correlation analysis by SVD. The options are those of `cca`.

    `transform` gives the variates of X, and `predict` gives y in its own units. Two pandas tables
    are matched by label when fitting. scikit-learn's own splitters and scorers go by position.

    Attributes:
        correlations_: In falling order. NaN where too few rows would force a correlation of 1.
        x_weights_: Columns by variates, as are `y_weights_`, `x_loadings_` and `y_loadings_`.
        association_: The matrix that predicts standardised y from standardised X.

    Examples:
        >>> CCA().fit([[0], [1], [2], [3]], [1, 3, 5, 7]).predict([[10]])
        array([21.])
    """

    def __init__(self, ridge: float = 0.0, log_x: bool = False, log_y: bool = False) -> None:
        self.ridge, self.log_x, self.log_y = ridge, log_x, log_y

    def fit(self, X: Any, y: Any) -> Self:
        """Find the variates and the association matrix."""
        if isinstance(X, pd.DataFrame) and isinstance(y, pd.DataFrame | pd.Series):
            X, matched, _ = match(X, y)
            y = matched.iloc[:, 0] if y.ndim == 1 else matched
        X, y = validate_data(
            self, X, y, dtype=float, multi_output=True, y_numeric=True, ensure_min_samples=2
        )
        self._y_shape = y.shape[1:]
        x, y = self._counts(X), y.reshape(len(y), -1).astype(float)
        y = logarithms(pd.DataFrame(y), "y", plus_one=False).to_numpy() if self.log_y else y

        self._fit = fit = solve(x, y, self.ridge)
        self.correlations_, self.association_ = fit.correlations, fit.association
        self.x_weights_, self.y_weights_ = fit.x_weights, fit.y_weights
        self.x_loadings_ = cross_correlations(x, fit.x_variates(x))
        self.y_loadings_ = cross_correlations(y, fit.y_variates(y))
        self._n_features_out = len(fit.correlations)
        if fit.forced and not self.ridge:  # not an error, since the prediction is still defined
            self.correlations_[: fit.forced] = np.nan
            message = "Too few rows for these columns: any data would fit. Use a ridge such as 0.1."
            caution(message)
        return self

    def transform(self, X: Any, y: Any = None) -> Array:
        """The variates of X. `y` is ignored, so that a pipeline gets one array."""
        x = self._new_rows(X)
        return self._fit.x_variates(x)

    def predict(self, X: Any) -> Array:
        """The prediction of y."""
        x = self._new_rows(X)
        y = self._fit.predict(x).reshape(len(x), *self._y_shape)
        return np.exp(y) if self.log_y else y

    def _new_rows(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._counts(validate_data(self, X, dtype=float, reset=False))

    def _counts(self, x: Array) -> Array:
        return logarithms(pd.DataFrame(x), "X", plus_one=True).to_numpy() if self.log_x else x
