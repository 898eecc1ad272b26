from collections import Counter
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.catalogue import motif_id
from nxtrade.errors import InputError, LimitError, NxtradeError, collect_cautions
from nxtrade.graphlets import typed_census
from nxtrade.graphlets.typed_motifs import TypedMotifs, parse
from nxtrade.nulls.sampling import NullSamples


def canonical(types, arcs):
    """The least description of a typed subgraph over all orders of its nodes."""
    return min(
        (tuple(types[v] for v in order), tuple(arcs.get(uv, "?") for uv in permutations(order, 2)))
        for order in permutations(types)
    )


def brute_force(G, size, node_attr, edge_attr):
    found = Counter()
    for nodes in combinations(G, size):
        H = nx.convert_node_labels_to_integers(G.subgraph(nodes)).to_directed()
        if nx.is_weakly_connected(H):
            types = {v: data.get(node_attr, "") for v, data in H.nodes(data=True)}
            arcs = {(u, v): data.get(edge_attr, "") for u, v, data in H.edges(data=True)}
            found[motif_id(arcs), canonical(types, arcs)] += 1
    return found


def described(counts, directed):
    found = {}
    for (motif, nodes, links), count in counts.items():
        arcs = parse(links)
        arcs |= {} if directed else {arc[::-1]: label for arc, label in arcs.items()}
        found[motif, canonical({v: label for (v,), label in parse(nodes).items()}, arcs)] = count
    assert len(found) == len(counts)
    return found


def typed_graph(n, density, directed, seed, cells="xyz", signs="+-"):
    G, rng = nx.gnp_random_graph(n, density, seed, directed), np.random.default_rng(seed)
    nx.set_node_attributes(G, {v: str(rng.choice(list(cells))) for v in G}, "cell")
    nx.set_edge_attributes(G, {uv: str(rng.choice(list(signs))) for uv in G.edges}, "effect")
    return G


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.builds(
        typed_graph,
        st.integers(1, 8),
        st.sampled_from([0.2, 0.4, 0.6, 0.9]),
        st.booleans(),
        st.integers(0, 10**6),
        st.sampled_from(["x", "xy", "vwxyz"]),
        st.sampled_from(["+", "+-", "pqrs"]),
    ),
    st.sampled_from([3, 4]),
    st.sampled_from([("cell", None), (None, "effect"), ("cell", "effect")]),
)
def test_counts_equal_a_brute_force(G, size, attributes):
    counts = nt.motif_counts(G, size, node_attr=attributes[0], edge_attr=attributes[1])
    assert described(counts, G.is_directed()) == brute_force(G, size, *attributes)


@pytest.mark.parametrize("size", [3, 4])
def test_classes_add_up_to_their_motif_in_any_order_of_the_nodes(size):
    """This graph makes the hash tables grow, and at size 4 the work has several chunks."""
    G = typed_graph(150, 0.12, True, 1, cells="xy")
    counts = nt.motif_counts(G, size, node_attr="cell", edge_attr="effect")
    plain = nt.motif_counts(G, size)
    assert counts.groupby("motif").sum().to_dict() == plain[plain > 0].to_dict()
    network = nt.Network.from_graph(G, node_attr="cell", edge_attr="effect")
    assert counts.equals(nt.motif_counts(network.reordered(list(G)[::-1]), size, n_jobs=2))


def test_two_mode_motifs_are_told_apart_by_side():
    G = nx.complete_bipartite_graph(2, 3)
    assert nt.motif_counts(G).droplevel(["motif", "links"]).to_dict() == {
        "a: side 0, b: side 1, c: side 0": 3,
        "a: side 1, b: side 0, c: side 1": 6,
    }
    kinds = nt.motif_counts(G, node_attr={0: "tree", 1: "rare", 2: "bee", 3: "bee", 4: "rare"})
    assert kinds[78, "a: bee, b: tree, c: rare (side 1)", "a-b, b-c"] == 2


