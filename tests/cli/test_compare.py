import io

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

COUNTRIES = ["ARG", "BOL", "BRA", "CHL", "COL", "ECU", "PER", "URY"]
G = nx.relabel_nodes(nx.gnm_random_graph(8, 25, seed=1, directed=True), dict(enumerate(COUNTRIES)))


@pytest.fixture(autouse=True)
def _flows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.to_pandas_edgelist(G).assign(year=2002, value=5).to_csv("flows.csv", index=False)


def compare(*options):
    return CliRunner().invoke(main, ["compare", "flows.csv", *options])


def table_of(done):
    assert done.exit_code == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout), index_col=[0, 1])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:20 samples")
def test_the_table_is_that_of_the_function():
    done = compare("--statistic", "annd_in_out,clustering_tot", "--samples", "20", "--jobs", "1")
    expected = nt.compare(G, None, ["annd_in_out", "clustering_tot"], 20, seed=0)
    pd.testing.assert_frame_equal(table_of(done), expected, check_index_type=False)


def test_fitness_from_indicators():
    pd.DataFrame({"iso3": COUNTRIES[1:], "year": 2002, "gdp": range(1, 8)}).to_csv("gdp.csv")
    done = compare("--fitness", "gdp", "--indicators", "gdp.csv", "--statistic", "in_degree")
    assert table_of(done)["expected"].sum() == pytest.approx(G.subgraph(COUNTRIES[1:]).size())
    assert "none for ARG" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"), [(["--model", "dbmc"], "dbcm"), (["--indicators", "x.csv"], "--fitness")]
)
def test_mistakes(options, cause):
    done = compare(*options)
    assert done.exit_code == 2
    assert cause in done.stderr.splitlines()[-1]


def test_a_range_of_years_gives_each_years_table():
    years = {2004: G, 2005: G.reverse(), 2006: G, 2007: G}
    frames = [nx.to_pandas_edgelist(H).assign(year=year, value=5) for year, H in years.items()]
    pd.concat(frames).to_csv("flows.csv", index=False)
    done = compare("--year", "2004-2006")
    table = pd.read_csv(io.StringIO(done.stdout), index_col=[0, 1, 2])
    assert table.index.unique("year").tolist() == [2004, 2005, 2006]
    pd.testing.assert_frame_equal(table.loc[2005], table_of(compare("--year", "2005")))
    assert "--year" in compare().stderr


@pytest.mark.filterwarnings("ignore:20 samples")
def test_a_share_with_samples_tests_the_backbone_of_the_whole_network():
    flows = nx.to_pandas_edgelist(G).assign(year=2002, value=range(1, 26))
    flows.to_csv("flows.csv", index=False)
    whole = nt.trade_network(nt.read_flows("flows.csv"))
    options = "--statistic", "clustering_tot", "--samples", "20", "--jobs", "1"
    for flags, keywords in [(["--share=0.8"], {"share": 0.8}), (["--no-exact"], {"exact": False})]:
        expected = nt.compare(whole, None, "clustering_tot", 20, 0, **keywords)
        found = table_of(compare(*options, *flags))
        pd.testing.assert_frame_equal(found, expected, check_index_type=False)


def test_blocks_from_a_file_or_an_attribute():
    blocks = dict(zip(COUNTRIES, "aabbabab", strict=True))
    pd.Series(blocks, name="region").rename_axis("node").to_csv("blocks.csv")
    expected = nt.compare(G, None, "annd_in_out", blocks=blocks)["expected"].to_dict()
    found = table_of(compare("--blocks", "blocks.csv", "--statistic", "annd_in_out"))
    assert found["expected"].to_dict() == pytest.approx(expected)
    nx.set_node_attributes(H := G.copy(), blocks, "region")
    nx.write_graphml(H, "g.graphml")
    for way in "--blocks region", "--option blocks=region":
        done = CliRunner().invoke(main, f"compare g.graphml --statistic annd_in_out {way}".split())
        assert table_of(done)["expected"].to_dict() == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")
def test_types_and_connected_samples_are_those_of_the_function():
    H = nx.gnm_random_graph(20, 28, seed=2, directed=True)
    H = H.subgraph(max(nx.weakly_connected_components(H), key=len))
    links = nx.to_pandas_edgelist(H).assign(kind=lambda rows: rows["source"] % 3 == 0)
    links.replace({True: "on", False: "off"}).to_csv("flows.csv", index=False)
    cells = pd.Series({node: "ab"[node % 2] for node in H}, name="cell").rename_axis("node")
    cells.to_csv("cells.csv")
    H = nt.read_graph("flows.csv")
    cells = {node: cells[int(node)] for node in H}

    found = []
    for option, keywords in {
        "--connected": {"connected": True},
        "--edge-attr=kind": {"edge_attr": "kind"},
        "--node-table=cells.csv": {"node_attr": cells},
    }.items():
        means = table_of(compare(option, "--statistic=annd_in_out", "--samples=9"))["mean"]
        wanted = nt.compare(H, None, "annd_in_out", 9, seed=0, **keywords)["mean"]
        assert means.tolist() == pytest.approx(wanted.tolist(), nan_ok=True)
        assert "Add --samples" in compare(option).stderr
        found.append(means.sum())
    assert len(set(found)) == 3


@pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")
def test_types_survive_the_join_of_indicators():
    links = nx.to_pandas_edgelist(G).assign(weight=[-1, 2, 3, -4, 5] * 5)
    links.to_csv("links.csv", index=False)
    pd.DataFrame({"iso3": COUNTRIES[1:], "year": 2002, "gdp": range(1, 8)}).to_csv("gdp.csv")
    command = "motifs links.csv --edge-attr sign --fitness gdp --indicators gdp.csv --samples 5"
    done = CliRunner().invoke(main, [*command.split(), "--format=edges"])
    assert "cannot carry the links' 'sign'" in done.stderr  # and no untyped table in silence
