"""Each distance against its definition, written out literally, and against reference values."""

from collections import Counter
from itertools import product
from math import log, sqrt

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy, wasserstein_distance

import nxtrade as nt
from nxtrade.errors import GraphKindError, LimitError


def orbits(G):
    return nt.graphlet_degrees(G, counter="enumeration")


def correlation_distance(columns):
    def upper(G):
        table = pd.DataFrame([*orbits(G)[list(columns)].to_numpy().tolist(), [1] * len(columns)])
        return table.corr("spearman").fillna(0).to_numpy()[np.triu_indices(len(columns), 1)]

    return lambda G, H: np.linalg.norm(upper(G) - upper(H))


def frequency_distance(formula):
    def frequencies(G):
        counts = nt.graphlet_counts(G, counter="enumeration").iloc[1:]
        return np.array([formula(count, counts.sum()) if count else 0 for count in counts])

    return lambda G, H: abs(frequencies(G) - frequencies(H)).sum()


def between_histograms(first, second):
    def scaled(values):
        heights = {k: nodes / k for k, nodes in Counter(values).items() if k}
        return Counter({k: height / sum(heights.values()) for k, height in heights.items()})

    ours, theirs = scaled(first), scaled(second)
    return sqrt(sum((ours[k] - theirs[k]) ** 2 for k in {*ours, *theirs}))


def disagreement(G, H):
    ours, theirs = orbits(G), orbits(H)
    return 1 - np.mean([1 - between_histograms(ours[o], theirs[o]) / sqrt(2) for o in ours])


def degree_distance(view):
    return lambda *graphs: between_histograms(*(dict(getattr(G, view)).values() for G in graphs))


def between_spectra(*spectra):
    ours, theirs = (np.pad(np.sort(each)[::-1], (0, 20 - len(each))) for each in spectra)
    return np.linalg.norm(ours - theirs)


def directed_spectral(*graphs):
    def singular_values(G, axis):
        A = nx.to_numpy_array(G)
        return np.linalg.svd(A / A.sum(axis, keepdims=True).clip(min=1), compute_uv=False)

    return np.hypot(*(between_spectra(*(singular_values(G, a) for G in graphs)) for a in (0, 1)))


def jaccard(G, H):
    either = {*G.edges, *H.edges}
    return 1 - len({*G.edges} & {*H.edges}) / len(either) if either else 0


def blend(G, H):
    linked = [each.edge_subgraph(each.edges) for each in (G, H)]
    return nt.distance(G, H, "profile") / sqrt(259) + DIRECTED["dgcd13"](*linked) / sqrt(78)


def netemd(G, H):
    def at_best_shift(*columns):
        ours, theirs = (each.to_numpy() / (each.std(ddof=0) or 1) for each in columns)
        shifts = np.unique(np.subtract.outer(theirs, ours))
        return min(wasserstein_distance(ours + shift, theirs) for shift in shifts)

    ours, theirs = orbits(G), orbits(H)
    return np.mean([at_best_shift(ours[orbit], theirs[orbit]) for orbit in ours])


def portrait(G, H):
    def chances(G):
        shells = [Counter(lengths.values()) for _, lengths in nx.shortest_path_length(G)]
        paths, found = sum(shells, Counter()), Counter()
        for shell, length in product(shells, paths):
            found[length, shell[length]] += paths[length] / paths.total() / len(G)
        return found

    ours, theirs = chances(G), chances(H)
    p, q = np.array([(ours[cell], theirs[cell]) for cell in {*ours, *theirs}]).T
    return (entropy(p, p + q, base=2) + entropy(q, p + q, base=2)) / 2


DIRECTED = {
    "blend": blend,
    "portrait": portrait,
    "dgcd13": correlation_distance(range(13)),
    "dgcd129": correlation_distance(range(129)),
    "drgf": frequency_distance(lambda count, total: -log(count) / log(total) if total > 1 else 0),
    "dgdda": disagreement,
    "in_degree": degree_distance("in_degree"),
    "out_degree": degree_distance("out_degree"),
    "directed_spectral": directed_spectral,
    "jaccard": jaccard,
}
UNDIRECTED = {
    "gcd4": correlation_distance(range(4)),
    "gcd11": correlation_distance(sorted({*range(15)} - {3, 12, 13, 14})),
    "gcd15": correlation_distance(range(15)),
    "rgf": frequency_distance(lambda count, total: -log(count / total)),
    "gdda": disagreement,
    "degree": degree_distance("degree"),
    "spectral": lambda *graphs: between_spectra(*map(nx.normalized_laplacian_spectrum, graphs)),
}
graphs = st.builds(
    nx.gnp_random_graph,
    st.integers(1, 8),
    st.sampled_from([0.3, 0.15, 0.5, 0.8, 0, 1]),
    st.integers(0, 999),
    st.just(True),
)


