import pkgutil
from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.network import Network
from nxtrade.report import overview, picture, sections
from nxtrade.report.data import ReportData, load
from nxtrade.report.sections import communities, degrees, motifs, roles, summary
from nxtrade.report.wording import Verdict
from nxtrade.trade.loading import Loader
from nxtrade.trade.model_inputs import ModelInputs

pytestmark = pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")


def data_of(G, **facts):
    return ReportData(Network.from_graph(G).remembering(), **facts)


def firm(**tests):
    return overview.confirmed(
        {name: SimpleNamespace(verdict=Verdict(p, True)) for name, p in tests.items()}
    )


def test_every_section_is_in_the_table():
    modules = {each.name for each in pkgutil.iter_modules(sections.__path__)}
    assert modules == {row.name for row in sections.SECTIONS}


def test_a_first_screen_asks_more_of_a_test_the_more_it_looks_at():
    assert firm(degrees=0.02) == {"degrees"}
    assert firm(degrees=0.045) == set()
    assert firm(degrees=0.02, motifs=0.5, covariates=0.9) == set()
    assert firm(degrees=0.02, motifs=0.001, covariates=0.9) == {"degrees", "motifs"}


def test_a_finding_needs_a_substantial_effect():
    tiny = SimpleNamespace(verdict=Verdict(1e-9, substantial=False))
    assert overview.confirmed({"motifs": tiny}) == set()


def test_a_finding_must_survive_the_choices_of_data():
    brokers = pd.DataFrame({"mean": 0.1, "p": 0.01, "stands_out": [True, True, False]}, [*"abc"])
    table = pd.DataFrame({"reciprocity": [0.9, 0.7], "expected_reciprocity": 0.8})
    shares = [pd.Series({"a": 0.2, "b": 0.2}), pd.Series({"a": 0.2, "b": 0.09})]
    choices = SimpleNamespace(table=table, brokers=shares)
    assert list(roles.beyond_size(brokers).index) == ["a", "b"]
    assert list(roles.beyond_size(brokers, choices).index) == ["a"]
    assert degrees.keeps_its_sign(None)
    assert not degrees.keeps_its_sign(choices)


def test_the_roles_in_a_triangle_with_a_tail():
    G = nx.Graph(["ab", "bc", "ca", "cd"])
    G.add_node("e")
    found = roles.positions_in(Network.from_graph(G))["role"].dropna().to_dict()
    assert found == {"a": "core", "b": "core", "c": "broker", "d": "periphery"}


@pytest.mark.slow
def test_a_planted_motif_leads_and_makes_the_first_screen():
    G = nx.DiGraph(list(nx.powerlaw_cluster_graph(40, 2, 0.9, seed=1).edges))
    result = motifs.compute(data_of(G, samples=299))
    assert result.leading.index[0] == 38
    assert overview.confirmed({"motifs": result}) == {"motifs"}


def test_the_picture_of_a_large_network_hangs_together_and_has_the_focus():
    G = nx.barabasi_albert_graph(2000, 2, seed=0)
    found = picture.select(data_of(G))
    assert len(found.nodes) == picture.MOST_NODES
    assert nx.is_connected(G.subgraph(found.nodes.index))
    assert 1999 not in found.nodes.index
    assert {1999, *G[1999]} <= set(picture.select(data_of(G, focus=[1999])).nodes.index)


def test_a_larger_network_gets_fewer_samples_unless_the_user_says():
    small, large = (data_of(nx.path_graph(n)) for n in (100, 50_000))
    assert small.n_samples > large.n_samples >= 119
    assert replace(large, samples=1000).n_samples == 1000


def test_too_few_samples_are_never_taken_for_no_departure():
    G = nx.DiGraph(list(nx.powerlaw_cluster_graph(60, 2, 0.9, seed=1).edges))
    data = data_of(G, samples=20)
    found = motifs.compute(data)
    assert not found.verdict.consistent
    assert not data.enough_samples
    assert found.leading.empty
    [said] = [each for each in nt.report.build(G, samples=20).findings if "feed-forward" in each]
    assert "no verdict" in said


