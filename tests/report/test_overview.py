"""The page's results and structure. Its wording is free to change."""

import re
import warnings
import xml.etree.ElementTree as ET
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib.style
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from matplotlib.figure import Figure as Canvas

import nxtrade as nt
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.report.page import MOST_FINDINGS, MOST_WORDS, Bullets, Figure, Page, Table
from nxtrade.testing import strategies

pytestmark = pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")

UNDEFINED = re.compile(r"\bnan\b|\binf\b|\bNone\b|∞|[ (]–[,.%)]|– times")
IDENTIFIER = re.compile(r"\w_\w|\b[A-Z]{2,}\b|\b[A-Z]\d+\b")
CODES = "USA CHN DEU JPN FRA GBR ITA NLD KOR CAN MEX IND ESP BRA VNM KEN PER NOR".split()  # noqa: SIM905


def methods(page):
    return page.sections[-1].blocks[1].text


def said(page):
    return " ".join([repr(page), *(each for own in page.sections for each in own.findings)])


def first_tables(page):
    """The names of the tables in each section."""
    return [[each.name for each in own.blocks if isinstance(each, Table)] for own in page.sections]


def is_table(block, name):
    return isinstance(block, Table) and block.name == name


def drawn(figure):
    return [panel(ax=Canvas(figure.size).add_subplot()) for panel in figure.panels]


def marks_the_focus(ax):
    return any(str(each.get_gid()).startswith("focus") for each in ax.get_children())


@pytest.fixture(scope="module")
def flows():
    return nt.simulated_world().flows


@pytest.fixture(scope="module")
def demo():
    return nt.report.build(year=[2006, 2007, 2008, 2013, 2014], samples=199)


@pytest.fixture(scope="module")
def coded(flows):
    """Invented flows under real codes of countries and chapters."""
    rows = flows[flows.year > 2018]
    largest = rows.groupby("exporter").value.sum().nlargest(len(CODES)).index
    rows = rows[rows.exporter.isin(largest) & rows.importer.isin(largest)]
    rows = rows[rows.value > rows.value.quantile(0.7)]
    chapters = {"food": "10", "fuels": "27", "machinery": "84", "textiles": "61"}
    rows = rows.replace(dict(zip(largest, CODES, strict=True)) | chapters)
    rows.attrs = {}
    return rows[["year", "exporter", "importer", "product", "value"]]


@pytest.fixture(scope="module")
def focused(coded):
    return nt.report.build(coded, focus="Vietnam", samples=39)


@pytest.fixture(scope="module")
def two_mode():
    return nt.report.build(nx.davis_southern_women_graph(), focus="E8", samples=39)


@pytest.fixture(scope="module")
def graph():
    return nt.report.build(nx.karate_club_graph(), samples=99)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "focused", "two_mode", "graph"])
def test_the_first_screen_is_short_plain_and_backed(request, name):
    page = request.getfixturevalue(name)
    assert 2 <= len(page.findings) <= MOST_FINDINGS
    assert len(" ".join([*page.notices, *page.findings]).split()) <= MOST_WORDS
    assert len(page.picture.panels) == 1
    for finding, position in zip(page.findings, page.evidence, strict=True):
        assert not IDENTIFIER.search(re.sub(r"\bE\d+\b", "", finding))  # Davis's events
        assert not {"dbcm", "ubcm", "rcm", "bicm", "blend"} & set(finding.split())
        assert page.sections[position].blocks or page.sections[position].findings
        assert name in ("two_mode", "graph") or re.search(r"\b20\d\d\b", finding)


@pytest.mark.slow
def test_each_section_opens_with_a_sentence_and_one_figure(demo):
    *sections, choices, data, _ = demo.sections
    for section in [*sections, data]:
        assert section.findings
        tabular = section.title in ("How much is explained", "Who changed bloc")
        assert isinstance(section.blocks[0], Table if tabular else Figure)
    assert choices.blocks[0].name == "data_choices"
    for section in demo.sections:
        for table in section.blocks:
            if isinstance(table, Table):
                assert not any("_" in column.heading for column in table.columns())


