"""Fitting a null model to a graph, or to each node's totals alone."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade.errors import GraphKindError, InputError, PluginError, with_cautions
from nxtrade.kit import Entry, NullModel, PairLaw, Sampler, implements, per_node
from nxtrade.network import GraphLike, Network, NodeAttr
from nxtrade.nulls.ensemble import Ensemble, structural_zero_error
from nxtrade.registry.adapters import PlainModel
from nxtrade.registry.defaults import Purpose
from nxtrade.registry.options import options_for

if TYPE_CHECKING:
    import pandas as pd

ModelLike: TypeAlias = str | Callable[..., nx.Graph]

_GROUPS_TRIED = 8


@with_cautions
def fit(
    G: GraphLike,
    model: ModelLike | None = None,
    *,
    weight: str | None = "weight",
    node_attr: NodeAttr = None,
    edge_attr: str | None = None,
    **options: Any,
) -> Ensemble:
    """Fit a null model: random graphs that keep something of `G` and are otherwise unbiased.

    Most models are canonical maximum-entropy ensembles, P(G) ∝ exp(θ · C(G)). Their parameters θ
    maximise the likelihood, so that the constraints C are met on average. The default links each
    pair independently, with probability x_i y_j / (1 + x_i y_j).

    Args:
        G: The graph.
        model: A name in `registry.null_models`, or a function `f(G, rng)` that randomises a graph.
            The default keeps each node's degrees on average: "dbcm" for a directed graph, "ubcm"
            for an undirected one, and "bicm" for a two-mode one.
        weight: The edge attribute that holds weights, or None to ignore them.
        node_attr: The types of the nodes, which samples keep. See `compare`.
        edge_attr: The types of the links, which samples keep. See `compare`.
        **options: The model's own keywords, such as `degrees=`, `links=`, `fitness=`,
            `blocks=` and `covariates=`. Every model takes `unobserved=`, the pairs to leave out,
            and `connected=True`. With types or `connected=True`, an ensemble only draws samples.

    Returns:
        An `Ensemble`, with link probabilities, samples, the likelihood and any coefficients.

    Raises:
        ConvergenceError: If the constraints cannot be met to within 1e-8.

    See Also:
        `compare`: tests of statistics against the model.
        `compare_links`: tests of single links.
        `rank_models`: several models by their AIC.

    References:
        Squartini, Fagiolo and Garlaschelli, Phys. Rev. E 84, 046117 (2011).

    Examples:
        >>> fit(nx.path_graph(4)).probabilities().loc[1].round(6).tolist()
        [0.5, 0.0, 1.0, 0.5]
    """
    network = Network.from_graph(G, weight, node_attr, edge_attr)
    ensemble = find_model(model, network).fit(network, **options)
    if network.n_links and not ensemble.sample_only:
        ensemble.law.mean("arc", slice(0, 1))  # a model that is solved on first use fails here
    return ensemble


def reconstruct(
    out_totals: pd.Series | Mapping[Hashable, float],
    in_totals: pd.Series | Mapping[Hashable, float],
    links: float,
    *,
    shape: float = 1.0,
) -> Ensemble:
    """Reconstruct a weighted network from each node's totals and the number of links.

    The odds of a link are z s_i^out s_j^in, where s are the totals and z gives the number of links
    on average. The mean weight of a pair is a product x_i y_j that meets the totals. No node sends
    anything to itself.

    Args:
        out_totals: What each node sends in all, such as its exports or its loans.
        in_totals: What each node receives. A node that only one of the two has is 0 in the other.
        links: The number of links.
        shape: The shape of the gamma distribution of a link's weight. 1 gives the exponential
            distribution, which assumes least. World trade varies far more: its shape is about 0.2.

    Returns:
        An ensemble with `probabilities()`, `expected_weights()` and `sample()`. Pass it to
        `compare` or `compare_links` to set a known network beside it.

    See Also:
        `fit`: the model "gravity" is the same for a known network.

    Examples:
        >>> banks = reconstruct({"A": 6, "B": 3, "C": 1}, {"A": 2, "B": 4, "C": 4}, links=4)
        >>> banks.expected_weights().sum(axis=1).round(6).to_dict()
        {'A': 6.0, 'B': 3.0, 'C': 1.0}

    References:
        Cimini, Squartini, Garlaschelli and Gabrielli, Sci. Rep. 5, 15758 (2015).
    """
    sides = _by_node(out_totals, "out_totals"), _by_node(in_totals, "in_totals")
    nodes = list(sides[0] | sides[1])
    totals = [{node: side.get(node, 0) for node in nodes} for side in sides]
    empty = Network.from_arcs([], [], nodes)
    model = registry.null_models.built_in(registry.defaults.RECONSTRUCTION)
    return fit(empty, model, totals=totals, links=links, shape=shape)


def _by_node(totals: pd.Series | Mapping[Hashable, float], name: str) -> dict[Hashable, float]:
    import pandas as pd  # a plain fit does not load it

    if not isinstance(totals, pd.Series | Mapping):
        raise InputError(f"{name} is a Series or a dict by node, not a {type(totals).__name__}.")
    if isinstance(totals, pd.Series) and totals.index.has_duplicates:
        node = totals.index[totals.index.duplicated()][0]
        raise InputError(f"{name} has {node!r} more than once. Keep one year, or add them up.")
    return dict(totals.items())


class _ListsUnobserved(Protocol):
    """An ability that is not read. Ignoring it would give a plugin other results in silence."""

    def unobserved(self) -> Any: ...


@dataclass(frozen=True)
class ResolvedModel:
    """A null model looked up by name, which a worker can fit without any registry."""

    entry: Entry
    method: NullModel
    undeclared: bool = False  # a bare function, which does not say whether it draws weights

    @property
    def keywords(self) -> list[str]:
        """The names of the keywords that it takes."""
        return list(
            dict.fromkeys([*self._named, *self.entry.option_names, "unobserved", "connected"])
        )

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

    def fit(self, network: Network, **options: Any) -> Ensemble:
        """The ensemble for one network."""
        entry, method = self.entry, self.method
        registry.null_models.check_takes(entry, network)
        options_for(entry, options)
        if (
            "unobserved" not in self._named
            and (pairs := options.pop("unobserved", None)) is not None
        ):
            from nxtrade.kit.pair_values import without_unobserved  # loads pandas

            network = without_unobserved(network, pairs, options.get("covariates"))
        connected = "connected" not in self._named and bool(options.pop("connected", False))
        if network.node_types and options.get("covariates") is not None and "blocks" in self._named:
            options["blocks"] = _blocks_within_types(network, options.get("blocks"))
        function, first = self._function
        try:
            inspect.signature(function).bind(*[network] * first, **options)
        except TypeError as error:
            taken = ", ".join(self.keywords)
            raise InputError(f"The model {entry.name!r} {error}. It takes: {taken}.") from None
        if self.undeclared and isinstance(method, PlainModel):
            entry = replace(entry, weighted=method.keeps_weights(network, **options))
            method = replace(method, entry=entry)
        sampler = method.fit(network, **options)
        if implements(sampler, _ListsUnobserved):
            raise PluginError(
                f"The model {entry.name!r} has a method unobserved(), which is no longer read. "
                "Remove it, and pass those pairs to fit as unobserved=."
            )
        if network.groups is not None and _links_structural_zeros(sampler, network):
            raise structural_zero_error(entry.name, network)
        return Ensemble(entry, network, sampler, connected=connected)


def _blocks_within_types(network: Network, blocks: Any) -> list[int]:
    """The chain keeps the links between node types, so the covariates are fitted given those."""
    assert network.node_types is not None
    given = 0 if blocks is None else per_node(network, blocks, "block", labels=True)
    return (given * len(network.node_types.labels) + network.node_types.codes).tolist()


def _links_structural_zeros(sampler: Sampler, network: Network) -> bool:
    """Check the largest node of a few groups or, for a model without probabilities, a few draws."""
    groups = network.pair_groups
    if not implements(sampler, PairLaw):
        draws = (sampler.draw(np.random.default_rng(seed)) for seed in range(5))
        return any(not groups.are_open(*drawn.arcs()).all() for drawn in draws)
    classes, degrees = sampler.classes(), network.out_degrees
    for group in np.flatnonzero(~groups.open.all(axis=1) & (groups.sizes > 0))[:_GROUPS_TRIED]:
        node = np.argmax(np.where(groups.of == group, degrees, -1))
        zeros = ~groups.open[group, groups.of]
        zeros[node] = False
        if sampler.mean("arc", slice(classes[node], classes[node] + 1))[0, classes[zeros]].any():
            return True
    return False


def find_model(
    model: ModelLike | None, graph: Network | bool, purpose: Purpose = "degrees"
) -> ResolvedModel:
    """The named model, or the default one for this network or kind of graph."""
    chosen = registry.defaults.method(purpose, graph) if model is None else model
    return ResolvedModel(*registry.null_models.find(chosen, graph), undeclared=callable(chosen))


def as_ensemble(
    network: Network,
    model: ModelLike | Ensemble | None,
    purpose: Purpose = "degrees",
    /,
    **options: Any,
) -> Ensemble:
    """Fit a model that is given by name, or check that a fitted one suits `network`."""
    if not isinstance(model, Ensemble):
        return find_model(model, network, purpose).fit(network, **options)
    if options.pop("connected", False):
        model = replace(model, connected=True)
    if options:
        raise InputError(f"The ensemble is already fitted, so {next(iter(options))}= has no use.")
    if model.network.directed != network.directed:
        raise GraphKindError("Of the graph and the ensemble, only one is directed.")
    fitted = model.network
    for own, kept in (
        (network.node_types, fitted.node_types),
        (network.link_types, fitted.link_types),
    ):
        if own and not (kept and kept.labels == own.labels):
            raise InputError(f"The ensemble does not keep {own.name!r}. Give the types to fit.")
    return model
