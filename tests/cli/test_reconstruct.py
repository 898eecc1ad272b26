import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

BANKS = nt.reconstruct({"A": 6.5, "NA": 3, "C": 1}, {"A": 2, "NA": 4.5, "C": 4}, 4)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(table, line=""):
    Path("totals.csv").write_text(table)
    return CliRunner().invoke(main, f"reconstruct totals.csv --links 4 {line}".split())


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("node,out,in\nA,6.5,2\nNA,3,4.5\nC,1,4\n", ""),
        (",Imports,Exports\nA,2,6.5\nNA,4.5,3\nC,4,1\n", ""),
        ("Year;Bank;Assets;Liabilities\n1;A;6,5;2\n1;NA;3;4,5\n1;C;1;4\n", ""),
        ("who,gave,got\nA,6.5,2\nNA,3,4.5\nC,1,4\n", "--columns out=gave,in=got"),
    ],
)
def test_each_pair_has_its_probability_and_mean_weight(table, line):
    pairs = pd.read_csv(io.StringIO(run(table, line).stdout), keep_default_na=False)
    assert len(pairs) == 6
    assert pairs.probability.is_monotonic_decreasing
    for source, target, *values in pairs.itertuples(index=False):
        wanted = BANKS.probabilities(), BANKS.expected_weights()
        assert np.allclose(values, [each.loc[source, target] for each in wanted])


def test_a_sample_reads_back():
    run("node,out,in\nA,6.5,2\nNA,3,4.5\nC,1,4\n", "--sample --seed 3 -o drawn.graphml")
    assert nt.read_graph("drawn.graphml").size("weight") == BANKS.sample(3).size("weight")


@pytest.mark.parametrize(
    ("table", "why"),
    [
        ("who,gave,got\nA,1,1\nB,1,1\n", "--columns out=NAME,in=NAME"),
        ("x,y,out,in\nA,a,1,1\nB,b,1,1\n", "--columns node=NAME"),
        ("out,in\n1,2\n2,1\n", "names the nodes"),
        ("node,out,in\nA,1,1\nB,1,2\n", "sum to 2"),
        ("node,out,in\nA,1,1\nB,,1\n", "'B'"),
    ],
)
def test_mistakes_are_named(table, why):
    result = run(table)
    assert result.exit_code == 2
    assert why in result.stderr
