"""bicm and the validated projection beside the package bicm, on one core each, and at scale."""

import contextlib
import io
import os
import sys
import warnings
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
from harness import best, duration, header, row, timed
from scipy.special import expit
from threadpoolctl import threadpool_limits

import nxtrade as nt
from nxtrade.kit import Groups, Network
from nxtrade.kit.threads import thread_limit


def two_mode(rows, columns, shape):
    network = Network.from_arcs(rows, shape[0] + columns, sum(shape), directed=False)
    return network.closing(Groups.of_sides(np.repeat([0, 1], shape)))


def of_table(links):
    return two_mode(*np.nonzero(links), links.shape)


def quietly(function):
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        return function()


def peer_fit(**links):
    from bicm import BipartiteGraph

    graph = BipartiteGraph(**links)
    graph.solve_tool()
    return graph


def peer_projection(links, side):
    """Its default, with Poisson tails. Returns the number of links."""
    graph = peer_fit(biadjacency=links)
    graph.compute_projection(rows=side == 0, threads_num=1, progress_bar=False)
    found = graph.get_rows_projection() if side == 0 else graph.get_cols_projection()
    return len({frozenset([node, other]) for node in found for other in found[node]})


def beside_the_peer():
    if not find_spec("bicm") or not os.environ.get("NXTRADE_SHARED"):
        print("Skipped the comparison: it needs the package bicm, and NXTRADE_SHARED.")
        return
    path = Path(os.environ["NXTRADE_SHARED"], "data/trade/exports_sitc4_1998_2000.csv.gz")
    B = nt.export_network(nt.io.read_exports(path))
    network = Network.from_graph(B)
    table = network.to_matrix().toarray().astype(int)
    links = table[np.ix_(network.sides == 0, network.sides == 1)]
    quietly(lambda: peer_projection(links[:20, :30], 0))  # it compiles on first use
    listed = [tuple(pair) for pair in np.argwhere(links).tolist()]

    def ours_from_list():
        ends = np.fromiter(chain.from_iterable(listed), np.int32)
        return nt.fit(two_mode(ends[::2], ends[1::2], links.shape))

    print("226 countries by 785 products. Both start from the same data; projections also fit.")
    header("Task", "nxtrade", "bicm", "Ratio", "Links: nxtrade, bicm")
    tasks = {
        "Fit a table": (lambda: nt.fit(of_table(links)), partial(peer_fit, biadjacency=links)),
        "Fit a list of links": (ours_from_list, partial(peer_fit, edgelist=listed)),
    }
    for side, name in enumerate(["countries", "products"]):
        tasks[f"Project the {name}"] = (
            lambda side=side: nt.validated_projection(of_table(links), side).size(),
            partial(peer_projection, links, side),
        )
    for name, (ours, theirs) in tasks.items():
        (seconds, found), (peer_seconds, peer_found) = best(ours), best(partial(quietly, theirs))
        counts = f"{found}, {peer_found}" if isinstance(found, int) else ""
        row(
            name,
            duration(seconds),
            duration(peer_seconds),
            f"{peer_seconds / seconds:.0f}×",
            counts,
        )


def at_scale():
    rng = np.random.default_rng(0)
    kinds = np.arange(230)[:, None] % 8 == np.arange(5000) % 8
    log_odds = rng.normal(-2.2, 1.2, (230, 1)) + rng.normal(0, 0.6, 5000) + 1.5 * kinds
    n = 200_000
    ends = (n * rng.random((2, 1_000_000)) ** 1.5).astype(int)
    graphs = {
        "230 × 5,000": of_table(rng.random(kinds.shape) < expit(log_odds)),
        "200,000 × 200,000": two_mode(*ends, (n, n)),
    }
    header("Simulated graph", "Links", "Fit", "Project side 0", "Project side 1")
    for name, network in graphs.items():
        times = [timed(lambda network=network: nt.fit(network))[0]]
        for side in 0, 1:
            times.append(timed(lambda B=network, side=side: nt.validated_projection(B, side))[0])
        row(name, f"{network.n_links:,}", *map(duration, times))


if __name__ == "__main__":
    with thread_limit(1), threadpool_limits(1):
        nt.validated_projection(of_table(np.eye(5) + np.eye(5, k=1)))  # load the kernels
        if "scale" not in sys.argv:
            beside_the_peer()
        at_scale()
