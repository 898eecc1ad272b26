"""What holds for every public function: any form of graph, `seed` and `ax` work alike.

Each table of calls is checked against the signatures, so a new function cannot be forgotten.
"""

import copy
import dataclasses
import inspect
import pickle
import random
from collections.abc import Mapping
from functools import cache

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade import catalogue, kit, testing
from nxtrade.studies import evaluation, metabolism, null_study

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")]

MODULES = nt, nt.io, nt.plot, nt.report, evaluation, metabolism, null_study


def names_in(module):
    return getattr(module, "__all__", None) or [name for name in dir(module) if name[0] != "_"]


def public(*parameters, modules=MODULES):
    """The public functions that have one of these parameters."""
    members = (getattr(module, name) for module in modules for name in names_in(module))
    return {
        each
        for each in members
        if inspect.isfunction(each) and inspect.signature(each).parameters.keys() & set(parameters)
    }


def plain(result):
    """Any result as lists and text, which `==` compares. Numbers keep nine digits."""
    if isinstance(result, nt.Ensemble):
        return plain(result.probabilities())
    if isinstance(result, nt.Communities):
        return plain([result.table, result.modularity, result.null_values])
    if isinstance(result, nt.report.Page):
        return result.html()
    if isinstance(result, Axes):
        return plain([[each.get_xydata() for each in result.lines], list(result.images)])
    if isinstance(result, nx.Graph):
        return plain([list(result), nx.to_numpy_array(result)])
    if isinstance(result, pd.DataFrame | pd.Series):
        return result.to_csv(float_format="%.9g")
    if dataclasses.is_dataclass(result):
        return plain([getattr(result, each.name) for each in dataclasses.fields(result)])
    if isinstance(result, Mapping):
        return plain(list(result.items()))
    if hasattr(result, "get_array"):
        return plain(result.get_array())
    if isinstance(result, np.ndarray | pd.Index):
        return plain(result.tolist())
    if isinstance(result, list | tuple | range):
        return [plain(each) for each in result]
    return f"{result:.9g}" if isinstance(result, float) else repr(result)


def simulated(seed, names=range(40)):
    G = nx.gnm_random_graph(40, 260, seed=seed, directed=True)
    weights = np.random.default_rng(seed).integers(1, 30, len(G.edges)).tolist()
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    return nx.relabel_nodes(G, dict(enumerate(names)))


def figures(nodes):
    return pd.DataFrame({"size": np.random.default_rng(0).normal(size=len(nodes))}, list(nodes))


def clusters():
    return metabolism.cluster_nodes(G).clusters(3)


def annotations(nodes):
    return pd.DataFrame({"node": list(nodes), "term": [f"t{i % 3}" for i in range(len(nodes))]})


def indicators(nodes):
    index = pd.MultiIndex.from_product([list(nodes), [2000]], names=["country", "year"])
    return figures(nodes).set_axis(index)


def new_axes():
    return Figure().add_subplot()


GRAPHS = [simulated(seed) for seed in range(4)]
G, LABELS = GRAPHS[0], list("aabb")
TAXONOMY = pd.DataFrame({"genus": LABELS})
WOMEN = nx.davis_southern_women_graph()

