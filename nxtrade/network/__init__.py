"""`Network`: a graph's arrays and labels. Each public function converts its input to one."""

from nxtrade.network.arrays import Array, label_index
from nxtrade.network.convert import is_igraph
from nxtrade.network.groups import Groups
from nxtrade.network.network import GraphLike, Network

__all__ = ["Array", "GraphLike", "Groups", "Network", "is_igraph", "label_index"]
