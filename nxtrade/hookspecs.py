"""How a plugin declares its methods: it answers a hook with a list of `Entry` objects.

Hooks run whenever the methods are listed, so they should import nothing heavy.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from nxtrade.network import Network

hookspec = pluggy.HookspecMarker("nxtrade")
hookimpl = pluggy.HookimplMarker("nxtrade")


@dataclass(frozen=True)
class Entry:
    """One method, and all that the core must know about it without importing it.

    Attributes:
        name: The name that users give.
        target: The object, its class, a plain function, or "module:attribute" for any of these,
            imported on first use.
        directed: The kind of graph that it takes; None for both.
        weighted: Whether it reads weights. A weighted null model also draws them.
        summary: One line for `nxtrade plugins`.
        accepts: For a method that takes only some graphs, a function that tells whether it takes
            a `Network`. Defaults skip it for the others, and naming it there is an error.
        options: Its own keywords, each with the function that reads its value from the command
            line, as in `{"alpha": float}`.
        needs: The options without which it cannot run, such as "fitness".
        keeps: Null models: the statistics whose expected values equal the observed ones, or
            "links" for their number.
        sample_only: Null models: `fit` gives a `Sampler` that is no `PairLaw`.
        labels: Statistics of the whole network: the names of its values, or a function that
            gives them for `directed`. None for a statistic with one value a node.
        against: Statistics: the statistics whose product makes the x axis of its figure.
        on_request: Statistics: `compare` computes it only if it is named.
        matches_nodes: Distances: it matches nodes by name, so relabelling one graph changes it.
        gives_way: If another plugin has a method of the same name, this one is called
            "package.name". Use it when you add a method whose name others may have taken. All
            built-in methods give way.
    """

    name: str
    target: object
    directed: bool | None = None
    weighted: bool = False
    _: KW_ONLY
    summary: str = ""
    accepts: Callable[[Network], bool] | None = None
    options: Mapping[str, Callable[[str], Any]] = field(default_factory=dict, hash=False)
    needs: tuple[str, ...] = ()
    keeps: tuple[str, ...] = ()
    sample_only: bool = False
    labels: Sequence[Hashable] | Callable[[bool], Sequence[Hashable]] | None = None
    against: tuple[str, ...] = ()
    on_request: bool = False
    matches_nodes: bool = False
    gives_way: bool = False

    @property
    def option_names(self) -> list[str]:
        """The names of its options, the needed ones included."""
        return list(dict.fromkeys([*self.options, *self.needs]))

    def takes(self, directed: Network | bool) -> bool:
        """Whether the method takes directed graphs (True), undirected ones, or this network."""
        if isinstance(directed, bool):
            return self.directed in (None, directed)
        network = directed
        right_kind = self.takes(bool(network.directed))
        return right_kind and (self.accepts is None or self.accepts(network))

    def labels_for(self, directed: bool) -> Sequence[Hashable] | None:
        """The `labels` for this kind of graph."""
        return self.labels(directed) if callable(self.labels) else self.labels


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
