"""Where does a motif occur? It is found by extending many partial matches at a time."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from numbers import Integral

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_count
from nxtrade.catalogue import LETTERS, Family, Graphlet, automorphisms, motif_id, named_motifs
from nxtrade.errors import GraphKindError, InputError, LimitError, UnknownNameError
from nxtrade.kit import count_motifs
from nxtrade.network import Array, GraphLike, Network, label_index

MOST_INSTANCES = 5_000_000


def find_motif(
    G: GraphLike,
    motif: int | str | GraphLike,
    limit: int | None = None,
    *,
    size: int | None = None,
    links: bool = False,
    weight: str | None = "weight",
) -> pd.DataFrame:
    """The sets of nodes that induce a motif: a row for each, and a column for each role.

    Args:
        G: The graph.
        motif: An id or a name from the table of `motifs`, whose roles are a, b, c, ...; or a
            small connected graph, whose nodes are the roles.
        limit: Stop after this many instances. They are the first found, not a random sample. By
            default all are listed, up to 5 million.
        size: The number of nodes, for the ids 14, 74 and 78. Each is a directed motif of three
            nodes, which is the default, and another of four.
        links: Give a row for each link of each instance instead, with `instance`, `link`,
            `source` and `target`, to merge with a table of edges.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.

    Returns:
        A table of node labels with a row for each instance. Each set of nodes appears once.

    See Also:
        `motif_counts`: count the instances without listing them.

    Examples:
        >>> import networkx as nx
        >>> G = nx.DiGraph([("crp", "araC"), ("crp", "araB"), ("araC", "araB")])
        >>> find_motif(G, "feed-forward loop").to_dict("records")
        [{'a': 'crp', 'b': 'araC', 'c': 'araB'}]
        >>> find_motif(G, 38, links=True)
           instance  link source target
        0         0  a->b    crp   araC
        1         0  a->c    crp   araB
        2         0  b->c   araC   araB
    """
    network = Network.from_graph(G, weight)
    if limit is not None:
        check_count(limit, "limit")
    graphlet, roles = _pattern(motif, network.directed, size)
    ids = list(Family(network.directed, graphlet.size, mutual=True).motifs)
    total = count_motifs(network, graphlet.size)[
        ids.index(motif_id(graphlet.arcs, network.directed))
    ]
    wanted = total if limit is None else min(total, limit)
    if wanted > MOST_INSTANCES:
        raise LimitError(
            f"The motif has {total:,} instances, and at most {MOST_INSTANCES:,} are listed. Pass "
            "limit=1000, or count them at each node with graphlet_degrees(G, mutual=True)."
        )
    found = _first(matches(network, graphlet), wanted, graphlet.size)
    if links:
        return _by_link(found, graphlet, roles, network)
    table = pd.DataFrame(dict(enumerate(map(network.index.take, found.T))))
    return table.set_axis(label_index(roles), axis=1).rename_axis("instance")


def _pattern(
    motif: int | str | GraphLike, directed: bool, size: int | None
) -> tuple[Graphlet, Sequence[Hashable]]:
    """The motif's shape, and the names of its roles."""
    if not isinstance(motif, str | Integral):
        return _drawn(Network.from_graph(motif, weight=None), directed)
    named = {
        name: each for name, each in named_motifs(directed).items() if size in (None, each.size)
    }
    for name, graphlet in named.items():
        if _plain(str(motif)) in (_plain(name), str(motif_id(graphlet.arcs, directed))):
            return graphlet, LETTERS[: graphlet.size]
    kind = "directed" if directed else "undirected"
    if isinstance(motif, str) and not motif.isdecimal():
        raise UnknownNameError.among(named, motif, f"{kind} motif")
    raise InputError(
        f"No {kind} motif{f' of {size} nodes' if size else ''} has the id {motif}. "
        "motif_counts(G, size) lists the ids."
    )


def _plain(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())


def _drawn(pattern: Network, directed: bool) -> tuple[Graphlet, Sequence[Hashable]]:
    if pattern.directed != directed:
        raise GraphKindError("Of the graph and the motif, only one is directed.")
    classes = Family(directed, pattern.n_nodes, mutual=True).motifs
    arcs = zip(*(ends.tolist() for ends in pattern.arcs()), strict=True)
    once = tuple((tail, head) for tail, head in arcs if directed or tail < head)
    linked = {node for arc in once for node in arc}
    if len(linked) < pattern.n_nodes or motif_id(once, directed) not in classes:
        raise InputError("A motif is connected, and this one falls into parts.")
    return Graphlet(0, once, (0,) * pattern.n_nodes), pattern.nodes


