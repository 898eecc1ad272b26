"""Structural zeros: the one mechanism for two-mode graphs and for unknown pairs."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nxtrade.network.arrays import Array, codes_of

# How a networkx graph carries them. Node attributes survive relabelling and subgraphs.
SIDE = "bipartite"  # of a node, as in networkx
GROUP = "pair_group"  # of a node
UNKNOWN = "unknown_pairs"  # of the graph: a list of (group of the source, group of the target)


@dataclass(frozen=True, eq=False)
class Groups:
    """A network's structural zeros: the pairs of nodes that cannot be linked.

    Nodes fall into groups, and each pair of groups is open or closed. Two nodes whose groups are
    closed to each other are a structural zero: they have no link, in the data or in any model, and
    are not counted as a pair.

    Attributes:
        of: Each node's group, numbered from 0.
        open: A table of groups by groups, True where the row's nodes can link to the column's.
        sides: In a two-mode network, each group's side, 0 or 1.

    Examples:
        >>> Groups.of_sides([0, 0, 1]).n_arcs
        4
    """

    of: Array
    open: Array
    sides: Array | None = None

    @classmethod
    def all_open(cls, n_nodes: int) -> Groups:
        """One group, in which any pair can be linked."""
        return cls(np.zeros(n_nodes, np.intp), np.ones((1, 1), bool))

    @classmethod
    def of_sides(cls, sides: Iterable[int]) -> Groups:
        """A two-mode network, from each node's side."""
        return cls(np.fromiter(sides, np.intp), ~np.eye(2, dtype=bool), np.arange(2))

    @classmethod
    def without_pairs(cls, n_nodes: int, named: Array, hidden: Array) -> Groups:
        """All pairs but those that `hidden` marks, in a table of the `named` nodes.

        Nodes that are hidden from the same others make a group, as do those that are not named.
        """
        of = np.full(n_nodes, len(named))
        of[named] = np.arange(len(named))
        hidden = np.pad(hidden, (0, int(len(named) < n_nodes)))
        # Two such nodes may also be hidden from each other. They then look alike once each is
        # hidden from itself.
        with_itself = hidden | np.eye(len(hidden), dtype=bool)
        apart, together = (
            _row_numbers(np.hstack([each, each.T])) for each in (hidden, with_itself)
        )
        closed_within = np.bincount(together)[together] > 1
        np.fill_diagonal(hidden, closed_within)
        keys = np.where(closed_within, -1 - together, apart)
        _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
        return cls(merged[of], ~hidden[np.ix_(first, first)])

    @classmethod
    def of_attributes(
        cls,
        node_data: Sequence[Mapping[Any, Any]] | None,
        graph_data: Mapping[Any, Any],
        sources: Array,
        targets: Array,
    ) -> Groups | None:
        """What a graph's attributes declare, as far as its links agree. None if nothing is."""
        if not node_data:
            return None
        groups = None
        sides = _sides(node_data)
        if sides is not None and np.all(sides[sources] != sides[targets]):
            groups = cls.of_sides(sides)
        if unknown := graph_data.get(UNKNOWN):
            of, names = codes_of(data.get(GROUP) for data in node_data)
            closed = set(map(tuple, unknown))
            known = np.array([[(row, column) not in closed for column in names] for row in names])
            linked = np.zeros_like(known)
            linked[of[sources], of[targets]] = True
            if (linked & ~known).any() and not (linked & ~known.T).any():
                known = known.T  # `reverse` turns the arcs, and leaves the attributes
            known = known | linked  # a link shows that such pairs were looked at
            if not known.all():
                groups = cls(of, known) if groups is None else groups & cls(of, known)
        return groups

    @property
    def sizes(self) -> Array:
        """The number of nodes in each group."""
        return np.bincount(self.of, minlength=len(self.open))

    @property
    def n_arcs(self) -> int:
        """The number of open ordered pairs of distinct nodes."""
        return int(self.sizes @ self.open @ self.sizes - self.sizes @ self.open.diagonal())

    @property
    def unknown(self) -> Array:
        """The structural zeros between groups, without those that lie within one side."""
        if self.sides is None:
            return ~self.open
        return ~self.open & (self.sides[:, None] != self.sides)

    def are_open(self, sources: Array, targets: Array) -> Array:
        """Whether each of these pairs of nodes is open."""
        return self.open[self.of[sources], self.of[targets]]

    def split(self, labels: Array) -> Groups:
        """Finer groups, whose nodes also share one of the whole-number `labels`."""
        keys, of = np.unique(np.column_stack([self.of, labels]), axis=0, return_inverse=True)
        old = keys[:, 0]
        sides = None if self.sides is None else self.sides[old]
        return Groups(of.ravel(), self.open[np.ix_(old, old)], sides)

    def among(self, positions: Array | Sequence[int]) -> Groups:
        """The groups of these nodes, in this order."""
        return replace(self, of=self.of[np.asarray(positions, np.intp)])

    def undirected(self) -> Groups:
        """A pair is open if either of its directions is, since it may then show a link."""
        return replace(self, open=self.open | self.open.T)

    def __and__(self, other: Groups) -> Groups:
        finer = self.split(other.of)
        theirs = np.zeros(len(finer.open), np.intp)
        theirs[finer.of] = other.of
        sides = finer.sides if other.sides is None else other.sides[theirs]
        return Groups(finer.of, finer.open & other.open[np.ix_(theirs, theirs)], sides)

    def as_attributes(self) -> tuple[dict[str, list[Hashable]], dict[str, Any]]:
        """The values by node and the graph attributes from which `of_attributes` rebuilds this."""
        by_node = {} if self.sides is None else {SIDE: self.sides[self.of].tolist()}
        if not self.unknown.any():
            return by_node, {}
        pairs = [tuple(pair) for pair in np.argwhere(self.unknown).tolist()]
        return by_node | {GROUP: self.of.tolist()}, {UNKNOWN: pairs}


def _row_numbers(table: Array) -> Array:
    return codes_of(map(bytes, np.packbits(table, axis=1)))[0]


def _sides(node_data: Sequence[Mapping[Any, Any]]) -> Array | None:
    """Each node's side, if all have one and there are two. The lower name is side 0."""
    if not all(SIDE in data for data in node_data):
        return None
    codes, names = codes_of(data[SIDE] for data in node_data)
    if len(names) != 2:
        return None
    return codes if str(names[0]) < str(names[1]) else 1 - codes
