"""The weighted models on one core: against pyfixest and NEMtropy, and how their time grows."""

import contextlib
import io
import os
import warnings
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from harness import best, duration, header, real_graph, row, timed
from scipy.special import expit
from threadpoolctl import threadpool_limits

import nxtrade as nt
from nxtrade.kit.threads import thread_limit


def simulated(n, spread=2.0):
    """Half of the pairs are linked, and weights grow with the sizes of both ends."""
    rng = np.random.default_rng(0)
    sizes = np.add.outer(*rng.normal(size=(2, n)))
    weights = np.exp(spread * (0.75 * sizes + rng.normal(size=(n, n))))
    return nt.Network.from_matrix(weights * (rng.random((n, n)) < expit(sizes)))


def beside(work, ours, peer, theirs):
    row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:.1f}×")


def gravity():
    import pyfixest

    path = Path(os.environ["NXTRADE_SHARED"], "data/trade/gravity_2006.csv.gz")
    table = pd.read_csv(path, keep_default_na=False)
    table = table.assign(weight=table.value, z=np.log(table.distance_km))
    G = nx.from_pandas_edgelist(table, "exporter", "importer", "weight", nx.DiGraph)
    given = {"covariates": table[["exporter", "importer", "z"]], "unobserved": "missing"}
    ours, found = best(lambda: nt.fit(G, "gravity", **given).coefficients)
    for errors, vcov in ("clustered", {"CRV1": "exporter+importer"}), ("plain", "iid"):
        peer = partial(pyfixest.fepois, "value ~ z | exporter + importer", table, vcov=vcov)
        theirs, fitted = best(peer)
        assert abs(found.coefficient.item() - fitted.coef().item()) < 1e-6
        beside("gravity with its errors, 2006", ours, f"pyfixest, {errors} errors", theirs)


def nemtropy_decm(network, method):
    """Its largest relative miss of a constraint."""
    import NEMtropy

    graph = NEMtropy.DirectedGraph(network.to_matrix(weighted=True).toarray())
    with contextlib.redirect_stdout(io.StringIO()):
        graph.solve_tool("decm_exp", method, "strengths", max_steps=200, tol=1e-8, eps=1e-16)
    return max(graph.error_degree, graph.relative_error_strength)


def decm():
    """NEMtropy has the form for whole numbers, and converges only where they are small."""
    small, network = (
        replace(each, weights=np.ceil(each.weights)) for each in map(simulated, (20, 150), (1, 1))
    )
    ours, work = best(partial(nt.fit, network, "decm"))[0], "decm, 150 simulated nodes"
    for method in "newton", "quasinewton":
        nemtropy_decm(small, method)  # compiles
        theirs, error = timed(partial(nemtropy_decm, network, method))
        if error <= 1e-6:
            beside(work, ours, f"NEMtropy, {method}", theirs)
        else:
            row(work, duration(ours), f"NEMtropy, {method}", f"misses by {error:.1g}", "")


def growth():
    header("Fit", "Size", "Time", "Growth of the size", "Growth of the time")

    def rows(work, unit, cases):
        for name, size, seconds in cases:
            grown = f"{size / cases[0][1]:.0f}×", f"{seconds / cases[0][2]:.0f}×"
            row(f"{work}, {name}", f"{size:,} {unit}", duration(seconds), *grown)

    def fit(network, model):
        return best(partial(nt.fit, network, model))

    dense = {f"{n:,} simulated nodes": simulated(n) for n in (300, 3000)}
    rows("decm", "pairs", [(name, G.n_pairs, fit(G, "decm")[0]) for name, G in dense.items()])

    real = {
        name: nt.Network.from_graph(real_graph(name))
        for name in ("wiki-Vote", "p2p-Gnutella31", "hep-th")
    }
    fits = {name: fit(G, "dwcm") for name, G in real.items()}
    sizes = {name: len(set(ensemble.law.classes())) ** 2 for name, (_, ensemble) in fits.items()}
    rows("dwcm", "pairs of classes", [(name, sizes[name], fits[name][0]) for name in real])

    rng = np.random.default_rng(0)
    weighed = {name: replace(G, weights=rng.lognormal(size=G.n_links)) for name, G in real.items()}
    for model in "lognormal", "gravity":
        cases = [(name, G.n_links, fit(G, model)[0]) for name, G in weighed.items()]
        rows(f"{model} with simulated weights", "links", cases)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    real_graph("E. coli")  # stops at once without the data
    with thread_limit(1), threadpool_limits(1):
        header("Work", "nxtrade", "Peer", "Its time", "Ratio")
        for peer, benchmark in ("pyfixest", gravity), ("NEMtropy", decm):
            if find_spec(peer):
                benchmark()
            else:
                row(f"{peer} is not installed", "", "", "", "")
        growth()
