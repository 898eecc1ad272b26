"""`Network`: a graph's arrays and labels. Each public function converts its input to one."""

from nxtrade.network.arrays import Array, label_index
from nxtrade.network.convert import is_igraph
from nxtrade.network.groups import Groups
from nxtrade.network.network import GraphLike, Network
from nxtrade.network.types import NodeAttr, Types

__all__ = [
    "Array",
    "GraphLike",
    "Groups",
    "Network",
    "NodeAttr",
    "Types",
    "is_igraph",
    "label_index",
]
