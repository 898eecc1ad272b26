"""Chains that keep types or connectedness, against the enumeration of small graphs."""

from collections import Counter
from itertools import combinations, islice, permutations, product

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nxtrade as nt
from nxtrade.errors import InputError, UnsupportedError
from nxtrade.kit import Network
from nxtrade_nulls.mcmc import DegreeChain


def graph_of(text, directed=True, cells=None):
    """ "01a" is a link of type a from node 0 to node 1."""
    G = nx.DiGraph() if directed else nx.Graph()
    links = text.split()
    G.add_nodes_from(range(1 + max(int(end) for link in links for end in link[:2])))
    G.add_edges_from((int(link[0]), int(link[1]), {"kind": link[2]}) for link in links)
    nx.set_node_attributes(G, dict(enumerate(cells or "x" * len(G))), "cell")
    return G


def arcs_of(G):
    return {(u, v): kind for u, v, kind in G.to_directed().edges(data="kind")}


def kept_by(arcs, cells, mutual):
    """The constraints, straight from their definition."""
    kept = Counter()
    for (u, v), kind in arcs.items():
        back = arcs.get((v, u)) if mutual else None
        at_node = back if mutual == "by node" else None
        kept.update([("out", u, kind, at_node), ("in", v, kind, at_node)])
        kept[cells[u], cells[v], kind, back] += 1
    return kept


def graphs_like(G, mutual, connected):
    """Every way to give the arcs' sources other targets that keeps the constraints."""
    arcs, cells, found = arcs_of(G), dict(G.nodes(data="cell")), set()
    if G.is_directed():
        sources, targets = zip(*arcs, strict=True)
        options = (zip(sources, order, strict=True) for order in set(permutations(targets)))
        kinds = list(arcs.values())
        graphs = (dict(zip(pairs, kinds, strict=True)) for pairs in options)
    else:
        kinds = set(permutations(kind for *_, kind in G.edges(data="kind")))
        graphs = (
            {pair[::way]: kind for pair, kind in zip(pairs, order, strict=True) for way in (1, -1)}
            for pairs, order in product(combinations(combinations(G, 2), len(G.edges)), kinds)
            if Counter(sum(pairs, ())) == dict(G.degree)
        )
    wanted = kept_by(arcs, cells, mutual)
    for each in graphs:
        is_simple = all(u != v for u, v in each)
        is_split = connected and not nx.is_connected(nx.Graph(list(each)))
        if is_simple and not is_split and kept_by(each, cells, mutual) == wanted:
            found.add(frozenset(each.items()))
    return list(found)


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0, 0.3])
@pytest.mark.parametrize(
    ("G", "mutual", "connected"),
    [
        (graph_of("01a 02b 12a 23b 34a 40b"), None, False),
        (graph_of("01a 02a 13a 24b 35b 45a 50a", cells="xxxyyy"), None, False),
        (graph_of("01a 10b 23a 32b 40a 52a"), "by node", False),
        (graph_of("01a 10a 23a 32a 45b 54a 06a"), "by node", False),
        (graph_of("01a 10b 23b 34a 45a 52b"), "in all", False),
        (graph_of("01a 23a 12b 34b 05b", False, "xxxxyy"), None, False),
        (graph_of("01a 12a 23a 34a 45a", False), None, True),
        (graph_of("01a 12a 23b 34a 45a 50b", False), None, True),
        (graph_of("01a 12a 23a 34a 40a"), "by node", True),
        (graph_of("01a 10a 12a 23a 34a"), "in all", True),
        (graph_of("01a 12a 20a"), None, True),
        (graph_of("01a 12a 20a", cells="xxy"), "by node", False),
    ],
)
def test_each_graph_is_as_likely_as_its_odds(G, mutual, connected, spread):
    rng = np.random.default_rng(1)
    z = rng.normal(0, spread, (len(G), len(G)))
    z = z if G.is_directed() else np.triu(z) + np.triu(z).T
    graphs = graphs_like(G, mutual, connected)
    odds = np.exp([sum(z[pair] for pair, _ in each) / (2 - G.is_directed()) for each in graphs])
    network = Network.from_graph(G, node_attr="cell", edge_attr="kind")
    walk = DegreeChain(log_odds=z if spread else None, mutual=mutual).walk(network, rng, connected)
    seen = Counter(
        frozenset(zip(zip(*state.arcs(), strict=True), state.link_types.tolist(), strict=True))
        for state in islice(walk, 40 * len(graphs))
    )
    assert set(seen) == set(graphs)
    assert len(graphs) > 1
    counts = [seen[each] for each in graphs]
    assert stats.chisquare(counts, odds / odds.sum() * sum(counts)).pvalue > 1e-3


