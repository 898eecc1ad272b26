"""nxtrade beside its peers: warm, on one core each, with the answers checked against each other.

Arguments choose some of: conversion, fits, statistics, sampling, portrait.
Other subjects have scripts of their own.
"""

import contextlib
import io
import sys
import tracemalloc
import warnings
from functools import partial
from importlib.util import find_spec

import networkx as nx
import numba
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


def nemtropy_fit(network, method):
    """From degrees, which is its quickest way in. Returns x, y and the largest error."""
    import NEMtropy

    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        if network.directed:
            degrees = np.concatenate([network.out_degrees, network.in_degrees])
            graph, model = NEMtropy.DirectedGraph(degree_sequence=degrees), "dcm_exp"
        else:
            graph, model = NEMtropy.UndirectedGraph(degree_sequence=network.out_degrees), "cm_exp"
        graph.solve_tool(model, method, "degrees_minor", max_steps=200, tol=1e-8, eps=1e-16)
    return graph.x, graph.y if network.directed else graph.x, graph.error


def fits():
    if not find_spec("NEMtropy"):
        print("NEMtropy is not installed, so its rows are left out.", file=sys.stderr)
        return
    cases = ("wiki-Vote", "dbcm", 20), ("dots-2002", "ubcm", 3), ("dots-2002", "dbcm", 3)
    for name, model, target in cases:
        network = nt.Network.from_graph(real_graph(name))
        network = network if model == "dbcm" else network.to_undirected()
        small = nt.Network.from_graph(nx.gnp_random_graph(20, 0.3, 1, network.directed))
        reached = {}
        for method in "fixed-point", "quasinewton", "newton":
            nemtropy_fit(small, method)  # compiles
            seconds, (x, y, error) = best(partial(nemtropy_fit, network, method))
            if error <= 1e-8:
                reached[seconds] = method, np.outer(x[:200], y[:200])
        method, odds = reached[min(reached)]
        ours, peer = partial(nt.fit, network, model), f"NEMtropy, {method}"
        ensemble = report(f"{model}, {name}", ours, peer, min(reached), target)
        classes, pairs = ensemble.law.classes()[:200], ~np.eye(200, dtype=bool)
        p = ensemble.expectation().by_class()[np.ix_(classes, classes)]
        assert ensemble.max_error <= 1e-8
        assert np.allclose(p[pairs], (odds / (1 + odds))[pairs], rtol=0, atol=1e-6)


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
    numba.set_num_threads(1)  # NEMtropy's
    with nt.batches(n_jobs=1), threadpool_limits(1):
        for benchmark in conversion, fits, statistics, sampling, portrait:
            if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
                benchmark()
