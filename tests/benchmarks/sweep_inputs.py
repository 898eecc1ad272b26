"""The small and the large inputs of bench_sweep.py. Each has a size, in the unit that it names."""

import networkx as nx
import numpy as np
import pandas as pd
from harness import real_file

import nxtrade as nt


class Graph:
    """A food web or the airline routes, with simulated weights, and what goes with them.

    The weights are even, so that those of the undirected graph are whole numbers too.
    """

    def __init__(self, large, folder):
        self.G = self.large_graph() if large else nt.read_graph(real_file("networks/baywet.paj"))
        self.n, self.size = len(self.G), self.G.number_of_edges()
        self.unit = f"arcs among {self.n:,} nodes"
        weights = 2 * np.ceil(np.random.default_rng(0).lognormal(1, 1.5, self.size))
        nx.set_edge_attributes(self.G, dict(zip(self.G.edges, weights, strict=True)), "weight")
        self.network = nt.Network.from_graph(self.G)
        self.undirected = self.network.to_undirected()
        sides = nx.bipartite.from_biadjacency_matrix(self.network.to_matrix())
        self.two_mode = nt.Network.from_graph(sides)
        self.other = nt.generate("geo", 100, 500, seed=0, as_network=True)
        self.totals = pd.DataFrame(
            {
                "out": dict(self.G.out_degree(weight="weight")),
                "in": dict(self.G.in_degree(weight="weight")),
            }
        ).rename_axis("node")
        self.file, self.totals_file = folder / "graph.csv", folder / "totals.csv"
        nx.to_pandas_edgelist(self.G).to_csv(self.file, index=False)
        self.totals.to_csv(self.totals_file)

    def large_graph(self):
        path = real_file("networks/openflights-routes.dat.gz")
        return nt.read_graph(path, header=False, columns={"source": 3, "target": 5})

    def taken_by(self, entry):
        """The first form of the graph that a method takes."""
        return next(filter(entry.takes, [self.network, self.undirected, self.two_mode]))

    def needs_of(self, entry):
        known = {"fitness": self.totals.sum(axis=1) + 1}
        return {name: known[name] for name in entry.needs}


class ModestGraph(Graph):
    """The blogs in place of the routes, where some rows take time in the cube of the nodes."""

    def large_graph(self):
        return nt.read_graph(real_file("networks/polblogs.gml.gz"))


class Collection:
    """Many tiny simulated graphs, in two classes."""

    unit = "graphs"

    def __init__(self, large, folder):
        self.size = 400 if large else 40
        self.labels = ["er", "geo"] * (self.size // 2)
        self.graphs = [
            nt.generate(model, 30, 100 + seed % 40, seed, as_network=True)
            for seed, model in enumerate(self.labels)
        ]
        self.files = [folder / model / f"{seed}.txt" for seed, model in enumerate(self.labels)]
        for path, graph in zip(self.files, self.graphs, strict=True):
            path.parent.mkdir(exist_ok=True)
            np.savetxt(path, np.column_stack(graph.arcs()), "%d")


class Trade:
    """UNCTAD's flows by section in three years: among 30 countries, or among all."""

    unit = "flows"

    def __init__(self, large, folder):
        flows = pd.read_csv(real_file("trade/unctad_sitc1_1995_2005_2015.csv.gz"), dtype=str)
        indicators = pd.read_csv(real_file("trade/pwt1001.csv.gz"), dtype=str)
        if not large:
            kept = flows["exporter"].value_counts().index[:120:4]
            flows = flows[flows["exporter"].isin(kept) & flows["importer"].isin(kept)]
            indicators = indicators[indicators["iso3"].isin(kept)]
        self.size = len(flows)
        self.file, self.indicators_file = folder / "flows.csv", folder / "indicators.csv"
        flows.to_csv(self.file, index=False)
        indicators.to_csv(self.indicators_file, index=False)
        self.flows = nt.read_flows(self.file)
        self.indicators = nt.read_indicators(self.indicators_file)


class Exports:
    """Simulated exports, of 100 countries in 50 or 1,000 products."""

    unit = "rows"

    def __init__(self, large, folder):
        products = [f"{code:04}" for code in range(1000 if large else 50)]
        cells = pd.MultiIndex.from_product(
            [[f"country {number}" for number in range(100)], products], names=["country", "product"]
        )
        self.size = len(cells)
        values = np.random.default_rng(0).lognormal(10, 2, self.size)
        self.table = pd.DataFrame({"value": values}, cells).reset_index()
        self.file = folder / "exports.csv"
        self.table.to_csv(self.file, index=False)
        self.B = nt.export_network(self.table)


class Table:
    """Simulated rows of 20 and of 5 variables."""

    unit = "rows"

    def __init__(self, large, folder):
        self.size = 5000 if large else 200
        self.X, self.Y = np.hsplit(np.random.default_rng(0).normal(size=(self.size, 25)), [20])


class Nothing:
    """For a call without an input."""

    unit, size = "", 1

    def __init__(self, large, folder):
        pass