def links_section(page):
    [section] = [each for each in page.sections if each.title == "Surprising links"]
    return section


def test_tied_weights_are_ranked_without_a_verdict():
    G = nx.gnm_random_graph(40, 300, seed=1)
    weights = 1 + np.random.default_rng(0).poisson(0.1, 300)
    nx.set_edge_attributes(G, dict(zip(G.edges, weights.tolist(), strict=True)), "weight")
    page = nt.report.build(G, samples=5)
    assert page.tables["weighted_links"]["p"].isna().all()
    assert "without a verdict" in links_section(page).findings[0]
    assert len(links_section(page).blocks[1].shown)
    assert page.cautions


def test_a_disputed_flow_is_listed_and_never_called_surprising():
    rng = np.random.default_rng(0)
    rows = [(f"N{a}", f"N{b}") for a, b in nx.gnm_random_graph(15, 150, 1, True).edges]
    flows = pd.DataFrame(rows, columns=["exporter", "importer"])
    flows["exporter_reported"] = flows["importer_reported"] = rng.lognormal(10, 1, 150)
    flows.loc[0, "importer_reported"] *= 1e6
    page = nt.report.build(flows.assign(value=flows.importer_reported), samples=5, focus=rows[0][0])
    assert list(page.tables["disputed_links"].index) == rows[:1]
    assert rows[0] not in page.tables["focus_links"].index
    section = links_section(page)
    assert "1 disputed flow" in section.findings[0]
    assert "from {} to {},".format(*rows[0]) not in section.findings[0]
    assert not any(" → ".join(rows[0]) in table.shown.index for table in section.blocks[1:3])


def test_the_links_of_an_unweighted_graph_appear_only_if_one_departs():
    assert "links" not in nt.report.build(nx.gnm_random_graph(20, 60, seed=1), samples=5).tables


def test_a_reporting_threshold_alone_puts_no_departure_on_the_first_screen():
    rng = np.random.default_rng(0)
    size = rng.normal(0, 2.5, 200)
    links = (size[:, None] + size + rng.normal(0, 2.5, (200, 200)) > -1) & ~np.eye(200, dtype=bool)
    data = data_of(nx.from_numpy_array(links, create_using=nx.DiGraph, edge_attr=None), samples=199)
    results = {"motifs": motifs.compute(replace(data, flows=pd.DataFrame()))}
    assert results["motifs"].three.loc[238, "q"] < 0.05  # the clique is significant, but by little
    assert results["motifs"].verdict.negligible
    assert not overview.confirmed(results)


def two_sided_flows():
    """Two years in which both sides report alike, among nine countries of similar size."""
    pairs = [(year, a, b) for year in (1, 2) for a in "ABCDEFGHI" for b in "ABCDEFGHI" if a != b]
    flows = pd.DataFrame(pairs, columns=["year", "exporter", "importer"])
    values = np.random.default_rng(0).lognormal(5, 0.3, len(flows))
    flows = flows.assign(importer_reported=values, exporter_reported=values)
    return flows.set_index(["year", "exporter", "importer"])


@pytest.mark.parametrize("agreed", [True, False])
def test_a_leader_is_named_only_if_both_sides_reports_bear_it_out(agreed):
    flows = two_sided_flows()
    flows.loc[(2, "A", "B"), ["importer_reported", "exporter_reported"]] = [
        3000,
        3000 * agreed + 40,
    ]
    flows = flows.assign(value=flows.importer_reported).reset_index()
    page = nt.report.build(flows, focus="A", samples=5)
    leads = {each.title: " ".join(each.findings) for each in page.sections}
    assert ("from A to B gained most" in leads["What changed"]) == agreed
    assert ("B as its main partner" in leads["In focus: A"]) == agreed
    assert ("from A to B" in leads["Surprising links"]) == agreed
    assert (summary.compute(load(flows, Loader.of(), ModelInputs())).heaviest is None) != agreed


