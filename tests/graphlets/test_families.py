"""Every family against its definition, and the way to a counter that has it."""

from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.catalogue import FAMILIES, Family
from nxtrade.errors import UnsupportedError
from nxtrade.testing import check_graphlet_counter, graphs
from nxtrade.testing.rules import ContractError

LARGEST = [Family(mutual=True), Family(False, 5), Family(edges=True), Family(False, edges=True)]


def by_definition(G, family):
    """The sum over placements, by node or by link, with nothing shared with a counter."""
    nodes, counts = list(G), {}
    for graphlet in family.graphlets:
        shape = type(G)(graphlet.arcs)
        absent = list(nx.non_edges(shape if family.mutual else nx.Graph(shape).to_directed()))
        share = 1 / len(list(nx.vf2pp_all_isomorphisms(shape, shape)))
        for place in permutations(nodes, graphlet.size):
            links = [(place[u], place[v]) for u, v in graphlet.arcs]
            if all(G.has_edge(*link) for link in links) and not any(
                G.has_edge(place[u], place[v]) for u, v in absent
            ):
                if not family.directed:
                    links = [tuple(sorted(link, key=nodes.index)) for link in links]
                rows = links if family.edges else place
                for key in zip(rows, family.orbits_of(graphlet), strict=False):
                    counts[key] = counts.get(key, 0) + share
    return {key: round(count) for key, count in counts.items()}


def table(G, family, counter=None):
    if family.edges:
        return nt.edge_graphlet_degrees(G, family.size, counter)
    return nt.graphlet_degrees(G, family.size, counter, mutual=family.mutual)


@pytest.mark.slow
@pytest.mark.parametrize("family", LARGEST, ids=str)
@settings(max_examples=15)
@given(data=st.data())
def test_the_oracle_and_the_default_follow_the_definition(family, data):
    G = data.draw(graphs(family.directed, min_nodes=4, max_nodes=6))
    expected = by_definition(G, family)
    for counter in "enumeration", None:
        counts = table(G, family, counter)
        cells = zip(*np.nonzero(counts.to_numpy()), strict=True)
        assert {(counts.index[i], j): counts.iat[i, j] for i, j in cells} == expected


@pytest.mark.parametrize("family", FAMILIES, ids=str)
@pytest.mark.parametrize("n", [0, 3])
def test_a_graph_without_links(family, n):
    counts = table(nx.empty_graph(n, nx.DiGraph if family.directed else nx.Graph), family)
    assert counts.shape == (0 if family.edges else n, family.n_orbits)
    assert not counts.any(axis=None)


def test_edge_orbits_add_up_to_the_graphlets():
    G = nx.gnp_random_graph(12, 0.4, seed=1, directed=True)
    by_link = nt.edge_graphlet_degrees(G).to_numpy()
    totals = nt.kit.count_graphlets(by_link, family=Family(edges=True))
    assert totals.tolist() == nt.graphlet_counts(G).tolist()


def test_edge_orbits_keep_odd_labels():
    G = nx.Graph([(("a", 1), 2.5), (2.5, "x"), ("x", 7)])
    counts = nt.edge_graphlet_degrees(G)
    assert isinstance(counts.index, pd.MultiIndex)
    assert list(counts.index) == list(G.edges)


class Borrowed:
    families = (Family(False, edges=True),)

    def count(self, network, size, /, edges):
        return nt.kit.count_orbits(network, size, "enumeration", edges=edges)


def test_a_plugin_counts_the_family_that_it_declares():
    G = nx.wheel_graph(6)
    check_graphlet_counter(Borrowed, examples=5)
    nt.registry.graphlet_counters.register("borrowed")(Borrowed)
    try:
        assert nt.edge_graphlet_degrees(G, counter="borrowed").equals(nt.edge_graphlet_degrees(G))
        with pytest.raises(UnsupportedError, match=r"15 undirected orbits.*These do: equations"):
            nt.graphlet_degrees(G, counter="borrowed")
    finally:
        nt.registry.graphlet_counters.unregister("borrowed")


def test_the_check_finds_a_fault_in_a_declared_family():
    class Reversed(Borrowed):
        def count(self, network, size, /, edges):
            return super().count(network, size, edges)[::-1]

    with pytest.raises(ContractError, match="12 undirected edge orbits"):
        check_graphlet_counter(Reversed)
