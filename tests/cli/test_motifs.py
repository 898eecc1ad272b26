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
