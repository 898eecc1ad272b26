"""Edge orbits against ORCA's outputs, the oracle and the counts of graphlets."""

from math import comb

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import LimitError
from nxtrade_graphlets import edge_orbits


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dots-2002-top90", "ecoli_regDB5", "email-Eu-core"])
def test_counts_equal_orcas(shared, name):
    path = shared / f"reference/orbits/undirected/{name}-edges.csv.gz"
    reference = pd.read_csv(path, dtype={"source": str, "target": str}, keep_default_na=False)
    expected = {frozenset(row[:2]): row[2:] for row in reference.to_numpy().tolist()}
    counts = nt.edge_graphlet_degrees(nx.from_pandas_edgelist(reference))
    assert dict(zip(map(frozenset, counts.index), counts.to_numpy().tolist(), strict=True)) == (
        expected
    )


@pytest.mark.parametrize("family", [each for each in FAMILIES if each.edges], ids=str)
def test_counts_equal_the_oracles(family):
    G = nx.gnp_random_graph(16, 0.4, seed=2, directed=family.directed)
    counts = nt.edge_graphlet_degrees(G, family.size, "edges")
    assert counts.any().all()
    assert counts.equals(nt.edge_graphlet_degrees(G, family.size, "enumeration"))


@pytest.mark.parametrize("directed", [False, True])
def test_the_links_of_a_node_give_its_orbits_in_a_dense_graph_on_several_threads(directed):
    G = nx.gnp_random_graph(150, 0.6, seed=1, directed=directed)
    family = Family(directed, edges=True)
    by_link = nt.edge_graphlet_degrees(G, n_jobs=3)
    leaving, reaching = (
        by_link.groupby(level=end).sum().reindex(list(G), fill_value=0).to_numpy() for end in (0, 1)
    )
    by_node = nt.graphlet_degrees(G).to_numpy()
    to_tails, to_heads = np.zeros((2, by_node.shape[1], family.n_orbits), np.int64)
    for graphlet in family.graphlets:
        for (tail, head), orbit in zip(graphlet.arcs, family.orbits_of(graphlet), strict=False):
            for node, arcs in (tail, to_tails), (head, to_heads):
                if graphlet.orbits.index(graphlet.orbits[node]) == node:
                    arcs[graphlet.orbits[node], orbit] += 1
    if directed:
        assert np.array_equal(leaving, by_node @ to_tails)
        assert np.array_equal(reaching, by_node @ to_heads)
    else:
        assert np.array_equal(leaving + reaching, by_node @ (to_tails + to_heads))


@pytest.mark.slow
def test_a_hub_costs_no_more_than_its_links():
    counts = nt.edge_graphlet_degrees(nx.star_graph(100_000)).drop_duplicates()
    assert counts.to_numpy().tolist() == [[99_999, 0, 0, 0, comb(99_999, 2), *[0] * 7]]


@pytest.mark.parametrize(("limit", "message"), [("MOST_BYTES", "GB"), ("MOST_STEPS", "steps")])
def test_too_much_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(edge_orbits, limit, 1_000)
    with pytest.raises(LimitError, match=f"{message}.*size=3"):
        nt.edge_graphlet_degrees(nx.complete_graph(20))
