"""What do degrees explain? The study of Squartini, Fagiolo and Garlaschelli, on any flow table."""

from nxtrade.studies.null_study.one_network import Tables, against_degree, of_graph
from nxtrade.studies.null_study.study import NullStudy, Slices, run
from nxtrade.studies.null_study.summary import summarise
from nxtrade.trade.panels import Panel, balanced_panel
from nxtrade.trade.states import merge_countries

__all__ = [
    "NullStudy",
    "Panel",
    "Slices",
    "Tables",
    "against_degree",
    "balanced_panel",
    "merge_countries",
    "of_graph",
    "run",
    "summarise",
]
