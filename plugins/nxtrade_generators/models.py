"""The six directed models of Sarajlić and others (2016), each with exactly n nodes and m arcs."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.optimize import brentq
from scipy.spatial import KDTree

from nxtrade.errors import InputError
from nxtrade.kit import Array, Network, Rng, jit


class Uniform:
    """The directed Erdős–Rényi model: every set of `m` arcs is equally likely."""

    def generate(self, n: int, m: int, rng: Rng, /) -> Network:
        check_arcs(n, m, mutual=True)
        sources, others = np.divmod(distinct(n * (n - 1), m, rng), max(n - 1, 1))
        return Network.from_arcs(sources, others + (others >= sources), n)


_ARCS_AT_A_TIME = 500_000  # Ctrl-C gets through between calls of the kernel


@dataclass(frozen=True)
class Attachment:
    """Preferential attachment: nodes arrive in turn, and link to distinct earlier ones."""

    hubs_are_sinks: bool

    def generate(self, n: int, m: int, rng: Rng, /) -> Network:
        check_arcs(n, m)
        quotas = _quotas(n, m)
        starts = np.concatenate([[0], np.cumsum(quotas)])
        old, last_chooser = np.empty(m, np.int32), np.zeros(n, np.int32)
        cuts = np.searchsorted(starts, np.arange(0, m, _ARCS_AT_A_TIME))
        for first, stop in pairwise([*cuts.tolist(), n]):
            _attach(first, stop, starts, old, last_chooser, rng)
        new = np.repeat(np.arange(n, dtype=np.int32), quotas)
        sources, targets = (new, old) if self.hubs_are_sinks else (old, new)
        return Network.from_arcs(sources, targets, n)


def _quotas(n: int, m: int) -> Array:
    """How many links each node makes: as even as they can be, since node i has only i choices."""
    level = bisect_right(range(1, n), m, key=lambda k: k * (2 * n - k - 1) // 2)
    quotas = np.minimum(np.arange(n), level)
    later, left = quotas[level + 1 :], m - quotas.sum()
    later += np.diff(np.arange(len(later) + 1) * left // max(len(later), 1))
    return quotas


@jit
def _attach(
    first: int, stop: int, starts: Array, old: Array, last_chooser: Array, rng: Rng
) -> None:
    """Draws from an urn that holds each earlier node once, and once more for each of its links."""
    for node in range(first, stop):
        arc = starts[node]
        while arc < starts[node + 1]:
            ball = int(rng.random() * (node + starts[node]))
            chosen = ball if ball < node else old[ball - node]
            if last_chooser[chosen] != node:
                last_chooser[chosen] = node
                old[arc] = chosen
                arc += 1


sink = Attachment(hubs_are_sinks=True)
source = Attachment(hubs_are_sinks=False)


JOIN = 0.5  # the probability of an arc between a copy and its parent
TOLERANCE = 0.02


class Duplication:
    """Gene duplication and divergence.

    It grows networks until one has about `m` arcs, and then adds or deletes arcs at random.
    """

    def generate(self, n: int, m: int, rng: Rng, /) -> Network:
        check_arcs(n, m)
        if m == 0:
            return Network.from_arcs([], [], n)
        arcs = _about(n, m, rng)
        if len(arcs) >= m:
            return from_pairs(arcs[distinct(len(arcs), m, rng)], n)
        return from_pairs(np.concatenate([arcs, _unlinked(arcs, n, m - len(arcs), rng)]), n)


def _about(n: int, m: int, rng: Rng) -> Array:
    """Growth alone reaches from about n / 2 to n² / 3 arcs. Beyond that, it aims at the end."""
    aim = np.clip(m, _expected_arcs(n, 0), _expected_arcs(n, 1))
    keep = brentq(lambda keep: _expected_arcs(n, keep) - aim, 0, 1)
    slack = max(TOLERANCE * aim, 1)
    ends = np.empty(2 * int(aim + slack), np.int32)
    while (count := _grow(n, keep, JOIN, ends, rng)) < max(aim - slack, 0):
        pass
    return ends[: 2 * count].reshape(-1, 2)


def _expected_arcs(n: int, keep: float) -> float:
    """With t nodes, a step multiplies the arcs by 1 + 2 keep / t and adds JOIN."""
    growth = np.cumprod(1 + 2 * keep / np.arange(2, n))
    return float(growth.max(initial=1) * (1 + JOIN * np.sum(1 / growth)))


@jit
def _grow(n: int, keep: float, join: float, ends: Array, rng: Rng) -> int:
    """Fills `ends` with source and target in turn. Returns the arcs' number, or −1 on overflow."""
    # Each node's ends form a linked list, from its latest one back.
    latest, before = np.full(n, -1, np.int32), np.full(len(ends), -1, np.int32)
    ends[0], ends[1], latest[0], latest[1] = 0, 1, 0, 1
    used = 2
    for child in range(2, n):
        parent = int(rng.random() * child)
        end = latest[parent]
        while True:
            if rng.random() < (keep if end >= 0 else join):
                if used == len(ends):
                    return -1
                # A copied arc keeps its direction. After the list comes the arc to the parent.
                other = ends[end ^ 1] if end >= 0 else parent
                side = end & 1 if end >= 0 else int(rng.random() < 0.5)
                for node, place in (child, used + side), (np.int64(other), used + 1 - side):
                    ends[place], before[place], latest[node] = node, latest[node], place
                used += 2
            if end < 0:
                break
            end = before[end]
    return used // 2