def test_a_role_that_flips_with_the_share_is_not_stated():
    flows = nt.simulated_world().flows
    data = load(flows, Loader.of(year=2020), ModelInputs())
    by_share = pd.DataFrame(
        {
            share: roles.positions_in(Network.from_graph(G))["role"]
            for share in (0.81, 0.9, 0.9**0.5)
            for G in [nt.trade_network(flows, 2020, share=share)]
        }
    )
    stated = roles.firm_positions(data, data.network)["role"].dropna()
    assert stated.to_dict() == by_share[0.9][by_share.nunique(axis=1) == 1].dropna().to_dict()
    assert 0 < len(stated) < by_share[0.9].count()


def test_the_main_products_of_a_country_go_by_value():
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 1, (8, 12)) * np.geomspace(1, 1000, 12)
    table = pd.DataFrame(values, [*"ABCDEFGH"]).add_prefix("p").stack()
    rows = table.rename_axis(["country", "product"]).reset_index(name="value")
    shares = nt.report.build(rows, focus="A", samples=5).tables["focus_partners"]["both"]
    expected = (table["A"] / table["A"].sum())[list(nt.export_network(rows)["A"])]
    assert list(shares.index) == list(expected.sort_values(ascending=False).index)
    assert shares.to_dict() == pytest.approx(expected.to_dict())


def flows_in_blocs(strength):
    """Two years of 30 countries in three blocs, of which the largest country changes its own."""
    rng, bloc, years = np.random.default_rng(0), np.arange(30) % 3, {}
    for year in 1, 2:
        logs = rng.normal(0, 1, (30, 30)) + strength * (bloc[:, None] == bloc)
        size = np.linspace(24, 0, 30)
        values = pd.DataFrame(np.exp(logs + size + size[:, None])).add_prefix("N").T.add_prefix("N")
        years[year], bloc[0] = values.stack(), 1
    flows = pd.concat(years, names=["year", "exporter", "importer"]).reset_index(name="value")
    return flows[flows.exporter != flows.importer]


@pytest.mark.slow
def test_planted_blocs_are_named_and_coloured_with_who_changed_bloc():
    page = nt.report.build(flows_in_blocs(2), focus="N4", samples=39)
    focus, _, blocs, moved, *_ = page.findings
    assert "bloc with N0 and N1" in focus
    assert all(name in blocs for name in ["3 blocs", "N0 and N1", "N2 and N5", "N3 and N6"])
    assert "N0 left the bloc of N3 and N6 and joined that of N1 and N4" in moved
    assert list(page.tables["movers"].index) == ["N0"]
    ax = page.picture.panels[0](ax=Figure().add_subplot())
    assert {each.get_text() for each in ax.get_legend().texts} == {"N0, N1", "N2, N5", "N3, N6"}
    assert sorted(len(each.get_offsets()) for each in ax.collections[1:4]) == [9, 10, 11]


@pytest.mark.slow
def test_without_blocs_none_is_named_or_coloured():
    page = nt.report.build(flows_in_blocs(0), focus="N4", samples=39)
    assert "bloc" not in page.findings[0]
    assert "no clear blocs" in page.findings[2]
    assert not {"movers", "communities"} & page.tables.keys()
    assert not page.picture.panels[0](ax=Figure().add_subplot()).get_legend().texts


@pytest.mark.parametrize("agreed", [True, False])
def test_a_change_of_bloc_must_show_in_both_sides_reports(agreed):
    flows = flows_in_blocs(2)
    exporters = flows.value if agreed else np.tile(flows.value[flows.year == 1], 2)
    flows = flows.assign(importer_reported=flows.value, exporter_reported=exporters)
    movers = communities.compute(load(flows, Loader.of(), ModelInputs())).movers
    assert movers["firm"].to_dict() == {"N0": agreed}
