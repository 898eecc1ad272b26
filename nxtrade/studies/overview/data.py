"""What was read: the network's size, how its weight is spread, and whether it is an extract."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade.kit import ratio
from nxtrade.network import Network
from nxtrade.studies.null_study.study import products_of
from nxtrade.studies.overview.subject import Subject


class Data(NamedTuple):
    """The network at a glance.

    Attributes:
        density: The share of the known pairs that are linked.
        unknown: The share of pairs in which neither country reports.
        total: The sum of the weights, over both directions.
        nodes: By node, the largest first: `degree`, `strength` and, if there are two, its `side`.
        heaviest: The ends of the heaviest link, or None if there is no single one.
        hubs: If every flow is to or from a few countries, as in an extract, those countries.
    """

    density: float
    unknown: float
    total: float
    nodes: pd.DataFrame
    heaviest: tuple[Hashable, Hashable] | None
    heaviest_share: float
    hubs: list[Hashable]
    n_products: int


def applies(subject: Subject) -> bool:
    return True


def study(subject: Subject) -> Data:
    network, silent, pairs, hubs = subject.network, 0, 1, []
    if subject.trade:
        silent, pairs = subject.yearly[subject.year].coverage.silent_pairs(
            subject.choices.countries
        )
        hubs = _hubs(network)
    nodes, links = sizes_of(network), links_of(network)
    if network.two_mode:
        nodes["side"] = network.sides
    top = links[links["weight"] == links["weight"].max()]
    return Data(
        network.n_links / max(network.n_pairs, 1),
        silent / max(pairs, 1),
        network.total_weight * (1 if network.directed else 2),
        nodes.sort_values("strength", ascending=False, kind="stable"),
        (top["source"].iloc[0], top["target"].iloc[0]) if len(top) == 1 else None,
        float(ratio(top["weight"].sum(), network.total_weight)),
        hubs if 4 * len(hubs) < network.n_nodes else [],
        len(products_of(subject.last_flows, subject.choices.product)) if subject.trade else 0,
    )


def links_of(network: Network) -> pd.DataFrame:
    """Each link once: `source`, `target` and `weight`, which is 1 if there are no weights."""
    sources, targets = network.arcs()
    weights = 1.0 if network.weights is None else network.weights
    ends = {"source": network.index[sources], "target": network.index[targets]}
    return pd.DataFrame(ends | {"weight": weights})[network.directed | (sources < targets)]


def sizes_of(network: Network) -> pd.DataFrame:
    """Each node's `degree` and `strength`, over both directions."""
    degree, matrix = network.out_degrees, network.to_matrix(network.weighted)
    strength = matrix.sum(axis=1)
    if network.directed:
        degree, strength = degree + network.in_degrees, strength + matrix.sum(axis=0)
    return pd.DataFrame({"degree": degree, "strength": strength}, network.index.rename("node"))


def own_links(node: Hashable, network: Network) -> Network:
    """The network with only the links to and from one node."""
    sources, targets = network.arcs()
    is_node = network.index.isin([node])
    return network.keeping(is_node[sources] | is_node[targets])


def _hubs(network: Network) -> list[Hashable]:
    """The best-connected nodes, as many as it takes to touch every link."""
    order = np.argsort(-(network.out_degrees + network.in_degrees), kind="stable")
    ranks = np.argsort(order)[np.array(network.arcs())]
    return [network.nodes[node] for node in order[: ranks.min(axis=0).max() + 1]]
