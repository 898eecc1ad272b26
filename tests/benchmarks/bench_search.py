"""`find_motif` beside igraph's two matchers and grandiso, on one core. The matches must agree.

The peers list each match once for each of the pattern's symmetries, so the patterns have none.
igraph gets a graph of its own, and its time is that of the quicker of LAD and VF2.
"""

from functools import partial
from importlib.util import find_spec

import igraph
import networkx as nx
import pandas as pd
from harness import best, duration, header, real_file, real_graph, row, timed

import nxtrade as nt


def larva():
    G = nx.read_edgelist(
        real_file("networks/larva_edges.txt.gz"), "#", None, nx.DiGraph, data=False
    )
    cells = pd.read_csv(real_file("networks/larva_nodes.csv"), dtype=str, index_col="node")
    nx.set_node_attributes(G, cells["cell_type"].to_dict(), "cell_type")
    return G


def by_igraph(G, pattern):
    graph, shape = map(igraph.Graph.from_networkx, (G, pattern))
    lad = partial(graph.get_subisomorphisms_lad, shape)
    vf2 = partial(graph.get_subisomorphisms_vf2, shape)
    if "cell_type" in shape.vs.attributes():
        types, wanted = graph.vs["cell_type"], shape.vs["cell_type"]
        lad = partial(lad, [[i for i, x in enumerate(types) if x == each] for each in wanted])
        codes = pd.factorize(pd.Series(types + wanted))[0].tolist()
        vf2 = partial(vf2, color1=codes[: len(types)], color2=codes[len(types) :])
    return min(timed(lad), timed(vf2), key=lambda run: run[0])


def by_grandiso(G, pattern):
    from grandiso import find_motifs

    return timed(partial(find_motifs, pattern, G))


def compare(work, G, pattern):
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    find = partial(nt.find_motif, motif=pattern, induced=False, weight=None)
    network = nt.Network.from_graph(G, weight=None)
    (ours, found), (from_networkx, _) = best(partial(find, network)), best(partial(find, G))
    for peer, run in ("igraph", by_igraph), ("grandiso", by_grandiso):
        if find_spec(peer):
            theirs, matches = run(G, pattern)
            assert len(matches) == len(found), f"{work}: {peer} finds {len(matches)} matches."
            times = ours, from_networkx
            cells = [cell for each in times for cell in (duration(each), f"{theirs / each:,.0f}×")]
            row(f"{work}: {len(found):,}", peer, duration(theirs), *cells)


if __name__ == "__main__":
    header("Matches", "Peer", "Its time", "From a `Network`", "Ratio", "From networkx", "Ratio")
    loop = nx.DiGraph(["ab", "bc", "ac"])
    compare("Feed-forward loops, E. coli", real_graph("E. coli"), loop)
    compare("Feed-forward loops, C. elegans", real_graph("C. elegans"), loop)
    compare(
        "Two joined loops, C. elegans",
        real_graph("C. elegans"),
        nx.DiGraph([*loop.edges, "bd", "cd"]),
    )
    chain = nx.path_graph(["PNs", "KCs", "MBONs"], nx.DiGraph)
    nx.set_node_attributes(chain, {role: role for role in chain}, "cell_type")
    compare("PNs → KCs → MBONs, larva", larva(), chain)