# The arguments, from four graphs and their nodes.
WITH_GRAPHS = {
    nt.symmetrize: lambda gs, nodes: [gs[0]],
    nt.io.join_indicators: lambda gs, nodes: [gs[0], indicators(nodes)],
    nt.fit: lambda gs, nodes: [gs[0]],
    nt.explain: lambda gs, nodes: [gs[0], None, None, 0],
    nt.communities: lambda gs, nodes: [gs[0], None, 1, 3, 0],
    nt.community_changes: lambda gs, nodes: [dict(enumerate(gs[:2])), "dbcm", 1, 0, 0],
    nt.rank_models: lambda gs, nodes: [gs[0]],
    nt.statistic: lambda gs, nodes: [gs[0], nx.pagerank],
    nt.compare: lambda gs, nodes: [gs[0], None, ["anns_in_in", nx.pagerank], 5, 0],
    nt.null_distribution: lambda gs, nodes: [gs[0], None, "anns_in_in", 5, 0],
    nt.compare_links: lambda gs, nodes: [gs[0]],
    nt.significant_backbone: lambda gs, nodes: [gs[0]],
    nt.graphlet_degrees: lambda gs, nodes: [gs[0]],
    nt.graphlet_counts: lambda gs, nodes: [gs[0]],
    nt.graphlet_correlations: lambda gs, nodes: [gs[0]],
    nt.edge_graphlet_degrees: lambda gs, nodes: [gs[0], 3],
    nt.motif_counts: lambda gs, nodes: [gs[0]],
    nt.motifs: lambda gs, nodes: [gs[0], 3, None, 5, 0],
    nt.find_motif: lambda gs, nodes: [gs[0], 38],
    nt.motif_participation: lambda gs, nodes: [gs[0]],
    nt.dgdvs: lambda gs, nodes: gs[:2],
    nt.distance: lambda gs, nodes: [*gs[:2], "flow_share"],
    nt.layer_overlap: lambda gs, nodes: [gs, 9, 0],
    nt.distance_matrix: lambda gs, nodes: [gs],
    nt.compare_groups: lambda gs, nodes: [gs, LABELS, "degree", 99, 0],
    nt.resemblance: lambda gs, nodes: [gs[0], "degree", "er"],
    nt.graph_roles: lambda gs, nodes: [gs[0], figures(nodes)],
    evaluation.evaluate: lambda gs, nodes: [gs, LABELS, "degree"],
    evaluation.run: lambda gs, nodes: [gs, LABELS, "degree"],
    evaluation.robustness: lambda gs, nodes: [gs, LABELS, "degree"],
    evaluation.perturb: lambda gs, nodes: [gs[0], "noise", 0.3, 0],
    null_study.against_degree: lambda gs, nodes: [gs[0]],
    null_study.of_graph: lambda gs, nodes: [gs[0], None, "clustering_tot", 0],
    metabolism.cluster_nodes: lambda gs, nodes: [gs[0]],
    metabolism.orthologous_functions: lambda gs, nodes: [dict(enumerate(gs)), annotations(nodes)],
    metabolism.score_taxonomy: lambda gs, nodes: [dict(enumerate(gs)), TAXONOMY, "degree"],
}
QUICK = {
    evaluation.robustness: {"levels": [0.3], "repeats": 1},
    metabolism.orthologous_functions: {"size": 3, "shuffles": 9, "seed": 0},
    nt.resemblance: {"copies": 3},
}
OF_TWO_MODES = nt.validated_projection, nt.plot.sorted_matrix


def as_igraph(G):
    H = igraph.Graph.from_networkx(G, vertex_attr_hashable="name")
    if "bipartite" in H.vs.attributes():
        H.vs["type"] = [bool(side) for side in H.vs["bipartite"]]
        del H.vs["bipartite"]
    return H


def as_table(G):
    return nx.to_pandas_adjacency(G).iloc[:, ::-1]


NAMED_FORMS = as_igraph, as_table, nt.Network.from_graph
NUMBERED_FORMS = nx.to_numpy_array, nx.to_scipy_sparse_array


def state(graph):
    if isinstance(graph, nx.Graph):  # a pickle would hold the views that networkx keeps
        return copy.deepcopy([graph.graph, dict(graph.nodes), list(graph.edges(data=True))])
    return pickle.dumps(graph)


def name_of(function):
    return function.__name__


@pytest.mark.parametrize("module", [*MODULES, kit, catalogue, testing], ids=name_of)
def test_every_public_function_says_what_it_returns_and_where_else_to_look(module):
    members = {name: getattr(module, name) for name in names_in(module)}
    docs = {name: each.__doc__ or "" for name, each in members.items() if inspect.isfunction(each)}
    assert docs
    for section in "Returns:", "See Also:":
        assert not [name for name, text in docs.items() if section not in text], section


def test_every_function_of_graphs_is_tried():
    assert public("G", "B", "graphs", "networks") <= {*WITH_GRAPHS, *OF_TWO_MODES}