def test_limits_and_arguments_that_do_not_fit(monkeypatch):
    G = typed_graph(40, 0.3, True, 1)
    with pytest.raises(InputError, match="3 or 4 nodes"):
        nt.motif_counts(G.to_undirected(), 5, node_attr="cell")
    with pytest.raises(InputError, match="counter"):
        nt.motif_counts(G, counter="equations", node_attr="cell")
    nx.set_edge_attributes(G, {uv: i % 16 for i, uv in enumerate(G.edges)}, "many")
    with pytest.raises(LimitError, match="16 of link"):
        nt.motif_counts(G, 4, edge_attr="many")
    with pytest.raises(LimitError, match="fewer samples"):
        nt.motifs(G, samples=10**5, edge_attr="many", exact=False)
    monkeypatch.setattr(typed_census, "MOST_CLASSES", 1024)
    with pytest.raises(LimitError, match="too many classes"):
        nt.motif_counts(G, 4, node_attr="cell", edge_attr="effect")


@pytest.fixture
def networks(shared):
    return shared / "data" / "networks"


def test_regulondb(networks):
    table = pd.read_csv(
        networks / "regulondb_10_7_tf_gene.txt.gz", sep="\t", comment="#", header=None
    )
    pairs = table[2].groupby([table[0].str.lower(), table[1].str.lower()]).agg("".join)
    signs = pairs.str.replace("unknown", "").str.replace(r"^(activator)+$", "+", regex=True)
    signs = signs.str.replace(r"^(repressor)+$", "-", regex=True)
    G = nx.DiGraph((u, v, {"sign": s}) for (u, v), s in signs.items() if u != v and s in ("+", "-"))
    counts = nt.motif_counts(G, edge_attr="sign")
    assert (len(G), G.number_of_edges(), len(counts)) == (1896, 4103, 49)
    found = [
        counts[38, "a, b, c", f"a->b: {ab}, a->c: {ac}, b->c: {bc}"]
        for ab, bc, ac in product("+-", repeat=3)
    ]
    assert found == [337, 91, 164, 55, 111, 291, 114, 196]


def test_bitcoin_alpha(networks):
    G = nt.read_graph(networks / "soc-sign-bitcoinalpha.csv.gz", weight="rating")
    counts = nt.motif_counts(G, edge_attr="sign")
    assert (counts.sum(), len(counts)) == (807_652, 127)
    cliques = counts[238].droplevel("nodes")
    assert cliques[cliques.index.str.count(r"\+") == 6].item() == 8416
    assert cliques[cliques.index.str.count(r"\+") == 0].item() == 1


def test_the_larva(networks):
    cells = pd.read_csv(networks / "larva_nodes.csv", index_col="node")["cell_type"]
    G = nt.read_graph(networks / "larva_edges.txt.gz", as_network=True)
    counts = nt.motif_counts(G, node_attr=cells)
    assert (counts.sum(), len(counts)) == (7_805_060, 30_969)
    assert counts[12, "a: KCs, b: PNs, c: MBONs", "a->c, b->a"] == 13_195


def test_plants_and_pollinators(networks):
    G = nt.read_graph(networks / "memmott1999.csv")
    assert nt.motif_counts(G).sort_values().tolist() == [962, 3105]


def quietly(G, **keywords):
    with collect_cautions():
        return nt.motifs(G, seed=1, n_jobs=1, **keywords)


@pytest.mark.parametrize("model", [None, "shuffle"])
def test_the_test_describes_the_brute_force_counts_of_its_samples(model):
    G = typed_graph(9, 0.35, True, 3, cells="xy")
    network = nt.Network.from_graph(G, node_attr="cell")
    table = quietly(G, model=model, samples=12, node_attr="cell")
    null = NullSamples.of(nt.fit(network, model or "rcm"), 12, 1, links_only=True)
    sampled = null.map(lambda each: brute_force(each.to_graph(), 3, "cell", None))
    totals = {key: total / 12 for key, total in sum(sampled, Counter()).items()}
    observed, means = described(table["observed"], True), described(table["mean"], True)
    assert +Counter(observed) == brute_force(G, 3, "cell", None)
    assert {key: mean for key, mean in means.items() if mean > 1e-9} == pytest.approx(totals)
    assert (table["observed"] == 0).any()
    assert table["q"].notna().all()
    sums = table.groupby("motif")[["observed", "mean"]].sum()
    whole = (sums["observed"] / sums["mean"].replace(0, np.nan)).reindex(table.index, level="motif")
    assert table["motif_ratio"].tolist() == pytest.approx(whole.tolist(), nan_ok=True)


