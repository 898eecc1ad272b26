"""read_graph against rustworkx, polars and networkx, on one core and simulated edge lists.

An argument scales the numbers of links down, for a trial: bench_graph_reading.py 0.01
"""

import json
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
from harness import best, duration, header, in_fresh_process, peak_gigabytes, row, timed
from scipy import sparse

import nxtrade as nt

os.environ["POLARS_MAX_THREADS"] = "1"
KINDS = {"numbers": "{} {}\n", "names and weights": "user{} user{} {:.2f}\n"}


def write(path, n_links, kind):
    """Five links to a node, at random."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for done in range(0, n_links, 10**6):
            size = min(10**6, n_links - done)
            sources, targets = rng.integers(n_links // 5, size=(2, size)).tolist()
            weights = rng.uniform(1, 100, size).tolist()
            file.writelines(map(KINDS[kind].format, sources, targets, weights))
    return path


def with_rustworkx(path):
    import rustworkx

    graph = rustworkx.PyDiGraph.read_edge_list(str(path), deliminator=" ")
    return graph.edge_list


def with_polars(path):
    """The labels and a sparse matrix, as a user would build them."""
    import polars

    links = polars.read_csv(path, separator=" ", has_header=False, new_columns=list("stw"))
    ends = polars.concat([links["s"], links["t"]]).cast(polars.Categorical)
    codes = ends.to_physical().to_numpy().reshape(2, -1)
    matrix = sparse.csr_array((links["w"].to_numpy(), codes), (codes.max() + 1,) * 2)
    ends.unique().to_list()
    return lambda: zip(*matrix.nonzero(), strict=True)


def against_peers(path, scale):
    header("Links", "Of", "As a Network", "Peer", "Ratio", "As a graph", "networkx", "Ratio")
    n_links = int(10**6 * scale)
    for kind, name, read in zip(
        KINDS, ["rustworkx", "polars"], [with_rustworkx, with_polars], strict=True
    ):
        write(path, n_links, kind)
        ours, network = best(partial(nt.read_graph, path, as_network=True))
        theirs, links = best(partial(read, path))
        assert network.n_links == len({(a, b) for a, b in links() if a != b})
        graph = timed(partial(nt.read_graph, path))[0]
        data = {"data": [("weight", float)], "nodetype": int if kind == "numbers" else None}
        peer = timed(partial(nx.read_edgelist, path, create_using=nx.DiGraph, **data))[0]
        first = duration(ours), f"{name}, {duration(theirs)}", f"{theirs / ours:.1f}×"
        row(f"{n_links:,}", kind, *first, duration(graph), duration(peer), f"{peer / graph:.1f}×")


def at_scale(path, scale):
    header("Links", "Of", "As a Network", "Peak memory")
    for kind in KINDS:
        write(path, n_links := int(10**7 * scale), kind)
        seconds, gigabytes = in_fresh_process(__file__, "--alone", path)
        row(f"{n_links:,}", kind, duration(seconds), f"{gigabytes:.2f} GB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--alone"]:
        seconds, _ = timed(partial(nt.read_graph, sys.argv[2], as_network=True))
        print(json.dumps([seconds, peak_gigabytes()]))
    else:
        with TemporaryDirectory() as folder:
            for part in against_peers, at_scale:
                part(Path(folder, "links.txt"), float(sys.argv[1]) if sys.argv[1:] else 1)
