"""Edge swaps, for sparse networks of any size: the links a–b and c–d become a–d and c–b.

Link k has the two ends 2k and 2k + 1, so the other end of `end` is `end ^ 1`. A swap exchanges the
nodes at two ends of one class. The class of an end is its state (out, in or mutual), the types of
its arcs and the type of its node, so no swap changes it. A round pairs up the ends of each class at
random and tries each pair, as in global edge switching (Allendorf, Meyer, Penschuck and Tran,
J. Parallel Distrib. Comput. 174, 118, 2023). A swap that would make a loop, repeat a link, fill a
structural zero or split a connected network is rejected. It still counts, or else networks that
allow many swaps would be too likely.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Network, jit, prefetch
from nxtrade_nulls.mcmc import hash_set
from nxtrade_nulls.mcmc.connectivity import Adjacency, are_joined, attach
from nxtrade_nulls.mcmc.constraints import IN, MUTUAL, OUT, Constraints, Mutual, pair_log_odds
from nxtrade_nulls.mcmc.rng import inlined, kernel, next_uint64, randint, uniform

_FITS_THE_CACHE = 2**17  # cells of the set of linked pairs
_AHEAD = 16  # ends
_TRIES_A_MUTUAL_END = 200  # most fail, if few nodes both send and receive
_LONGEST_SEARCH = 200  # ends that `_reverse_arc` reads, on average


class Links(NamedTuple):
    """A network that swaps can change.

    Attributes:
        node: The node at each end.
        state: The state of each end.
        arc_type: The type of the arc that leaves from each end. Empty without link types.
        end_class: The class of each end.
        ends: The ends that are swapped, sorted by class. Without blocks, a swap at either end of
            two links gives the same network, so only one end of each link is listed.
        bounds: Where each class starts in `ends`, and where the last one ends.
        linked: The set of the linked pairs.
        n_nodes: The number of nodes.
        ordered: Whether a → b and b → a are two links, and not one mutual or undirected link.
    """

    node: Array
    state: Array
    arc_type: Array
    end_class: Array
    ends: Array
    bounds: Array
    linked: hash_set.KeySet
    n_nodes: int
    ordered: bool

    @classmethod
    def of(cls, network: Network, mutual: Mutual, node_type: Array) -> "Links":
        n, directed = network.n_nodes, bool(network.directed)
        ordered = directed and mutual is None
        node, state = _list_ends(network.indptr, network.indices, directed, ordered)
        arc_type, end_class = np.zeros(0, np.int32), state.astype(np.uint32)
        if node_type.any():
            end_class += 4 * node_type.astype(np.uint32)[node]
        if types := network.link_types:
            other, size = np.arange(len(node)) ^ 1, np.int64(len(types.labels))
            arc_type = types.codes[network.places(node, node[other])] * np.int32(state & OUT)
            keys = (end_class * size + arc_type) * size + arc_type[other]
            end_class = np.unique(keys, return_inverse=True)[1].astype(np.uint32)
        ends, bounds = _sort_by_class(end_class, bool(node_type.max() > network.two_mode))
        linked = hash_set.new_set(len(node) // 2, n**2 - 1)
        links = cls(node, state, arc_type, end_class, ends, bounds, linked, n, ordered)
        _add_all(links)
        return links


def edge_swap(
    network: Network,
    mutual: Mutual,
    constraints: Constraints,
    rounds: float,
    rng_state: Array,
    connected: bool = False,
    small_class_rounds: float = 0,
) -> Iterator[Network]:
    """The network after each step of so many rounds. A round tries each listed end once.

    A class with a minority of the links may be denser than the whole, so it gets at least
    `small_class_rounds`, and a class of very few links up to ten times as many.
    """
    links = Links.of(network, mutual, constraints.node_type)
    adjacency = Adjacency.of(*(links.node, links.n_nodes) if connected else (links.node[:0], 0))
    sizes = np.maximum(np.diff(links.bounds), 1)
    least = small_class_rounds * np.minimum(10, (2 * sizes <= len(links.ends)) + 50 // sizes)
    repeats = np.maximum(1, np.ceil(least / rounds)).astype(np.int64)
    choices = _mutual_move_choices(links, constraints) if mutual == "in all" else None
    first_in, passes = np.append(0, network.in_degrees.cumsum()), math.ceil(rounds)
    while True:
        for done in range(passes):
            if choices and done:  # between rounds, so the step is reversible
                _move_mutual_links(
                    links, constraints, adjacency, network.indptr, *choices, rng_state
                )
            _swap_round(links, constraints, adjacency, repeats, rounds / passes, rng_state)
        indices, codes = _list_targets(links, network.indptr, first_in)
        types = network.link_types and replace(network.link_types, codes=codes)
        yield replace(network, indices=indices, link_types=types)


@kernel
def _swap_round(
    links: Links,
    constraints: Constraints,
    adjacency: Adjacency,
    repeats: Array,
    share: float,
    rng_state: Array,
) -> None:
    """Try this share of the pairs of ends. The classes come in either order, for reversibility."""
    node, ends, n_classes = links.node, links.ends, len(repeats)
    backwards = randint(rng_state, 2)
    for turn in range(n_classes):
        end_class = n_classes - 1 - turn if backwards else turn
        start, size = links.bounds[end_class], links.bounds[end_class + 1] - links.bounds[end_class]
        for _ in range(repeats[end_class] if size > 1 else 0):
            # With a fixed number of swaps, a chain that rejects none would have a period.
            stop = start + 2 * int(share * (size // 2) + 2 * uniform(rng_state) - 1)
            _shuffle(links, start, stop, start + size, rng_state)
            state = np.int64(links.state[ends[start]])
            prefetch_until = stop - 2 * _AHEAD if len(links.linked.cells) > _FITS_THE_CACHE else 0
            for here in range(start, stop, 2):
                if here < prefetch_until:
                    _prefetch_swaps(links, here, state)
                first, second = ends[np.uint64(here)], ends[np.uint64(here + 1)]
                a, b, c, d = _nodes_at(node, first, second)
                if _can_move(links, constraints, state, a, b, c, d, rng_state):
                    node[first], node[second] = c, a
                    if len(adjacency.after) and _undo_if_split(
                        adjacency, node, first, second, second
                    ):
                        continue
                    _move(links, state, a, c, b)
                    _move(links, state, c, a, d)
                elif b == c and a != d:
                    _reverse_arc(links, constraints, adjacency, first, second, rng_state)


@inlined
def _shuffle(links: Links, start: int, stop: int, class_stop: int, rng_state: Array) -> None:
    """Bring random ends of a class to its start. Where one end stands for both, toss a coin."""
    ends, end_class = links.ends, links.end_class
    alike = end_class[ends[start]] == end_class[ends[start] ^ 1]
    toss = np.uint64(alike and len(ends) < len(links.node))
    for here in range(start, stop):
        bits = next_uint64(rng_state)
        offset = ((bits >> np.uint64(32)) * np.uint64(class_stop - here)) >> np.uint64(32)
        there = np.uint64(here) + offset
        ends[there], ends[np.uint64(here)] = ends[np.uint64(here)], ends[there] ^ (bits & toss)


@kernel
def _undo_if_split(adjacency: Adjacency, node: Array, first: int, second: int, third: int) -> bool:
    """Undo a move unless the network is still connected, and say whether it was undone.

    The node at `first` has changed places with the node at `second` and `third`. If a path still
    joins these two nodes, there is a way round each link that was lost.
    """
    for end in first, second, third:
        attach(adjacency, node, end)
    if are_joined(adjacency, node, node[first], node[second]):
        return False
    node[first], node[second], node[third] = node[second], node[first], node[first]
    for end in first, second, third:
        attach(adjacency, node, end)
    return True


@kernel
def _reverse_arc(
    links: Links,
    constraints: Constraints,
    adjacency: Adjacency,
    first: int,
    second: int,
    rng_state: Array,
) -> None:
    """Turn p → a → b → d into p → b → a → d. With p = d that reverses a triangle, as no swap can.

    The arc p → a is picked among the arcs of its class into a, so the Metropolis–Hastings ratio has
    the numbers of such arcs at a and at b. The network stays connected, as a and b stay linked.
    """
    node, bounds, state = links.node, links.bounds, np.int64(links.state[first])
    a, b, _, d = _nodes_at(node, first, second)
    back, unlisted = np.int64(links.state[first ^ 1]), np.int64(len(links.ends) < len(node))
    listed = links.end_class[first ^ 1 ^ unlisted]
    start, stop = bounds[listed], bounds[listed + 1]
    if state == back or uniform(rng_state) * (stop - start) > _LONGEST_SEARCH:
        return
    third, at_a, at_b = 0, 0, 0
    for place in range(start, stop):
        end = links.ends[place] ^ unlisted
        at_b += node[end] == b
        if node[end] == a:
            at_a += 1
            third = end if randint(rng_state, at_a) == 0 else third
    p, ratio = node[third ^ 1], at_a / at_b
    if len(constraints.log_odds):
        gain = _gain(constraints, state, b, a, d) + _gain(constraints, back, a, b, p)
        gain += pair_log_odds(constraints, back, a, b) - pair_log_odds(constraints, state, a, b)
        ratio *= np.exp(gain)
    if not uniform(rng_state) < ratio:
        return

    moved = np.int64(first), np.int64(second), third
    for end in moved:
        hash_set.remove(links.linked, _key(links, links.state[end], node[end], node[end ^ 1]))
    if (
        _is_free(links, constraints, state, b, b, a)
        and _is_free(links, constraints, state, b, a, d)
        and _is_free(links, constraints, back, a, b, p)
    ):
        node[first], node[first ^ 1], node[second], node[third] = b, a, a, b
    for end in moved:
        hash_set.add(links.linked, _key(links, links.state[end], node[end], node[end ^ 1]))
        if len(adjacency.after):
            attach(adjacency, node, end)
            attach(adjacency, node, end ^ 1)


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


def _mutual_move_choices(links: Links, constraints: Constraints) -> tuple[Array, Array, Array]:
    """The mutual ends, the in-ends, and the range of those with each mutual end's types."""
    keys = constraints.node_type[links.node]
    if len(links.arc_type):
        keys = keys * (links.arc_type.max() + 1) + links.arc_type[np.arange(len(keys)) ^ 1]
    mutual_ends, in_ends = (np.flatnonzero(links.state == each) for each in (MUTUAL, IN))
    in_ends = in_ends[keys[in_ends].argsort(kind="stable")]
    return mutual_ends, in_ends, np.searchsorted(keys[in_ends], keys[mutual_ends, None] + [0, 1])


