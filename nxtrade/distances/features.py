"""Networks as rows of features, for scikit-learn."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from nxtrade import registry
from nxtrade.distances.matrices import Graphs, ResolvedDistances, as_networks, default_distance
from nxtrade.errors import PluginError, UnsupportedError
from nxtrade.kit import Array, HasFeatures, implements


class GraphFeatures(TransformerMixin, BaseEstimator):
    """Turns each graph of a list into its signature under a distance: one row of numbers.

    A row depends on its own graph alone, so nothing leaks between folds, and the rows may as well
    be computed once before a search.

    Args:
        distances: One name or several, of distances whose signature has a fixed length: blend,
            profile, drgf, rgf and the correlation distances. By default that of `distance`.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        options: The distances' own options.

    Attributes:
        distances_: The names of the distances in use.

    Examples:
        >>> import networkx as nx
        >>> GraphFeatures("gcd4").fit_transform([nx.path_graph(5), nx.star_graph(7)]).shape
        (2, 6)
    """

    def __init__(
        self,
        distances: str | Iterable[str] | None = None,
        *,
        weight: str | None = "weight",
        n_jobs: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.distances, self.weight, self.n_jobs = distances, weight, n_jobs
        self.options = options

    def fit(self, X: Graphs, y: Any = None) -> Self:
        """Check the names against the kind of graphs. Nothing is learnt."""
        networks = as_networks(X, self.weight)
        names = default_distance(networks) if self.distances is None else self.distances
        methods = ResolvedDistances.find(names, networks, **self.options or {}).methods
        for name in methods:
            if not _features(name):
                others = ", ".join(filter(_features, registry.distances))
                raise UnsupportedError(
                    f"The signature of {name!r} has no fixed length. These have: {others}."
                )
        self.distances_ = list(methods)
        return self

    def transform(self, X: Graphs) -> Array:
        """The table of graphs by features."""
        check_is_fitted(self)
        networks = as_networks(X, self.weight)
        found = ResolvedDistances.find(self.distances_, networks, **self.options or {})
        signatures = found.signatures(networks, self.n_jobs)
        return np.array([np.hstack(list(each.values())) for each in signatures], float)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The columns' names, such as dgcd13_orbits_0_1."""
        check_is_fitted(self)
        names = [f"{name}_{each}" for name in self.distances_ for each in _features(name)]
        return np.array(names, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


def _features(name: str) -> tuple[str, ...]:
    with suppress(PluginError):  # a broken plugin must not hide the others
        if implements(method := registry.distances[name], HasFeatures):
            return tuple(method.features)
    return ()
