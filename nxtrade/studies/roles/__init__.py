"""Node roles: what does a node's wiring say about its attributes?"""

from nxtrade.io.attributes.nodes import read_attributes
from nxtrade.studies.roles.attributes import penn_indicators
from nxtrade.studies.roles.result import RoleStudy, compare_brokers
from nxtrade.studies.roles.study import graph_roles, trade_roles

__all__ = [
    "RoleStudy",
    "compare_brokers",
    "graph_roles",
    "penn_indicators",
    "read_attributes",
    "trade_roles",
]
