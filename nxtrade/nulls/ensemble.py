"""Fitting a null model, and the fitted model as users hold it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import GraphKindError, InputError, UnsupportedError
from nxtrade.kit import Entry, Expectation, NullModel, PairLaw, Rng, Sampler, Score
from nxtrade.kit.contracts import Array, PartlyObserved
from nxtrade.network import GraphLike, Network

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """A null model fitted to one network. Make one with `fit`.

    A model that only draws samples, such as rewiring, raises `UnsupportedError` for the rest.

    Attributes:
        entry: What the model declares.
        network: The network that it was fitted to, without links on unobserved pairs.
        sampler: What the model's `fit` returned.
    """

    entry: Entry
    network: Network
    sampler: Sampler

    def __repr__(self) -> str:
        size = f"{self.network.n_nodes:,} nodes, {self.network.n_links:,} links"
        return f"<Ensemble: {self.model} fitted to {size}>"

    @property
    def model(self) -> str:
        """The model's name."""
        return self.entry.name

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The node labels."""
        return self.network.nodes

    @property
    def sample_only(self) -> bool:
        """Whether the model has no probabilities."""
        return not isinstance(self.sampler, PairLaw)

    @property
    def law(self) -> PairLaw:
        """The distribution of each pair."""
        if not isinstance(self.sampler, PairLaw):
            raise UnsupportedError(
                f"The model {self.model!r} only draws samples: it has no probabilities, likelihood "
                "or exact expected values. Use sample(), or compare(..., samples=1000)."
            )
        return self.sampler

    @property
    def unobserved(self) -> Array | None:
        """An n × n table that is True for the pairs left out of the fit, or None if none is."""
        if isinstance(self.sampler, PartlyObserved) and self.sampler.unobserved().any():
            return self.sampler.unobserved()
        return None

    def unobserved_pairs(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs left out of the fit, as `unobserved=` takes them."""
        ends = () if self.unobserved is None else np.argwhere(self.unobserved).tolist()
        return [(self.nodes[source], self.nodes[target]) for source, target in ends]

    @property
    def n_pairs(self) -> int:
        """The number of observed pairs, ordered if the network is directed."""
        n, hidden = self.network.n_nodes, self.unobserved
        ordered = n * (n - 1) - (0 if hidden is None else int(hidden.sum()))
        return ordered // (1 if self.network.directed else 2)

    def observed_part(self, network: Network) -> Network:
        """A network on the ensemble's nodes, in their order, without links on unobserved pairs."""
        if (hidden := self.unobserved) is None:
            return network
        return keep_arcs(network, ~hidden[network.arcs()])

    def sample(self, seed: Seed = None) -> nx.Graph:
        """One random graph on the same nodes."""
        return self.draw(as_rng(seed)).to_graph()

    def draw(self, rng: Rng) -> Network:
        """One random `Network`, which is far quicker to make than a networkx graph."""
        return replace(self.sampler.draw(rng), nodes=self.nodes, node_data=self.network.node_data)

    def expectation(self) -> Expectation:
        """The sums from which statistics compute their expected values."""
        return Expectation(self.law, self.network)

    def probabilities(self) -> pd.DataFrame:
        """The probability of the link from each row to each column, for up to 20,000 nodes."""
        import pandas as pd

        index = self.network.index
        return pd.DataFrame(self.expectation().by_node("arc"), index, index, copy=False)

    @cached_property
    def score(self) -> Score:
        """All that the model says of its fit."""
        return self.law.score()

    @property
    def log_likelihood(self) -> float:
        """The natural logarithm of the network's probability."""
        return float(self.score.log_likelihood)

    @property
    def n_parameters(self) -> int:
        """The number of parameters: one for each constraint."""
        return self.score.n_parameters

    @property
    def max_error(self) -> float:
        """The largest miss of a constraint: absolute in degrees, relative in strengths."""
        return float(self.score.max_error)

    @property
    def details(self) -> Mapping[str, Any]:
        """Anything else that the model reports about its fit."""
        return self.score.details

    @property
    def aic(self) -> float:
        """Akaike's information criterion. Lower is better."""
        return 2 * self.n_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, with the number of pairs as the sample size."""
        return self.n_parameters * math.log(max(self.n_pairs, 1)) - 2 * self.log_likelihood

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each covariate's effect on the log-odds: `coefficient`, `std_error`, `z` and `p`."""
        import pandas as pd
        from scipy.special import ndtr

        columns = {name: self.details.get(f"{name}s", {}) for name in ("coefficient", "std_error")}
        table = pd.DataFrame(columns, dtype=float).rename_axis("covariate")
        z = table["coefficient"] / table["std_error"]
        return table.assign(z=z, p=2 * ndtr(-z.abs()))

    @property
    def aic_gain(self) -> float:
        """How much the covariates lower the AIC, on the same pairs; 0 without covariates."""
        return float(self.details.get("aic_gain", 0))


