"""Subgraph matching by backtracking, in time that does not grow as the square of a hub's degree.

A role is a node of the pattern. Three standard ideas keep hubs cheap:

- The next role is the one with the fewest candidates (the fail-first rule). So a hub's neighbours
  are scanned only when no shorter list is left.
- If a failure does not depend on the last node placed, no other node is tried in its place
  (backjumping).
- If a run of a hub's neighbours leads to no match, and only hubs are the cause, the run is recorded
  as a nogood. It is skipped whenever the same hubs have the same roles again.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nxtrade.kit import Array, Network, jit

_STEPS_AT_ONCE = 2_000_000  # between two chances for Ctrl-C
_NOGOODS = 2**12  # a new one may replace an old one
_BACKWARD = 31  # a pair has the bits of its forward arc, and this far up those of the other
_FITS = -1  # as a conflict set it holds every depth, so a match ends each run and each backjump

_inlined = jit(_nrt=False, forceinline=True)  # nothing is allocated, so no references are counted


class Constraints(NamedTuple):
    """What a match must satisfy. The tables of pairs are by role and role."""

    indptr: Array  # the matrices of `_list_neighbours`, stacked, and a last row of first candidates
    indices: Array
    first_row: Array  # where the matrix of a pair begins, or -1 if the pair is free
    linked: Array  # whether the pair's nodes must be in that matrix, or else must not
    rising: Array  # whether the first role's node must be the smaller; hubs count as largest
    allowed: Array  # by role and node
    is_hub: Array
    order: Array  # of the roles, where their lists are equally long


class Stack(NamedTuple):
    """The state of a search, by depth. A conflict set has a bit for each depth behind a failure."""

    role: Array
    anchor: Array  # the depth of the node whose neighbours are the candidates
    cursor: Array  # the candidate, as a position in `indices`
    stop: Array
    run_start: Array  # where the present run of nogoods began
    conflicts: Array  # the conflict set of all candidates so far
    small: Array  # a bit for each earlier depth whose node is no hub
    nodes: Array  # by role: its node, or -1
    hubs: Array  # by role: its node if that is a hub, or -1


def find_matches(
    network: Network,
    bits: Array,
    needed: Mapping[tuple[int, int], int],
    allowed: Array,
    induced: bool,
    symmetries: Iterable[Sequence[int]],
    most: int,
) -> Array:
    """Up to `most` matches of a connected pattern, with a node for each role.

    `needed` has a bit for each arc of the pattern, which an arc of the network must have among its
    `bits`. Every arc has bit 0. `allowed` says which nodes may take each role. Of the matches that
    differ only by one of the `symmetries`, one is listed.
    """
    size, n = allowed.shape
    if n < size:
        return np.empty((0, size), np.int32)
    first_row, linked = np.full((size, size), 0 if induced else -1), np.zeros((size, size), bool)
    tests = {(0, 0): 0}  # the bits that a matrix tests, and those that must be set; 0 takes all
    for i, j in permutations(range(size), 2):
        if wanted := needed.get((i, j), 0) | needed.get((j, i), 0) << _BACKWARD:
            absent = ((i, j) not in needed) | ((j, i) not in needed) << _BACKWARD
            number = tests.setdefault((wanted | absent * induced, wanted), len(tests))
            first_row[i, j], linked[i, j] = number * n, True
    lengths, entries = _list_neighbours(network, bits, allowed.max(axis=0), tests)

    allowed = allowed & (lengths[0] >= linked.sum(axis=1)[:, None])
    for role in range(size):
        for row, count in Counter(first_row[role, linked[role]].tolist()).items():
            allowed[role] &= lengths[row // n] >= count
    order = np.lexsort((-np.arange(size), -linked.sum(axis=1), allowed.sum(axis=1)))
    roots = np.flatnonzero(allowed[order[0]])
    indptr = np.cumsum(np.concatenate([[0], *lengths, [len(roots)]]))
    indices = np.concatenate([*entries, roots], dtype=np.int32)
    rising, is_hub = _break_symmetries(symmetries, order), lengths[0] > np.sqrt(len(entries[0]))
    constraints = Constraints(indptr, indices, first_row, linked, rising, allowed, is_hub, order)

    stack = Stack(*np.full((len(Stack._fields), size), -1))
    stack.role[0], stack.cursor[0], stack.stop[0] = order[0], *indptr[-2:]
    stack.small[0] = 0
    nogoods, found = np.full((_NOGOODS, 3 + size), -1), np.empty((most, size), np.int32)
    depth = n_found = 0
    while depth >= 0 and n_found < most:
        depth, n_found = _search(constraints, stack, depth, nogoods, found, n_found)
    return found[:n_found]


def _list_neighbours(
    network: Network, bits: Array, usable: Array, tests: Iterable[tuple[int, int]]
) -> tuple[list[Array], list[Array]]:
    """For each test, the matrix of usable pairs that pass it, as row lengths and column indices."""
    indptr, indices = network.indptr, network.indices
    if not usable.all():
        kept = np.flatnonzero(np.repeat(usable, network.out_degrees) & usable.take(indices))
        indptr, indices, bits = np.searchsorted(kept, indptr), indices[kept], bits[kept]
    if network.directed:
        pairs = sparse.csr_array((bits, indices, indptr), (network.n_nodes,) * 2)
        pairs += sparse.csc_array((bits << _BACKWARD, indices, indptr), pairs.shape)
        indptr, indices, bits = pairs.indptr, pairs.indices, pairs.data
    else:
        bits = bits | bits << _BACKWARD
    passed = [np.flatnonzero(bits & tested == wanted) for tested, wanted in tests]
    lengths = [np.diff(each.searchsorted(indptr)) for each in passed]
    return lengths, [indices[each] for each in passed]


def _break_symmetries(symmetries: Iterable[Sequence[int]], order: Array) -> Array:
    """The pairs of roles whose nodes must be in rising order (Grochow and Kellis, 2007).

    A role that is placed earlier gets the larger node, so that later scans can stop there.
    """
    rising, left = np.zeros((len(order),) * 2, bool), list(symmetries)
    for role in order:
        rising[[each[role] for each in left], role] = True
        left = [each for each in left if each[role] == role]
    return rising


@jit(_nrt=False)
def _search(
    constraints: Constraints, stack: Stack, depth: int, nogoods: Array, found: Array, n_found: int
) -> tuple[int, int]:
    """Go on from `depth` for a while. Returns the new depth, or -1 at the end, and `n_found`.

    A row of `nogoods` has the start and the end of a run, its role, and then `hubs`.
    """
    roles, anchors, cursor, stop, run_start, conflicts, small, nodes, hubs = stack
    size = len(roles)
    for _ in range(_STEPS_AT_ONCE):
        if cursor[depth] >= stop[depth]:
            conflict, depth = conflicts[depth], depth - 1
            if depth < 0:
                break
            if not conflict >> depth & 1:
                stop[depth] = 0  # backjump: no other node at this depth can do better
        else:
            role, node, conflict = roles[depth], constraints.indices[cursor[depth]], 0
            known = depth > 0 and hubs[roles[anchors[depth]]] >= 0
            if known:  # beside a hub, a recorded run of nogoods may start here
                slot = _slot(cursor[depth], role, hubs)
                known = nogoods[slot, 0] == cursor[depth] and nogoods[slot, 2] == role
                for each in range(size):
                    known &= nogoods[slot, 3 + each] == hubs[each]
                if known:
                    cursor[depth], conflict = nogoods[slot, 1] - 1, (1 << depth) - 1 - small[depth]
            if not known and constraints.allowed[role, node]:
                conflict = _conflict(constraints, stack, depth, node)
            if conflict == _FITS and depth + 1 < size:
                nodes[role], hubs[role] = node, node if constraints.is_hub[node] else -1
                small[depth + 1] = small[depth] + ((hubs[role] < 0) << depth)
                depth += 1
                _choose_role(constraints, stack, depth)
                continue
            if conflict == _FITS:
                for each in range(size):
                    found[n_found, each] = node if each == role else nodes[each]
                n_found += 1
                if n_found == len(found):
                    break

        # The candidate is settled. It ends the present run of nogoods, or else lengthens it.
        role = roles[depth]
        nodes[role] = hubs[role] = -1
        cursor[depth], conflicts[depth] = cursor[depth] + 1, conflicts[depth] | conflict
        if conflict == _FITS or conflict & small[depth]:
            run_start[depth] = cursor[depth]
        elif depth > 0 and hubs[roles[anchors[depth]]] >= 0:
            slot = _slot(run_start[depth], role, hubs)
            nogoods[slot, 0], nogoods[slot, 1] = run_start[depth], cursor[depth]
            nogoods[slot, 2] = role
            for each in range(size):
                nogoods[slot, 3 + each] = hubs[each]
    return depth, n_found


@_inlined
def _slot(start: int, role: int, hubs: Array) -> int:
    """The row of `nogoods` for a run, by a hash."""
    code = 7 * start + role
    for each in range(len(hubs)):
        code = 1_000_003 * code + hubs[each]
    return code & (_NOGOODS - 1)


@_inlined
def _conflict(constraints: Constraints, stack: Stack, depth: int, node: int) -> int:
    """The bit of a placed node that rules this one out. A hub is preferred, and then the first."""
    indptr, indices, first_row, linked, rising, _, is_hub, _ = constraints
    roles, anchors, cursor, stop, _, _, _, nodes, hubs = stack
    role, conflict, too_large = roles[depth], _FITS, False
    for level in range(depth):
        other = roles[level]
        if conflict != _FITS and hubs[other] < 0:
            continue
        larger = (is_hub[node], node) > (hubs[other] >= 0, nodes[other])
        fits = larger if rising[other, role] else node != nodes[other]
        if rising[role, other] and larger:
            fits, too_large = False, not is_hub[node]
        if fits and first_row[other, role] >= 0 and level != anchors[depth]:
            row = first_row[other, role] + nodes[other]
            fits = _contains(indices, indptr[row], indptr[row + 1], node) == linked[other, role]
        if not fits:
            conflict = 1 << level
            if hubs[other] >= 0:
                return conflict
    if too_large:
        stop[depth] = cursor[depth] + 1  # the later candidates are larger still
    return conflict


@_inlined
def _contains(values: Array, low: int, high: int, value: int) -> bool:
    """A binary search without branches, which would be mispredicted."""
    length = high - low
    while length > 1:
        half = length >> 1
        low, length = low + half * (values[np.uint64(low + half)] <= value), length - half
    return length > 0 and values[low] == value


@_inlined
def _choose_role(constraints: Constraints, stack: Stack, depth: int) -> None:
    """Begin the scan of the shortest list that an open role's node must be in."""
    indptr, indices, first_row, linked, _, _, _, order = constraints
    roles, anchors, cursor, stop, run_start, conflicts, _, nodes, _ = stack
    cursor[depth], stop[depth] = 0, len(indices) + 1
    for role in order:
        for level in range(depth if nodes[role] < 0 else 0):
            if linked[roles[level], role]:
                row = first_row[roles[level], role] + nodes[roles[level]]
                if indptr[row + 1] - indptr[row] < stop[depth] - cursor[depth]:
                    roles[depth], anchors[depth] = role, level
                    cursor[depth], stop[depth] = indptr[row], indptr[row + 1]
    run_start[depth], conflicts[depth] = cursor[depth], 1 << anchors[depth]
