"""The `Sums` of a fitted model, taken over classes of nodes and not over nodes."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from nxtrade._utils.progress import track
from nxtrade.errors import LimitError
from nxtrade.kit.contracts import (
    Array,
    HasExpectedStrengths,
    Moment,
    Network,
    PairLaw,
    TwoPartLaw,
    implements,
)
from nxtrade.kit.sums import Products, Triangles

MOST_CLASSES_FOR_TRIANGLES = 20_000  # their table takes 3.2 GB
MOST_NODES_FOR_A_TABLE = 20_000
MOST_CLASSES_FOR_WEIGHTS = 10_000  # every pair of them is visited, which takes seconds

_BLOCK_ENTRIES = 1_000_000
_BINARY = "arc", "mutual"


class Expectation:
    """A `PairLaw` with sums over distinct nodes: the argument of a statistic's `expected`.

    It alone knows the sizes of the classes and the corrections for i = j. See `Sums`.

    Attributes:
        network: The network that the model was fitted to.
        classes: Each node's class.
        sizes: The number of nodes in each class.
    """

    def __init__(self, model: PairLaw, network: Network) -> None:
        self._model = model
        self._known: dict[Hashable, Any] = {}
        self.classes = np.asarray(model.classes(), np.intp)
        self.sizes = np.bincount(self.classes)
        self.network = network
        self.directed = network.directed
        self.groups = network.groups
        # Sums that read no weights go by the classes of the links, which may be far fewer.
        self._links = Expectation(model.links, network) if implements(model, TwoPartLaw) else None

    @property
    def total_weight(self) -> float:
        """The observed network's total weight."""
        return self.network.total_weight

    def blocks(self, of: Moment = "arc") -> Iterator[tuple[slice, Array]]:
        """The table of means between classes, a few rows at a time."""
        for rows in self._row_slices():
            block = np.array(self._model.mean(of, rows), float)
            alone = np.flatnonzero(self.sizes[rows] == 1)
            block[alone, alone + rows.start] = 0  # no such pair exists
            yield rows, block

    def partners(self, rows: slice) -> Array:
        """For a node of each class in `rows`, the number of other nodes in every class."""
        return self.sizes - np.eye(rows.stop - rows.start, len(self.sizes), rows.start)

    def by_class(self, of: Moment = "arc") -> Array:
        """The whole table of means between classes."""
        table = np.empty((len(self.sizes),) * 2)
        for rows, block in self.blocks(of):
            table[rows] = block
        return table

    def by_node(self, of: Moment = "arc") -> Array:
        """The n × n table of means, with a zero diagonal."""
        if (n := len(self.classes)) > MOST_NODES_FOR_A_TABLE:
            raise LimitError(
                f"A table of all pairs is limited to {MOST_NODES_FOR_A_TABLE:,} nodes, and this "
                f"network has {n:,}. compare and compare_links need no such table."
            )
        table = self.by_class(of)[np.ix_(self.classes, self.classes)]
        np.fill_diagonal(table, 0)
        return table

    def at(self, sources: Array, targets: Array, of: Moment = "arc") -> Array:
        """The means for the given pairs of nodes."""
        first, second = self.classes[sources], self.classes[targets]
        # numpy sorts small integers in linear time.
        order = np.argsort(first.astype(np.min_scalar_type(len(self.sizes))), kind="stable")
        starts = np.cumsum(np.bincount(first, minlength=len(self.sizes)))
        starts, means = np.append(0, starts), np.empty(len(first))
        for rows, block in self.blocks(of):
            inside = order[starts[rows.start] : starts[rows.stop]]
            means[inside] = block[first[inside] - rows.start, second[inside]]
        return means

    def out_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        """Σ_j x_ij values_j for each node i."""
        return self._neighbour_sums(of, values)[0]

    def in_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        """Σ_j x_ji values_j for each node i."""
        return self._neighbour_sums(of, values)[1]

    def products(self, values: Array | None = None) -> Products:
        """Σ_j p_ij², Σ_j p_ji² and Σ_j p_ij p_ji for each node i, each term times values_j."""
        if self._links:
            return self._links.products(values)
        weights = self._weights(values)

        def compute() -> Products:
            table, totals = self._whole_table("arc"), self._totals(weights)
            itself = (table.diagonal() ** 2)[self.classes] * weights
            factors = (table, table), (table.T, table.T), (table, table.T)
            sums = (np.einsum("ij,ij,j->i", first, second, totals) for first, second in factors)
            return Products(*(each[self.classes] - itself for each in sums))

        return self._once(("products", weights.tobytes()), compute)

    def triangles(self, of: Moment = "arc") -> Triangles:
        """The four kinds of triangle at each node."""
        if self._links and of in _BINARY:
            return self._links.triangles(of)

        def compute() -> Triangles:
            table, parts = self._whole_table(of), []
            for rows in track(self._row_slices() or [slice(0, 0)], "Expected values"):
                parts.append(_triangles(table, table[rows], table[:, rows].T, self.partners(rows)))
            return Triangles(*np.hstack(parts)[:, self.classes])

        return self._once(("triangles", of), compute)

    def _once(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def _row_slices(self) -> list[slice]:
        n_classes = len(self.sizes)
        step = max(1, _BLOCK_ENTRIES // max(1, n_classes))
        return [slice(row, min(row + step, n_classes)) for row in range(0, n_classes, step)]

    def _weights(self, values: Array | None) -> Array:
        return np.ones(len(self.classes)) if values is None else np.asarray(values, float)

    def _totals(self, weights: Array) -> Array:
        totals = np.zeros((len(self.sizes), *weights.shape[1:]))
        np.add.at(totals, self.classes, weights)
        return totals

    def _neighbour_sums(self, of: Moment, values: Array | None) -> tuple[Array, Array]:
        if self._links and of in _BINARY:
            return self._links._neighbour_sums(of, values)
        if of == "weight" and values is None and implements(self._model, HasExpectedStrengths):
            out, into = self._model.expected_strengths()
            return out.copy(), into.copy()
        if self._links and len(self.sizes) > MOST_CLASSES_FOR_WEIGHTS:
            raise LimitError(
                f"The formulas for weights are limited to {MOST_CLASSES_FOR_WEIGHTS:,} nodes under "
                f"this model, and here there are {len(self.sizes):,}. Pass samples=100, and the "
                "sample mean stands in for them."
            )
        weights = self._weights(values)

        def compute() -> tuple[Array, Array]:
            totals, within = self._totals(weights), np.zeros(len(self.sizes))
            out, into = np.zeros((2, *totals.shape))
            for rows, block in self.blocks(of):
                out[rows] = block @ totals
                into += block.T @ totals[rows]
                within[rows] = block.diagonal(rows.start)
            itself = (within[self.classes] * weights.T).T
            return out[self.classes] - itself, into[self.classes] - itself

        return self._once((of, weights.shape, weights.tobytes()), compute)

    def _whole_table(self, of: Moment) -> Array:
        if len(self.sizes) > MOST_CLASSES_FOR_TRIANGLES:
            raise LimitError(
                f"Expected clustering is limited to {MOST_CLASSES_FOR_TRIANGLES:,} classes of "
                f"nodes, and this model has {len(self.sizes):,}. Choose other statistics."
            )
        return self.by_class(of)


def _triangles(table: Array, out: Array, into: Array, others: Array) -> list[Array]:
    """`out` and `into` join a node to each class, of which `others` counts the other nodes."""
    # The second term takes out the walks whose two far ends are one node.
    from_out, from_in = ((side * others) @ table - side * table.diagonal() for side in (out, into))
    closings = (from_in, into), (from_out, out), (from_out, into), (from_in, out)
    return [np.vecdot(walks, side * others) for walks, side in closings]
