"""Networks for studies that need many: straight from flows, and among some of their nodes."""

from collections.abc import Container, Hashable
from typing import Any

import pandas as pd

from nxtrade.network import Network
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.networks import trade_year


def network_of(flows: pd.DataFrame, year: Any = None, **choices: Any) -> Network:
    """`trade_network`, without the detour through networkx."""
    return trade_year(flows, TradeChoices.of(**choices).resolved(flows), year).network


def among(network: Network, wanted: Container[Hashable]) -> Network:
    """The wanted nodes, in the network's order, and the links between them."""
    return network.among([at for at, node in enumerate(network.nodes) if node in wanted])
