"""Network: a graph's arrays and labels, immutable, made once at the door."""

from nxtrade.network.arrays import Array, label_index
from nxtrade.network.groups import Groups
from nxtrade.network.network import GraphLike, Network

__all__ = ["Array", "GraphLike", "Groups", "Network", "label_index"]
