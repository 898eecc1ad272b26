"""Makes a plain function on networkx graphs keep the contract of its kind."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar

import nxtrade
from nxtrade import catalogue
from nxtrade.errors import InputError

if TYPE_CHECKING:
    from nxtrade.kit import Array, Entry, Network, Rng


@dataclass(frozen=True, eq=False)
class Plain:
    """A function that takes `n_arguments` from the core, and then its own options."""

    function: Callable[..., Any]
    entry: Entry
    n_arguments: ClassVar[int] = 2

    @classmethod
    def options_of(cls, function: Callable[..., Any]) -> list[str]:
        """The names of the function's further parameters."""
        with suppress(ValueError):  # some built-in functions have no signature
            others = list(inspect.signature(function).parameters.values())[cls.n_arguments :]
            return [each.name for each in others if each.kind is not each.VAR_KEYWORD]
        return []


def _as_graph(network: Network) -> Any:
    return network.to_graph()


@dataclass(frozen=True, eq=False)
class PlainStatistic(Plain):
    """`function(G)` gives a mapping by node or by label, or one number. `view` makes its `G`."""

    view: Callable[[Network], Any] = _as_graph
    n_arguments = 1

    def values(self, network: Network) -> Mapping[Hashable, Any]:
        """The function's result by label: its own name for one number, (row, column) in a table."""
        result = self.function(self.view(network))
        pairs: Iterable[tuple[Hashable, Any]]
        try:
            if hasattr(result, "columns"):
                pairs = zip(product(result.index, result.columns), result.values.flat, strict=True)
            elif hasattr(result, "__float__") and not hasattr(result, "keys"):
                return {self.entry.name: float(result)}
            else:
                pairs = dict(result).items()
            return {label: math.nan if value is None else float(value) for label, value in pairs}
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The statistic {self.entry.name!r} gave a {type(result).__name__}. "
                "It must give one number, or a dict, Series or DataFrame of numbers."
            ) from error

    def is_undefined(self, values: Mapping[Hashable, Any]) -> bool:
        """Whether the function gave a lone NaN."""
        return len(values) == 1 and math.isnan(values.get(self.entry.name, 0))

    def observed(self, network: Network, /) -> Array:
        import numpy as np

        values, labels = self.values(network), self.entry.labels_for(network.directed)
        if self.is_undefined(values):
            return np.full(len(network.nodes if labels is None else labels), np.nan)
        if labels is not None and len(labels) == 1 and self.entry.name in values:
            labels = [self.entry.name]
        wanted = network.nodes if labels is None else labels
        if labels is None and not values.keys() <= set(wanted):
            raise InputError(
                f"The statistic {self.entry.name!r} gives values that are not by node. "
                f"Register it with labels={list(values)[:20]!r}."
            )
        return np.array([values.get(label, 0) for label in wanted], float)


class PlainModel(Plain):
    """`function(G, rng, **options)` gives one randomised copy of `G`."""

    def fit(self, network: Network, /, **options: Any) -> _Shuffler:
        return _Shuffler(self.function, network, options, "weight" if self.entry.weighted else None)

    def keeps_weights(self, network: Network, /, **options: Any) -> bool:
        """Whether every edge of a trial copy has a weight."""
        import numpy as np

        if not network.weighted:
            return False
        drawn = self.fit(network, **options).graph(np.random.default_rng(0))
        return hasattr(drawn, "edges") and all("weight" in d for *_, d in drawn.edges(data=True))


@dataclass(frozen=True)
class _Shuffler:
    function: Callable[..., Any]
    network: Network
    options: Mapping[str, Any]
    weight: str | None

    def draw(self, rng: Rng, /) -> Network:
        names = [each and each.name for each in (self.network.node_types, self.network.link_types)]
        drawn = nxtrade.Network.from_graph(self.graph(rng), self.weight, *names)  # type: ignore[arg-type]
        return drawn.reordered(self.network.nodes)

    def graph(self, rng: Rng) -> Any:
        drawn = self.function(self.network.to_graph(), rng, **self.options)
        if drawn is None:
            raise InputError("A function that stands for a null model must return its graph.")
        return drawn


class PlainCounter(Plain):
    """`function(G, size)` gives each node's list of orbit counts, in a dict or a table."""

    def count(self, network: Network, size: int, /, **options: Any) -> Array:
        import numpy as np

        rows = self.function(network.to_graph(), size, **options)
        if isinstance(rows, Mapping):
            rows = [rows[node] for node in network.nodes]
        width = catalogue.n_orbits(network.directed, size)
        return np.array(rows, np.int64).reshape(network.n_nodes, width)


class PlainDistance(Plain):
    """`function(G, H)` gives the distance."""

    def signature(self, network: Network, /) -> Any:
        return network.to_graph()

    def compare(self, first: Any, second: Any, /) -> float:
        return float(self.function(first, second))


class PlainGenerator(Plain):
    """`function(n, m, rng)` gives a `DiGraph`."""

    n_arguments = 3

    def generate(self, n: int, m: int, rng: Rng, /, **options: Any) -> Network:
        return nxtrade.Network.from_graph(self.function(n, m, rng, **options))
