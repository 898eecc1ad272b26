"""Orbits and motifs beside pyfglt, ORCA and igraph, on one core, with the answers checked.

Arguments choose some of: orbits, mutual, totals, motifs, growth. ORCA is used if `orca` is on PATH.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import igraph
import numpy as np
from bench_scale import heavy_tailed, smaller_degrees
from harness import best, duration, header, real_graph, row, timed
from scipy import sparse

import nxtrade as nt
from nxtrade.catalogue import Family

NETWORKS = "dots-2002", "email-Eu-core", "wiki-Vote", "p2p-Gnutella31", "hep-th"
IGRAPH_SAMPLES = 25  # its loop takes the same time for each


@cache
def network_of(name):
    """Without labels, as the peers get it."""
    return nt.Network.from_matrix(nt.Network.from_graph(real_graph(name)).to_matrix(), weight=None)


def report(work, ours, peer, theirs, target):
    ratio = theirs / ours
    verdict = f"{target:,}×" if ratio >= target else f"{target:,}×, missed"
    shown = f"{ratio:,.0f}×" if ratio > 10 else f"{ratio:.2f}×"
    row(work, duration(ours), peer, duration(theirs), shown, verdict)


@contextmanager
def quiet():
    """pyfglt prints from C."""
    saved = os.dup(1)
    with tempfile.TemporaryFile() as sink:
        os.dup2(sink.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(saved, 1)
            os.close(saved)


def by_pyfglt(network):
    from pyfglt.fglt import compute

    with quiet():
        seconds, counts = best(partial(compute, sparse.csc_matrix(network.to_matrix())))
    return seconds, counts.to_numpy()[:, [*range(1, 9), 12, 9, 10, 11, 13, 14, 15]]  # our order


def by_orca(network):
    """The time is its own account, to a hundredth of a second, without reading and writing."""
    links = np.column_stack(network.arcs())
    links = links[links[:, 0] < links[:, 1]]
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "links"), Path(folder, "counts")
        np.savetxt(source, links, "%d", header=f"{network.n_nodes} {len(links)}", comments="")
        command = ["orca", "node", "4", source, result]
        runs = [subprocess.run(command, capture_output=True, text=True) for _ in range(3)]
        seconds = [float(run.stdout.partition("total:")[2].split()[0]) for run in runs]
        return min(seconds), np.loadtxt(result, np.int64)


def orbits():
    peers = {"pyfglt": by_pyfglt, "ORCA": by_orca}
    for peer, found in (
        ("pyfglt", importlib.util.find_spec("pyfglt")),
        ("ORCA", shutil.which("orca")),
    ):
        if not found:
            print(f"{peer} is not installed, so its rows are left out.", file=sys.stderr)
            del peers[peer]
    for name in NETWORKS:
        network = network_of(name)
        undirected = network.to_undirected()
        for_15, counts = best(partial(nt.graphlet_degrees, undirected, n_jobs=1))
        for_129, _ = best(partial(nt.graphlet_degrees, network, n_jobs=1))
        for peer, run in peers.items():
            theirs, expected = run(undirected)
            assert np.array_equal(counts, expected)
            if peer == "pyfglt":
                report(f"15 orbits, {name}", for_15, "pyfglt, 15", theirs, 2)
            report(
                f"129 orbits, {name}", for_129, f"{peer}, 15", theirs, 2 if peer == "ORCA" else 1
            )


def mutual():
    for name in NETWORKS[:2]:
        count = partial(nt.graphlet_degrees, network_of(name), n_jobs=1)
        ours, _ = best(partial(count, mutual=True))
        report(f"730 orbits, {name}", ours, "nxtrade, 129", best(count)[0], 0.5)


def as_igraph(network):
    return igraph.Graph(network.n_nodes, np.column_stack(network.arcs()).tolist(), directed=True)


def by_id(by_isoclass):
    shapes = Family(mutual=True).motifs.values()
    return [by_isoclass[igraph.Graph(each.arcs, directed=True).isoclass()] for each in shapes]


def totals():
    for name in NETWORKS[:2]:
        theirs, expected = timed(partial(as_igraph(network_of(name)).motifs_randesu, 4))
        ours, counts = best(partial(nt.motif_counts, network_of(name), 4, n_jobs=1))
        assert counts.tolist() == by_id(expected)
        report(f"199 totals, {name}", ours, "igraph `motifs_randesu`", theirs, 1000)


def motifs():
    network = network_of("C. elegans")
    graph = as_igraph(network)

    def loop():
        for _ in range(IGRAPH_SAMPLES):
            graph.rewire(10 * network.n_links)
            graph.motifs_randesu(4)

    with warnings.catch_warnings(action="ignore"):
        ours, table = best(partial(nt.motifs, network, 4, samples=500, seed=0, n_jobs=1))
    assert table["observed"].tolist() == by_id(graph.motifs_randesu(4))
    peer = f"igraph `rewire` and `motifs_randesu`, scaled from {IGRAPH_SAMPLES} samples"
    theirs = timed(loop)[0] * 500 / IGRAPH_SAMPLES
    report("Four-node motifs, C. elegans, 500 samples", ours, peer, theirs, 50)


def growth():
    """Each side is the quicker of two calls, since the first also waits for fresh memory."""
    header("129 orbits, simulated", "Steps", "Time", "Growth of steps", "Growth of time", "Target")
    measured = []
    for n in 100_000, 1_000_000:
        network = heavy_tailed(n)
        count = partial(nt.graphlet_degrees, network, n_jobs=1)
        measured.append((smaller_degrees(network), min(timed(count)[0] for _ in range(2))))
        (steps, seconds), factors = measured[-1], np.divide(measured[-1], measured[0])
        verdict = "13×" if factors[1] <= 13 else "13×, missed"
        cells = [f"{factors[0]:.1f}×", f"{factors[1]:.1f}×", verdict] if n > 100_000 else [""] * 3
        row(f"{n:,} nodes", f"{steps / 1e6:,.0f} million", duration(seconds), *cells)


if __name__ == "__main__":
    header("Work", "nxtrade", "Peer", "Peer's time", "Ratio", "Target")
    for benchmark in orbits, mutual, totals, motifs, growth:
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            benchmark()