def keep_arcs(network: Network, keep: Array) -> Network:
    """The network with the entries of `indices` that `keep` marks."""
    indptr = np.concatenate([[0], np.cumsum(keep)])[network.indptr]
    weights = None if network.weights is None else network.weights[keep]
    return replace(network, indptr=indptr, indices=network.indices[keep], weights=weights)


def fit(
    G: GraphLike, model: str | None = None, *, weight: str | None = "weight", **given: Any
) -> Ensemble:
    """Fit a null model: random graphs that keep something of `G` and are otherwise unbiased.

    Args:
        G: The graph.
        model: A name in `registry.null_models`. By default "dbcm" for a directed graph and "ubcm"
            for an undirected one, which keep each node's degrees on average.
        weight: The edge attribute that holds weights, or None to ignore them.
        **given: The model's own keywords, such as `degrees=`, `links=`, `fitness=`,
            `covariates=` and `unobserved=`.

    Examples:
        >>> fit(nx.path_graph(4)).probabilities().loc[1].round(6).tolist()
        [0.5, 0.0, 1.0, 0.5]

    References:
        Squartini, Fagiolo and Garlaschelli, Phys. Rev. E 84, 046117 (2011).
    """
    network = Network.from_graph(G, weight)
    return find_model(model, network.directed).fit(network, **given)


@dataclass(frozen=True)
class FoundModel:
    """A null model looked up by name, which a worker can fit without any registry."""

    entry: Entry
    method: NullModel

    @property
    def keywords(self) -> list[str]:
        """The names of the keywords that it takes."""
        return list(inspect.signature(self.method.fit).parameters)[1:]

    def fit(self, network: Network, **given: Any) -> Ensemble:
        """The ensemble for one network."""
        name = self.entry.name
        if missing := [keyword for keyword in self.entry.needs if keyword not in given]:
            raise InputError(f"The model {name!r} needs {missing[0]}=...")
        try:
            inspect.signature(self.method.fit).bind(network, **given)
        except TypeError as error:
            taken = ", ".join(self.keywords) or "no keywords"
            raise InputError(f"The model {name!r} {error}. It takes: {taken}.") from None
        ensemble = Ensemble(self.entry, network, self.method.fit(network, **given))
        return replace(ensemble, network=ensemble.observed_part(network))


def find_model(model: str | None, directed: bool) -> FoundModel:
    """The named model, or the default one for this kind of graph."""
    name = model if model is not None else "dbcm" if directed else "ubcm"
    method = registry.null_models.for_graph(name, directed)
    return FoundModel(registry.null_models.entry(name), method)


def as_ensemble(network: Network, model: str | Ensemble | None, **given: Any) -> Ensemble:
    """Fit a model that is given by name, or check that a fitted one suits `network`."""
    if not isinstance(model, Ensemble):
        return find_model(model, network.directed).fit(network, **given)
    if given:
        raise InputError(f"The ensemble is already fitted, so {next(iter(given))}= has no use.")
    if model.network.directed != network.directed:
        raise GraphKindError("Of the graph and the ensemble, only one is directed.")
    return model
