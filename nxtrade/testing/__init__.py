"""For plugin authors: one check for each kind of plugin, and the hypothesis strategies behind them.

A check takes a registered name, an `Entry`, or a method with the fields of its entry as keywords.
It returns nothing, or raises a `ContractError` with the broken rule and the smallest graph.
`check_calibration` tries a model's p-values on simulated data, and returns their sizes.
"""

from nxtrade.errors import import_extra

import_extra("hypothesis", extra="testing")

from nxtrade.testing.calibration import check_calibration
from nxtrade.testing.checks import (
    check_distance,
    check_generator,
    check_graphlet_counter,
    check_statistic,
)
from nxtrade.testing.null_models import check_null_model
from nxtrade.testing.rules import ContractError
from nxtrade.testing.strategies import graphs, labels, networks

__all__ = [
    "ContractError",
    "check_calibration",
    "check_distance",
    "check_generator",
    "check_graphlet_counter",
    "check_null_model",
    "check_statistic",
    "graphs",
    "labels",
    "networks",
]