@pytest.mark.slow
def test_the_tables_agree_with_networkx(demo, flows):
    D = nx.from_pandas_edgelist(flows[flows.year == 2014], "exporter", "importer", None, nx.DiGraph)
    tables = demo.tables
    assert tables["whole_network"].observed["reciprocity"].item() == pytest.approx(
        nx.reciprocity(D)
    )
    assert tables["statistics"].observed["clustering_tot"].to_dict() == pytest.approx(
        nx.clustering(D)
    )
    assert tables["years"].density[2014] == pytest.approx(nx.density(D))
    assert tables["motifs"].observed[238] == nx.triadic_census(D)["300"]


@pytest.mark.slow
def test_it_finds_what_was_built_into_the_world(demo):
    assert len(demo.notices) == 1
    assert demo.tables["covariates"].loc["log_distance", "z"] < -5
    assert demo.tables["changes"].loc[2014, "n_began"] == 15
    assert "fitness" in demo.tables["models"].index
    assert not any("bic" in table for table in demo.tables.values())


@pytest.mark.slow
def test_what_leads_depends_on_the_kind_of_network(graph, two_mode):
    leading = [tables[0] for tables in first_tables(graph)[:3]]
    assert leading == ["explained", "communities", "motifs"]
    assert first_tables(two_mode)[1] == ["explained"]  # after the focus
    assert two_mode.evidence[:4] == [0, 1, 2, 3]
    assert first_tables(two_mode)[3] == ["nestedness"]
    assert drawn(two_mode.picture)[0].images


@pytest.mark.slow
def test_countries_and_products_go_by_name_and_files_by_code(focused):
    assert not set(CODES) & set(re.findall(r"\w+", said(focused)))
    [products] = [
        each for own in focused.sections for each in own.blocks if is_table(each, "products")
    ]
    assert "Machinery" in products.shown.index
    assert set(focused.tables["nodes"].index) == set(CODES)
    assert set(focused.tables["products"].index) == {"10", "27", "61", "84"}
    [ax] = drawn(focused.picture)
    [usa] = [text for text in ax.texts if text.get_text() == "United States"]
    assert tuple(usa.xy) == pytest.approx((-99, 39.5), abs=1)


@pytest.mark.slow
def test_the_focus_has_its_partners_and_years(focused, coded):
    own = coded[(coded.year == 2020) & (coded.exporter == "VNM")].groupby("importer").value.sum()
    shares = focused.tables["focus_partners"]["out"]
    assert shares[shares > 0].to_dict() == pytest.approx((own / own.sum()).to_dict())
    assert list(focused.tables["focus_years"].index) == [2019, 2020]
    assert all("VNM" in pair for pair in focused.tables["focus_links"].index)
    assert "VNM" not in focused.tables["focus_alike"].index
    bought = coded[(coded.year == 2020) & (coded.importer == "VNM")].groupby("product").value
    shares = bought.max() / bought.sum()
    assert focused.tables["focus_suppliers"].hangs.to_dict() == (shares > 0.5).to_dict()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["focused", "two_mode"])
def test_the_focus_is_marked_in_every_figure_that_can_show_a_node(request, name):
    page = request.getfixturevalue(name)
    assert marks_the_focus(drawn(page.picture)[0])
    for section, tables in zip(page.sections, first_tables(page), strict=True):
        if not {"focus_partners", "motifs"} & set(tables):
            for figure in section.blocks:
                if isinstance(figure, Figure):
                    enough = any if "products" in tables else all  # it gets a panel of its own
                    assert enough(map(marks_the_focus, drawn(figure))), figure.caption


