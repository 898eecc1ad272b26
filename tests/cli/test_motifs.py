import io
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

G = nx.relabel_nodes(
    nx.DiGraph(list(nx.powerlaw_cluster_graph(40, 2, 0.9, seed=1).edges)), "n{}".format
)


@pytest.fixture(autouse=True)
def _links(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(G, "links.csv", delimiter=",", data=False)


def run(*options):
    return CliRunner().invoke(main, ["motifs", "links.csv", *options])


def table(*options):
    done = run(*options)
    assert done.exit_code == 0, done.output
    return pd.read_csv(io.StringIO(done.stdout), index_col=0)


@pytest.mark.slow
def test_the_test_and_its_figure():
    found = table("--samples=600", "--plot=motifs.svg")
    assert found["observed"].tolist() == nt.motif_counts(G).tolist()
    assert found.at[38, "q"] < 0.05
    assert "feed-forward" in Path("motifs.svg").read_text()


def test_counts_alone():
    assert table("--samples=0", "--size=4")["count"].tolist() == nt.motif_counts(G, 4).tolist()


def test_instances():
    assert len(table("--find=feed-forward loop")) == nt.motif_counts(G)[38]
    assert table("--find=38", "--limit=2", "--links").shape == (6, 3)


@pytest.mark.parametrize("options", [["--limit=3"], ["--find=38", "--plot=a.png"], ["--size=5"]])
def test_options_that_do_not_fit(options):
    assert run(*options).exit_code == 2


@pytest.mark.parametrize("mode", ["--find=38", "--samples=0", "--participation"])
@pytest.mark.parametrize("option", ["--model=dbcm", "--blocks=links.csv"])
def test_a_model_without_a_test_is_an_error(mode, option):
    done = run(mode, option)
    assert done.exit_code == 2
    assert "no test" in done.output


def test_instances_with_further_links_and_participation():
    paths = sum(G.in_degree(node) * G.out_degree(node) for node in G)
    assert len(table("--find=chain", "--not-induced")) == paths
    assert table("--participation")["38"].sum() == 3 * nt.motif_counts(G)[38]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("source,target,effect\nx,y,+\ny,z,-\n", ["--edge-attr=effect"]),
        ("x\ty\t+\ny\tz\t-\n", ["--edge-attr=3", "--columns=source=1,target=2"]),
        ("source,target,weight\nx,y,2.5\ny,z,-1\n", ["--edge-attr=sign"]),
        ("source,target,sign\nx,y,1\ny,z,-1\n", ["--edge-attr=sign", "--columns=weight=sign"]),
    ],
)
def test_types_from_a_column_and_from_a_table_of_nodes(text, options):
    Path("links.csv").write_text(text)
    Path("cells.csv").write_text("node,layer\nx,1\ny,2\nz,3\nz,3\nunlinked,\n")
    found = table("--samples=0", "--node-table=cells.csv", *options)
    assert found.to_numpy().tolist() == [["a: 2, b: 1, c: 3", "a->c: -, b->a: +", 1]]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ("node,cell,side\nn0,KC,L\n", [], "--node-attr"),
        ("node,cell\nn0,KC\n", ["--node-attr=Cell"], "Did you mean cell"),
        ("node,cell\nn0,KC\nn0,PN\n", [], "two types"),
        ("node,cell\nn0,KC\n", [], "39 of the nodes"),
        ("node,cell\nn0,KC\n", ["--edge-attr=effect"], "no attribute 'effect'"),
        ("node,cell\nn0,KC\n", ["--find=38"], "no types"),
    ],
)
def test_types_that_cannot_be_read(cells, options, message):
    Path("cells.csv").write_text(cells)
    done = run("--node-table=cells.csv", *options)
    assert done.exit_code == 2
    assert message in done.output
