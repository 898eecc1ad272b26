import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import nxtrade as nt
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.testing import strategies

UNDEFINED = re.compile(r"\bnan\b|\binf\b|∞|[ (]–[,.%)]|– times")


def said(page, title):
    return " ".join(next(each for each in page.sections if each.title == title).findings)


def methods(page):
    return page.sections[-1].blocks[1].text


@pytest.fixture(scope="module")
def flows():
    return nt.simulated_world().flows


@pytest.fixture(scope="module")
def demo():
    return nt.report.build(year=[2007, 2008, 2013, 2014], samples=100)


def test_the_simulated_world_has_every_section_and_says_that_it_is_simulated(demo):
    assert len(demo.sections) == 15
    assert "simulated" in demo.findings[0]
    assert methods(demo).startswith("The data are simulated.")


def test_findings_agree_with_networkx(demo, flows):
    D = nx.from_pandas_edgelist(flows[flows.year == 2014], "exporter", "importer", None, nx.DiGraph)
    assert demo.subtitle == f"60 countries and {D.size():,} directed links"
    assert said(demo, "The network as a whole").startswith(f"{nx.reciprocity(D):.0%} of the links")
    assert f"mean is {nx.average_clustering(D):.3f}" in said(demo, "What degrees explain")
    assert f"{nx.density(D):.0%} in 2014" in said(demo, "Year by year")
    triads = demo.tables["triads"].loc["rcm", "observed"].to_dict()
    assert triads.items() <= nx.triadic_census(D).items()


def test_it_finds_what_was_built_into_the_world(demo):
    assert "improves the fit" in said(demo, "Is it just geography?")
    assert demo.tables["covariates"].loc["log_distance", "z"] < -5
    assert demo.tables["changes"].loc[2014, "n_began"] == 15
    assert "fitness" in demo.tables["models"].index


def test_too_few_samples_are_never_passed_off_as_no_departure(demo):
    assert "takes 2,400 random networks, not 100" in said(demo, "Furthest from the model")
    page = nt.report.build(nx.ring_of_cliques(8, 5), samples=20)
    finding = said(page, "Graphlets and brokers beyond degrees")
    assert "more common than in any random network (led by the clique G8" in finding
    assert not re.search("No node|none of the", repr(page))


def test_by_default_a_planted_departure_is_found_and_named():
    G = nx.gnp_random_graph(50, 0.15, seed=1)
    G.add_edges_from(nx.complete_graph(11).edges)
    G.add_edges_from(("odd one", node) for node in range(11))
    page = nt.report.build(G)
    assert "odd one" in said(page, "Furthest from the model")
    assert page.tables["significance"].eval("samples >= needed").all()
    assert "is too common (the clique G8" in said(page, "Graphlets and brokers beyond degrees")


def test_a_network_drawn_from_the_model_has_no_departures():
    G = nt.fit(nt.generate("sfba_sink", 30, 120, seed=0)).sample(seed=1)
    tables = nt.report.build(G).tables
    for name in "significance", "triads", "graphlets", "brokerage":
        assert not tables[name]["departs"].any()


def test_the_methods_paragraph_follows_the_choices(flows):
    first, second = flows.exporter.unique()[:2]
    choices = {"mirror": "importer", "min_value": 5e7, "product": "food", "directed": False}
    merge = {first: "Union", second: "Union"}
    page = nt.report.build(flows, 2020, merge=merge, samples=30, seed=7, **choices)
    for words in (
        "59 countries",
        "importer's report alone",
        "below 50,000,000",
        "product food",
        "trade either way",
        f"{first} and {second} count as Union",
        "from 30 networks",
        "seed 7",
        f"numpy {np.__version__}",
    ):
        assert words in methods(page)
    assert "Triads" not in methods(page)
    assert not any("Sarajlić" in each for each in page.sections[-1].blocks[2].items)


