"""Edge swaps, for sparse networks of any size: the links a–b and c–d become a–d and c–b.

Link k has the two ends 2k and 2k + 1, so the other end of `end` is `end ^ 1`. A swap exchanges the
nodes at two ends of one class. The class of an end is its state (out, in or mutual) and the type of
its node, so no swap changes it. A round pairs up the ends of each class at random and tries each
pair, as in global edge switching (Allendorf, Meyer, Penschuck and Tran, J. Parallel Distrib.
Comput. 174, 118, 2023). A swap that would make a loop, repeat a link or fill a structural zero is
rejected. It still counts, or else networks that allow many swaps would be too likely.
"""

import math
from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Network, jit, prefetch
from nxtrade_nulls.mcmc import hash_set
from nxtrade_nulls.mcmc.constraints import IN, MUTUAL, OUT, Constraints, Mutual, pair_log_odds
from nxtrade_nulls.mcmc.rng import inlined, kernel, randint, uniform

_FITS_THE_CACHE = 2**17  # cells of the hash set
_AHEAD = 16  # ends
_TRIES_A_MUTUAL_END = 200  # most fail, if few nodes both send and receive


class Links(NamedTuple):
    """A network that swaps can change.

    Attributes:
        node: The node at each end.
        state: The state of each end.
        ends: All ends, sorted by class. That of an end is 4 × its node's type + its state.
        bounds: Where each class starts in `ends`, and where the last one ends.
        linked: A hash set of the linked pairs.
        n_nodes: The number of nodes.
        ordered: Whether a → b and b → a are two links, and not one mutual or undirected link.
    """

    node: Array
    state: Array
    ends: Array
    bounds: Array
    linked: Array
    n_nodes: int
    ordered: bool

    @classmethod
    def of(cls, network: Network, mutual: Mutual, node_type: Array) -> "Links":
        n, directed = network.n_nodes, bool(network.directed)
        ordered = directed and mutual is None
        node, state = _list_ends(network.indptr, network.indices, directed, ordered)
        linked = hash_set.new_set(len(node) // 2, n**2 - 1)
        ends, bounds = _sort_by_class(node, state, node_type)
        links = cls(node, state, ends, bounds, linked, n, ordered)
        _add_all(links)
        return links


def edge_swap(
    network: Network, mutual: Mutual, constraints: Constraints, rounds: float, rng_state: Array
) -> Array:
    """The network's `indices` after so many rounds, each with one attempt for each link."""
    links = Links.of(network, mutual, constraints.node_type)
    passes = math.ceil(rounds)
    for done in range(passes):
        _swap_round(links, constraints, rounds / passes, rng_state)
        if mutual == "in all" and done + 1 < passes:  # between rounds, so the step is reversible
            _move_mutual_links(links, constraints, network.indptr, rng_state)
    return _list_targets(links.node, links.state, network.indptr)


@kernel
def _swap_round(links: Links, constraints: Constraints, share: float, rng_state: Array) -> None:
    """Try this share of the pairs of ends. The classes come in either order, for reversibility."""
    node, ends, n_classes = links.node, links.ends, len(links.bounds) - 1
    backwards = randint(rng_state, 2)
    for turn in range(n_classes):
        end_class = n_classes - 1 - turn if backwards else turn
        start, class_stop = links.bounds[end_class], links.bounds[end_class + 1]
        # With a fixed number of swaps, a chain that rejects none would have a period.
        stop = start + 2 * int(share * ((class_stop - start) // 2) + 2 * uniform(rng_state) - 1)
        for here in range(start, stop):
            there = np.uint64(here + randint(rng_state, class_stop - here))
            ends[np.uint64(here)], ends[there] = ends[there], ends[np.uint64(here)]

        prefetch_until = stop - 2 * _AHEAD if len(links.linked) > _FITS_THE_CACHE else 0
        for here in range(start, stop, 2):
            if here < prefetch_until:
                _prefetch_swaps(links, here, end_class & 3)
            first, second = ends[np.uint64(here)], ends[np.uint64(here + 1)]
            a, b, c, d = _nodes_at(node, first, second)
            if _can_move(links, constraints, end_class & 3, a, b, c, d, rng_state):
                _move(links, end_class & 3, a, c, b)
                _move(links, end_class & 3, c, a, d)
                node[first], node[second] = c, a


@inlined
def _nodes_at(node: Array, first: int, second: int) -> tuple[int, int, int, int]:
    return node[first], node[np.uint64(first ^ 1)], node[second], node[np.uint64(second ^ 1)]


@inlined
def _can_move(
    links: Links,
    constraints: Constraints,
    state: int,
    a: int,
    b: int,
    c: int,
    d: int,
    rng_state: Array,
) -> bool:
    """Whether a–b and c–d become c–b and a–d, by Metropolis's rule if there are odds."""
    if not (
        _is_free(links, constraints, state, a, c, b) & _is_free(links, constraints, state, c, a, d)
    ):
        return False
    if len(constraints.log_odds) == 0:
        return True
    gain = _gain(constraints, state, a, c, b) + _gain(constraints, state, c, a, d)
    return uniform(rng_state) < np.exp(gain)


@inlined
def _prefetch_swaps(links: Links, here: int, state: int) -> None:
    """Load the nodes of a swap far ahead, and the cells of a nearer one, while this one runs."""
    ends, near, far = links.ends, here + _AHEAD, here + 2 * _AHEAD
    prefetch(links.node, ends[np.uint64(far)])
    prefetch(links.node, ends[np.uint64(far + 1)])
    a, b, c, d = _nodes_at(links.node, ends[np.uint64(near)], ends[np.uint64(near + 1)])
    hash_set.prefetch_key(links.linked, _key(links, state, a, b))
    hash_set.prefetch_key(links.linked, _key(links, state, c, d))
    hash_set.prefetch_key(links.linked, _key(links, state, a, d))
    hash_set.prefetch_key(links.linked, _key(links, state, c, b))


@jit
def _move_mutual_links(
    links: Links, constraints: Constraints, indptr: Array, rng_state: Array
) -> None:
    """Turn x ↔ w and p → y → q into y ↔ w and p → x → q, which no swap can do.

    That keeps the degrees and the number of mutual pairs. The arc y → q is picked among the one-way
    arcs of y, so the Metropolis–Hastings ratio has the numbers of those arcs at y and at x.
    """
    node, ends, bounds = links.node, links.ends, links.bounds
    mutual_ends = np.flatnonzero(links.state == MUTUAL)
    out_ends, n_out = np.empty(indptr[-1], np.uint32), np.zeros(links.n_nodes, np.int64)
    for end in np.flatnonzero(links.state == OUT):
        out_ends[indptr[node[end]] + n_out[node[end]]] = end
        n_out[node[end]] += 1

    for _ in range(min(len(node) // 2, _TRIES_A_MUTUAL_END * len(mutual_ends))):
        mutual_end = mutual_ends[randint(rng_state, len(mutual_ends))]
        x, w = node[mutual_end], node[mutual_end ^ 1]
        in_class = 4 * constraints.node_type[x] + IN
        n_in = bounds[in_class + 1] - bounds[in_class]
        if n_in == 0:
            continue
        in_end = ends[bounds[in_class] + randint(rng_state, n_in)]
        y, p = node[in_end], node[in_end ^ 1]
        if n_out[y] == 0:
            continue
        place = indptr[y] + randint(rng_state, n_out[y])
        out_end = out_ends[place]
        q, ratio = node[out_end ^ 1], n_out[y] / (n_out[x] + 1)
        if len(constraints.log_odds):
            gain = _gain(constraints, IN, y, x, p) + _gain(constraints, OUT, y, x, q)
            ratio *= np.exp(gain + _gain(constraints, MUTUAL, x, y, w))
        if (
            uniform(rng_state) < ratio
            and _is_free(links, constraints, MUTUAL, x, y, w)
            and _is_free(links, constraints, IN, y, x, p)
            and _is_free(links, constraints, OUT, y, x, q)
        ):
            _move(links, MUTUAL, x, y, w)
            _move(links, IN, y, x, p)
            _move(links, OUT, y, x, q)
            node[mutual_end], node[in_end], node[out_end] = y, x, x
            n_out[y] -= 1
            out_ends[place] = out_ends[indptr[y] + n_out[y]]
            out_ends[indptr[x] + n_out[x]] = out_end
            n_out[x] += 1


# In the next three functions, an end in this `state` goes from the node `old` to the node `new`,
# and `other` is at the other end of its link.


@inlined
def _is_free(
    links: Links, constraints: Constraints, state: int, old: int, new: int, other: int
) -> bool:
    free = (new != other) & (not hash_set.contains(links.linked, _key(links, state, new, other)))
    if len(constraints.is_open):
        for each in old, new:
            own, others = constraints.group[each], constraints.group[other]
            free &= constraints.is_open[(others, own) if state == IN else (own, others)]
    return free


@inlined
def _gain(constraints: Constraints, state: int, old: int, new: int, other: int) -> float:
    before = pair_log_odds(constraints, state, old, other)
    return pair_log_odds(constraints, state, new, other) - before


@inlined
def _move(links: Links, state: int, old: int, new: int, other: int) -> None:
    hash_set.remove(links.linked, _key(links, state, old, other))
    hash_set.add(links.linked, _key(links, state, new, other))


@inlined
def _key(links: Links, state: int, node: int, other: int) -> np.uint64:
    """The number of the pair, for an end in this state at `node`."""
    n, first, second = np.uint64(links.n_nodes), np.uint64(node), np.uint64(other)
    forward, backward = first * n + second, second * n + first
    if links.ordered:
        return backward if state == IN else forward
    return min(forward, backward)


@kernel
def _add_all(links: Links) -> None:
    node = links.node
    for end in range(0, len(node), 2):
        ahead = min(end + 2 * _AHEAD, len(node) - 2)
        hash_set.prefetch_key(links.linked, _key(links, OUT, node[ahead], node[ahead + 1]))
        hash_set.add(links.linked, _key(links, OUT, node[end], node[end + 1]))


# From compressed rows to ends, and back.


@jit
def _list_ends(indptr: Array, indices: Array, directed: bool, ordered: bool) -> tuple[Array, Array]:
    """The node and the state of each end. The first end of a link is a source."""
    node, state = np.empty(2 * len(indices), np.uint32), np.empty(2 * len(indices), np.uint8)
    unread, end = indptr[:-1].copy(), 0
    for source in range(len(indptr) - 1):
        for target in indices[indptr[source] : indptr[source + 1]]:
            both_ways = not directed
            if directed and not ordered:
                # Sources come in rising order, so each sorted row is searched only once in all.
                while unread[target] < indptr[target + 1] and indices[unread[target]] < source:
                    unread[target] += 1
                if unread[target] < indptr[target + 1]:
                    both_ways = indices[unread[target]] == source
            node[end], node[end + 1] = source, target
            state[end] = MUTUAL if both_ways and directed else OUT
            state[end + 1] = state[end] if both_ways else IN
            end += 2 * ((source < target) | (not both_ways))
    return node[:end], state[:end]


@jit
def _sort_by_class(node: Array, state: Array, node_type: Array) -> tuple[Array, Array]:
    bounds = np.zeros(4 * node_type.max() + 5, np.int64)
    for end in range(len(node)):
        bounds[np.uint64(4 * node_type[node[end]] + state[end] + 1)] += 1
    bounds = np.cumsum(bounds)
    ends, place = np.empty(len(node), np.uint32), bounds.copy()
    for end in range(len(node)):
        end_class = np.uint64(4 * node_type[node[end]] + state[end])
        ends[np.uint64(place[end_class])] = end
        place[end_class] += 1
    return ends, bounds


@jit
def _list_targets(node: Array, state: Array, indptr: Array) -> Array:
    """Two counting sorts of the arcs, by target and then by source, give sorted rows."""
    place = np.zeros(len(indptr), np.uint32)
    for end in range(len(node)):
        place[node[end ^ 1] + 1] += state[end] & OUT
    place = np.cumsum(place)
    arcs = np.empty((indptr[-1], 2), np.uint32)
    for end in range(len(node)):
        if state[end] & OUT:
            target = node[end ^ 1]
            arcs[place[target], 0], arcs[place[target], 1] = node[end], target
            place[target] += 1
    indices, next_place = np.empty(indptr[-1], np.int32), indptr.astype(np.uint32)
    for arc in range(len(arcs)):
        indices[next_place[arcs[arc, 0]]] = arcs[arc, 1]
        next_place[arcs[arc, 0]] += 1
    return indices
