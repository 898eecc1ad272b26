"""The commands links and models."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

RNG = np.random.default_rng(1)
WEIGHTS = np.ceil(RNG.lognormal(2, 2, (15, 15))) * (RNG.random((15, 15)) < 0.5)
G = nx.DiGraph(WEIGHTS * (1 - np.eye(15)))
KM = RNG.integers(1, 900, (15, 15))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.to_pandas_edgelist(G).to_csv("edges.csv", index=False)
    pairs = pd.DataFrame(KM).stack().rename_axis(["source", "target"]).rename("dist")
    pairs.to_csv("pairs.csv")
    pairs.drop((0, 1)).to_csv("gaps.csv")


def run(line):
    return CliRunner().invoke(main, line.split())


def table(line, levels=2):
    result = run(line)
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout), index_col=list(range(levels)))


def test_links_gives_the_table_of_compare_links():
    found, expected = table("links edges.csv"), nt.compare_links(G)
    assert found.p.to_dict() == pytest.approx(expected.p.to_dict())
    assert list(found) == list(expected)


def test_asking_for_heavy_links_implies_the_weighted_model():
    expected = nt.compare_links(G).query("direction == 'heavier'").head(3)
    assert list(table("links edges.csv --only heavier --top 3").index) == list(expected.index)


def test_the_backbone_is_a_graph_file_and_replaces_nothing_unasked():
    line = "links edges.csv --backbone --level 0.2 -o backbone.csv"
    assert run(line).exit_code == 0
    read = nx.relabel_nodes(nt.read_graph("backbone.csv"), int)
    expected = nt.significant_backbone(G, level=0.2)
    assert nx.get_edge_attributes(read, "weight") == nx.get_edge_attributes(expected, "weight")
    assert "already exists" in run(line).stderr


def test_models_ranks_and_gives_coefficients():
    given = {"covariates": {"log_dist": np.log(KM)}}
    found = table("models edges.csv --covariates pairs.csv", 1)
    assert found.aic.to_dict() == pytest.approx(nt.rank_models(G, **given).aic.to_dict())
    found = table("models edges.csv --covariates pairs.csv --coefficients", 1)
    assert np.allclose(found, nt.fit(G, **given).coefficients)


def test_unobserved_pairs_are_left_out():
    assert (
        len(table("links edges.csv --model dbcm --covariates gaps.csv --unobserved")) == 15 * 14 - 1
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("links edges.csv --model dbmc", "dbcm"),
        ("links edges.csv --model dbcm --only heavier", "not heavier"),
        ("links edges.csv --level 0.1", "--backbone"),
        ("links edges.csv --backbone --only missing", "no use"),
        ("links edges.csv --covariates gaps.csv", "--unobserved"),
        ("links edges.csv --covariates nowhere.csv", "nowhere.csv"),
        ("links edges.csv --unobserved", "--covariates"),
        ("models edges.csv --model dbcm,decm", "apart"),
        ("models edges.csv --coefficients", "--covariates"),
        ("models edges.csv --indicators pairs.csv", "--fitness"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(line, message):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr.splitlines()[-1]


def test_focus_keeps_the_rows_of_nodes_by_code_or_name():
    flows = nx.to_pandas_edgelist(G).query("source < 5 and target < 5")
    codes = dict(enumerate(["VNM", "KOR", "USA", "CHL", "PER"]))
    flows.replace({"source": codes, "target": codes}).to_csv("flows.csv", index=False)
    whole = table("links flows.csv --model dbcm")
    wanted = [pair for pair in whole.index if {"VNM", "CHL"} & set(pair)]
    found = table("links flows.csv --model dbcm --focus Vietnam --focus chl")
    pd.testing.assert_frame_equal(found, whole.loc[wanted])
    assert "Did you mean Vietnam" in run("links flows.csv --focus Vietnom").stderr