def _unlinked(arcs: Array, n: int, count: int, rng: Rng) -> Array:
    """Random arcs between nodes that are not yet linked either way."""
    row_starts = np.cumsum(np.arange(n)) - np.arange(n)  # pair (high, low) is number start + low
    taken = np.sort(row_starts[arcs.max(axis=1)] + arcs.min(axis=1))
    ranks = distinct(n * (n - 1) // 2 - len(taken), count, rng)
    numbers = ranks + np.searchsorted(taken - np.arange(len(taken)), ranks, side="right")
    high = np.searchsorted(row_starts, numbers, side="right") - 1
    return oriented(np.column_stack([high, numbers - row_starts[high]]), rng)


FOUNDERS = 5


class Geometric:
    """A random geometric graph: the closest pairs of uniform points in the unit cube."""

    def generate(self, n: int, m: int, rng: Rng, /) -> Network:
        check_arcs(n, m)
        if m == 0:
            return Network.from_arcs([], [], n)
        pairs, _ = closest_pairs(self.points(n, m, rng), m)
        return from_pairs(oriented(pairs, rng), n)

    def points(self, n: int, m: int, rng: Rng) -> Array:
        return rng.random((n, 3))


class GeometricDuplication(Geometric):
    """After the founders, each point lies near a random earlier one."""

    def points(self, n: int, m: int, rng: Rng) -> Array:
        points = super().points(n, m, rng)
        _, threshold = closest_pairs(points, m)
        steps = rng.standard_normal((n, 3))
        steps *= (rng.uniform(0, 2 * threshold, n) / np.linalg.norm(steps, axis=1))[:, None]
        _descend(points, rng.integers(np.arange(n).clip(min=1)), steps, FOUNDERS)
        return points


@jit
def _descend(points: Array, parents: Array, steps: Array, first: int) -> None:
    for child in range(first, len(points)):
        for axis in range(3):
            points[child, axis] = points[parents[child], axis] + steps[child, axis]


def closest_pairs(points: Array, m: int) -> tuple[Array, float]:
    """The `m` closest pairs, and the distance of the last of them."""
    tree = KDTree(points)
    # The radius grows from below, as clustered points can have most pairs within a good guess.
    radius = np.median(tree.query(points[:200], k=2)[0][:, 1])
    while len(pairs := tree.query_pairs(radius, output_type="ndarray")) < m:
        radius *= min(1.3 * m / max(len(pairs), 1), 30) ** (1 / 3)
    squares = sum((axis[pairs[:, 0]] - axis[pairs[:, 1]]) ** 2 for axis in points.T)
    nearest = np.sort(np.argpartition(squares, m - 1)[:m])
    return pairs[nearest], float(np.sqrt(np.take(squares, nearest).max()))


def check_arcs(n: int, m: int, mutual: bool = False) -> None:
    """Refuse a number of arcs that does not fit on `n` nodes."""
    most = n * (n - 1) // (1 if mutual else 2)
    if not 0 <= m <= most:
        model = "This model" if mutual else "This model has no mutual pairs, so it"
        raise InputError(f"{model} takes m from 0 to {most} arcs on {n} nodes, not {m}.")


def distinct(population: int, count: int, rng: Rng) -> Array:
    """A uniform subset of `range(population)`, sorted. `rng.choice` may list all of the range."""
    if 2 * count > population:
        return np.delete(np.arange(population), distinct(population, population - count, rng))
    chosen = np.empty(0, np.int64)
    while len(chosen) < count:
        drawn = np.sort(rng.integers(population, size=count - len(chosen)))
        merged = np.sort(np.concatenate([chosen, drawn]), kind="stable")
        chosen = merged[np.diff(merged, prepend=-1) > 0]
    return chosen


def oriented(pairs: Array, rng: Rng) -> Array:
    """Rows of two nodes, each in a random order."""
    return np.where(rng.random((len(pairs), 1)) < 0.5, pairs, pairs[:, ::-1])


def from_pairs(arcs: Array, n: int) -> Network:
    """The network whose arcs are the rows of `arcs`."""
    return Network.from_arcs(arcs[:, 0], arcs[:, 1], n)
