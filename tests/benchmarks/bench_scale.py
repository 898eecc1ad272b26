"""Time and peak memory as heavy-tailed graphs grow, each job in a process of its own.

Jobs use all cores.
"""

import json
import sys

import numpy as np
from harness import duration, header, in_fresh_process, peak_gigabytes, real_graph, row, timed

import nxtrade as nt


def heavy_tailed(n, exponent=2.5):
    """10 n arcs whose ends are drawn with power-law weights, so that hubs link to hubs."""
    rng, weights = np.random.default_rng(0), np.arange(1, n + 1) ** (-1 / (exponent - 1))
    ends = rng.choice(n, (2, 11 * n), p=weights / weights.sum())
    codes = np.unique((ends[0] * n + ends[1])[ends[0] != ends[1]])
    del ends
    sources, targets = np.divmod(rng.choice(codes, 10 * n, replace=False), n)
    labels = rng.permutation(n).astype(np.int32)  # so that hubs are not neighbours in memory
    return nt.Network.from_arcs(labels[sources], labels[targets], n)


def orbits(network):
    counts = nt.graphlet_degrees(network)
    assert np.array_equal(counts[0], network.out_degrees)
    assert counts[10].sum() == counts[11].sum() == counts[12].sum()
    return lambda: f"{smaller_degrees(network) / 1e6:,.0f} million steps"


def smaller_degrees(network):
    """The smaller degree at each link, summed: the steps that listing four-cycles takes."""
    links = network.to_undirected()
    return np.minimum(*(links.out_degrees[ends] for ends in links.arcs())).sum() // 2


def dbcm(network):
    ensemble = nt.fit(network)
    drawn = ensemble.draw(np.random.default_rng(0))
    assert abs(drawn.n_links - network.n_links) < 6 * network.n_links**0.5
    return lambda: f"{ensemble.law.classes().max() + 1:,} classes"


def compare(network):
    table = nt.compare(network)
    assert np.allclose(table.expected["in_degree"], table.observed["in_degree"], atol=1e-8)
    return lambda: f"{len(table):,} values"


def measure(job, size):
    """A job returns a function that describes its work, so that this is not measured too."""
    job(heavy_tailed(5000))  # loads the kernels
    network = heavy_tailed(int(size)) if size.isdigit() else nt.Network.from_graph(real_graph(size))
    seconds, work = timed(lambda: job(network))
    hub = int((network.out_degrees + network.in_degrees).max())
    return network.n_nodes, network.n_links, hub, seconds, peak_gigabytes(), work()


if __name__ == "__main__" and sys.argv[1:]:
    print(json.dumps(measure(globals()[sys.argv[1]], sys.argv[2])))
elif __name__ == "__main__":
    header("Job", "Nodes", "Arcs", "Largest degree", "Time", "Peak memory", "Limit", "Work")
    for job, words, sizes, limit in (
        ("orbits", "129 orbits", [1_000_000], 4),
        ("dbcm", "Fit and sample dbcm", [100_000, 1_000_000], 2),
        ("compare", "`compare`, hep-th", ["hep-th"], 2),
    ):
        for size in sizes:
            *counts, seconds, peak, work = in_fresh_process(__file__, job, size)
            verdict = f"{limit} GB" + ("" if peak <= limit else ", missed")
            counts = (f"{count:,}" for count in counts)
            row(words, *counts, duration(seconds), f"{peak:.2f} GB", verdict, work)