@pytest.mark.slow
@pytest.mark.parametrize("name", DIRECTED)
@given(graphs, graphs)
def test_directed(name, G, H):
    assert nt.distance(G, H, name) == pytest.approx(DIRECTED[name](G, H), abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("name", UNDIRECTED)
@given(graphs, graphs)
def test_undirected_distances_drop_direction(name, G, H):
    plain = G.to_undirected(), H.to_undirected()
    expected = pytest.approx(UNDIRECTED[name](*plain), abs=1e-7)
    assert nt.distance(G, H, name) == expected
    assert nt.distance(*plain, name) == expected


@settings(max_examples=8)
@given(graphs, graphs, st.booleans())
def test_netemd(G, H, directed):
    if not directed:
        G, H = G.to_undirected(), H.to_undirected()
    assert nt.distance(G, H, "netemd") == pytest.approx(netemd(G, H), abs=1e-7)


def test_netemd_refuses_a_mixed_pair():
    with pytest.raises(GraphKindError, match="one kind"):
        nt.distance(nx.path_graph(3), nx.path_graph(3, nx.DiGraph), "netemd")


@pytest.mark.parametrize("directed", [True, False])
def test_portrait_past_one_word_of_searches(directed):
    G, H = (nx.gnm_random_graph(n, 2 * n, 1, directed) for n in (128, 150))
    assert nt.distance(G, H, "portrait") == pytest.approx(portrait(G, H))


@given(graphs, st.integers(1, 30))
def test_isolated_nodes_do_not_move_the_default(G, count):
    assert nt.distance(G, nx.disjoint_union(G, nx.empty_graph(count, nx.DiGraph))) < 1e-12


def weighted(*arcs, kind=nx.DiGraph):
    return kind((source, target, {"weight": weight}) for (source, target), weight in arcs)


def test_flow_share_is_the_share_of_weight_that_moved():
    before = weighted(("ab", 6), ("ba", 2), ("bc", 2))
    after = weighted(("da", 30), ("ba", 20), ("ab", 50))
    assert nt.distance(before, after, "flow_share") == pytest.approx((0.1 + 0.2 + 0.3) / 2)
    assert nt.distance(before, after, "flow_share", weight=None) == pytest.approx(1 / 3)
    assert nt.distance(before, weighted(("xy", 1)), "flow_share") == pytest.approx(1)
    assert nt.distance(before, nx.DiGraph(), "flow_share") == 1


def test_flow_share_has_no_unit_and_cannot_overflow():
    small, huge = (weighted(("ab", unit), ("bc", unit)) for unit in (1e-300, 1.5e308))
    assert nt.distance(small, huge, "flow_share") == 0


def test_a_matrix_of_overlaps_has_every_pair():
    many = [nx.gnp_random_graph(n, 0.4, n, directed=True) for n in (6, 1, 9, 4, 7)]
    many[2] = nx.DiGraph(reversed(list(many[2].edges)))  # the nodes in another order
    expected = [[jaccard(G, H) for H in many] for G in many]
    assert np.allclose(nt.distance_matrix(many, "jaccard"), expected)
    expected = [[nt.distance(G, H, "flow_share") for H in many] for G in many]
    assert np.allclose(nt.distance_matrix(many, "flow_share"), expected)


def test_an_undirected_link_matches_in_either_order():
    G, H = weighted(("ab", 3), ("bc", 1), kind=nx.Graph), weighted(("ba", 1), kind=nx.Graph)
    assert nt.distance(G, H, "jaccard") == 0.5
    assert nt.distance(G, H, "flow_share") == pytest.approx(0.25)


@pytest.mark.parametrize("name", ["spectral", "directed_spectral"])
def test_spectra_refuse_past_their_limit(name):
    with pytest.raises(LimitError, match=r"'big'.*5,000 nodes.*5,001"):
        nt.distance_matrix(
            {"small": nx.DiGraph(["ab"]), "big": nx.path_graph(5001, nx.DiGraph)}, name
        )


@pytest.mark.slow
def test_reference_values(shared, dots_2002):
    flows = nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz", years=[1962, 2002])
    known = {
        f"dots-{year}-top90": nt.trade_network(flows, year, share=0.9, as_reported=True)
        for year in (1962, 2002)
    }
    known["dots-2002"] = dots_2002
    for name in "email-Eu-core", "ecoli_regDB5":
        known[name] = nt.read_graph(shared / f"data/networks/{name}.txt.gz")
    reference = pd.read_csv(shared / "reference/distances.csv", index_col=[0, 1])
    assert reference.shape == (3, 4)
    for name, values in reference.items():
        matrix = nt.distance_matrix(known, name)
        assert [matrix.loc[pair] for pair in values.index] == pytest.approx(list(values), abs=1e-6)