@pytest.mark.slow
@pytest.mark.parametrize("function", WITH_GRAPHS, ids=name_of)
def test_every_form_of_a_graph_gives_one_result_and_stays_as_it_was(function):
    def result(graphs, nodes):
        before = [state(each) for each in graphs]
        found = function(*WITH_GRAPHS[function](graphs, nodes), **QUICK.get(function, {}))
        assert [state(each) for each in graphs] == before
        return plain(found)

    names = [f"n{number}" for number in range(40, 0, -1)]
    for nodes, forms in (names, NAMED_FORMS), (range(40), NUMBERED_FORMS):
        graphs = [simulated(seed, nodes) for seed in range(4)]
        wanted = result(graphs, nodes)
        for form in forms:
            assert result([form(each) for each in graphs], nodes) == wanted, form


BOTH_TYPES = {"node_attr": "cell", "edge_attr": "effect"}
WITH_TYPES = {
    nt.motif_counts: lambda G: nt.motif_counts(G, **BOTH_TYPES),
    nt.motifs: lambda G: nt.motifs(G, 3, None, 9, 0, **BOTH_TYPES),
    nt.fit: lambda G: nt.motif_counts(nt.fit(G, "shuffle", **BOTH_TYPES).sample(0), **BOTH_TYPES),
    nt.compare: lambda G: nt.compare(G, None, "modularity", 9, 0, connected=True, **BOTH_TYPES),
    nt.null_distribution: lambda G: nt.null_distribution(G, None, "triads", 9, 0, **BOTH_TYPES),
}


def test_every_function_with_types_is_tried():
    assert public("node_attr", "edge_attr") <= set(WITH_TYPES)


@pytest.mark.parametrize("function", WITH_TYPES, ids=name_of)
def test_types_give_one_result_in_every_form_and_on_any_number_of_cores(function):
    def result(graph, n_jobs):
        before = state(graph)
        with nt.batches(n_jobs=n_jobs):
            found = plain(WITH_TYPES[function](graph))
        assert state(graph) == before
        return found

    G = simulated(0)
    nx.set_node_attributes(G, {node: "ab"[node % 2] for node in G}, "cell")
    nx.set_edge_attributes(G, {(u, v): "+-"[u % 3 == 0] for u, v in G.edges}, "effect")
    wanted = result(G, n_jobs=1)
    renamed = nx.relabel_nodes(G, lambda node: (node, "x") if node % 2 else node)
    for form in as_igraph(G), nt.Network.from_graph(G, **BOTH_TYPES), renamed:
        assert result(form, n_jobs=2) == wanted, form


@pytest.mark.parametrize("function", [nt.explain, nt.communities], ids=name_of)
def test_labels_loops_and_parallel_edges_change_nothing(function):
    def numbers(graph):
        found = function(graph, samples=2, seed=0)
        table = found.table if function is nt.communities else found
        return table.select_dtypes("number").to_numpy().tolist()

    awkward = nx.MultiDiGraph()
    awkward.add_nodes_from(G)
    halves = [(u, v, weight / 2) for u, v, weight in G.edges(data="weight")]
    awkward.add_weighted_edges_from([*halves, *halves, (0, 0, 5)])
    labels = {node: [node, str(node), (node, "x")][node % 3] for node in G}
    assert numbers(nx.relabel_nodes(awkward, labels)) == numbers(G)


@pytest.mark.parametrize("function", OF_TWO_MODES, ids=name_of)
def test_every_form_of_a_two_mode_graph_gives_one_result(function):
    table = nx.to_pandas_adjacency(WOMEN).loc[WOMEN.graph["top"], WOMEN.graph["bottom"]]
    results = []
    for B in WOMEN, as_igraph(WOMEN), table:
        keywords = {"level": 0.9} if function is nt.validated_projection else {"ax": new_axes()}
        results.append(plain(function(B, **keywords)))
    assert results[1:] == [results[0]] * 2


@pytest.mark.parametrize("form", [*NAMED_FORMS, *NUMBERED_FORMS], ids=name_of)
def test_features_take_every_form(form):
    features = nt.GraphFeatures("dgcd13").fit_transform
    assert np.array_equal(features([form(each) for each in GRAPHS]), features(GRAPHS))