def test_unknown_pairs_come_before_any_finding(flows):
    rows = flows[flows.year == 2020].copy()
    rows.attrs = {"notes": ["Dropped the World rows."]}
    reporting = rows.importer.unique()[:12]
    rows = rows[rows.importer.isin(reporting)].drop(columns=["exporter_reported", "product"])
    rows = rows.dropna()
    page = nt.report.build(rows, samples=10)
    assert "reporting countries alone" in page.findings[0]
    assert page.subtitle.startswith("12 countries")
    assert "Dropped the World rows." in page.sections[0].blocks[-1].items
    page = nt.report.build(rows, samples=10, reporters_only=False)
    assert f"For {48 * 47 / (60 * 59):.0%} of the pairs, neither" in page.findings[0]


def test_an_extract_of_two_exporters_is_called_one():
    rows = [(exporter, importer, 1) for exporter in "AB" for importer in "CDEFGHIJ"]
    page = nt.report.build(pd.DataFrame(rows, columns=["exporter", "importer", "value"]), samples=5)
    assert page.findings[0].startswith("Every flow here is to or from A and B.")


def test_equal_seeds_give_equal_tables_on_any_number_of_cores():
    G = nt.generate("geo", 25, 90, seed=0)
    first = nt.report.build(G, samples=40, seed=3).tables
    with nt.batches(n_jobs=1):
        second = nt.report.build(G, samples=40, seed=3).tables
    for name, table in first.items():
        pd.testing.assert_frame_equal(table, second[name])


def test_models_are_ranked_on_the_nodes_that_have_a_fitness():
    G = nx.karate_club_graph()
    nx.set_node_attributes(G, {node: degree for node, degree in G.degree if node}, "size")
    ranking = nt.report.build(G, samples=10, fitness="size").tables["models"]
    assert ranking.aic["fitness"] == pytest.approx(
        nt.fit(G.subgraph(range(1, 34)), "fitness", fitness="size").aic
    )
    assert ranking.n_parameters["ubcm"] == 33


@pytest.mark.parametrize("G", [nx.DiGraph(), nx.empty_graph(5), nx.DiGraph(["ab"])])
def test_a_tiny_network_gets_a_page_that_says_so(G):
    assert "too small to analyse" in nt.report.build(G).html()


def test_degrees_that_fix_every_link_leave_nothing_to_test():
    page = nt.report.build(nx.star_graph(4), samples=10)
    assert "no other network has these degrees" in said(page, "What degrees explain")
    assert "significance" not in page.tables


@pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")
@settings(max_examples=15)
@given(strategies.graphs())
def test_any_small_graph_gets_findings_without_undefined_numbers(G):
    assert not UNDEFINED.search(repr(nt.report.build(G, samples=5)))


@pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")
@pytest.mark.parametrize("seed", range(8))
def test_so_does_any_small_table_of_flows(seed):
    rng = np.random.default_rng(seed)
    labels = {"year": [1, 2, 5], "exporter": [*"ABCDE"], "importer": [*"ABCDE"], "product": [*"xy"]}
    size = 4 + 6 * seed
    flows = pd.DataFrame({name: rng.choice(each, size) for name, each in labels.items()})
    flows = flows[flows.exporter != flows.importer].assign(value=lambda rows: 1 + rows.index % 7)
    assert not UNDEFINED.search(repr(nt.report.build(flows, samples=5, directed=seed % 3 > 0)))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"year": 2002}, InputError, "is for flow tables"),
        ({"samples": 1}, InputError, "samples is a whole number"),
        ({"mirrors": "importer"}, UnknownNameError, "Did you mean mirror"),
        ({"fitness": "gdp"}, InputError, "No node has the fitness"),
        ({"covariates": {(0, 1): 2.0}}, InputError, r"\(0, 2\)"),
    ],
)
def test_mistakes(options, error, words):
    with pytest.raises(error, match=words):
        nt.report.build(nx.path_graph(5), **options)
