"""The five registries: mappings from a name to a method."""

from nxtrade.registry import defaults
from nxtrade.registry.lookup import (
    ALL,
    Registry,
    distances,
    generators,
    graphlet_counters,
    null_models,
    statistics,
)

__all__ = [
    "ALL",
    "Registry",
    "defaults",
    "distances",
    "generators",
    "graphlet_counters",
    "null_models",
    "statistics",
]
