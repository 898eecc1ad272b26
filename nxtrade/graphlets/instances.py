"""Where does a motif occur? Its instances, and the number of them at each node."""

from collections.abc import Hashable, Mapping
from itertools import permutations
from numbers import Integral, Real
from operator import attrgetter
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_count
from nxtrade._utils.phrases import some
from nxtrade.catalogue import LETTERS, Family, look_up_motif
from nxtrade.errors import GraphKindError, InputError, LimitError, caution, with_cautions
from nxtrade.graphlets.counts import graphlet_degrees
from nxtrade.graphlets.matching import find_matches
from nxtrade.network import Array, GraphLike, Network, is_igraph, label_index
from nxtrade.network.types import read_node_types, read_typed_links

MOST_INSTANCES = 5_000_000
MOST_ROLES = 6

Wanted = frozenset[tuple[str, Hashable]]  # the attributes of a node or a link of the pattern


@with_cautions
def find_motif(
    G: GraphLike,
    motif: int | str | GraphLike,
    limit: int | None = None,
    *,
    induced: bool = True,
    size: int | None = None,
    links: bool = False,
    weight: str | None = "weight",
) -> pd.DataFrame:
    """List the matches of a motif or a pattern: a row for each, and a column for each role.

    A match gives each role a different node, so that every link of the pattern is a link of the
    graph. Matches that differ only by a symmetry of the pattern are listed once. A symmetry must
    keep the pattern's attributes too.

    Every attribute of the pattern's nodes and edges must have an equal value in the graph. A node
    or an edge without attributes matches any. Links have the types that `Network.from_graph`
    describes: parallel edges of the types "a" and "b" match "a|b" only, and where some weights are
    negative, only the sign of a weight must agree.

    Args:
        G: The graph.
        motif: An id or a name of a motif without types, or a triad's name such as "030T". The
            roles are then a, b, c, ... Or a connected graph of two to six nodes, which are the
            roles.
        limit: Stop after this many matches. They are the first found, not a random sample. By
            default all are listed, up to 5 million.
        induced: Whether the matched nodes must have no other links among them. With False they
            may, and one set of nodes can then match in several ways.
        size: The number of nodes, for the ids 14, 74 and 78. Each is a directed motif of three
            nodes, which is the default, and another of four.
        links: Give a row for each link of each match instead, with `instance`, `link`, `source`
            and `target`, to merge with a table of edges.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.

    Returns:
        A table of node labels with a row for each match.

    See Also:
        `motif_counts` and `motif_participation`: count the instances without listing them.

    Examples:
        >>> G = nx.DiGraph([("crp", "araC"), ("crp", "araB"), ("araC", "araB")])
        >>> find_motif(G, "feed-forward loop").to_dict("records")
        [{'a': 'crp', 'b': 'araC', 'c': 'araB'}]
        >>> find_motif(G, 38, links=True)
           instance  link source target
        0         0  a->b    crp   araC
        1         0  a->c    crp   araB
        2         0  b->c   araC   araB
        >>> G.edges["araC", "araB"]["sign"] = "-"
        >>> pattern = nx.DiGraph([("x", "y"), ("y", "z", {"sign": "-"})])
        >>> find_motif(G, pattern, induced=False).to_dict("records")
        [{'x': 'crp', 'y': 'araC', 'z': 'araB'}]

    References:
        Grochow and Kellis, RECOMB, 92 (2007).
    """
    if limit is not None:
        check_count(limit, "limit")
    named = isinstance(motif, str | Integral)
    pattern = nx.Graph() if named else _as_pattern(motif, size)
    names = dict.fromkeys(name for *_, data in pattern.edges(data=True) for name in data)
    typed = {name: read_typed_links(G, weight, name, complete=False) for name in names}
    # With weight=None, only the reading by signs leaves out edges of weight 0.
    network = min(typed.values() or [Network.from_graph(G, weight)], key=attrgetter("n_links"))
    if named:
        pattern = _named_pattern(motif, network.directed, size)
    elif pattern.is_directed() != network.directed:
        raise GraphKindError("Of the graph and the motif, only one is directed.")

    most = MOST_INSTANCES + 1 if limit is None else min(limit, MOST_INSTANCES + 1)
    found = _matches(network, typed, pattern, induced, most)
    if len(found) > MOST_INSTANCES:
        raise LimitError(
            f"The motif has over {MOST_INSTANCES:,} instances, which is the most that are listed. "
            "Pass limit=1000, or count them at each node with motif_participation."
        )
    if links:
        return _by_link(found, Network.from_graph(pattern, None), network)
    columns = dict(enumerate(map(network.index.take, found.T)))
    table = pd.DataFrame(columns, pd.RangeIndex(len(found), name="instance"), copy=False)
    table.columns = label_index(pattern)
    return table


def motif_participation(
    G: GraphLike, size: int = 3, *, weight: str | None = "weight", n_jobs: int | None = None
) -> pd.DataFrame:
    """Count the instances of each motif that each node belongs to, in any role.

    This is the sum of the node's counts at the motif's orbits, so no instance is listed. To test
    each node, use `compare(G, "rcm", "participation", samples=1000, motif=38)`. That statistic
    takes any id or name of `find_motif` as `motif`. Its default is the feed-forward loop or,
    without direction, the triangle.

    Args:
        G: The graph.
        size: The number of nodes in a motif: 3 or 4, or 5 without direction.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.

    Returns:
        A table of whole numbers, with a row for each node and a column for each motif id. A column
        adds up to `size` times the motif's count.

    See Also:
        `graphlet_degrees`: with `mutual=True`, the counts in each role.
        `find_motif`: the instances themselves.

    Examples:
        >>> motif_participation(nx.DiGraph(["ab", "bc", "ac", "cd"]))[38].to_dict()
        {'a': 1, 'b': 1, 'c': 1, 'd': 0}
    """
    network = Network.from_graph(G, weight)
    orbits = graphlet_degrees(network, size, mutual=True, n_jobs=n_jobs).to_numpy()
    motifs = Family(network.directed, size, mutual=True).motifs
    counts = {id: orbits[:, np.unique(each.orbits)].sum(axis=1) for id, each in motifs.items()}
    return pd.DataFrame(counts, network.index).rename_axis(columns="motif")


