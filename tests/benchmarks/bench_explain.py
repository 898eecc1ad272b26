"""`explain`, `layer_overlap` and `dependence` on real data, on one core."""

from functools import partial
from itertools import cycle, islice

import numpy as np
from harness import duration, header, real_file, real_graph, row, timed

import nxtrade as nt


def main():
    flows = nt.read_flows(real_file("trade/comtrade_2003_hs2.csv.gz"))
    codes = sorted(flows["product"].unique())
    chapters = [nt.Network.from_graph(nt.trade_network(flows, product=code)) for code in codes]
    rng = np.random.default_rng(0)
    # The file has 14 chapters. Each of the 97 simulated layers is four fifths of one of them.
    layers = [each.keeping(rng.random(each.n_links) < 0.8) for each in islice(cycle(chapters), 97)]
    nt.explain(chapters[0])  # compiles
    nt.layer_overlap(chapters[:2], 9)

    header("One core", "Links", "Time")
    for name in "dots-2002", "email-Eu-core", "wiki-Vote", "p2p-Gnutella31":
        network = nt.Network.from_graph(real_graph(name))
        seconds, _ = timed(partial(nt.explain, network, seed=0))
        row(f"explain, {name}", f"{network.n_links:,}", duration(seconds))
    for name, graphs in ("14 chapters", chapters), ("97 simulated chapters", layers):
        seconds, _ = timed(partial(nt.layer_overlap, graphs, seed=0))
        row(f"layer_overlap, {name}", f"{sum(g.n_links for g in graphs):,}", duration(seconds))
    seconds, _ = timed(partial(nt.dependence, flows))
    row("dependence, 14 chapters", f"{len(flows):,}", duration(seconds))


if __name__ == "__main__":
    with nt.batches(n_jobs=1):
        main()
