"""What do degrees explain? The study of Squartini, Fagiolo and Garlaschelli, on any flow table."""

from nxtrade.studies.null_study.study import NullStudy, Slices, run
from nxtrade.studies.null_study.summary import summarise
from nxtrade.studies.null_study.trends import against_degree
from nxtrade.trade.panels import Panel, balanced_panel, merge_countries

__all__ = [
    "NullStudy",
    "Panel",
    "Slices",
    "against_degree",
    "balanced_panel",
    "merge_countries",
    "run",
    "summarise",
]