@pytest.mark.slow
def test_the_yearly_lines_of_the_focus_are_its_own(focused, coded):
    axes = [
        ax
        for section in focused.sections
        for figure in section.blocks
        if isinstance(figure, Figure)
        for ax in drawn(figure)
    ]
    own = {ax.get_ylabel(): each for ax in axes for each in ax.lines if each.get_gid() == "focus"}
    G, H = (nt.trade_network(coded, year) for year in (2019, 2020))
    returned = own["Links that run both ways"].get_ydata()
    assert returned == pytest.approx([nx.reciprocity(each, "VNM") for each in (G, H)])
    before, after = ({arc for arc in each.edges if "VNM" in arc} for each in (G, H))
    changed = own["Share of links that came or went"].get_ydata()
    assert changed == pytest.approx([len(before ^ after) / len(before | after)])


@pytest.mark.slow
def test_one_tiny_country_changes_no_finding(flows):
    rows = flows[flows.year == 2020].drop(columns=["importer_reported", "exporter_reported"])
    smallest = rows.groupby("exporter").value.sum().idxmin()
    tiny = pd.DataFrame([[2020, "Tiny", smallest, "food", 20_553.0]], columns=rows.columns)
    before, after = (nt.report.build(each, samples=199) for each in (rows, pd.concat([rows, tiny])))
    for one, other in zip(before.findings, after.findings, strict=True):
        assert re.sub(r"[\d.,]", "", one) == re.sub(r"[\d.,]", "", other)
    ranks = [page.tables["statistics_summary"].value for page in (before, after)]
    measure = "clustering_tot", "rank_observed_expected"
    assert ranks[0][measure] == pytest.approx(ranks[1][measure], abs=0.01)


@pytest.mark.slow
def test_the_methods_paragraph_follows_the_choices(flows):
    first, second = flows.exporter.unique()[:2]
    choices = {"mirror": "importer", "min_value": 5e7, "product": "food", "directed": False}
    merge = {first: "Union", second: "Union"}
    page = nt.report.build(flows, 2020, merge=merge, samples=30, seed=7, **choices)
    for fact in "59 ", "importer", "50,000,000", "food", first, " 30 ", "seed 7", np.__version__:
        assert fact in methods(page)
    cited = {reference.split(",")[0] for reference in page.sections[-1].blocks[2].items}
    assert cited == set(re.findall(r"\((\w+) (?:et al\.|and \w+) \d{4}\)", methods(page)))


@pytest.mark.slow
def test_a_share_cuts_the_backbone_alone(flows):
    page = nt.report.build(flows, 2020, share=0.5, product="food", samples=10)
    assert len(page.tables["nodes"]) == len(nt.trade_network(flows, 2020, "food"))
    assert set(page.tables["positions"].index) == set(
        nt.trade_network(flows, 2020, "food", share=0.5)
    )


@pytest.mark.slow
def test_reporters_alone_are_a_notice_before_any_finding(flows):
    rows = flows[flows.year == 2020].copy()
    rows.attrs = {"notes": ["Dropped the World rows."]}
    reporting = rows.importer.unique()[:12]
    rows = rows[rows.importer.isin(reporting)].drop(columns=["exporter_reported", "product"])
    page = nt.report.build(rows.dropna(), samples=10)
    assert "report" in page.notices[0]
    assert len(page.tables["nodes"]) == 12
    assert "Dropped the World rows." in page.html()


def test_an_extract_of_two_exporters_is_a_notice():
    rows = [(exporter, importer, 1) for exporter in "AB" for importer in "CDEFGHIJ"]
    page = nt.report.build(pd.DataFrame(rows, columns=["exporter", "importer", "value"]), samples=5)
    assert "A and B" in page.notices[0]


@pytest.mark.slow
def test_equal_seeds_give_equal_pages_on_any_number_of_cores():
    G = nt.generate("geo", 25, 90, seed=0)
    first, second = (nt.report.build(G, samples=40, seed=3, n_jobs=n) for n in (2, 1))
    assert first.html() == second.html()


@pytest.mark.slow
def test_models_are_ranked_on_the_nodes_that_have_a_fitness():
    G = nx.karate_club_graph()
    nx.set_node_attributes(G, {node: degree for node, degree in G.degree if node}, "size")
    ranking = nt.report.build(G, samples=10, fitness="size", blocks="club").tables["models"]
    assert ranking.aic["fitness"] == pytest.approx(
        nt.fit(G.subgraph(range(1, 34)), "fitness", fitness="size").aic
    )
    assert ranking.n_parameters["ubcm"] == 33
    assert ranking.index[0] == "ubcm + blocks"