def _named_pattern(motif: Any, directed: bool, size: int | None) -> nx.Graph:
    graphlet = look_up_motif(motif, directed, size)
    pattern = nx.empty_graph(LETTERS[: graphlet.size], nx.DiGraph if directed else nx.Graph)
    pattern.add_edges_from((LETTERS[tail], LETTERS[head]) for tail, head in graphlet.arcs)
    return pattern


def _as_pattern(motif: Any, size: int | None) -> nx.Graph:
    """The pattern as a networkx graph with all its attributes."""
    pattern = motif
    if is_igraph(motif):
        pattern = nx.create_empty_copy(Network.from_graph(motif, None).to_graph())
        roles = list(pattern)
        pattern.add_edges_from((roles[e.source], roles[e.target], e.attributes()) for e in motif.es)
    elif not isinstance(motif, nx.Graph):
        pattern = Network.from_graph(motif).to_graph()
    if not 2 <= len(pattern) <= MOST_ROLES:
        raise LimitError(f"A pattern has 2 to {MOST_ROLES} nodes, and this has {len(pattern):,}.")
    if size not in (None, len(pattern)):
        raise InputError(f"The pattern has {len(pattern)} nodes, so size cannot be {size}.")
    if not nx.is_connected(pattern.to_undirected(as_view=True)):
        raise InputError("A motif is connected, and this one falls into parts.")
    if nx.number_of_selfloops(pattern):
        raise InputError("Self-loops are left out of every graph, so a pattern cannot have one.")
    return pattern


def _matches(
    network: Network, typed: Mapping[str, Network], pattern: nx.Graph, induced: bool, most: int
) -> Array:
    """The matches as node positions. `typed` has the network with each attribute as link types."""
    roles, arcs = range(len(pattern)), _wanted_of_arcs(pattern, typed)
    of_roles = [{k: x for k, x in data.items() if x is not None} for data in pattern.nodes.values()]
    allowed = np.ones((len(roles), network.n_nodes), bool)
    for name in dict.fromkeys(name for data in of_roles for name in data):
        types = read_node_types(network, name, complete=False)
        for role in (role for role in roles if name in of_roles[role]):
            allowed[role] &= _have(types, name, of_roles[role][name], "node")

    # Bit 0 marks every link, and each further bit the links with one set of wanted attributes.
    kinds = list(dict.fromkeys([frozenset(), *arcs.values()]))
    bits = np.full(len(network.indices), (1 << len(kinds)) - 1)
    for bit, wanted in enumerate(kinds):
        for name, value in wanted:
            other = typed[name]
            have = _have(other.link_types, name, value, "link")
            if other is not network:
                have = have[other.places(*network.arcs())]
            bits[~have] &= ~(1 << bit)

    symmetries = (
        new
        for new in permutations(roles)
        if all(arcs.get((new[i], new[j])) == wanted for (i, j), wanted in arcs.items())
        and all(of_roles[new[role]] == of_roles[role] for role in roles)
    )
    needed = {arc: 1 << kinds.index(wanted) for arc, wanted in arcs.items()}
    return find_matches(network, bits, needed, allowed, induced, symmetries, most)


def _wanted_of_arcs(pattern: nx.Graph, typed: Mapping[str, Network]) -> dict[Any, Wanted]:
    """The attributes of each arc of the pattern, as the graph's types would hold them."""
    roles = list(pattern)
    ends = ((roles.index(u), roles.index(v)) for u in roles for v in pattern[u])
    arcs: dict[Any, Wanted] = dict.fromkeys(ends, frozenset())
    for name, network in typed.items():
        own: Any = read_typed_links(pattern, None, name, complete=False)
        if name == "weight" and not network.weighted and own.link_types.labels == (1,):
            continue  # a link without a weight weighs 1
        signs = network.link_types and network.link_types.of_weights
        for *arc, value in zip(*own.arcs(), own.link_types.tolist(), strict=True):
            if signs and isinstance(value, Real):
                value = int(np.sign(float(value)))
            if value is not None:
                arcs[tuple(arc)] |= {(name, value)}
    return arcs


def _have(types: Any, name: str, value: Any, what: str) -> Array:
    """Which nodes or links have this value. If none has, the cause is most likely a misspelling."""
    if types.labels == (None,):
        raise InputError(f"The pattern has the attribute {name!r}, but no {what} of the graph has.")
    if value not in types.labels:
        known = some(map(repr, types.labels), 8)
        caution(f"No {what} has {name}={value!r}, so nothing matches. The values are: {known}.")
    return types.codes == (types.labels.index(value) if value in types.labels else -1)


def _by_link(found: Array, shape: Network, network: Network) -> pd.DataFrame:
    """An undirected link runs from its earlier node, as networkx lists it."""
    arcs = np.column_stack(shape.links()[:2])
    ends = found[:, arcs].reshape(-1, 2)
    sources, targets = (ends if network.directed else np.sort(ends)).T
    arrow = "->" if network.directed else "-"
    names = [f"{shape.nodes[tail]}{arrow}{shape.nodes[head]}" for tail, head in arcs]
    return pd.DataFrame(
        {
            "instance": np.repeat(np.arange(len(found)), len(names)),
            "link": names * len(found),
            "source": network.index.take(sources),
            "target": network.index.take(targets),
        }
    )
