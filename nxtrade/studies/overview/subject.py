"""What a report is about, and the fits that its sections share."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.errors import LimitError
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.links import weighted_model
from nxtrade.trade.networks import reporters, years_of
from nxtrade.trade.subnetworks import network_of

BACKBONE_SHARE = 0.9
MOST_WEIGHTED_NODES = 2000  # a weighted model has a class for each node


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
        if not self.trade or not (reporting := reporters(self.last_flows)):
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
        return nt.fit(self.network, weighted_model(self.network.directed))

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