def test_a_planted_class_leads_the_table_and_the_figure():
    G = typed_graph(200, 0.01, True, 1)
    for a in range(0, 90, 3):
        G.add_edges_from([(a, a + 1), (a, a + 2)], effect="+")
        G.add_edge(a + 1, a + 2, effect="-")
    table = quietly(G, samples=1500, edge_attr="effect")
    first = table.iloc[0]
    assert first["name"] == "incoherent type 1 feed-forward loop"
    assert first["q"] < 0.05 < 5 < first["ratio"]
    ax = nt.plot.leading_motifs(table.sort_index(), Figure().add_subplot(), top=1)
    assert "incoherent" in ax.child_axes[0].get_xlabel()
    ax = nt.plot.motif_profiles({"all": table, "some": table[:3]}, Figure().add_subplot())
    assert len(ax.child_axes) == 8


def name_of(edges, kind=nx.DiGraph):
    G = kind((u, v, {"sign": sign}) for u, v, sign in edges)
    classes = TypedMotifs.of(network := nt.Network.from_graph(G, edge_attr="sign"), 3)
    return classes.names(classes.index(classes.count(network)[0])).item()


def test_the_usual_names_of_signed_triangles():
    loops = {
        signs: name_of(zip("xyx", "yzz", signs, strict=True)) for signs in product("+-", repeat=3)
    }
    assert len(set(loops.values())) == 8
    for (xy, yz, xz), name in loops.items():
        assert name.startswith("coherent") == ((xy == yz) == (xz == "+"))
    # Galactose and arabinose in E. coli, and the loop of three repressors.
    assert loops["+", "-", "+"] == "incoherent type 1 feed-forward loop"
    assert name_of(zip("xyx", "yzz", ["Activator"] * 3, strict=True)).startswith("coherent type 1")
    assert loops["-", "-", "-"].startswith("incoherent type 2")
    assert name_of(zip("xyx", "yzz", [1, -1, -1], strict=True), nx.Graph) == "balanced triangle"
    assert name_of(zip("xyx", "yzz", [1, 1, -1], strict=True), nx.Graph) == "unbalanced triangle"
    assert name_of(["xy+", "yz+", "zx-"]) == "unbalanced cycle"
    assert name_of(["xy+", "yx-", "xz+", "yz+"]) == "regulating mutual pair"
    assert name_of(["xy+", "yz?", "xz+"]) == "feed-forward loop"


def test_a_bipartite_graph_without_its_sides_gets_a_caution():
    def is_cautioned(G, **keywords):
        cautions = quietly(G, size=4, samples=20, **keywords).attrs["cautions"]
        return any("bipartite" in text for text in cautions)

    women = nx.davis_southern_women_graph()
    bare, sides = nx.Graph(women.edges), dict(women.nodes(data="bipartite"))
    assert is_cautioned(bare)
    assert not is_cautioned(women)
    assert not is_cautioned(bare, node_attr=sides)
    assert not is_cautioned(nx.balanced_tree(3, 3))
    assert not is_cautioned(nx.hoffman_singleton_graph())  # no triangle, but odd cycles


def test_samples_without_types_are_an_error():
    with pytest.raises(NxtradeError, match="cannot carry"):
        nt.motifs(typed_graph(20, 0.2, True, 1), samples=9, edge_attr="effect", exact=False)


@pytest.mark.parametrize("option", [{"blocks": "cell"}, {"connected": True}])
def test_types_combine_with_the_options_of_the_model(option):
    G = typed_graph(60, 0.02, True, 4)
    G = G.subgraph(max(nx.weakly_connected_components(G), key=len))
    tables = [quietly(G, samples=20, edge_attr="effect", **each) for each in ({}, option)]
    assert tables[0]["observed"].sum() == tables[1]["observed"].sum()
    assert not tables[0]["mean"].equals(tables[1]["mean"])