@pytest.mark.parametrize("model", ["rewiring", "rcm", "p1"])
def test_a_lone_triangle_among_many_nodes_turns_half_of_the_time(model):
    G = nx.cycle_graph(3, nx.DiGraph)
    G.add_nodes_from(range(100))
    turned = nt.null_distribution(G, model, lambda H: H.has_edge(1, 0), 400, seed=1, n_jobs=1)
    assert 0.42 < turned.to_numpy().mean() < 0.58


def typed_graph():
    G, rng = nx.gnm_random_graph(70, 150, seed=1, directed=True), np.random.default_rng(0)
    G.add_edges_from([(v, u) for u, v in list(G.edges)[:30]] + [(i, i + 1) for i in range(69)])
    nx.set_edge_attributes(G, {edge: "ab"[rng.integers(2)] for edge in G.edges}, "kind")
    nx.set_node_attributes(G, {node: "xyz"[rng.integers(3)] for node in G}, "cell")
    return G


@pytest.mark.parametrize(
    ("model", "mutual"), [("dbcm", None), ("rewiring", None), ("rcm", "by node"), ("p1", "in all")]
)
def test_samples_keep_types_and_stay_connected(model, mutual):
    G = typed_graph()
    H = nt.fit(G, model, node_attr="cell", edge_attr="kind", connected=True).sample(seed=1)
    kept = [kept_by(arcs_of(each), dict(each.nodes(data="cell")), mutual) for each in (G, H)]
    assert kept[0] == kept[1]
    assert nx.is_weakly_connected(H)
    assert len(set(G.edges) & set(H.edges)) < len(G.edges) / 2


def test_path_lengths_need_connected_samples():
    G, length = nx.balanced_tree(2, 4), nx.average_shortest_path_length
    with pytest.raises(InputError, match="connected=True"):
        nt.compare(G, None, length, 40, seed=1, n_jobs=1)
    for model in None, nt.fit(G):
        table = nt.compare(G, model, length, 40, seed=1, n_jobs=1, connected=True)
        assert table["std"].item() > 0
        assert table["expected"].item() == table["mean"].item()
    assert nx.is_connected(nt.fit(G).sample(1, connected=True))
    with pytest.raises(InputError, match="needs a connected graph"):
        nt.motifs(nx.disjoint_union(G, G), connected=True)


@pytest.mark.parametrize("exact", [False, True])
def test_other_models_reject_samples_that_are_not_connected(exact):
    options = {"seed": 1, "exact": exact, "n_jobs": 1, "connected": True}
    G = nx.gnm_random_graph(20, 35, seed=3)
    values = nt.null_distribution(G, "random_graph", [nx.is_connected, nx.transitivity], **options)
    assert values["is_connected"].all(axis=None)
    assert values["transitivity"].std().item() > 0
    with pytest.raises(UnsupportedError, match="None of 200 samples"):
        nt.null_distribution(nx.path_graph(60), "random_graph", nx.is_connected, **options)


def test_samples_that_cannot_carry_link_types_are_refused():
    for options in {"model": "random_graph"}, {"model": "dbcm", "exact": False}:
        with pytest.raises(UnsupportedError, match="cannot carry the links' 'kind'"):
            nt.compare(typed_graph(), statistics=len, samples=9, edge_attr="kind", **options)
    with pytest.raises(UnsupportedError, match="only draws samples"):
        nt.fit(typed_graph(), node_attr="cell").probabilities()


@pytest.mark.parametrize("name", ["sign", "weight"])
def test_a_function_sees_the_signs_of_weights_even_on_loops(name):
    G = typed_graph()
    G.add_edge(0, 0, kind="a")
    for *_, data in G.edges(data=True):
        data["weight"] = {"a": -2, "b": 3}[data.pop("kind")]

    def negative(H):
        return {node: sum(x < 0 for *_, x in H.out_edges(node, data="weight")) for node in H}

    for model in "dbcm", "shuffle", nt.fit(G, edge_attr=name):
        options = {"edge_attr": name} if isinstance(model, str) else {}
        table = nt.compare(G, model, negative, 20, seed=1, n_jobs=1, **options)
        assert table["observed"].tolist() == table["mean"].tolist() == list(negative(G).values())


@pytest.mark.parametrize("model", ["ubcm", "lognormal"])
def test_draws_that_would_ignore_the_node_types_are_refused(model):
    with pytest.raises(nt.errors.InputError, match="blocks="):
        nt.motifs(nx.karate_club_graph(), 3, model, 5, node_attr="club", exact=False)