@pytest.mark.slow
def test_the_report_takes_every_form():
    G = nx.gnm_random_graph(12, 30, seed=1)
    wanted = plain(nt.report.build(G, samples=39))
    for form in *NAMED_FORMS, *NUMBERED_FORMS:
        assert plain(nt.report.build(form(G), samples=39)) == wanted, form


@pytest.mark.slow
def test_igraph_is_never_imported(run_python):
    run_python("""
        import sys, networkx as nx, nxtrade as nt
        nt.compare(nx.to_pandas_adjacency(nx.path_graph(4)), None, "annd")
        assert "igraph" not in sys.modules
    """)


@cache
def world():
    flows, indicators = nt.simulated_world()
    return flows[flows["year"] > 2016], indicators


def noise(*, seed):
    return np.random.default_rng(seed).normal(size=(40, 2))


def draw(item, rng):
    return rng.random()


# The arguments apart from `seed`.
WITH_SEED = {
    nt.simulated_world: lambda: [],
    nt.layer_overlap: lambda: [GRAPHS, 19],
    nt.explain: lambda: [G],
    nt.communities: lambda: [G, None, 1, 19],
    nt.community_changes: lambda: [dict(enumerate(GRAPHS[:2])), "dbcm"],
    nt.generate: lambda: ["er", 20, 60],
    nt.compare: lambda: [G, None, "clustering_tot", 150],
    nt.null_distribution: lambda: [G, None, "clustering_tot", 20],
    nt.motifs: lambda: [G, 3, None, 150],
    nt.compare_groups: lambda: [[simulated(i) for i in range(16)], LABELS * 4, "degree", 99],
    nt.resemblance: lambda: [G, "degree", "er"],
    nt.cca: lambda: [noise(seed=1), noise(seed=2)],
    nt.graph_roles: lambda: [G, figures(G)],
    metabolism.enrichment: lambda: [clusters(), annotations(G)],
    nt.trade_roles: lambda: [*world(), "gdp"],
    nt.run_batch: lambda: [draw, dict.fromkeys("abcde")],
    nt.fit(G).sample: lambda: [],
    evaluation.evaluate: lambda: [
        evaluation.Benchmark(("er", "geo"), [20], [0.1], 4),
        None,
        "gcd4",
    ],
    evaluation.run: lambda: [evaluation.Benchmark(("er", "geo"), [20], [0.1], 4), None, "gcd4"],
    evaluation.robustness: lambda: [GRAPHS, LABELS, "degree"],
    evaluation.perturb: lambda: [G, "noise", 0.3],
    null_study.against_degree: lambda: [G, None, nx.pagerank],
    null_study.of_graph: lambda: [G, None, "clustering_tot"],
    null_study.run: lambda: [world()[0]],
    metabolism.orthologous_functions: lambda: [dict(enumerate(GRAPHS)), annotations(G)],
    metabolism.score_taxonomy: lambda: [dict(enumerate(GRAPHS)), TAXONOMY, "degree"],
    metabolism.enrichment: lambda: [{node: node % 3 for node in G}, annotations(G)],
    metabolism.shuffled: lambda: [annotations(G), list(G)],
    nt.report.build: lambda: [nx.karate_club_graph()],
}
QUICK_WITH_SEED = QUICK | {
    null_study.run: {"statistics": "annd", "samples": 39},
    nt.trade_roles: {"years_ahead": 1},
    nt.report.build: {"samples": 39},
}


def test_every_function_with_a_seed_is_tried():
    assert public("seed") <= set(WITH_SEED)


@pytest.mark.slow
@pytest.mark.parametrize("function", WITH_SEED, ids=name_of)
def test_an_int_and_its_generator_give_one_result_on_any_number_of_cores(function):
    def result(seed, n_jobs):
        keywords = QUICK_WITH_SEED.get(function, {}) | {"seed": seed}
        with nt.batches(n_jobs=n_jobs):
            return plain(function(*WITH_SEED[function](), **keywords))

    def global_state():
        return pickle.dumps([random.getstate(), np.random.get_state()])  # noqa: NPY002

    before = global_state()
    # A report quotes its seed, so it draws a number from a Generator.
    seed = np.random.default_rng(7) if function is nt.report.build else 7
    assert result(seed, n_jobs=1) == result(np.random.default_rng(7), n_jobs=2)
    assert global_state() == before
    with pytest.raises(nt.errors.InputError, match="seed"):
        result("seven", n_jobs=1)


