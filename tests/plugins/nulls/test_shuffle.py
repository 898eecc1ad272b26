from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.errors import GraphKindError, InputError

LINKS = [(0, 2, "a"), (0, 3, "b"), (0, 4, "b"), (1, 2, "c"), (1, 3, "a")]


@pytest.mark.parametrize(
    ("kind", "within", "end"),
    [
        (nx.DiGraph, "auto", 0),
        (nx.DiGraph, "target", 1),
        (nx.DiGraph, None, None),
        (nx.Graph, "auto", None),
        ("two-mode", "auto", 0),
        ("two-mode", "target", 1),
    ],
)
def test_every_permutation_within_the_strata_is_equally_likely(kind, within, end):
    G = nx.Graph() if kind == "two-mode" else kind()
    G.add_edges_from((u, v, {"kind": label}) for u, v, label in LINKS)
    if kind == "two-mode":
        nx.set_node_attributes(G, {node: int(node > 1) for node in G}, "bipartite")
    strata = [0 if end is None else link[end] for link in LINKS]
    labels = tuple(link[2] for link in LINKS)
    wanted = Counter(zip(strata, labels, strict=True))
    possible = {p for p in permutations(labels) if Counter(zip(strata, p, strict=True)) == wanted}

    def kinds(H):
        return {tuple(H[u][v]["kind"] for u, v, _ in LINKS): 1}

    options = {"edge_attr": "kind", "within": within, "seed": 1, "n_jobs": 1}
    seen = nt.null_distribution(G, "shuffle", kinds, 600, **options)["kinds"].sum()
    assert set(seen.index) == possible
    assert stats.chisquare(seen).pvalue > 1e-3


def test_it_asks_where_the_targets_explain_the_types():
    G = nx.gnm_random_graph(40, 300, seed=1, directed=True)
    nx.set_edge_attributes(G, {(u, v): v % 2 for u, v in G.edges}, "sign")
    with pytest.raises(InputError, match="targets of the links explain 'sign' better"):
        nt.fit(G, "shuffle", edge_attr="sign")
    nt.fit(G, "shuffle", edge_attr="sign", within="source")
    nt.fit(G.reverse(), "shuffle", edge_attr="sign")


def test_node_types_are_permuted_within_strata():
    G = nx.karate_club_graph()

    def mixing(H):
        return nx.attribute_assortativity_coefficient(H, "club")

    row = nt.compare(G, "shuffle", mixing, 200, seed=1, n_jobs=1, node_attr="club").iloc[0]
    assert row["observed"] == mixing(G)
    assert abs(row["mean"]) < 0.1 and row["p"] < 0.01  # noqa: PT018

    options = {"node_attr": "club", "edge_attr": "weight", "attribute": "club"}
    H = nt.fit(G, "shuffle", within=dict(G.degree), **options).sample(seed=1)
    assert nx.utils.edges_equal(H.edges(data=True), G.edges(data=True))
    clubs = [[(G.degree[v], club) for v, club in each.nodes(data="club")] for each in (G, H)]
    assert clubs[0] != clubs[1]
    assert sorted(clubs[0]) == sorted(clubs[1])


def test_it_needs_types():
    with pytest.raises(GraphKindError, match="edge_attr="):
        nt.fit(nx.path_graph(4), "shuffle")


@pytest.mark.parametrize("within", [False, dict.fromkeys(range(34), 0), np.zeros(34)])
def test_links_take_no_strata_of_nodes(within):
    with pytest.raises(InputError, match="types of links"):
        nt.fit(nx.karate_club_graph().to_directed(), "shuffle", edge_attr="weight", within=within)
