"""Five-node and edge orbits against ORCA, on one core each.

ORCA (github.com/thocevar/orca) is used if `orca` is on the PATH. Its time is the processor
time that it prints, which leaves out its files. Ours is processor time too, from a `Network`.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import duration, header, in_fresh_process, peak_gigabytes, real_graph, row

from nxtrade.kit import Network, count_orbits
from nxtrade.kit.threads import thread_limit


def undirected(name):
    return Network.from_graph(real_graph(name), weight=None).to_undirected()


def ours(network, size, edges):
    """Our seconds, at best of a few runs, and our counts."""
    count_orbits(network, size, edges=edges)  # compiles
    times = []
    while len(times) < 10 and sum(times) < 3:
        start = time.process_time()
        counts = count_orbits(network, size, edges=edges)
        times.append(time.process_time() - start)
    return min(times), counts


def orca(network, size, edges):
    """The same of ORCA."""
    links = np.column_stack(network.arcs())
    links = links[links[:, 0] < links[:, 1]]
    with tempfile.TemporaryDirectory() as folder:
        graph, counts = Path(folder, "graph"), Path(folder, "counts")
        np.savetxt(graph, links, "%d", header=f"{network.n_nodes} {len(links)}", comments="")
        command = ["orca", "edge" if edges else "node", str(size), graph, counts]
        times = []
        while len(times) < 10 and sum(times) < 3:
            printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
            times.append(float(re.search(r"total: ([\d.]+)", printed)[1]))
        return min(times), np.loadtxt(counts, np.int64)


def compare(name, size, edges=False, with_orca=True):
    network = undirected(name)
    seconds, counts = ours(network, size, edges)
    if with_orca and shutil.which("orca"):
        theirs, expected = orca(network, size, edges)
        assert np.array_equal(counts, expected), f"The counts differ from ORCA's on {name}."
        row(name, duration(seconds), duration(theirs), f"{theirs / seconds:.1f}×")
    else:
        row(name, duration(seconds), "not run", "")


def main():
    if not shutil.which("orca"):
        print("ORCA is skipped: `orca` is not on the PATH.")
    header("73 orbits", "nxtrade", "ORCA", "Ratio")
    for name in "email-Eu-core", "p2p-Gnutella31":
        compare(name, 5)
    for name in "dots-2002", "wiki-Vote":  # too long a wait for ORCA
        compare(name, 5, with_orca=False)
    print(f"\nPeak memory for wiki-Vote: {in_fresh_process(__file__, 'wiki-Vote'):.2f} GB")

    header("12 edge orbits", "nxtrade", "ORCA", "Ratio")
    networks = "dots-2002", "email-Eu-core", "p2p-Gnutella31"
    for name in networks:
        compare(name, 4, edges=True)

    header("125 directed edge orbits", "nxtrade")
    for name in networks:
        seconds, _ = ours(Network.from_graph(real_graph(name)), 4, edges=True)
        row(name, duration(seconds))


if __name__ == "__main__":
    with thread_limit(1):
        if len(sys.argv) > 1:
            count_orbits(undirected(sys.argv[1]), 5)
            print(json.dumps(peak_gigabytes()))
        else:
            main()