@pytest.mark.slow
def test_hostile_labels_stay_text_in_every_file(tmp_path):
    labels = {0: r"$\frac{$ & <b>", 33: "a%_#}" + "x" * 500, 32: (1, "two"), 1: "東京\n"}
    G = nx.relabel_nodes(nx.karate_club_graph(), labels)
    path = nt.report.write(G, tmp_path, focus=[labels[0], labels[32]], samples=10)
    assert "& <b>" not in path.read_text("utf-8")
    for figure in (tmp_path / "figures").iterdir():
        ET.parse(figure)
    latex = (tmp_path / "latex/positions.tex").read_text("utf-8")
    assert r"\$\textbackslash{}frac\{\$ \& \textless{}b" in latex


@pytest.mark.parametrize("G", [nx.DiGraph(), nx.empty_graph(5), nx.DiGraph(["ab"])])
def test_a_tiny_network_gets_a_notice_and_no_finding(G):
    page = nt.report.build(G)
    assert (len(page.notices), page.findings, page.picture) == (1, [], None)
    assert page.notices[0] in page.html()


def test_degrees_that_fix_every_link_leave_nothing_to_test():
    page = nt.report.build(nx.star_graph(4), samples=10)
    assert len(page.notices) == 1
    assert "significance" not in page.tables


@pytest.mark.slow
@settings(max_examples=12)
@given(strategies.graphs())
def test_any_small_graph_gets_a_page_without_undefined_numbers(G):
    page = nt.report.build(G, samples=5, focus=list(G)[:1])
    assert not UNDEFINED.search(said(page))
    for figure in filter(None, [page.picture, page.chart]):
        drawn(figure)
    for section in page.sections:
        for figure in section.blocks:
            if isinstance(figure, Figure):
                drawn(figure)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_so_does_any_small_table_of_flows(seed):
    rng = np.random.default_rng(seed)
    labels = {"year": [1, 2, 5], "exporter": [*"ABCDE"], "importer": [*"ABCDE"], "product": [*"xy"]}
    size = 4 + 6 * seed
    flows = pd.DataFrame({name: rng.choice(each, size) for name, each in labels.items()})
    flows = flows[flows.exporter != flows.importer].assign(value=lambda rows: 1 + rows.index % 7)
    focus = flows.exporter[flows.year == flows.year.max()].iloc[0]
    page = nt.report.build(flows, samples=5, directed=seed % 3 > 0, focus=focus)
    assert not UNDEFINED.search(said(page))
    for section in page.sections:
        for figure in section.blocks:
            if isinstance(figure, Figure):
                drawn(figure)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"year": 2002}, InputError, "has no use"),
        ({"samples": 1}, InputError, "samples is a whole number"),
        ({"mirrors": "importer"}, UnknownNameError, "Did you mean mirror"),
        ({"fitness": "gdp"}, InputError, "No node has the fitness"),
        ({"covariates": {(0, 1): 2.0}}, InputError, r"\(0, 2\)"),
        ({"focus": "Atlantis"}, UnknownNameError, "Atlantis"),
        ({"given": {"size": 4}}, InputError, "'size' is of no use"),
    ],
)
def test_mistakes(options, error, words):
    with pytest.raises(error, match=words):
        nt.report.build(nx.path_graph(5), **options)


@pytest.mark.slow
def test_world_trade_in_2010(shared):
    page = nt.report.build(shared / "data/trade/dots_1960_2020.csv.gz", 2010, samples=119)
    summary = page.tables["statistics_summary"].value["annd_tot_tot"]
    assert summary["rank_observed_degree"] == pytest.approx(-0.936, abs=0.002)
    assert list(page.tables["positions"].index[:3]) == ["CHN", "USA", "DEU"]
    assert len(page.findings) == 5
    assert all("2010" in each and not IDENTIFIER.search(each) for each in page.findings)


