"""What a report is about, and the fits that its sections share."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.errors import InputError, LimitError
from nxtrade.kit.pair_values import COORDINATES, find_columns
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.registry import defaults
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.coverage import Coverage
from nxtrade.trade.loading import Data, Loaded, Loader
from nxtrade.trade.model_inputs import ModelInputs
from nxtrade.trade.networks import trade_year
from nxtrade.trade.tables import years_of

BACKBONE_SHARE = 0.9
MOST_WEIGHTED_NODES = 2000  # a weighted model has a class for each node


def network_of(flows: pd.DataFrame, **choices: Any) -> Network:
    """The network of one year's flows."""
    return trade_year(flows, TradeChoices.of(**choices).resolved(flows)).network


@dataclass(frozen=True)
class Subject:
    """One network and, if it is trade, the flows of all the chosen years.

    Attributes:
        network: The network, remembering; for trade, that of the last year.
        facts: `G.graph`, with the notes on what was read.
        flows: The flow table, or None for a graph.
        choices: The keywords of `trade_network`, but for the year and the direction.
        merge: The new names that countries were given.
        given: Keywords for the models, such as covariates.
        seed: The seed of every random draw.
        samples: The user's number of samples, or None to leave it to `sampling`.
    """

    network: Network
    facts: Mapping[str, Any]
    flows: pd.DataFrame | None = None
    choices: Mapping[str, Any] = field(default_factory=dict)
    merge: Mapping[Hashable, Hashable] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    samples: int | None = None

    @property
    def trade(self) -> bool:
        """Whether it came from a flow table."""
        return self.flows is not None

    @property
    def year(self) -> int | None:
        """The year of `network`."""
        return self.facts.get("year") if self.trade else None

    @cached_property
    def years(self) -> list[Any]:
        """All the chosen years."""
        return [None] if self.flows is None else years_of(self.flows)

    @cached_property
    def last_flows(self) -> pd.DataFrame:
        """The flows behind `network`."""
        assert self.flows is not None
        return self.flows[self.flows["year"] == self.year] if self.years[1:] else self.flows

    @cached_property
    def unknown(self) -> float:
        """The share of the network's pairs of which neither country reports."""
        if not self.trade or not (reporting := Coverage.of(self.last_flows).reporters):
            return 0.0
        n, silent = self.network.n_nodes, len({*self.network.nodes} - {*reporting})
        return silent * (silent - 1) / (n * (n - 1))

    @cached_property
    def hubs(self) -> list[Hashable]:
        """The best-connected nodes, as many as it takes to touch every link."""
        order = np.argsort(-(self.network.out_degrees + self.network.in_degrees), kind="stable")
        ranks = np.argsort(order)[np.array(self.network.arcs())]
        return [self.network.nodes[node] for node in order[: ranks.min(axis=0).max() + 1]]

    @property
    def too_small(self) -> bool:
        """Whether it has no room for a triangle, or no link."""
        return self.network.n_nodes < 3 or not self.network.n_links

    @property
    def forced(self) -> bool:
        """Whether no other network has these degrees."""
        return self.ensemble.log_likelihood > -1e-6

    @property
    def ensemble(self) -> Ensemble:
        """The model that keeps degrees."""
        return self.network.remember(nt.fit, "dbcm" if self.network.directed else "ubcm")

    @cached_property
    def weighted_ensemble(self) -> Ensemble:
        """The model that keeps degrees and strengths."""
        if self.network.n_nodes > MOST_WEIGHTED_NODES:
            raise LimitError(
                f"The report fits a weighted model to at most {MOST_WEIGHTED_NODES:,} nodes. "
                "For more, use the commands compare and links."
            )
        return nt.fit(self.network, defaults.method("weights", self.network))

    @cached_property
    def covariate_ensemble(self) -> Ensemble:
        """The model that keeps degrees, and lets covariates change the odds of a link."""
        covariates, unobserved = self.given["covariates"], self.given.get("unobserved")
        return nt.fit(self.network, covariates=covariates, unobserved=unobserved)

    @property
    def share(self) -> float:
        """The share of trade in `backbone`."""
        return self.choices.get("share") or BACKBONE_SHARE

    @cached_property
    def backbone(self) -> Network:
        """Where graphlets are counted: the largest flows of trade, or the whole of a graph."""
        if not self.trade:
            return self.network
        choices = {**self.choices, "share": self.share, "directed": self.network.directed}
        return network_of(self.last_flows, **choices).remembering()


def subject_of(data: Data | None, loader: Loader, extras: ModelInputs) -> Subject:
    """Read the data and build its network. With no data, it is the simulated world."""
    indicators = None
    if data is None:
        if isinstance(extras.fitness, str) and not extras.indicators:
            raise InputError("The simulated world has its own places and GDP. Name your FILES.")
        data, indicators = nt.simulated_world()
    subject = _of_flows(data, loader) if loader.kind(data) == "flows" else _of_graph(data, loader)
    if indicators is not None and subject.trade:
        last = indicators.xs(subject.year, level="year")
        own = {"covariates": last[["latitude", "longitude"]], "fitness": last["gdp"]}
        subject = replace(subject, given=own)
    # The fitness goes by node, so that a node without one drops out of one section alone.
    loaded = Loaded(subject.network, subject.facts.get("year"), [])
    _, given = replace(extras, indicators=()).join(loaded, loader)
    if "fitness" in given:
        joined, _ = ModelInputs(extras.fitness, extras.indicators).join(loaded, loader)
        given["fitness"] = _known_fitness(joined, extras.fitness)
    subject = replace(subject, given={**subject.given, **given})
    if "covariates" in given:
        _ = subject.covariate_ensemble  # a mistake in them is told at once, before the long work
    return subject


def _of_flows(data: Data, loader: Loader) -> Subject:
    flows = loader.flows(data)
    last = trade_year(flows, loader.choices.resolved(flows), years_of(flows)[-1])
    loader.tell(last.notes)
    if not last.network.n_links:
        raise InputError("No flow is left with these choices. Loosen them.")
    facts = last.choices.keywords | {
        "year": last.year,
        "notes": last.notes,
        "simulated": bool(flows.attrs.get("simulated")),
        # An undirected link weighs the mean of its two flows.
        "value": last.network.total_weight * (1 if last.network.directed else 2),
    }
    choices = {name: value for name, value in last.choices.keywords.items() if value is not None}
    del choices["directed"]
    network = Network.from_graph(last.network, loader.weight).remembering()
    return Subject(network, facts, flows, choices, last.choices.merge or {})


def _of_graph(data: Data, loader: Loader) -> Subject:
    network, year, notes = loader.load(data)
    attributes = {name for each in network.node_data or () for name in each}
    given = {"covariates": "distance"} if find_columns(attributes, COORDINATES) else {}
    facts = {**(data.graph if isinstance(data, nx.Graph) else {}), "notes": notes}
    if year is not None:
        facts["year"] = year
    return Subject(network.remembering(), facts, given=given)


def _known_fitness(network: Network, fitness: Any) -> dict[Hashable, Any]:
    """The fitness of each node that has one, from an attribute's name or a mapping."""
    if isinstance(fitness, str):
        rows = zip(network.nodes, network.node_data or (), strict=False)
        fitness = {node: attributes.get(fitness) for node, attributes in rows}
    if not hasattr(fitness, "get"):
        raise InputError("fitness is the name of a node attribute, or a mapping by node.")
    known = {node: fitness[node] for node in network.nodes if pd.notna(fitness.get(node))}
    if not known:
        raise InputError("No node has the fitness. Check its name, or add --indicators FILE.")
    return known
