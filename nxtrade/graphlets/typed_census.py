"""Counts the induced subgraphs of three or four nodes by the types of their nodes and arcs.

A subgraph on the roles a, b, c and d is one integer, its key, with a field of bits for each node
and each arc. Only triangles and four-node cliques are listed one by one. For the rest, neighbours
with the same types are grouped, and pairs of groups are counted: around a node, around a link, or
across a square. Such a count overlooks links, such as the one between the two neighbours. So each
denser class is then subtracted from the sparser ones as which it was counted.

References:
    Ahmed, Neville, Rossi and Duffield, ICDM (2015), for the same idea without types.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations, permutations
from threading import Lock
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nxtrade.catalogue import Family
from nxtrade.errors import LimitError
from nxtrade.kit import Array, Network, in_chunks, jit, prefetch

MOST_CLASSES = 2**23
_KEY_BITS = 55  # the motif's position in its family takes the 8 bits above them
_PAIRS = (0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)  # from the highest bits to the lowest

_kernel = jit(_nrt=False)  # they allocate nothing, so they need not count references
_inlined = jit(_nrt=False, forceinline=True)


class Layout(NamedTuple):
    """The fields of a key. Entry [i, j] is for the arc i → j, and [i, i] for the node i.

    An arc's field holds 1 + its type, or 0 if there is no arc. Nodes lie above arcs, and the motif
    lies above both, so keys sort by motif, nodes and links.
    """

    shifts: Array
    masks: Array
    node_bits: int
    arc_bits: int
    link_bits: int  # of all arcs together

    @classmethod
    def of(cls, size: int, n_node_types: int, n_link_types: int) -> Layout:
        node_bits, arc_bits = max(n_node_types - 1, 0).bit_length(), n_link_types.bit_length()
        link_bits = size * (size - 1) * arc_bits
        if size * node_bits + link_bits > _KEY_BITS:
            raise LimitError(
                f"{n_node_types:,} types of node and {n_link_types:,} of link are too many for "
                f"motifs of {size} nodes. Merge rare types; `motif_counts` states the limits."
            )
        shifts = np.diag(link_bits + node_bits * np.arange(size)[::-1])
        for place, (i, j) in enumerate(reversed([pair for pair in _PAIRS if pair[1] < size])):
            shifts[j, i], shifts[i, j] = 2 * place * arc_bits, (2 * place + 1) * arc_bits
        masks = np.where(np.eye(size), 2**node_bits - 1, 2**arc_bits - 1)
        return cls(shifts, masks, node_bits, arc_bits, link_bits)

    def field(self, keys: Array, i: int, j: int) -> Array:
        return keys >> self.shifts[i, j] & self.masks[i, j]


def motifs_of(keys: Array) -> Array:
    """Each class's motif, as a position in `Family.motifs`."""
    return keys >> _KEY_BITS