@cache
def by_year():
    statistics = ["annd", "graphlets"]
    return null_study.run(world()[0], statistics=statistics, samples=39, directed=False, seed=0)


@cache
def roles():
    return nt.trade_roles(*world(), "gdp,exports", years_ahead=1)


def orthology():
    return metabolism.orthologous_functions({"a": G, "b": G}, annotations(G), size=3, shuffles=9)


# The arguments apart from `ax`.
PLOTS = {
    "yearly_changes": lambda: [nt.changes(world()[0])],
    "distance_heatmap": lambda: [nt.distance_matrix(GRAPHS)],
    "distance_embedding": lambda: [nt.distance_matrix(GRAPHS)],
    "model_resemblance": lambda: [nt.resemblance(G, "degree", copies=2)],
    "precision_recall": lambda: [evaluation.run(GRAPHS, LABELS, "degree")],
    "robustness_bands": lambda: [evaluation.robustness(GRAPHS, LABELS, "degree", levels=[0.3])],
    "orbit_correlations": lambda: [nt.graphlet_correlations(G, 3)],
    "graphlet_atlas": lambda: [False],
    "taxonomy_scores": lambda: [metabolism.score_taxonomy(dict(enumerate(GRAPHS)), TAXONOMY)],
    "tree_cuts": lambda: [metabolism.cluster_nodes(G)],
    "node_tree": lambda: [metabolism.cluster_nodes(G), 3],
    "enriched_terms": lambda: [metabolism.enrichment(clusters(), annotations(G))],
    "term_profiles": lambda: [orthology(), "t0"],
    "leading_motifs": lambda: [nt.motifs(G, samples=20, seed=0)],
    "motif_profiles": lambda: [{"G": nt.motifs(G, samples=20, seed=0)}],
    "against_degree": lambda: [null_study.against_degree(G), "clustering_tot"],
    "observed_against_expected": lambda: [nt.compare(G).loc["clustering_tot"]],
    "study_summary": lambda: [by_year().by_year.summary, "annd"],
    "study_z_scores": lambda: [by_year().by_year.whole, "graphlets"],
    "density_by_year": lambda: [by_year().by_year.sizes],
    "growth_by_year": lambda: [by_year().by_year.sizes],
    "product_values": lambda: [by_year().by_product.sizes],
    "z_scores": lambda: [figures("abc")],
    "canonical_correlations": lambda: [roles().variates],
    "orbit_loadings": lambda: [roles()],
    "attribute_loadings": lambda: [roles()],
    "single_orbits": lambda: [roles()],
    "orbit_scatter": lambda: [roles()],
    "prediction_baselines": lambda: [roles()],
    "prediction_ahead": lambda: [roles()],
    "position_matrix": lambda: [roles()],
    "position_trends": lambda: [roles()],
    "score_curves": lambda: [roles()],
    "sorted_matrix": lambda: [WOMEN],
    "projection": lambda: [nx.path_graph(4)],
}


def test_every_plot_is_tried():
    functions = inspect.getmembers(nt.plot, inspect.isfunction)
    assert {name for name, _ in functions} == set(PLOTS)


@pytest.mark.slow
@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_draws_on_the_given_axes_alone_or_on_new_ones(name):
    plot, arguments = getattr(nt.plot, name), PLOTS[name]()
    ax, neighbour = Figure().subplots(2)
    opened, settings = pyplot.get_fignums(), dict(pyplot.rcParams)
    assert plot(*arguments, ax=ax) is ax
    assert ax.has_data() or ax.texts
    assert not neighbour.has_data()
    assert (pyplot.get_fignums(), dict(pyplot.rcParams)) == (opened, settings)

    own = plot(*arguments)
    assert pyplot.get_fignums() == [*opened, own.figure.number]
    pyplot.close(own.figure)
