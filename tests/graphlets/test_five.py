"""The 73 orbits against ORCA's outputs, closed forms and the oracle."""

from math import comb

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.catalogue import Family
from nxtrade.errors import LimitError
from nxtrade_graphlets import five_cliques


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dots-2002-top90", "ecoli_regDB5", "email-Eu-core"])
def test_counts_equal_orcas(shared, name):
    def read(table, *labels):
        path = shared / f"reference/orbits/undirected/{name}-{table}.csv.gz"
        return pd.read_csv(path, dtype=dict.fromkeys(labels, str), keep_default_na=False)

    reference = read("73", "node").set_index("node")
    G = nx.from_pandas_edgelist(read("edges", "source", "target"))
    G.add_nodes_from(reference.index)
    assert np.array_equal(nt.graphlet_degrees(G, 5).loc[reference.index], reference)


def test_counts_equal_the_oracles():
    G = nx.gnp_random_graph(14, 0.5, seed=3)
    G.update(nx.complete_graph(5))
    counts = nt.graphlet_degrees(G, 5, "five")
    assert counts.any().all()
    assert counts.equals(nt.graphlet_degrees(G, 5, "enumeration"))


@pytest.mark.slow
def test_totals_equal_igraphs_on_several_threads():
    G = nx.powerlaw_cluster_graph(250, 6, 0.8, seed=1)
    motifs = igraph.Graph(list(G.edges)).motifs_randesu(5)
    largest = Family(False, 5).graphlets[9:]
    expected = [motifs[igraph.Graph(each.arcs).isoclass()] for each in largest]
    assert nt.graphlet_counts(G, 5, n_jobs=3)[9:].tolist() == expected


def test_a_dense_graph_whose_bitsets_take_several_words():
    # Without a perfect matching, five nodes miss no link, one, or two that share no node.
    pairs = 70
    G = nx.complete_multipartite_graph(*[2] * pairs)
    totals = {
        27: comb(pairs, 2) * 2 * (pairs - 2),
        28: pairs * comb(pairs - 1, 3) * 2**3,
        29: comb(pairs, 5) * 2**5,
    }
    expected = np.zeros(73, np.int64)
    for number, total in totals.items():
        np.add.at(expected, list(Family(False, 5).graphlets[number].orbits), total)
    counts = nt.graphlet_degrees(G, 5, n_jobs=3).to_numpy()
    assert (counts[:, 15:] * len(G) == expected[15:]).all()


@pytest.mark.slow
def test_the_largest_star_is_exact():
    leaves = five_cliques.MOST_NEIGHBOURS
    assert leaves**4 < 2**63 < (leaves + 1) ** 4
    totals = nt.graphlet_counts(nx.star_graph(leaves), 5)
    expected = {0: leaves, 1: comb(leaves, 2), 4: comb(leaves, 3), 11: comb(leaves, 4)}
    assert totals[totals != 0].to_dict() == expected


@pytest.mark.slow
@pytest.mark.parametrize("count", [nt.graphlet_degrees, nt.graphlet_counts])
def test_a_larger_star_is_refused(count):
    with pytest.raises(LimitError, match=r"100,000 neighbours.*size=4"):
        count(nx.star_graph(100_000), 5)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MOST_STEPS", 1_000, "1,000 steps"),  # known from the degrees
        ("MOST_STEPS", 100_000, "100,000 steps"),  # known from the triangles
        ("MOST_TRIANGLES", 1_000, "1,000 triangles"),
    ],
)
def test_too_much_work_is_refused(monkeypatch, limit, value, message):
    monkeypatch.setattr(five_cliques, limit, value)
    with pytest.raises(LimitError, match=message):
        nt.graphlet_degrees(nx.complete_graph(20), 5)
