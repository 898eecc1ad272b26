"""The commands explain, overlap and dependence give what their functions do."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

WORLD = nt.simulated_world()
FLOWS = WORLD.flows.query("year >= 2019")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FLOWS.to_csv("flows.csv", index=False)


def run(command, levels):
    result = CliRunner().invoke(main, command.split())
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout), index_col=list(range(levels)))


def test_explain_by_year_with_distances():
    places = WORLD.indicators.xs(2020, level="year")[["latitude", "longitude"]]
    places.to_csv("places.csv")
    table = run("explain flows.csv --year 2019-2020 --covariates places.csv", 3)
    wanted = nt.explain(nt.trade_network(FLOWS, 2020), places, seed=0)
    assert list(table.loc[2020].index) == list(wanted.index)
    assert np.allclose(table.loc[2020], wanted)


def test_overlap_of_products_and_of_years():
    table = run("overlap flows.csv --year 2020 --by product --samples 19", 2)
    food, fuels = (nt.trade_network(FLOWS, 2020, product) for product in ("food", "fuels"))
    assert len(table) == 6
    assert table.loc[("food", "fuels"), "observed"] == len(food.edges & fuels.edges)
    assert run("overlap flows.csv --samples 19", 2).index.tolist() == [(2019, 2020)]


def test_dependence_takes_the_choice_of_reports_and_refuses_a_cut():
    table = run("dependence flows.csv --year 2019,2020 --mirror mean", 3)
    assert np.allclose(table.loc[2020, "share"], nt.dependence(FLOWS, 2020, mirror="mean")["share"])
    result = CliRunner().invoke(main, "dependence flows.csv --year 2020 --share 0.9")
    assert result.exit_code == 2
    assert "share" in result.output


@pytest.mark.filterwarnings("ignore::nxtrade.errors.NxtradeWarning")
def test_overlap_beyond_covariates_and_blocks():
    places = WORLD.indicators.xs(2020, level="year")[["latitude", "longitude"]]
    places.to_csv("places.csv")
    blocks = (places["longitude"] > places["longitude"].median()).map({True: "E", False: "W"})
    blocks.rename("side").to_csv("sides.csv")
    layers = {year: nt.trade_network(FLOWS, year) for year in (2019, 2020)}
    table = run("overlap flows.csv --samples 4 --covariates places.csv --blocks sides.csv", 2)
    wanted = nt.layer_overlap(layers, 4, 0, covariates=places, blocks=blocks)
    assert table["mean"].item() == wanted["mean"].item()
    assert table["mean"].item() != nt.layer_overlap(layers, 4, 0)["mean"].item()
