"""Independent arcs with log-odds a_i + b_j + a shift by groups: probabilities and draws."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np
from scipy.special import expit

from nxtrade.errors import UnsupportedError
from nxtrade.kit import Array, Moment, Network, Rng, jit
from nxtrade_nulls.pairs import sum_over_pairs

Step: TypeAlias = Callable[[Network, Rng], Network]  # of `kit.Reversible`

_ARCS_AT_ONCE = 500_000  # so that Ctrl-C gets through


@dataclass(frozen=True, eq=False)
class Odds:
    """A model of independent arcs, which is a `PairLaw` once a subclass adds its score.

    Attributes:
        node_class: Each node's class.
        a, b: By class. A free arc has the log-odds `a[source] + b[target]` plus its shift.
        source_level, target_level: By class. An arc is certain if its source's level is above its
            target's, impossible if below, and free if they are equal.
        group: Each class's group.
        shift: A table of groups by groups. Whatever the levels, −inf makes an arc impossible and
            +inf makes it certain.
        n_links: Their number, roughly, to choose a way of drawing.
    """

    node_class: Array
    a: Array
    b: Array
    source_level: Array
    target_level: Array
    group: Array
    shift: Array
    directed: bool
    n_links: float
    capped: ClassVar[bool] = False  # p = min(1, odds), in place of odds / (1 + odds)

    def classes(self) -> Array:
        return self.node_class

    def mean(self, of: Moment, rows: slice, /) -> Array:
        refuse_weights(of)
        every = np.arange(len(self.a))
        p = self._probability(self.log_odds(every[rows, None], every))
        if of == "mutual" and self.directed:
            p *= self._probability(self.log_odds(every, every[rows, None]))
        return p

    def log_odds(self, sources: Array, targets: Array) -> Array:
        """Between these classes; infinite for a pair that is not free."""
        gap = self.source_level[sources] - self.target_level[targets]
        values = self.a[sources] + self.b[targets]
        values[gap > 0], values[gap < 0] = np.inf, -np.inf
        if not self.shift.any():
            return values
        shift = self.shift[self.group[sources], self.group[targets]]
        return np.add(values, shift, out=shift, where=np.isfinite(shift))

    def _probability(self, log_odds: Array) -> Array:
        return np.exp(np.minimum(log_odds, 0)) if self.capped else expit(log_odds)

    def log_partition(self) -> float:
        """Σ ln(1 + odds) over the free pairs."""
        every = np.arange(len(self.a))

        def term(rows: slice) -> Array:
            log_odds = self.log_odds(every[rows, None], every)
            return np.logaddexp(0, np.where(log_odds == np.inf, -np.inf, log_odds))

        return sum_over_pairs(self.node_class, term) / (1 if self.directed else 2)

    def draw(self, rng: Rng, /) -> Network:
        n_arcs = self.n_links if self.directed else 2 * self.n_links
        if is_dense(len(self.node_class), n_arcs):
            return draw_bernoulli(self._pair_probabilities, self.directed, rng)
        return self._draw_by_skipping(rng)

    @cached_property
    def _pair_probabilities(self) -> Array:
        p = self.mean("arc", slice(None))[np.ix_(self.node_class, self.node_class)]
        np.fill_diagonal(p, 0)
        return p if self.directed else np.triu(p)

    @cached_property
    def _by_falling_odds(self) -> tuple[Array, ...]:
        """The nodes by group and by falling odds as targets, and the parameters in that order."""
        keys = -self.b, self.target_level, self.group
        order = np.lexsort([key[self.node_class] for key in keys])
        by_class = self.a, self.b, self.source_level, self.target_level, self.group
        by_rank = [values[self.node_class[order]] for values in by_class]
        starts = np.searchsorted(by_rank[-1], np.arange(len(self.shift) + 1))
        return order.astype(np.int32), *by_rank, starts, self.shift

    def _draw_by_skipping(self, rng: Rng) -> Network:
        n, row = len(self.node_class), 0
        arcs = np.empty((2, n + min(2 * int(self.n_links), _ARCS_AT_ONCE)), np.int32)
        parts = []
        while row < n:
            row, drawn = _skip(*self._by_falling_odds, self.directed, self.capped, rng, arcs, row)
            parts.append(arcs[:, :drawn].copy())
        sources, targets = np.hstack(parts)
        del parts
        return Network.from_arcs(sources, targets, n, None, self.directed)


def structural_zero_shift(is_open: Array) -> Array:
    """The `shift` that keeps links off the structural zeros, and changes nothing else."""
    return np.where(is_open, 0.0, -np.inf)


def is_dense(n_nodes: int, n_arcs: float) -> bool:
    """Whether a draw for every pair is quicker than skipping."""
    return n_nodes <= 3000 and n_arcs >= 0.1 * n_nodes**2 - 400


def draw_bernoulli(p: Array, directed: bool, rng: Rng) -> Network:
    """Link each pair with its probability. An undirected `p` is zero on and below the diagonal."""
    linked = rng.random(p.shape) < p
    return from_table(linked if directed else linked | linked.T, directed)


def from_table(linked: Array, directed: bool) -> Network:
    """The network of a boolean adjacency matrix."""
    n, entries = len(linked), np.flatnonzero(linked)
    indptr = np.searchsorted(entries, n * np.arange(n + 1))
    indices = entries - np.repeat(n * np.arange(n), np.diff(indptr))
    return Network(range(n), indptr, indices, directed=directed)


def refuse_weights(of: Moment) -> None:
    if of not in ("arc", "mutual"):
        raise UnsupportedError("This model has no weights.")


@jit
def _skip(
    node: Array,
    a: Array,
    b: Array,
    source_level: Array,
    target_level: Array,
    group: Array,
    starts: Array,
    shifts: Array,
    directed: bool,
    capped: bool,
    rng: Rng,
    arcs: Array,
    first: int,
) -> tuple[int, int]:
    """Miller and Hagberg's sampler: jump at the last probability, then thin to the true one.

    It stops when `arcs` might not hold another row, and returns that row and the number of arcs.
    """
    n, drawn = len(node), 0
    for i in range(first, n):
        if drawn + n > arcs.shape[1]:
            return i, drawn
        for other, shift in enumerate(shifts[group[i]]):
            j, stop = max(starts[other], 0 if directed else i + 1), starts[other + 1]
            bound = 0.0 if shift == -math.inf else 1.0
            while j < stop and bound > 0:
                if bound < 1:
                    j += int(min(math.log(1 - rng.random()) / math.log1p(-bound), n))
                    if j >= stop:
                        break
                if source_level[i] > target_level[j] or shift == math.inf:
                    p = 1.0
                elif source_level[i] < target_level[j]:
                    p = 0.0
                else:
                    against = math.exp(-a[i] - b[j] - shift)
                    p = 1 / (max(1.0, against) if capped else 1 + against)
                if j != i and rng.random() * bound < p:
                    arcs[0, drawn], arcs[1, drawn] = node[i], node[j]
                    drawn += 1
                j, bound = j + 1, p
    return n, drawn
