"""The weighted models on one core: against fixest and NEMtropy, and how their time grows."""

import contextlib
import io
import shutil
import subprocess
import warnings
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from harness import best, duration, header, real_file, real_graph, row, timed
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


FIXEST = """
flows <- read.csv(commandArgs(TRUE)[1], na.strings = "")
flows$z <- log(flows$distance_km)
fixest::setFixest_nthreads(1)
fit <- function() fixest::fepois(
  value ~ z | exporter + importer, flows, vcov = ~exporter + importer, notes = FALSE
)
timed <- function() {
  start <- Sys.time()
  fit()
  as.numeric(Sys.time() - start, units = "secs")
}
cat(format(c(min(replicate(10, timed())), coef(fit())), digits = 12))
"""


def gravity():
    """Both sides start from the table in memory, and end with clustered errors."""
    path = real_file("trade/gravity_2006.csv.gz")
    table = pd.read_csv(path, keep_default_na=False)
    table["z"] = np.log(table.distance_km)

    def fit():
        ends, nodes = pd.factorize(pd.concat([table.exporter, table.importer]))
        network = nt.Network.from_arcs(*ends.reshape(2, -1), list(nodes), table.value.to_numpy())
        distances = table[["exporter", "importer", "z"]]
        return nt.fit(network, "gravity", covariates=distances, unobserved="missing").coefficients

    ours, found = best(fit)
    printed = subprocess.check_output(["Rscript", "-", path], input=FIXEST.encode())
    theirs, coefficient = map(float, printed.split())
    assert abs(found.coefficient.item() - coefficient) < 1e-6
    beside("gravity with its errors, from the table of 2006", ours, "R's fixest", theirs)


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

    dense = {f"{n:,} simulated nodes": simulated(n) for n in (300, 1000)}
    rows("decm", "pairs", [(name, G.n_pairs, fit(G, "decm")[0]) for name, G in dense.items()])

    stars = [
        nt.Network.from_arcs(np.zeros(n, int), np.arange(1, n + 1), n + 1, directed=False)
        for n in (30_000, 300_000)
    ]
    rows("ubcm", "links", [("a star", G.n_links, fit(G, "ubcm")[0]) for G in stars])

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
        compare = partial(nt.compare, model=model, statistics="out_strength")
        cases = [(name, G.n_links, best(partial(compare, G))[0]) for name, G in weighed.items()]
        rows(f"{model} and its expected strengths, simulated weights", "links", cases)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    real_graph("E. coli")  # stops at once without the data
    with thread_limit(1), threadpool_limits(1):
        header("Work", "nxtrade", "Peer", "Its time", "Ratio")
        peers = ("R", shutil.which("Rscript"), gravity), ("NEMtropy", find_spec("NEMtropy"), decm)
        for peer, found, benchmark in peers:
            if found:
                benchmark()
            else:
                row(f"{peer} is not installed", "", "", "", "")
        growth()
