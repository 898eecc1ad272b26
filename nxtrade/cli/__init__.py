"""The command line: arguments to calls. Commands import what they need only when they run."""

from nxtrade.cli.commands import communities, distances, graphlets, null_models, reports
from nxtrade.cli.group import main

__all__ = ["communities", "distances", "graphlets", "main", "null_models", "reports"]
