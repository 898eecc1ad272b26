"""Typed motif counts on one core, beside our own untyped ones and FaSE's, if FASE is on PATH."""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best, duration, header, real_file, row, timed

import nxtrade as nt

FOLDER = real_file("networks")


def networks():
    cells = pd.read_csv(FOLDER / "larva_nodes.csv", index_col="node")["cell_type"]
    larva = nt.read_graph(FOLDER / "larva_edges.txt.gz", as_network=True)
    larva = nt.Network.from_graph(larva, node_attr=cells)
    G = nt.read_graph(FOLDER / "soc-sign-bitcoinalpha.csv.gz", weight="rating")
    third = larva.among(np.arange(0, larva.n_nodes, 3))
    return larva, third, nt.Network.from_graph(G, edge_attr="sign")


def fase(network):
    """The seconds that FaSE takes for four nodes without types."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "arcs.txt")
        np.savetxt(path, np.column_stack(network.arcs()) + 1, "%d")
        command = ["FASE", "-s", "4", "-i", path, "-d", "-o", Path(folder, "counts.txt")]
        return timed(partial(subprocess.run, command, check=True, capture_output=True))[0]


def main():
    larva, third, bitcoin = networks()
    header("Three nodes", "Classes", "Typed", "Untyped", "Typed / untyped")
    for name, network in ("Larva, 18 cell types", larva), ("Bitcoin Alpha, 2 signs", bitcoin):
        ours, counts = best(partial(nt.motif_counts, network, n_jobs=1))
        bare = replace(network, node_types=None, link_types=None)
        untyped, _ = best(partial(nt.motif_counts, bare, n_jobs=1))
        row(name, f"{len(counts):,}", duration(ours), duration(untyped), f"{ours / untyped:.1f}")

    header("Four nodes", "Classes", "Typed", "FaSE, untyped", "FaSE / typed")
    for name, network in (
        ("Bitcoin Alpha", bitcoin),
        ("A third of the larva", third),
        ("Larva", larva),
    ):
        measure = timed if network is larva else best  # FaSE runs once too
        ours, counts = measure(partial(nt.motif_counts, network, 4, n_jobs=1))
        peer = ["not found", ""]
        if shutil.which("FASE"):
            peer = [duration(seconds := fase(network)), f"{seconds / ours:.1f}"]
        row(name, f"{len(counts):,}", duration(ours), *peer)


if __name__ == "__main__":
    main()
