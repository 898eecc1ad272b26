"""What role does each node or link play? Counts of orbits, graphlets and motifs."""

from typing import Any

import pandas as pd

from nxtrade.catalogue import Family
from nxtrade.errors import InputError
from nxtrade.graphlets.typed_motifs import TypedMotifs, has_types
from nxtrade.kit import count_motifs, count_orbits, count_totals, expect_orbits, orbit_correlations
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike, Network, NodeAttr
from nxtrade.nulls.ensemble import Ensemble


def graphlet_degrees(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """How often each node is at each orbit: 129 for a directed graph, 15 for an undirected one.

    A graphlet is a small connected induced subgraph, and an orbit is a class of its nodes that its
    symmetries map to one another. By default, a mutual pair counts once in each direction.

    The default counter does not list graphlets. It orders the nodes by degree, and gives each
    linked pair a kind: out, in or mutual. It then counts paths, stars, four-cycles, paws, diamonds
    and cliques at each node, by the kinds of their links, whether or not they are induced:

    1. It counts the triangles at each node and each link.
    2. It counts four-cycles as pairs of wedges. It skips the wedges whose middle has the highest
       degree, so hubs are cheap.
    3. It gets the other shapes as products of degrees and triangle counts, and cliques from
       bitsets.

    Each orbit count is a fixed linear function of these sums, which is derived from the catalogue
    by inclusion and exclusion. There are about 1,700 sums for each node, 242 if the graph has no
    mutual pairs, and 15 if it is undirected. Memory is proportional to nodes plus links. The
    bitsets add up to three bits for each pair of a node's higher neighbours, which matters only in
    large dense graphs. To check a result, `counter="enumeration"` follows the definition literally,
    but slowly.

    Args:
        G: The graph.
        size: The number of nodes in the largest graphlets: 2, 3 or 4. Size 5 gives the 73 orbits
            of an undirected graph.
        counter: A name in `registry.graphlet_counters`; by default one that has these orbits.
        mutual: Keep mutual pairs apart, as motifs do: 730 directed orbits, or 33 at size 3.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The options of the counter.

    Returns:
        A table of whole numbers, with a row for each node and a column for each orbit. A row is the
        node's graphlet degree vector.

    See Also:
        `graphlet_counts`: the totals of the whole graph.
        `edge_graphlet_degrees`: the same for links.
        `expected_graphlet_degrees`: what a null model expects.

    Examples:
        >>> import networkx as nx
        >>> graphlet_degrees(nx.DiGraph(["ab", "bc"]), size=3).iloc[:, :5]
        orbit  0  1  2  3  4
        node
        a      1  0  1  0  0
        b      1  1  0  1  0
        c      0  1  0  0  1

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    network = Network.from_graph(G, weight)
    with thread_limit(n_jobs):
        counts = count_orbits(network, size, counter, mutual=mutual, **options)
    columns = orbit_index(Family(network.directed, size, mutual))
    return pd.DataFrame(counts, network.index, columns, copy=False)


def graphlet_counts(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.Series:
    """How often each graphlet occurs as an induced subgraph.

    The arguments are those of `graphlet_degrees`.

    Returns:
        The counts, indexed by the graphlet's number. Graphlet 0 is a single link.

    See Also:
        `graphlet_degrees`: the counts at each node.
        `motif_counts`: the subgraphs of one size, with mutual pairs kept apart.

    Examples:
        >>> import networkx as nx
        >>> graphlet_counts(nx.complete_graph(4), size=3).tolist()
        [6, 0, 4]

    References:
        Pržulj, Corneil and Jurisica, Bioinformatics 20, 3508 (2004).
    """
    network = Network.from_graph(G, weight)
    with thread_limit(n_jobs):
        counts = count_totals(network, size, counter, mutual=mutual, **options)
    return pd.Series(counts, name="count").rename_axis("graphlet")


def graphlet_correlations(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    mutual: bool = False,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The graphlet correlation matrix: Spearman correlations between orbits, over the nodes.

    A row of ones is added to the counts, so that an unused orbit has a correlation. The arguments
    are those of `graphlet_degrees`.

    Returns:
        A symmetric table of orbits by orbits.

    See Also:
        `distance`: "dgcd13" and "gcd11" compare these matrices between graphs.

    References:
        Yaveroğlu and others, Sci. Rep. 4, 4547 (2014).
    """
    counts = graphlet_degrees(
        G, size, counter, mutual=mutual, weight=weight, n_jobs=n_jobs, **options
    )
    return pd.DataFrame(orbit_correlations(counts.to_numpy()), counts.columns, counts.columns)


def orbit_index(family: Family) -> pd.Index:
    """The columns of a table of counts. Their name tells the numberings apart."""
    name = "edge_orbit" if family.edges else "mutual_orbit" if family.mutual else "orbit"
    return pd.RangeIndex(family.n_orbits, name=name)


def edge_graphlet_degrees(
    G: GraphLike,
    size: int = 4,
    counter: str | None = None,
    *,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """How often each link is at each edge orbit, indexed by (source, target).

    An undirected graph has ORCA's 12 orbits, and each link is listed once, from its earlier node.
    A directed edge orbit is a class of arcs of one of the 40 graphlets, and orbit 0 is the arc
    itself. A mutual pair counts once in each direction, and has a row for each.

    The counter works like that of `graphlet_degrees`, but takes its sums around each link. A hub
    costs no more than its links do. A row of the directed table takes 1 kB.

    Args:
        G: The graph.
        size: The number of nodes in the largest graphlets: 3 or 4.
        counter: A name in `registry.graphlet_counters`; by default one that has these orbits.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The options of the counter.

    Returns:
        A table of whole numbers, with a row for each link and a column for each edge orbit.

    See Also:
        `graphlet_degrees`: the same for nodes.

    Examples:
        >>> import networkx as nx
        >>> edge_graphlet_degrees(nx.Graph(["ab", "bc", "ca", "cd"]), size=3).loc["c", "d"].tolist()
        [2, 0]
    """
    network = Network.from_graph(G, weight)
    with thread_limit(n_jobs):
        counts = count_orbits(network, size, counter, edges=True, **options)
    links = pd.MultiIndex([network.index] * 2, network.links()[:2], names=["source", "target"])
    columns = orbit_index(Family(network.directed, size, edges=True))
    return pd.DataFrame(counts, links, columns, copy=False)


def expected_graphlet_degrees(
    ensemble: Ensemble, size: int = 4, *, mutual: bool = False, n_jobs: int | None = None
) -> pd.DataFrame:
    """Each node's exact expected count at each orbit, in the layout of `graphlet_degrees`.

    It is the sum, over all placements of the graphlet, of the product of the probabilities that
    each pair is linked, or not linked, as in the graphlet. The sum takes twelve n × n matrix
    products for each class of nodes, or 28 with `mutual=True`, so time grows as n⁴.

    Args:
        ensemble: A fitted model whose pairs are independent, from `fit`. It may have up to 500
            nodes, or 5,000 with `size=3`.
        size: The number of nodes in the largest graphlets: 2, 3 or 4.
        mutual: Keep mutual pairs apart, as motifs do.
        n_jobs: The number of cores; by default all.

    Returns:
        A table with a row for each node and a column for each orbit.

    See Also:
        `graphlet_degrees`: the observed counts.

    Examples:
        >>> import networkx as nx, nxtrade as nt
        >>> ensemble = nt.fit(nx.cycle_graph(4, nx.DiGraph))
        >>> expected_graphlet_degrees(ensemble)[9].round(4).tolist()  # in a cyclic triangle
        [0.2222, 0.2222, 0.2222, 0.2222]
    """
    if not isinstance(ensemble, Ensemble):
        raise InputError("Expected counts come from a fitted model: pass fit(G), not G.")
    with thread_limit(n_jobs):
        counts = expect_orbits(ensemble.expectation(), size, mutual=mutual)
    columns = orbit_index(Family(ensemble.network.directed, size, mutual))
    return pd.DataFrame(counts, ensemble.network.index, columns)


def motif_counts(
    G: GraphLike,
    size: int = 3,
    counter: str | None = None,
    *,
    node_attr: NodeAttr = None,
    edge_attr: str | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.Series:
    """How many sets of `size` nodes induce each connected graph, by mfinder's id.

    A mutual pair is a kind of link of its own, so a directed graph has 13 classes of three nodes
    and 199 of four. An undirected one has 2, 6 and, of five nodes, 21.

    With types, two subgraphs are in one class only if the types of their nodes and links match
    too. The classes of a motif add up to its count without types. The sides of a two-mode graph
    count as types, unless `size` is 5 or a `counter` is named.

    Args:
        G: The graph.
        size: The number of nodes in a motif: 3 or 4, or 5 without direction.
        counter: A name in `registry.graphlet_counters`; by default one that has these motifs.
        node_attr: The types of the nodes: an attribute's name, or a mapping or Series by node.
        edge_attr: The edge attribute with the types of the links. "sign" also takes the signs of
            the weights, if some are negative. See `Network.from_graph`.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.
        **options: The options of the counter.

    Returns:
        The counts, indexed by the motif's id. With types, there is a row for each class that
        occurs, indexed by (motif, nodes, links). `nodes` and `links` are text, such as
        "a: TF, b: TF, c: gene" and "a->b: +, a->c: -, b->c: +". The letters are the columns of
        `find_motif`. Where a motif's symmetry allows a choice, the types stand in sorted order.

    Raises:
        LimitError: If there are too many types, or over 8 million classes. With 3 nodes, 1,024
            node types and 15 link types fit, or 64 and 63. With 4 nodes, 1,024 and 1 fit, or 128
            and 3, or 16 and 7, or 2 and 15. Each side of a two-mode graph takes half of them.

    See Also:
        `motifs`: test the counts against a null model.
        `find_motif`: list the instances of one motif.

    Examples:
        >>> import networkx as nx
        >>> counts = motif_counts(nx.DiGraph(["ab", "bc", "ac", "cd"]))
        >>> counts[counts > 0].to_dict()  # two chains and a feed-forward loop
        {12: 2, 38: 1}
        >>> signed = nx.DiGraph([("x", "y", {"weight": 2}), ("y", "z", {"weight": -1})])
        >>> motif_counts(signed, edge_attr="sign").to_dict()
        {(12, 'a, b, c', 'a->c: -, b->a: +'): 1}

    References:
        Milo, Shen-Orr, Itzkovitz, Kashtan, Chklovskii and Alon, Science 298, 824 (2002).
    """
    network = Network.from_graph(G, weight, node_attr, edge_attr)
    if counter is not None or options:
        if network.node_types or network.link_types:
            raise InputError("Typed motifs are counted in one way, without a counter or options.")
    elif has_types(network, size):
        classes = TypedMotifs.of(network, size)
        with thread_limit(n_jobs):
            keys, counts = classes.count(network)
        return pd.Series(counts, classes.index(keys), name="count")
    with thread_limit(n_jobs):
        counts = count_motifs(network, size, counter, **options)
    ids = list(Family(network.directed, size, mutual=True).motifs)
    return pd.Series(counts, pd.Index(ids, name="motif"), name="count")
