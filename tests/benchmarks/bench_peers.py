"""nxtrade beside its peers: warm, on one core each, with the answers checked against each other.

Arguments choose some of: conversion, fits, statistics, sampling, portrait.
Other subjects have scripts of their own.
"""

import json
import os
import shutil
import subprocess
import sys
import tracemalloc
import warnings
from functools import partial

import networkx as nx
import numpy as np
from harness import best, duration, header, real_graph, row, timed
from threadpoolctl import threadpool_limits

import nxtrade as nt


def report(work, ours, peer, theirs, target):
    """Time our call against the peer's seconds, and return our result."""
    seconds, result = best(ours)
    tracemalloc.start()
    ours()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    ratio = theirs / seconds
    verdict = f"{target}×" + ("" if ratio >= target else ", missed") if target else ""
    times = duration(seconds), f"{megabytes:.0f} MB", peer, duration(theirs)
    row(work, *times, f"{ratio:,.0f}×" if ratio > 10 else f"{ratio:.1f}×", verdict)
    return result


def conversion():
    G = real_graph("wiki-Vote")
    theirs, matrix = best(partial(nx.to_scipy_sparse_array, G))
    ours, peer = partial(nt.Network.from_graph, G), "networkx `to_scipy_sparse_array`"
    network = report("`Network.from_graph`, wiki-Vote", ours, peer, theirs, 3)
    assert (network.to_matrix(weighted=True) != matrix).nnz == 0


GRAPH_TOOL = """
import json, sys, timeit
import numpy as np, scipy.sparse
from graph_tool.generation import solve_sbm_fugacities

out, into = np.array(json.load(sys.stdin), float)
blocks, links = np.zeros(len(out), np.int32), scipy.sparse.csr_matrix([[out.sum()]])
fit = lambda: solve_sbm_fugacities(blocks, links, out, into, self_loops=True)
seconds, (z, x, y) = min(timeit.repeat(fit, number=1, repeat=10)), fit()
odds = z[0, 0] * x[out.argmax()] * y
print(json.dumps([seconds, np.sum(odds / (1 + odds))]))
"""


def fits():
    """Neither side converts a graph. The peer is given the degrees, and its model has loops."""
    pythons = filter(None, (shutil.which("python", path=each) for each in os.get_exec_path()))
    check = partial(subprocess.run, capture_output=True, check=False)
    python = next((p for p in pythons if not check([p, "-c", "import graph_tool"]).returncode), "")
    if not python:
        print("No python on PATH has graph-tool, so its rows are left out.", file=sys.stderr)
        return
    for name, target in ("hep-th", 1), ("wiki-Vote", 2), ("dots-2002", 2):
        network = nt.Network.from_graph(real_graph(name))
        degrees = [network.out_degrees.tolist(), network.in_degrees.tolist()]
        printed = subprocess.check_output(
            [python, "-c", GRAPH_TOOL],
            input=json.dumps(degrees).encode(),
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
        theirs, largest = json.loads(printed)
        assert abs(largest - max(degrees[0])) < 1e-3
        work, ours = f"dbcm, {name}, from a `Network`", partial(nt.fit, network)
        pairs = report(work, ours, "graph-tool, from degrees", theirs, target).expectation()
        assert np.allclose([pairs.out_sum(), pairs.in_sum()], degrees, rtol=0, atol=1e-8)


def binary_statistics():
    entries = nt.registry.statistics.entries(directed=True)
    return [entry.name for entry in entries if entry.labels is None and not entry.weighted]


def statistics():
    G, names = real_graph("wiki-Vote"), binary_statistics()

    def ours():
        network = nt.Network.from_graph(G).remembering()
        return {name: nt.statistic(network, name) for name in names}

    theirs, clustering = best(partial(nx.clustering, G))
    work = f"{len(names)} directed statistics, wiki-Vote, from networkx"
    values = report(work, ours, "networkx `clustering` alone", theirs, 50)["clustering_tot"]
    assert np.allclose(np.nan_to_num(list(values.values())), list(clustering.values()))


def as_written(a):
    """The triangles of the five clustering coefficients, by their matrix formulas."""
    s = a + a.T
    products = a.T @ a @ a, a @ a @ a.T, a @ a @ a, a @ a.T @ a, s @ s @ s / 2
    return [np.diag(product) for product in products]


def hand_tuned(a):
    """The same with two matrix products in place of ten."""
    two_steps = a @ a
    closed = [(a * two_steps).sum(0), (a * two_steps).sum(1), (two_steps * a.T).sum(1)]
    closed.append((a @ a.T * a).sum(0))
    return [*closed, sum(closed)]


def by_matrices(a, triangles):
    """The 14 directed statistics, in the registry's order."""
    k_in, k_out, mutual = a.sum(axis=0), a.sum(axis=1), (a * a.T).sum(axis=1)
    k, mixed = k_in + k_out, k_in * k_out - mutual
    wedges = k_in * (k_in - 1), k_out * (k_out - 1), mixed, mixed, k * (k - 1) - 2 * mutual
    annd = [k_in @ a / k_in, k_out @ a / k_in, a @ k_in / k_out, a @ k_out / k_out]
    clustering = np.divide(triangles(a), wedges)
    return np.concatenate([k_in, k_out, k, *annd, (a @ k + k @ a) / k, *clustering, mutual])


def sampling():
    network = nt.Network.from_graph(real_graph("dots-2002"))
    ensemble = nt.fit(network)
    p, a = ensemble.probabilities().to_numpy(), network.to_matrix().toarray()

    def loop(triangles):
        rng = np.random.default_rng(0)
        draws = ((rng.random(p.shape) < p) * 1.0 for _ in range(1000))
        values = np.array([by_matrices(drawn, triangles) for drawn in draws])
        excess = by_matrices(a, triangles) - np.nanmean(values, axis=0)
        return excess / np.nanstd(values, axis=0, ddof=1)

    # The loop draws from the model itself, so we do too.
    ours = partial(nt.compare, network, ensemble, binary_statistics(), 1000, seed=0, exact=False)
    for triangles, peer, target in (
        (as_written, "numpy loop, the matrix formulas", 2),
        (hand_tuned, "numpy loop, hand-tuned to two products", None),
    ):
        with warnings.catch_warnings(action="ignore"):
            theirs, z = best(partial(loop, triangles))
            table = report("1,000 samples with z, dots-2002", ours, peer, theirs, target)
        assert np.nanmedian(np.abs(table.z - z)) < 0.1


def portrait():
    try:
        from netrd.distance import PortraitDivergence
    except ImportError as error:
        print(f"netrd cannot be imported ({error}), so its row is left out.", file=sys.stderr)
        return
    G = real_graph("email-Eu-core")
    H = nt.fit(G, "rewiring").sample(0)
    theirs, expected = timed(partial(PortraitDivergence().dist, G, H))
    work = "Portrait divergence, email-Eu-core and a rewired copy, from networkx"
    ours = partial(nt.distance, G, H, "portrait")
    found = report(work, ours, "netrd `PortraitDivergence`", theirs, 20)
    assert np.isclose(found, expected, rtol=0, atol=1e-9), (found, expected)


if __name__ == "__main__":
    header("Work", "nxtrade", "Peak memory", "Peer", "Peer's time", "Ratio", "Target")
    with nt.batches(n_jobs=1), threadpool_limits(1):
        for benchmark in conversion, fits, statistics, sampling, portrait:
            if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
                benchmark()
