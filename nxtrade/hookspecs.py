"""One hook for each kind of plugin. A hook lists entries, and should import nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from nxtrade.kit import Entry

hookspec = pluggy.HookspecMarker("nxtrade")


@hookspec
def nxtrade_null_models() -> Iterable[Entry]:
    """Entries whose targets are a `NullModel`."""


@hookspec
def nxtrade_statistics() -> Iterable[Entry]:
    """Entries whose targets are a `Statistic`."""


@hookspec
def nxtrade_graphlet_counters() -> Iterable[Entry]:
    """Entries whose targets are a `GraphletCounter`."""


@hookspec
def nxtrade_distances() -> Iterable[Entry]:
    """Entries whose targets are a `Distance`."""


@hookspec
def nxtrade_generators() -> Iterable[Entry]:
    """Entries whose targets are a `GraphGenerator`."""