@jit
def _move_mutual_links(
    links: Links,
    constraints: Constraints,
    adjacency: Adjacency,
    indptr: Array,
    mutual_ends: Array,
    in_ends: Array,
    ranges: Array,
    rng_state: Array,
) -> None:
    """Turn x ↔ w and p → y → q into y ↔ w and p → x → q, which no swap can do.

    That keeps the degrees and the number of mutual pairs. The arc y → q is picked among the one-way
    arcs of y, so the Metropolis–Hastings ratio has the numbers of those arcs at y and at x.
    """
    node, arc_type = links.node, links.arc_type
    out_ends, n_out = np.empty(indptr[-1], np.uint32), np.zeros(links.n_nodes, np.int64)
    for end in np.flatnonzero(links.state == OUT):
        out_ends[indptr[node[end]] + n_out[node[end]]] = end
        n_out[node[end]] += 1

    tries_a_link = min(1, _TRIES_A_MUTUAL_END * len(mutual_ends) / (len(node) // 2))
    for _ in range(math.ceil(tries_a_link * len(links.ends) / 2)):
        pick = randint(rng_state, len(mutual_ends))
        mutual_end, n_in = mutual_ends[pick], ranges[pick, 1] - ranges[pick, 0]
        x, w = node[mutual_end], node[mutual_end ^ 1]
        if n_in == 0:
            continue
        in_end = in_ends[ranges[pick, 0] + randint(rng_state, n_in)]
        y, p = node[in_end], node[in_end ^ 1]
        if n_out[y] == 0:
            continue
        place = indptr[y] + randint(rng_state, n_out[y])
        out_end = np.int64(out_ends[place])
        if len(arc_type) and arc_type[out_end] != arc_type[mutual_end]:
            continue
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
            node[mutual_end], node[in_end], node[out_end] = y, x, x
            if len(adjacency.after) and _undo_if_split(
                adjacency, node, mutual_end, in_end, out_end
            ):
                continue
            _move(links, MUTUAL, x, y, w)
            _move(links, IN, y, x, p)
            _move(links, OUT, y, x, q)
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
def _sort_by_class(end_class: Array, both_ends: bool) -> tuple[Array, Array]:
    """The ends by class, and the bounds of the classes. Of a link's two, take both or the lower."""
    listed = np.arange(0, len(end_class), 1 if both_ends else 2, dtype=np.uint32)
    bounds = np.zeros(end_class.max() + 2, np.int64)
    for i, end in enumerate(listed):
        listed[i] += not both_ends and end_class[end + 1] < end_class[end]
        bounds[np.uint64(end_class[listed[i]] + 1)] += 1
    bounds = np.cumsum(bounds)
    ends, place = np.empty(len(listed), np.uint32), bounds.copy()
    for end in listed:
        ends[np.uint64(place[end_class[end]])] = end
        place[end_class[end]] += 1
    return ends, bounds


@jit
def _list_targets(links: Links, indptr: Array, first_in: Array) -> tuple[Array, Array]:
    """The sorted rows and their arcs' types, by two counting sorts: by target, then by source."""
    node, state, n_arcs, typed = links.node, links.state, indptr[-1], len(links.arc_type) > 0
    arcs, place = np.empty((n_arcs, 2), np.uint32), first_in.astype(np.uint32)
    types, codes = np.empty(n_arcs * typed, np.int32), np.empty(n_arcs * typed, np.int32)
    for end in range(len(node)):
        if state[end] & OUT:
            target = node[np.uint64(end ^ 1)]
            arc = place[target]
            place[target] += 1
            arcs[arc, 0], arcs[arc, 1] = node[end], target
            if typed:
                types[arc] = links.arc_type[end]
    indices, place = np.empty(n_arcs, np.int32), indptr.astype(np.uint32)
    for arc in range(n_arcs):
        entry = place[arcs[arc, 0]]
        place[arcs[arc, 0]] += 1
        indices[entry] = arcs[arc, 1]
        if typed:
            codes[entry] = types[arc]
    return indices, codes