def census(
    network: Network, node_types: Array, link_types: Array, layout: Layout
) -> tuple[Array, Array]:
    """The rising keys of the classes that occur, and their counts."""
    size = len(layout.shifts)
    adjacency = _Adjacency.of(network, node_types, link_types, layout)
    shapes = _shapes(network.directed, size, layout.node_bits, layout.arc_bits)
    degrees = np.diff(adjacency.start)
    kinds = np.minimum(degrees, 2 ** (layout.node_bits + 2 * layout.arc_bits))
    n_lower = adjacency.higher - adjacency.start[:-1]
    steps = kinds**2 * (n_lower if size == 4 else 1) + 10 * degrees
    roots = np.argsort(node_types, kind="stable")
    classes, lock = _Counter.with_room(0), Lock()

    def count(first: int, stop: int) -> None:
        nonlocal classes
        # Nodes of different types share no key, and small tables stay in the processor's cache.
        cuts = np.flatnonzero(np.diff(node_types[roots[first:stop]])) + 1
        for group in np.split(roots[first:stop], cuts if size == 4 else []):
            room = min(steps[group].sum() // 6, 2**17)
            while (found := _count(adjacency, group, layout, room)).is_full():
                room = 4 * found.used[0]
            keys, counts = found.items()
            _canonical(keys, shapes)
            with lock:
                classes = _merged(classes, keys, counts)

    # Long chunks, because each has tables of its own to merge.
    in_chunks(count, steps[roots] // 200, "Counting typed motifs")
    keys, _ = classes.items()
    motifs = motifs_of(keys)
    for n_pairs in range(size * (size - 1) // 2, size - 1, -1):
        rows = np.flatnonzero(shapes.n_pairs[motifs] == n_pairs)
        counts = classes.items(rows)[1] // shapes.copies[motifs[rows]]
        rows, counts = rows[counts > 0], counts[counts > 0]
        for overlooked in shapes.overlooked.T:
            erased = overlooked[motifs[rows]]
            sparser = (keys[rows] & ~erased)[erased > 0]
            _canonical(sparser, shapes)
            _add_all(classes, sparser, -counts[erased > 0])
    counts = classes.items()[1] // shapes.copies[motifs]
    order = np.flatnonzero(counts)
    order = order[np.argsort(keys[order])]
    return keys[order], counts[order]


class _Adjacency(NamedTuple):
    """Compressed rows of neighbours, whichever way the arcs run. Those of lower rank come first."""

    start: Array
    higher: Array  # where each row's neighbours of higher rank start
    neighbour: Array
    arcs: Array  # two fields: the arc to the neighbour, above the arc from it
    rank: Array  # by degree
    types: Array

    @classmethod
    def of(cls, network: Network, nodes: Array, links: Array, layout: Layout) -> _Adjacency:
        n = network.n_nodes
        rows = network.indices, network.indptr.astype(np.int32)  # scipy then keeps to 32 bits
        out = sparse.csr_array((links.astype(np.int32) + 1, *rows), (n, n))
        both = out * 2**layout.arc_bits + out.T
        start, neighbour = both.indptr.astype(np.int64), both.indices.astype(np.int32, copy=False)
        rank = np.diff(start) * n + np.arange(n)
        adjacency = cls(
            start, start[:-1].copy(), neighbour, both.data, rank, nodes.astype(np.int64)
        )
        _put_lower_first(adjacency)
        return adjacency


@_kernel
def _put_lower_first(adjacency: _Adjacency) -> None:
    start, higher, neighbour, arcs, rank, _ = adjacency
    for a in range(len(rank)):
        free = start[a]
        for ab in range(start[a], start[a + 1]):  # without a branch, which would be mispredicted
            neighbour[ab], neighbour[free] = neighbour[free], neighbour[ab]
            arcs[ab], arcs[free] = arcs[free], arcs[ab]
            free += rank[neighbour[free]] < rank[a]
        higher[a] = free


class _Counter(NamedTuple):
    """A hash table from keys to counts, with linear probing. Once full, it drops new keys."""

    cells: Array  # rows of key and count; the key 0 marks a free one
    used: Array  # the number of keys, and then their rows

    @classmethod
    def with_room(cls, n_keys: int) -> _Counter:
        if n_keys > MOST_CLASSES:
            raise LimitError(
                f"These types make too many classes of motifs: the limit is {MOST_CLASSES:,}. "
                "Merge rare types, or take motifs of three nodes."
            )
        room = 2 ** int(max(n_keys, 64) - 1).bit_length()
        return cls(np.zeros((2 * room, 2), np.int64), np.zeros(room + 1, np.int64))

    def is_full(self) -> bool:
        return self.used[0] == len(self.used) - 1

    def items(self, which: Array | slice = slice(None)) -> tuple[Array, Array]:
        keys, counts = self.cells.take(self.used[1 : self.used[0] + 1][which], axis=0).T.copy()
        return keys, counts


@_inlined
def _hash(key: int, cells: Array) -> int:
    return (key ^ key >> 29) * 0x5851F42D4C957F2D >> 36 & len(cells) - 1


@_inlined
def _add(counter: _Counter, key: int, count: int) -> None:
    cells, used = counter
    row = np.uint64(_hash(key, cells))
    while cells[row, 0] != key:
        if cells[row, 0] == 0:
            if used[0] == len(used) - 1:
                return
            used[0] += 1
            cells[row, 0], used[used[0]] = key, row
        else:
            row = np.uint64(np.int64(row) + 1 & len(cells) - 1)
    cells[row, 1] += count


@_kernel
def _add_pairs(found: _Counter, base: int, kinds: _Counter, layout: Layout) -> None:
    """Add each pair of the nodes in `kinds`, in the last two roles, and empty `kinds`.

    A kind is the part of a key that such a node fills in the last role but one.
    """
    cells, used = kinds
    links, step = (1 << layout.link_bits) - 1, 2 * layout.arc_bits * (len(layout.shifts) - 2)
    for i in range(1, used[0] + 1):
        kind, count = cells[used[i], 0], cells[used[i], 1]
        for j in range(i, used[0] + 1):
            other = cells[used[j], 0]
            pairs = count * (count - 1) // 2 if i == j else count * cells[used[j], 1]
            if pairs:
                last = max(kind, other)
                last = (last & ~links) >> layout.node_bits | (last & links) >> step
                _add(found, base | min(kind, other) | last, pairs)
        cells[used[i], 0] = cells[used[i], 1] = 0
    used[0] = 0


@_inlined
def _add_cliques(
    adjacency: _Adjacency, node: int, base: int, parts: Array, found: _Counter, hits: Array
) -> None:
    """Complete a clique with each lower neighbour of its last node that has a part of a key."""
    start, higher, neighbour, arcs, _, _ = adjacency
    n_hits = np.uint64(0)  # unsigned indices need no test, and gathering first needs no branch
    for entry in range(start[node], higher[node]):
        part = parts[np.uint64(neighbour[np.uint64(entry)])]
        hits[n_hits] = part | arcs[np.uint64(entry)]
        n_hits += np.uint64(part != 0)
    for part in hits[:n_hits]:
        _add(found, base | part, 1)


def _count(adjacency: _Adjacency, roots: Array, layout: Layout, room: int) -> _Counter:
    """The keys of what is counted at these nodes, in any order of the roles."""
    found, most = _Counter.with_room(room), np.diff(adjacency.start).max(initial=0)
    kinds, own = _Counter.with_room(2 * most), _Counter.with_room(most)
    marks = np.zeros((3, len(adjacency.rank)), np.int64)
    if len(layout.shifts) == 3:
        _count_triads(adjacency, roots, layout, found, kinds, marks)
    else:
        _count_around_links(adjacency, roots, layout, found, kinds, own, marks)
        paths = np.empty((len(adjacency.arcs) + 1, 3), np.int64)
        _count_squares(adjacency, roots, layout, found, kinds, marks[0], paths)
    return found


@_kernel
def _count_triads(
    adjacency: _Adjacency,
    roots: Array,
    layout: Layout,
    found: _Counter,
    kinds: _Counter,
    marks: Array,
) -> None:
    """Each pair of a's neighbours as if they were not linked, and each triangle once."""
    start, higher, neighbour, arcs, _, types = adjacency
    at, from_a, hits = layout.shifts, marks[0], marks[2]
    for a in roots:
        if found.used[0] == len(found.used) - 1:
            return
        for ab in range(start[a], start[a + 1]):
            b = neighbour[ab]
            _add(kinds, types[b] << at[1, 1] | arcs[ab] << at[1, 0], 1)
            from_a[b] = types[b] << at[2, 2] | arcs[ab] << at[2, 0]
        _add_pairs(found, types[a] << at[0, 0], kinds, layout)
        for ab in range(start[a], higher[a]):
            b = neighbour[ab]
            base = types[a] << at[0, 0] | types[b] << at[1, 1] | arcs[ab] << at[1, 0]
            _add_cliques(adjacency, b, base, from_a, found, hits)
        for ab in range(start[a], start[a + 1]):
            from_a[neighbour[ab]] = 0


@_kernel
def _count_around_links(
    adjacency: _Adjacency,
    roots: Array,
    layout: Layout,
    found: _Counter,
    kinds: _Counter,
    own: _Counter,
    marks: Array,
) -> None:
    """Each pair c, d of a link's neighbours as if they were not linked, and each clique once."""
    start, higher, neighbour, arcs, _, types = adjacency
    at, from_a, from_b, hits = layout.shifts, marks[0], marks[1], marks[2]
    for a in roots:
        for ac in range(start[a], start[a + 1]):
            from_a[neighbour[ac]] = arcs[ac]
            _add(own, types[neighbour[ac]] << at[2, 2] | arcs[ac] << at[2, 0], 1)
        for ab in range(start[a], higher[a]):
            if found.used[0] == len(found.used) - 1:
                return
            b = neighbour[ab]
            base = types[a] << at[0, 0] | types[b] << at[1, 1] | arcs[ab] << at[1, 0]
            # Start from a's kinds, and walk only b's row, which is the shorter.
            for row in own.used[1 : own.used[0] + 1]:
                _add(kinds, own.cells[row, 0], own.cells[row, 1])
            _add(kinds, types[b] << at[2, 2] | arcs[ab] << at[2, 0], -1)
            for bc in range(start[b], start[b + 1]):
                c = neighbour[bc]
                if c != a:
                    kind = types[c] << at[2, 2] | from_a[c] << at[2, 0]
                    _add(kinds, kind | arcs[bc] << at[2, 1], 1)
                    if from_a[c]:
                        _add(kinds, kind, -1)
                        from_b[c] = types[c] << at[3, 3] | from_a[c] << at[3, 0]
                        from_b[c] |= arcs[bc] << at[3, 1]
            _add_pairs(found, base, kinds, layout)
            for bc in range(start[b], higher[b]):
                c = neighbour[bc]
                if from_a[c]:
                    key = base | types[c] << at[2, 2] | from_a[c] << at[2, 0] | arcs[bc] << at[2, 1]
                    _add_cliques(adjacency, c, key, from_b, found, hits)
            for bc in range(start[b], start[b + 1]):
                from_b[neighbour[bc]] = 0
        for ac in range(start[a], start[a + 1]):
            from_a[neighbour[ac]] = 0
        for row in own.used[1 : own.used[0] + 1]:
            own.cells[row, 0] = own.cells[row, 1] = 0
        own.used[0] = 0


@_kernel
def _count_squares(
    adjacency: _Adjacency,
    roots: Array,
    layout: Layout,
    found: _Counter,
    kinds: _Counter,
    latest: Array,
    paths: Array,
) -> None:
    """Each square a–c–b–d once, from its highest node a, as if it had no diagonals.

    The paths a–c–b to each b form a linked list. A row of `paths` is b, c's kind and the next row.
    """
    start, higher, neighbour, arcs, rank, types = adjacency
    at, bits = layout.shifts, layout.arc_bits
    for a in roots:
        if found.used[0] == len(found.used) - 1:
            return
        n_paths = 0
        for ac in range(start[a], higher[a]):
            c = neighbour[ac]
            kind = types[c] << at[2, 2] | arcs[ac] << at[2, 0]
            for cb in range(start[c], start[c + 1]):
                b = neighbour[cb]
                if rank[b] < rank[a]:
                    n_paths += 1
                    back = arcs[cb] >> bits | (arcs[cb] & (1 << bits) - 1) << bits
                    paths[n_paths, 0], paths[n_paths, 1] = b, kind | back << at[2, 1]
                    paths[n_paths, 2], latest[b] = latest[b], n_paths
        for b in paths[1 : n_paths + 1, 0]:
            row, latest[b] = latest[b], 0
            if row and paths[row, 2]:
                while row:
                    _add(kinds, paths[row, 1], 1)
                    row = paths[row, 2]
                _add_pairs(found, types[a] << at[0, 0] | types[b] << at[1, 1], kinds, layout)


class _Shapes(NamedTuple):
    """Tables about the motifs without types. A shape has the bit 4i + j for each arc i → j.

    Tables of fields are padded to four nodes, so that loops over them have a fixed length.
    """

    fields: Array  # each field's shift, its mask, and the bits that it takes if it is an arc's
    first: Array  # by shape: its first row of `orders`
    orders: Array  # a shape and its motif, for each order of its nodes that gives that motif
    shifts: Array  # for each of `orders`: where each of the motif's fields is found
    n_pairs: Array  # by motif: how many pairs are linked
    copies: Array  # by motif: how often the kernels count an instance as itself
    overlooked: Array  # by motif, for each time that they count it as another: the bits left out


@lru_cache(16)
def _shapes(directed: bool, size: int, node_bits: int, arc_bits: int) -> _Shapes:
    layout = Layout.of(size, 2**node_bits, 2**arc_bits - 1)
    shifts, masks = (np.pad(each, (0, 4 - size)) for each in (layout.shifts, layout.masks))
    bits = (masks << shifts) * (1 - np.eye(4, dtype=int))
    motifs = Family(directed, size, mutual=True).motifs.values()
    rows, n_pairs = [], []
    copies, overlooked = np.zeros(len(motifs), int), np.zeros((len(motifs), 9), np.int64)
    for motif, graphlet in enumerate(motifs):
        arcs = graphlet.arcs if directed else graphlet.kinds(directed)
        for order in permutations(range(size)):
            shape = sum(1 << 4 * order[i] + order[j] for i, j in arcs)
            rows.append([shape, motif, *order, 3][:6])
        linked = set(map(frozenset, arcs))
        views = _counted_as(linked, size)
        n_pairs.append(len(linked))
        copies[motif] = views.count(linked)
        for time, view in enumerate(view for view in views if view != linked):
            overlooked[motif, time] = sum(bits[i, j] + bits[j, i] for i, j in linked - view)
    table = np.array([*sorted(rows), [2**16, 0, 0, 0, 0, 0]])  # the last row ends every search
    return _Shapes(
        fields=np.reshape([shifts, masks, bits], (3, 16)),
        first=np.searchsorted(table[:, 0], np.arange(2**16)).astype(np.int16),
        orders=table[:, :2].copy(),
        shifts=shifts[table[:, 2:, None], table[:, None, 2:]].reshape(-1, 16).astype(np.uint8),
        n_pairs=np.array(n_pairs),
        copies=copies,
        overlooked=overlooked[:, overlooked.any(axis=0)],
    )


def _counted_as(linked: set[frozenset[int]], size: int) -> list[set[frozenset[int]]]:
    """The pairs that the kernels see, each time that they count a subgraph with these pairs."""
    nodes = frozenset(range(size))
    pairs = set(map(frozenset, combinations(nodes, 2)))
    if size == 3:
        views = [pairs - {pair} for pair in pairs]
    else:
        views = [pairs - {pair, nodes - pair} for pair in pairs if 0 in pair]  # the squares
        views += [linked - {nodes - pair} for pair in linked]
    views = [view for view in views if view <= linked and set().union(*view) == nodes]
    return [*views, linked] if linked == pairs else views


@_kernel
def _canonical(keys: Array, shapes: _Shapes) -> None:
    """Replace each key by its class's: the least among the orders that give the motif's arcs."""
    fields, orders, shifts = shapes.fields, shapes.orders, shapes.shifts
    for entry in range(len(keys)):
        key, shape, least = keys[entry], 0, 2**63 - 1
        for i in range(16):
            shape |= int(key & fields[2, i] != 0) << i
        row = np.uint64(shapes.first[shape])
        while orders[row, 0] == shape:
            new = orders[row, 1] << _KEY_BITS
            for i in range(16):
                new |= (key >> np.int64(shifts[row, i]) & fields[1, i]) << fields[0, i]
            least, row = min(least, new), row + np.uint64(1)
        keys[entry] = least


def _merged(classes: _Counter, keys: Array, counts: Array) -> _Counter:
    """The counter with these keys added, in a larger table if it needs one."""
    while (done := _add_all(classes, keys, counts)) < len(keys):
        keys, counts, old = keys[done:], counts[done:], classes
        wanted = min(max(len(keys), 4 * old.used[0]), MOST_CLASSES)
        classes = _Counter.with_room(max(wanted, old.used[0] + 1))
        _add_all(classes, *old.items())
    return classes


@_kernel
def _add_all(counter: _Counter, keys: Array, counts: Array) -> int:
    """Say how many were added before the table was full. Subtraction needs no room."""
    for entry in range(len(keys)):
        if counts[entry] > 0 and counter.used[0] == len(counter.used) - 1:
            return entry
        prefetch(counter.cells, 2 * _hash(keys[min(entry + 16, len(keys) - 1)], counter.cells))
        _add(counter, keys[entry], counts[entry])
    return len(keys)
