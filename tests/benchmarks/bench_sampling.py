"""Exact samples on one core: against global edge switching, and against release 0.2.0.

The peer is AlgorithmVectorRobin of Allendorf, Meyer, Penschuck and Tran (2023), as the programs
`edge-switching` and `edge-switching-directed` on PATH. Their arguments are LINKS SAMPLE NODES
ROUNDS SEED, where both files hold pairs of 32-bit node numbers. They print the seconds for a first
sample, with the set-up, and for a further one.

NXTRADE_RELEASED names a checkout of the release. Without it, its rows are skipped. The argument
"brain" times the simulated brain instead, which takes about a minute.
"""

import json
import os
import shutil
import subprocess
import sys
import warnings
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import best, duration, header, in_fresh_process, real_graph, row, timed

import nxtrade as nt

DEFAULT_SAMPLES = 1000  # of `motifs`


def against_edge_switching(name, network, folder):
    """A round tries each link once, here as there, so equal rounds mix equally.

    Our step is long enough for the link between the largest hubs. The peer may need fewer rounds to
    match it in the overlap on all links, weighted by their degrees. The last column is for those.
    """
    from nxtrade_nulls.mcmc.rewiring import Constraints, _swap_rounds  # the release lacks them

    if not (program := shutil.which("edge-switching" + "-directed" * network.directed)):
        return
    n, rng = network.n_nodes, np.random.default_rng(1)
    links = np.column_stack(network.links()[:2])
    links.astype(np.uint32).tofile(folder / "links")
    degrees = (network.out_degrees + network.in_degrees).astype(float)
    between_hubs = network.to_matrix() * degrees * degrees[:, None]

    def overlap(sample):
        return (between_hubs * sample.to_matrix()).sum() / between_hubs.sum()

    def peer(rounds):
        arguments = [program, folder / "links", folder / "sample", str(n), str(rounds), "1"]
        seconds = map(float, subprocess.check_output(arguments).split())
        ends = np.fromfile(folder / "sample", np.uint32).reshape(-1, 2).T
        return overlap(nt.Network.from_arcs(*ends, n, None, network.directed)), *seconds

    step = nt.fit(network, "rewiring").chain()
    ours = [overlap(step(network, rng)) for _ in range(5)]
    fewest = next(k for k in count(1) if peer(k)[0] <= np.mean(ours) + 3 * np.std(ours, ddof=1))
    rounds = _swap_rounds(network, None, Constraints.of(network))
    walk = step.walk(network, rng, False)
    first, further = best(lambda: step(network, rng))[0], best(lambda: next(walk))[0]
    cells = [
        f"{duration(mine)} / {duration(theirs)}: {theirs / mine:.1f}×"
        for mine, theirs in zip([first, further], peer(rounds)[1:], strict=True)
    ]
    kind = "directed" if network.directed else "undirected"
    row(name, kind, rounds, *cells, f"{fewest}: {peer(fewest)[1] / first:.1f}×")


def simulated_brain(n=130_000, m=2_700_000):
    """Lognormal degrees that go together, and a seventh of the arcs in mutual pairs."""
    rng = np.random.default_rng(0)
    sizes = np.exp(rng.normal(size=n) * 0.9 + rng.normal(size=(2, n)) * 0.5)
    sources, targets = (rng.choice(n, m * 13 // 14, p=each / each.sum()) for each in sizes)
    back = slice(m // 14)
    return nt.Network.from_arcs(np.r_[sources, targets[back]], np.r_[targets, sources[back]], n)


def seconds_for_motifs(network, samples):
    """For default `motifs`, from the time of its fit and of a few samples."""
    with warnings.catch_warnings(action="ignore"):
        nt.motifs(network, samples=2, n_jobs=1)  # compiles the kernels for this size
        fitting, ensemble = timed(lambda: nt.fit(network, "rcm"))
        seconds, table = timed(lambda: nt.motifs(network, 3, ensemble, samples, seed=1, n_jobs=1))
    return fitting + seconds / samples * DEFAULT_SAMPLES, table


def seconds_for_step(network):
    step, rng = nt.fit(network, "dbcm").sampler.step, np.random.default_rng(1)
    if not hasattr(step, "walk"):
        return best(lambda: step(network, rng))[0]
    walk = step.walk(network, rng, False)
    return best(lambda: next(walk))[0]


def against_the_release(work, network, folder, samples=0, their_samples=0):
    if not (released := os.environ.get("NXTRADE_RELEASED")):
        return
    if samples:
        ours, table = seconds_for_motifs(network, samples)
        if (share := table["ess"].median() / samples) < 1:  # the release's count as independent
            ours, work = ours / share, f"{work}, at equal ess ({share:.0%} of ours)"
    else:
        ours = seconds_for_step(network)
    np.save(folder / "arcs.npy", network.arcs())
    os.environ["PYTHONPATH"] = os.pathsep.join([released, str(Path(released, "plugins"))])
    theirs = in_fresh_process(__file__, folder / "arcs.npy", network.n_nodes, their_samples)
    row(work, duration(ours), duration(theirs), f"{theirs / ours:.1f}×")


def main(folder):
    if sys.argv[1:] == ["brain"]:
        header("Work", "nxtrade", "Release 0.2.0", "Ratio")
        against_the_release("motifs of a simulated brain", simulated_brain(), folder, 160, 8)
        return
    names = "p2p-Gnutella31", "hep-th", "wiki-Vote", "E. coli", "dots-2002"
    networks = {name: nt.Network.from_graph(real_graph(name), None) for name in names}
    times = "First sample, ours / peer", "Each further sample"
    header("Graph", "Kind", "Rounds", *times, "Peer's fewest rounds for our overlap")
    for name in names[:3]:
        against_edge_switching(name, networks[name], folder)
        against_edge_switching(name, networks[name].to_undirected(), folder)
    header("Work", "nxtrade", "Release 0.2.0", "Ratio")
    against_the_release(f"motifs of {names[0]}", networks[names[0]], folder, DEFAULT_SAMPLES, 24)
    for name in names[2:]:
        against_the_release(f"A step of dbcm on {name}", networks[name], folder)


if __name__ == "__main__":
    if len(sys.argv) == 4:  # as the release runs it
        network, n = nt.Network.from_arcs(*np.load(sys.argv[1]), int(sys.argv[2])), int(sys.argv[3])
        print(json.dumps(seconds_for_motifs(network, n)[0] if n else seconds_for_step(network)))
    else:
        with TemporaryDirectory() as folder:
            main(Path(folder))
