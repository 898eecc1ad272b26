"""`compare` with types, under their chain and under shuffle, and with connected samples."""

from functools import cache, partial

import networkx as nx
import numpy as np
import real
from harness import Row, departs
from rows_significance import PULL, SPARSE, by_degrees, communities, compared
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from nxtrade.errors import InputError
from nxtrade.kit import Entry

SAMPLES = 39


class Measure:
    def __init__(self, function):
        self.observed = function


def statistic(function):
    """A function of a `Network`, which is far quicker than one of a networkx graph."""
    return Entry(function.__name__, Measure(function), labels=("value",))


def signs_of(network):
    signs = np.array(network.link_types.tolist(), float)
    return sparse.csr_array((signs, network.indices, network.indptr), (network.n_nodes,) * 2)


def coherence(network):
    """Coherent feed-forward loops, less incoherent ones."""
    signs = signs_of(network)
    return ((signs @ signs) * signs).sum()


def like_links(network):
    sources, targets = (network.node_types.codes[end] for end in network.arcs())
    return np.sum(sources == targets)


def like_loops(network):
    """Feed-forward loops whose nodes all have one type."""
    sources, targets = (network.node_types.codes[end] for end in network.arcs())
    within = network.keeping(sources == targets).to_matrix()
    return ((within @ within) * within).sum()


def path_length(network):
    return shortest_path(network.to_matrix(), directed=False, unweighted=True).mean()


def with_signs(G, rng, planted):
    """Each source has its own share of positive links. The plant makes some loops coherent."""
    G = nx.DiGraph(G.edges)
    shares = dict(zip(G, rng.beta(2, 2, len(G)), strict=True))
    for source, _, data in G.edges(data=True):
        data["sign"] = 1 if rng.random() < shares[source] else -1
    for a, b in G.edges if planted else ():
        for c in G[a].keys() & G[b].keys():
            if rng.random() < 0.3:
                G[a][c]["sign"] = G[a][b]["sign"] * G[b][c]["sign"]
    return G


def simulated(rng):
    return by_degrees(rng, (80, -3.0))


def with_degrees_of(name, rng):
    """Independent arcs, since the real ones have more loops than any chain of degrees."""
    G = real.network(name)
    out, into = (np.array([k for _, k in degrees]) for degrees in (G.out_degree, G.in_degree))
    odds = np.outer(out, into) / out.sum()
    np.fill_diagonal(odds, 0)
    return nx.DiGraph(np.argwhere(rng.random(odds.shape) < odds / (1 + odds)).tolist())


def signed(make, model, rng, planted):
    G = with_signs(make(rng), rng, planted)
    try:
        return departs(compared(G, model, statistic(coherence), rng, SAMPLES, edge_attr="sign").p)
    except InputError as error:  # shuffle asks which end to keep, and gives no verdict
        if "explain 'sign' better" not in str(error):
            raise
        return departs([])


def shuffled_cells(rng, planted):
    G = real.network("celegans")
    cells = dict(zip(G, rng.integers(4, size=len(G)).tolist(), strict=True))
    for node in list(G)[:: 3 if planted else len(G)][1:]:
        cells[node] = cells[rng.choice(list(nx.all_neighbors(G, node)))]
    options = {"node_attr": cells, "weight": None}
    return departs(compared(G, "shuffle", statistic(like_links), rng, SAMPLES, **options).p)


def kept_cells(rng, planted):
    """Types go with links in both cases, so only a chain that keeps their mixing holds its size."""
    G = real.network("celegans") if planted else by_degrees(rng, (80, -3.0), communities(80, PULL))
    cells = {node: i % 4 for i, node in enumerate(G)}
    options = {"node_attr": cells, "weight": None}
    return departs(compared(G, None, statistic(like_loops), rng, SAMPLES, **options).p)


@cache
def real_odds():
    """Of the links among the first 120 neurons, which are few enough for all paths."""
    G = nx.Graph(real.network("celegans"))
    degrees = np.array([k for _, k in sorted(G.subgraph(list(G)[:120]).degree)])
    return np.log(np.outer(degrees, degrees).clip(1) / degrees.sum() / 3)


def connected(placebo, rng, planted):
    """The largest component, as a user would take it."""
    if placebo:
        log_odds = real_odds() + communities(120, 2 * PULL * planted)
        G = nx.Graph(np.argwhere(np.triu(log_odds + rng.logistic(size=(120, 120)) > 0, 1)).tolist())
    else:
        G = by_degrees(rng, SPARSE, communities(80, 2 * PULL * planted), directed=False)
    G = G.subgraph(max(nx.connected_components(G), key=len))
    return departs(compared(G, None, statistic(path_length), rng, SAMPLES, connected=True).p)


SIGNS, COHERENT = "random signs in shares that differ by source", "30% of the loops made coherent"
LOOPS, PATHS = "Coherent less incoherent loops", "Mean path length, with connected samples"
GROUPS = "4 groups, with 16 times the odds within"
ROWS = [
    Row(
        f"{LOOPS}, under shuffle",
        f"directed graphs, with {SIGNS}",
        COHERENT,
        partial(signed, simulated, "shuffle"),
        120,
        may_be_low=True,
    ),
    Row(
        f"{LOOPS}, under shuffle",
        f"C. elegans, with {SIGNS}",
        COHERENT,
        partial(signed, lambda rng: real.network("celegans"), "shuffle"),
        100,
        placebo=True,
    ),
    Row(
        "Links within a type, under shuffle",
        "C. elegans, with 4 random types",
        "a third of the nodes take a neighbour's type",
        shuffled_cells,
        200,
        placebo=True,
    ),
    Row(
        f"{LOOPS}, with signs kept",
        f"the degrees of C. elegans, with independent arcs and {SIGNS}",
        COHERENT,
        partial(signed, partial(with_degrees_of, "celegans"), None),
        100,
        placebo=True,
    ),
    Row(
        "Loops within a type, with node types kept",
        "directed graphs, with 4 times the odds within each of 4 types",
        "the real arcs of C. elegans",
        kept_cells,
        120,
        may_be_low=True,
    ),
    Row(
        PATHS,
        "the largest component of sparse graphs",
        GROUPS,
        partial(connected, False),
        100,
        may_be_low=True,
    ),
    Row(
        PATHS,
        "a third of the degrees of C. elegans, with independent links",
        GROUPS,
        partial(connected, True),
        100,
        placebo=True,
    ),
]