def _first(blocks: Iterator[Array], wanted: int, size: int) -> Array:
    found, n_found = np.empty((wanted, size), np.intp), 0
    while n_found < wanted:
        block = next(blocks)[: wanted - n_found]
        found[n_found : n_found + len(block)] = block
        n_found += len(block)
    return found


def _by_link(
    found: Array, graphlet: Graphlet, roles: Sequence[Hashable], network: Network
) -> pd.DataFrame:
    """An undirected link runs from its earlier node, as networkx lists it."""
    ends = found[:, graphlet.arcs].reshape(-1, 2)
    sources, targets = (ends if network.directed else np.sort(ends)).T
    arrow = "->" if network.directed else "-"
    names = [f"{roles[tail]}{arrow}{roles[head]}" for tail, head in graphlet.arcs]
    return pd.DataFrame(
        {
            "instance": np.repeat(np.arange(len(found)), len(names)),
            "link": names * len(found),
            "source": network.index.take(sources),
            "target": network.index.take(targets),
        }
    )


_CANDIDATES_AT_ONCE = 200_000


def matches(network: Network, graphlet: Graphlet) -> Iterator[Array]:
    """Each copy once, in blocks with a row of node positions for each."""
    n, arcs = network.n_nodes, network.to_matrix().astype(np.int8)
    # The kinds of `Graphlet.kinds`, and a row of neighbours for each kind and node.
    pairs = (arcs + 2 * arcs.T if network.directed else arcs).sorted_indices()
    listed = pairs.tocoo()
    rows = listed.data.astype(np.int64) * n + listed.row
    neighbours = listed.col[np.argsort(rows, kind="stable")]
    start = np.append(0, np.cumsum(np.bincount(rows, minlength=4 * n)))

    kinds, order = graphlet.kinds(network.directed), _search_order(graphlet)
    rising = _rising_pairs(graphlet, order, network.directed)

    def extend(partial: Array) -> Iterator[Array]:
        placed = order[: partial.shape[1]]
        if len(placed) == graphlet.size:
            yield partial[:, np.argsort(order)]
            return
        role = order[len(placed)]
        needed = np.array([kinds.get((other, role), 0) for other in placed])
        # Candidates come from the shortest list that they must be in.
        lists = (needed * n + partial)[:, needed > 0]
        shortest = lists[np.arange(len(lists)), (start[lists + 1] - start[lists]).argmin(axis=1)]
        for owner, entry in _entries(start[shortest], start[shortest + 1]):
            new = neighbours[entry]
            for column, other in enumerate(placed):
                old = partial[owner, column]
                keep = old < new if (other, role) in rising else old != new
                if keep.any():
                    keep[keep] = pairs[old[keep], new[keep]] == needed[column]
                owner, new = owner[keep], new[keep]
            yield from extend(np.column_stack([partial[owner], new]))

    return extend(np.arange(n)[:, None])


def _entries(first: Array, stop: Array) -> Iterator[tuple[Array, Array]]:
    """The entries of the ranges first[i]:stop[i], each with its i, a few ranges at a time."""
    lengths = stop - first
    before = np.cumsum(lengths) - lengths
    cuts = np.flatnonzero(np.diff(before // _CANDIDATES_AT_ONCE, prepend=-1))
    for low, high in pairwise([*cuts, len(first)]):
        owner = np.repeat(np.arange(low, high), lengths[low:high])
        yield owner, np.arange(len(owner)) + before[low] - before[owner] + first[owner]


def _search_order(graphlet: Graphlet) -> list[int]:
    """Next comes the node with most arcs to those already placed, and then with most in all."""
    order: list[int] = []

    def ties(node: int) -> tuple[int, int]:
        others = [tail + head - node for tail, head in graphlet.arcs if node in (tail, head)]
        return sum(other in order for other in others), len(others)

    while len(order) < graphlet.size:
        order.append(max((node for node in range(graphlet.size) if node not in order), key=ties))
    return order


def _rising_pairs(graphlet: Graphlet, order: list[int], directed: bool) -> set[tuple[int, int]]:
    """Symmetry breaking: pairs of roles whose nodes must be in rising order.

    Each copy is then found once (Grochow and Kellis, 2007).
    """
    pairs, left = set(), list(automorphisms(graphlet, directed))
    for role in order:
        pairs |= {(role, each[role]) for each in left if each[role] != role}
        left = [each for each in left if each[role] == role]
    return pairs
