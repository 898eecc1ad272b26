"""Counts of orbits and motifs beside the fastest peer of each, on one core. The counts must agree.

A peer's time is the one that it reports for counting, without its files. Peers that are missing are
skipped: the module pyfglt, and on the PATH 5voc.out (SCOPE, with its preprocess.out beside it),
count_four (ESCAPE), pgd, FASE and gtrieScanner. Arguments choose peers by name.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from harness import duration, header, real_graph, row, timed
from scipy import sparse

import nxtrade as nt
from nxtrade.catalogue import Family, motif_id

EMAIL, P2P, WIKI = "email-Eu-core", "p2p-Gnutella31", "wiki-Vote"


@cache
def network_of(name, directed):
    if not directed:
        return network_of(name, True).to_undirected()
    network = nt.Network.from_graph(real_graph(name), weight=None)
    network = network.among(np.flatnonzero(network.out_degrees + network.in_degrees))
    return nt.Network.from_matrix(network.to_matrix(), weight=None)  # numbered, as peers need it


def quickest(measure):
    """The least of the seconds that `measure` gives, in up to 10 runs or about a second."""
    seconds, start = [], time.perf_counter()
    while not seconds or (len(seconds) < 10 and time.perf_counter() - start < 0.7):
        seconds.append(measure())
    return min(seconds)


def write_links(network, first=0, sizes=False):
    line = f"{network.n_nodes} {network.n_links}" if sizes else ""
    links = np.column_stack(network.links()[:2]) + first
    np.savetxt("graph.txt", links, "%d", header=line, comments="")


def reported(command, pattern):
    """The least number that a command prints after `pattern`. Its output is left in printed.txt."""

    def run():
        printed = subprocess.check_output(command.split(), text=True)
        Path("printed.txt").write_text(printed)
        return float(re.search(pattern + r" *([\d.e-]+)", printed)[1])

    return quickest(run)


def by_id(found, ours):
    """The counts of (adjacency matrix as digits, count), in the order of ours."""
    size = round(len(found[0][0]) ** 0.5)
    arcs = [[divmod(i, size) for i, bit in enumerate(bits) if bit == "1"] for bits, _ in found]
    counts = pd.Series([int(count) for _, count in found], list(map(motif_id, arcs)))
    return counts.reindex(ours.index, fill_value=0)


def pyfglt(network, ours):
    from pyfglt.fglt import compute

    count, stdout = partial(compute, sparse.csc_matrix(network.to_matrix())), os.dup(1)
    with Path("printed.txt").open("w") as sink:  # it prints from C
        os.dup2(sink.fileno(), 1)
        seconds, counts = quickest(lambda: timed(count)[0]), count().to_numpy()
        os.dup2(stdout, 1)
    return seconds, counts[:, [*range(1, 9), 12, 9, 10, 11, 13, 14, 15]], ours


def scope(network, ours):
    """It lists the triangles before its clock starts. Its nodes are renumbered, and its counts are
    not induced, so the orbits compared are the sorted counts of the cliques."""
    write_links(network, sizes=True)
    prepare = Path(shutil.which("5voc.out")).resolve().with_name("preprocess.out")
    subprocess.check_output([prepare, "graph.txt", "ordered.txt", "triangles.bin"])
    command = "5voc.out -d ordered.txt -t triangles.bin"
    subprocess.check_output([*command.split(), "-r", "."])
    cliques = [0, 3, 14, 72]
    counts = [np.sort(np.loadtxt(f"{orbit}.txt", np.int64)) for orbit in cliques]
    return reported(command, "total time:"), counts, np.sort(ours[cliques].T)


def escape(network, ours):
    """It reports no time, so this is the time from its line "Relabeling graph" to its end."""
    write_links(network, sizes=True)

    def run():
        command = ["stdbuf", "-oL", "count_four", "graph.txt"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            next(line for line in process.stdout if line.startswith("Relabeling"))
            return timed(process.stdout.read)[0]

    seconds = quickest(run)
    # It counts stars, paths, paws, squares, diamonds and cliques, induced or not.
    star, path, paw, square, diamond, clique = ours[[4, 3, 6, 5, 7, 8]]
    not_induced = [
        star + paw + 2 * diamond + 4 * clique,
        path + 2 * paw + 4 * square + 6 * diamond + 12 * clique,
        paw + 4 * diamond + 12 * clique,
        square + diamond + 3 * clique,
        diamond + 6 * clique,
        clique,
    ]
    return seconds, np.loadtxt("out.txt")[-6:], not_induced


def pgd(network, ours):
    """It has 8 of the 12 orbits. Those of stars and paws are left out of the check."""
    write_links(network, first=1)
    seconds = reported("pgd -f graph.txt -w 1 --micro counts.csv", "decomposition time:")
    shared = {"2-star": 0, "triangle": 1, "4-path": 3, "4-cycle": 5, "4-chordal-cycle": 10}
    shared["4-clique"] = 11
    counts = pd.read_csv("counts.csv")[list(shared)]
    return seconds, np.sort(counts.T), np.sort(ours[list(shared.values())].T)


def fase(network, ours):
    write_links(network, first=1)
    lists = " -l" if network.n_nodes > 20_000 else ""  # in place of an adjacency matrix
    seconds = reported(f"FASE -s 4 -i graph.txt -d -dt{lists}", r"Time \(ms\):")  # they are seconds
    found = re.findall(r"([01]{16}): (\d+)", Path("printed.txt").read_text())
    return seconds, by_id(found, ours), ours


def gtrie_scanner(network, ours):
    write_links(network, first=1)
    with Path("triads.str").open("w") as file:
        for each in Family(size=3, mutual=True).motifs.values():
            print(*(int(divmod(i, 3) in each.arcs) for i in range(9)), sep="", file=file)
    command = "gtrieScanner -s 3 -d -m subgraphs triads.str -f simple -g graph.txt -o counts.txt"
    seconds = reported(command, "Time elapsed:")
    found = re.findall(r"((?:[01]{3}\s){3}) *(\d+) \|", Path("counts.txt").read_text())
    return seconds, by_id([("".join(rows.split()), count) for rows, count in found], ours), ours


# The peer's name, its program and its function; the work; whether it is directed; the networks
JOBS = [
    ("pyfglt", None, pyfglt, "15 orbits", nt.graphlet_degrees, 4, False, [EMAIL, P2P, WIKI]),
    ("SCOPE", "5voc.out", scope, "73 orbits", nt.graphlet_degrees, 5, False, [EMAIL, P2P]),
    (
        "ESCAPE",
        "count_four",
        escape,
        "Four-node totals",
        nt.graphlet_counts,
        4,
        False,
        [EMAIL, P2P],
    ),
    ("PGD", "pgd", pgd, "Edge orbits", nt.edge_graphlet_degrees, 4, False, [EMAIL, P2P]),
    ("FaSE", "FASE", fase, "199 directed totals", nt.motif_counts, 4, True, [EMAIL, P2P]),
    (
        "gtrieScanner",
        "gtrieScanner",
        gtrie_scanner,
        "Triads",
        nt.motif_counts,
        3,
        True,
        [EMAIL, WIKI],
    ),
]


def compare(peer, run, work, count, network):
    ours, G = count(network), network.to_graph()  # the first call may compile
    theirs, counts, expected = run(network, ours)
    assert np.array_equal(counts, expected), f"{work}: the counts differ from those of {peer}."
    times = [quickest(lambda each=each: timed(partial(count, each))[0]) for each in (network, G)]
    cells = [cell for each in times for cell in (duration(each), f"{theirs / each:.1f}×")]
    row(work, peer, duration(theirs), *cells)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    header("Work", "Peer", "Its time", "From a `Network`", "Ratio", "From networkx", "Ratio")
    for peer, program, run, work, function, size, directed, names in JOBS:
        if sys.argv[1:] and peer not in sys.argv:
            continue
        if not (shutil.which(program) if program else find_spec(peer)):
            print(f"{peer} is not installed, so its rows are left out.", file=sys.stderr)
            continue
        for name in names:
            network, count = network_of(name, directed), partial(function, size=size, n_jobs=1)
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                compare(peer, run, f"{work}, {name}", count, network)
