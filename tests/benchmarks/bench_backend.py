"""The networkx backend against networkx, other backends and igraph, on one core.

Every time includes the conversion from networkx. The backends of nx-parallel and
graphblas-algorithms are timed if they are installed. igraph's `rewire` does less than networkx's
swaps: it counts tries where networkx counts successes, and it may disconnect the graph.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")

import time
from contextlib import suppress
from functools import partial
from importlib.metadata import entry_points
from itertools import chain

import igraph
import networkx as nx
from harness import duration, header, real_graph, row

from nxtrade import Network

nx.config.cache_converted_graphs = False
BACKENDS = []
for point in entry_points(group="networkx.backends"):
    if point.name in ("parallel", "graphblas"):
        try:
            point.load()
            BACKENDS.append(point.name)
        except ImportError:
            print(f"The backend {point.name!r} does not load with networkx {nx.__version__}.")


def quickest(function):
    """The least CPU time of up to five calls, made within about half a second."""
    times = []
    while len(times) < 5 and sum(times) < 0.4:
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def to_igraph(G):
    """Several times as quick as `igraph.Graph.from_networkx`, which copies attributes too."""
    position = {node: i for i, node in enumerate(G)}
    return igraph.Graph(len(G), [(position[u], position[v]) for u, v in G.edges], G.is_directed())


def igraph_reference(g):
    g.rewire(g.ecount())
    return nx.Graph(g.get_edgelist())


def igraph_sigma(g, niter, nrand):
    for copy in chain([g], (g.copy() for _ in range(nrand))):
        copy.rewire(0 if copy is g else niter * g.ecount())
        copy.transitivity_undirected(), copy.average_path_length()


email, trade = real_graph("email-Eu-core"), real_graph("dots-2002")
GRAPHS = {
    "email-Eu-core": email,
    "email-Eu-core, undirected": nx.Graph(email),
    "world trade": trade,
    "world trade, undirected": nx.Graph(trade),
    "Les Misérables": nx.les_miserables_graph(),
}
UNDIRECTED = "email-Eu-core, undirected"
local_clustering = partial(igraph.Graph.transitivity_local_undirected, mode="zero")
SIGMA = {"niter": 2, "nrand": 2}

# The function, the graph, the keywords, and igraph's counterpart.
CALLS = [
    (nx.triadic_census, "email-Eu-core", {}, igraph.Graph.triad_census),
    (nx.triadic_census, "world trade", {}, igraph.Graph.triad_census),
    (nx.clustering, "email-Eu-core", {}, None),
    (nx.clustering, UNDIRECTED, {}, local_clustering),
    (nx.clustering, "world trade", {}, None),
    (nx.clustering, "world trade, undirected", {"weight": "weight"}, None),
    (nx.clustering, "world trade, undirected", {}, local_clustering),
    (nx.triangles, UNDIRECTED, {}, local_clustering),
    (nx.transitivity, UNDIRECTED, {}, igraph.Graph.transitivity_undirected),
    (nx.square_clustering, UNDIRECTED, {}, None),
    (nx.average_neighbor_degree, UNDIRECTED, {}, igraph.Graph.knn),
    (nx.degree_assortativity_coefficient, UNDIRECTED, {}, igraph.Graph.assortativity_degree),
    (
        nx.rich_club_coefficient,
        UNDIRECTED,
        {"Q": 10, "seed": 1},
        lambda g: g.rewire(10 * g.ecount()),
    ),
    (nx.random_reference, UNDIRECTED, {"connectivity": False}, igraph_reference),
    (nx.sigma, "Les Misérables", SIGMA, partial(igraph_sigma, **SIGMA)),
    (nx.community.louvain_communities, UNDIRECTED, {}, igraph.Graph.community_multilevel),
]
if leiden := getattr(nx.community, "leiden_communities", None):
    CALLS += [(leiden, UNDIRECTED, {}, lambda g: g.community_leiden("modularity", n_iterations=-1))]


def measure(function, name, keywords, in_igraph):
    G, times = GRAPHS[name], {}
    for backend in "nxtrade", "networkx", *BACKENDS:
        call = partial(function, **keywords, backend=backend)
        with suppress(NotImplementedError):
            if backend != "networkx":
                call(G)  # loads the code
            times[backend] = quickest(partial(call, G))
    if in_igraph:
        times["igraph"] = quickest(lambda: in_igraph(to_igraph(G)))
    ours = times.pop("nxtrade")
    ratios = [f"{times[each] / ours:.1f}×" if each in times else "" for each in PEERS]
    arguments = ", ".join(f"{key}={value!r}" for key, value in keywords.items())
    row(f"`{function.__name__}({arguments})`", name, duration(ours), *ratios)


PEERS = ["networkx", *BACKENDS, "igraph"]
header("Call", "Graph", "nxtrade", *PEERS)
for each in CALLS:
    measure(*each)

header("Graph", "`Network.from_graph`", "`to_graph`")
for name, G in GRAPHS.items():
    calls = partial(Network.from_graph, G), Network.from_graph(G).to_graph
    row(name, *(duration(quickest(call)) for call in calls))
