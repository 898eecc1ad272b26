"""Samples with exact degrees, on one core: against igraph's `rewire`, and against release 0.1.

NXTRADE_RELEASED names a checkout of that release. Without it, that row is skipped.
"""

import json
import os
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import best, duration, header, in_fresh_process, real_graph, row, timed

import nxtrade as nt

SAMPLES = 300


def seconds_for_clustering(network):
    def compare(samples):
        return nt.compare(network, "rewiring", "clustering_tot", samples, seed=1, n_jobs=1)

    with warnings.catch_warnings(action="ignore"):
        compare(2)
        return min(timed(lambda: compare(SAMPLES))[0] for _ in range(2))


def against_the_release():
    if not (released := os.environ.get("NXTRADE_RELEASED")):
        print("NXTRADE_RELEASED is not set, so the release is skipped.")
        return
    network = nt.Network.from_graph(real_graph("dots-2002"), None)
    ours = seconds_for_clustering(network)
    with TemporaryDirectory() as folder:
        np.save(path := Path(folder, "arcs.npy"), network.arcs())
        os.environ["PYTHONPATH"] = os.pathsep.join([released, str(Path(released, "plugins"))])
        theirs = in_fresh_process(__file__, path)
    header("Work", "nxtrade", "Release 0.1", "Ratio")
    work = f"{SAMPLES} exact samples of dots-2002, with clustering"
    row(work, duration(ours), duration(theirs), f"{theirs / ours:.1f}×")


def against_igraph(name):
    """igraph gets as many attempts as it needs to forget the graph as far as we do."""
    import igraph

    network = nt.Network.from_graph(real_graph(name), None)
    n, m = network.n_nodes, network.n_links
    arcs = np.column_stack(network.arcs())
    graph, rng = igraph.Graph(n, arcs, directed=True), np.random.default_rng(1)

    def rewired(attempts):
        copy = graph.copy()
        copy.rewire(attempts)
        return copy

    def kept(draw):
        """The share of the graph's arcs that a sample still has."""
        numbers = (np.array(draw(), np.int64) @ [n, 1] for _ in range(1 + 300_000 // m))
        return np.mean([np.isin(each, arcs @ [n, 1]).mean() for each in numbers])

    def ours(**given):
        ensemble = nt.fit(network, "rewiring", **given)
        return kept(lambda: np.column_stack(ensemble.draw(rng).arcs()))

    # The excess over chance falls exponentially, so it is measured where it is still large.
    chance, quarter = ours(swaps=20 * m), ours(swaps=m + 20)
    theirs = kept(lambda: rewired(m).get_edgelist())
    ours_left, theirs_left = (np.array([quarter, theirs]) - chance) / (1 - chance)
    attempts = round(4 * m * np.log(ours_left) / np.log(theirs_left))

    step, repeats = nt.fit(network, "rewiring").chain(), range(1 + 300_000 // m)
    our_time = best(lambda: [step(network, rng).n_links for _ in repeats])[0] / len(repeats)
    their_time = best(lambda: [rewired(attempts).ecount() for _ in repeats])[0] / len(repeats)
    times = duration(our_time), duration(their_time), f"{their_time / our_time:.1f}×"
    row(name, f"{attempts / m:.1f}", *times)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        arcs = np.load(sys.argv[1])
        print(json.dumps(seconds_for_clustering(nt.Network.from_arcs(*arcs, int(arcs.max()) + 1))))
    else:
        header("One step of the chain", "igraph's attempts an arc", "nxtrade", "igraph", "Ratio")
        against_igraph("E. coli")
        against_igraph("wiki-Vote")
        against_the_release()
