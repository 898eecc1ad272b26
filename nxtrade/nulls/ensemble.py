"""Fitting a null model, and the fitted model as users hold it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import GraphKindError, InputError, UnsupportedError
from nxtrade.kit import Array, Entry, Expectation, Moment, NullModel, PairLaw, Rng, Sampler, Score
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.closed_pairs import as_the_model_sees, kept_closed, without_closed_links
from nxtrade.registry.adapters import PlainModel
from nxtrade.registry.defaults import Purpose
from nxtrade.registry.options import declared, options_for

if TYPE_CHECKING:
    import pandas as pd

ModelLike: TypeAlias = str | Callable[..., nx.Graph]


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """A null model fitted to one network. Make one with `fit`.

    A model that only draws samples, such as rewiring, raises `UnsupportedError` for the rest.

    Attributes:
        entry: What the model declares.
        network: The network that it was fitted to, with the unobserved pairs closed.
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
                "or exact expected values. Use sample(), or compare(..., samples=500)."
            )
        return self.sampler

    @property
    def unobserved(self) -> Array | None:
        """An n × n table that is True for the pairs left out of the fit, or None if none is."""
        groups = self.network.pair_groups
        if not groups.unknown.any():
            return None
        table = groups.unknown[np.ix_(groups.of, groups.of)]
        np.fill_diagonal(table, False)
        return table if table.any() else None

    def unobserved_pairs(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs left out of the fit, as `unobserved=` takes them."""
        groups, nodes = self.network.pair_groups, self.nodes
        unknown = groups.unknown
        sources = np.flatnonzero(np.isin(groups.of, unknown.nonzero()[0]))
        return [
            (nodes[source], nodes[target])
            for source in sources.tolist()
            for target in np.flatnonzero(unknown[groups.of[source], groups.of]).tolist()
            if source != target
        ]

    @property
    def n_pairs(self) -> int:
        """The number of observed pairs, ordered if the network is directed."""
        return self.network.n_pairs

    def observed_part(self, network: Network) -> Network:
        """A network on the ensemble's nodes, in their order, with the same pairs closed."""
        groups = self.network.groups
        return network if groups is None or groups is network.groups else network.closing(groups)

    def can_test_exactly(self, network: Network) -> bool:
        """Whether the model has a chain, and was fitted to this very network in this order."""
        if self.chain() is None:
            return False
        parts = ("indptr", "indices", "weights") if self.entry.weighted else ("indptr", "indices")
        return all(np.array_equal(getattr(network, p), getattr(self.network, p)) for p in parts)

    def chain(self, links_only: bool = False) -> Callable[[Network, Rng], Network] | None:
        """A step of the model's chain, or None if it has none. See `kit.Reversible`."""
        step = getattr(self.sampler, "step", None)
        return getattr(self.sampler, "step_links", step) if links_only and step else step

    def sample(self, seed: Seed = None, exact: bool = False) -> nx.Graph:
        """One random graph on the same nodes.

        With `exact`, it meets the model's constraints exactly, as the samples of `compare` do.

        Examples:
            >>> G = nx.karate_club_graph()
            >>> dict(fit(G).sample(seed=1, exact=True).degree) == dict(G.degree)
            True
        """
        if not exact:
            return self.draw(as_rng(seed)).to_graph()
        if (step := self.chain()) is None:
            raise UnsupportedError(
                f"This fit of {self.model!r} has no chain that keeps its constraints exactly. "
                "Leave out exact=True."
            )
        return labelled_like(self.network, step(self.network, as_rng(seed))).to_graph()

    def draw(self, rng: Rng, like: Network | None = None) -> Network:
        """One random `Network`, which is far quicker to make than a networkx graph.

        Its nodes have the attributes of those of `like`, by default of the fitted network.
        """
        drawn = self.sampler.draw(rng)
        if self.sample_only:  # a few trial draws cannot show that it never links a closed pair
            drawn = without_closed_links(drawn, self.network.groups)
        return labelled_like(like or self.network, drawn)

    def expectation(self) -> Expectation:
        """The sums from which statistics compute their expected values."""
        return Expectation(self.law, self.network)

    def probabilities(self) -> pd.DataFrame:
        """The probability of the link from each row to each column, for up to 20,000 nodes."""
        return self._by_pair("arc")

    def expected_weights(self) -> pd.DataFrame:
        """The mean weight from each row to each column, with 0 for no link, in a weighted model."""
        if not self.entry.weighted:
            raise UnsupportedError(
                f"The model {self.model!r} has no weights. Use probabilities(), or fit "
                f"{registry.defaults.method('weights', self.network)!r}."
            )
        return self._by_pair("weight")

    def _by_pair(self, of: Moment) -> pd.DataFrame:
        import pandas as pd

        index = self.network.index
        return pd.DataFrame(self.expectation().by_node(of), index, index, copy=False)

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
        """Each covariate's `coefficient`, `std_error`, `z` and `p`, and what the model adds.

        A coefficient is an effect on the log-odds of a link or, in a model of weights, on the
        logarithm of its weight.
        """
        import pandas as pd
        from scipy.special import ndtr

        columns = {name: self.details.get(f"{name}s", {}) for name in ("coefficient", "std_error")}
        table = pd.DataFrame(columns, dtype=float).rename_axis("covariate")
        z = table["coefficient"] / table["std_error"]
        own = self.details.get("coefficient_columns", {})
        extra = {name: pd.Series(values, dtype=float) for name, values in own.items()}
        return table.assign(z=z, p=2 * ndtr(-z.abs())).assign(**extra)

    @property
    def aic_gain(self) -> float:
        """How much the covariates lower the AIC, on the same pairs; 0 without covariates."""
        return float(self.details.get("aic_gain", 0))


def labelled_like(network: Network, drawn: Network) -> Network:
    """A draw with the network's labels, its closed pairs and, unless it has any, its attributes."""
    node_data = drawn.node_data or network.node_data
    parts = drawn.indptr, drawn.indices, drawn.weights, drawn.directed
    return Network(network.nodes, *parts, node_data, network.groups)


def fit(
    G: GraphLike, model: ModelLike | None = None, *, weight: str | None = "weight", **given: Any
) -> Ensemble:
    """Fit a null model: random graphs that keep something of `G` and are otherwise unbiased.

    Args:
        G: The graph.
        model: A name in `registry.null_models`, or a function `f(G, rng)` that randomises a graph.
            The default keeps each node's degrees on average: "dbcm" for a directed graph, "ubcm"
            for an undirected one, and "bicm" for a two-mode one.
        weight: The edge attribute that holds weights, or None to ignore them.
        **given: The model's own keywords, such as `degrees=`, `links=`, `fitness=`,
            `blocks=` and `covariates=`. Every model takes `unobserved=`, the pairs to leave out.

    Examples:
        >>> fit(nx.path_graph(4)).probabilities().loc[1].round(6).tolist()
        [0.5, 0.0, 1.0, 0.5]

    References:
        Squartini, Fagiolo and Garlaschelli, Phys. Rev. E 84, 046117 (2011).
    """
    network = Network.from_graph(G, weight)
    return find_model(model, network).fit(network, **given)


@dataclass(frozen=True)
class FoundModel:
    """A null model looked up by name, which a worker can fit without any registry."""

    entry: Entry
    method: NullModel
    undeclared: bool = False  # a bare function, which does not say whether it draws weights

    @property
    def keywords(self) -> list[str]:
        """The names of the keywords that it takes."""
        return list(dict.fromkeys([*self._named, *declared(self.entry), "unobserved"]))

    @property
    def _named(self) -> list[str]:
        function, first = self._function
        parameters = list(inspect.signature(function).parameters.values())[first:]
        return [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]

    @property
    def _function(self) -> tuple[Callable[..., Any], int]:
        """What takes the keywords, and how many arguments come before them."""
        plain = isinstance(self.method, PlainModel)
        return (self.method.function, 2) if plain else (self.method.fit, 1)  # type: ignore[attr-defined]

    def fit(self, network: Network, **given: Any) -> Ensemble:
        """The ensemble for one network."""
        entry, method = self.entry, self.method
        registry.null_models.check_takes(entry, network)
        options_for(entry, given)
        if "unobserved" not in self._named and (pairs := given.pop("unobserved", None)) is not None:
            from nxtrade.kit.pair_values import without_unobserved  # loads pandas

            network = without_unobserved(network, pairs, given.get("covariates"))
        function, first = self._function
        try:
            inspect.signature(function).bind(*[network] * first, **given)
        except TypeError as error:
            taken = ", ".join(self.keywords)
            raise InputError(f"The model {entry.name!r} {error}. It takes: {taken}.") from None
        if self.undeclared and isinstance(method, PlainModel):
            entry = replace(entry, weighted=method.keeps_weights(network, **given))
            method = replace(method, entry=entry)
        sampler = method.fit(network, **given)
        network = as_the_model_sees(network, sampler)
        return Ensemble(entry, network, kept_closed(entry.name, sampler, network))


def find_model(
    model: ModelLike | None, graph: Network | bool, purpose: Purpose = "degrees"
) -> FoundModel:
    """The named model, or the default one for this network or kind of graph."""
    given = registry.defaults.method(purpose, graph) if model is None else model
    return FoundModel(*registry.null_models.find(given, graph), undeclared=callable(given))


def as_ensemble(
    network: Network,
    model: ModelLike | Ensemble | None,
    purpose: Purpose = "degrees",
    /,
    **given: Any,
) -> Ensemble:
    """Fit a model that is given by name, or check that a fitted one suits `network`."""
    if not isinstance(model, Ensemble):
        return find_model(model, network, purpose).fit(network, **given)
    if given:
        raise InputError(f"The ensemble is already fitted, so {next(iter(given))}= has no use.")
    if model.network.directed != network.directed:
        raise GraphKindError("Of the graph and the ensemble, only one is directed.")
    return model
