"""Networks for studies that need many: straight from flows, and among some of their nodes."""

from collections.abc import Container, Hashable
from typing import Any

import pandas as pd

from nxtrade.network import Network
from nxtrade.trade.networks import trade_pairs


def network_of(flows: pd.DataFrame, **choices: Any) -> Network:
    """`trade_network`, without the detour through networkx."""
    pairs = trade_pairs(flows, **choices)
    exporters, importers = pairs["exporter"].cat, pairs["importer"].cat
    nodes, directed = exporters.categories.tolist(), pairs.attrs["directed"]
    return Network.from_arcs(exporters.codes, importers.codes, nodes, pairs["value"], directed)


def among(network: Network, wanted: Container[Hashable]) -> Network:
    """The wanted nodes, in the network's order, and the links between them."""
    keep = [position for position, node in enumerate(network.nodes) if node in wanted]
    matrix = network.to_matrix(weighted=True)[keep][:, keep]
    weights = matrix.data if network.weighted else None
    nodes = [network.nodes[position] for position in keep]
    return Network(nodes, matrix.indptr, matrix.indices, weights, network.directed)