@pytest.mark.slow
def test_no_identifier_reaches_the_first_screen(flows):
    rows = flows[(flows.year == 2020) & (flows["product"] == "food")]
    pairs = pd.MultiIndex.from_product([rows.exporter.unique()] * 2, names=["exporter", "importer"])
    linked = pairs.isin(list(zip(rows.exporter, rows.importer, strict=True)))
    noise = np.random.default_rng(0).normal(size=(2, len(pairs)))
    covariates = {"log_distance_km": 8 + noise[0] - linked, "same_legal_origin": noise[1] + linked}
    covariates = pd.DataFrame(covariates, pairs)
    page = nt.report.build(rows, covariates=covariates, unobserved="missing", samples=5)
    [ax] = drawn(page.chart)
    labels = [each.get_text() for each in [*ax.get_legend().texts, *ax.get_yticklabels()]]
    assert {"distance", "“same legal origin”"} <= set(labels)
    assert "distance" in page.findings[0]
    assert "same legal origin" in page.findings[0]
    assert not IDENTIFIER.search(" ".join([repr(page), page.picture.caption, *labels]))


@pytest.mark.slow
def test_the_bar_shows_the_shares_explained_and_the_fitness_model(demo):
    [ax] = drawn(demo.chart)
    gains = [*demo.tables["explained"].gain, demo.tables["models"].explained["fitness"]]
    assert [bar.get_width() for bar in ax.patches[3:]] == pytest.approx(
        gains
    )  # after the grey ones
    assert demo.tables["models"].explained["dbcm"] == pytest.approx(gains[0])
    assert demo.tables["years"].explained[2014] == pytest.approx(gains[0])


def test_reports_built_in_threads_are_equal_and_change_no_global_state():
    def state():
        return list(warnings.filters), warnings.showwarning, dict(matplotlib.rcParams)

    def summary(samples):
        page = nt.report.build(G, samples=samples)
        texts = [block for own in page.sections for block in own.blocks if type(block) is Bullets]
        return said(page), page.cautions, texts

    G = nx.DiGraph(list(nx.powerlaw_cluster_graph(30, 2, 0.9, seed=1).edges))
    alone, before = [summary(samples) for samples in (10, 299)], state()
    assert alone[0][2] != alone[1][2]  # only the first is cautioned about its samples
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(summary, [10, 299] * 2)) == alone * 2
    assert state() == before


@pytest.mark.slow
def test_the_users_style_does_not_reach_a_page_in_any_thread(graph):
    page = replace(graph, sections=graph.sections[:1])
    plain = page.html()
    with matplotlib.style.context("dark_background"), ThreadPoolExecutor(2) as pool:
        assert list(pool.map(Page.html, [page, page])) == [plain, plain]
        assert matplotlib.rcParams["figure.facecolor"] == "black"


def test_a_focus_that_a_default_left_out_is_told_why(flows):
    rows = flows[flows.year == 2020].drop(columns=["exporter_reported", "product"]).dropna()
    *reporters, silent = rows.importer.unique()[:13]
    with pytest.raises(nt.errors.NxtradeError, match=r"does not report.*--all-countries"):
        nt.report.build(rows[rows.importer.isin(reporters)], focus=silent)


def test_links_without_a_weight_are_refused_with_the_cure():
    G = nx.karate_club_graph()
    del G.edges[0, 1]["weight"]
    with pytest.raises(InputError, match="weight=None"):
        nt.report.build(G, samples=5)


@pytest.mark.parametrize("header", ["iso_o,iso_d,flow", "origin,destination,value"])
def test_the_reading_in_words_stands_before_the_findings(tmp_path, header):
    rows = [f"N{a},N{b},{a + b + 1}" for a, b in nx.gnm_random_graph(8, 30, 1, True).edges]
    (path := tmp_path / "links.csv").write_text("\n".join([header, *rows]))
    [notice] = nt.report.build(path, samples=5).notices
    assert all(column in notice for column in header.split(","))
