"""The results of Squartini et al. on the IMF's and Comtrade's data, from independent scripts."""

import pytest

import nxtrade as nt
from nxtrade.graphlets import positions
from nxtrade.studies import null_study
from nxtrade.studies.overview.sensitivity import sensitivity


def near(*values):
    return pytest.approx(list(values), abs=0.005)


def fit(slices, key):
    r = slices.summary["value"].xs((key, "r_observed_expected"), level=(0, "measure"))
    return r[["annd", "clustering"]].tolist()


@pytest.fixture(scope="module")
def dots(shared):
    years = [1970, 1980, *range(1992, 2003)]
    return nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz", years=years)


def test_2002(dots):
    found = null_study.run(dots[dots.year == 2002], directed=False).by_year
    assert [found.summary["value"][2002, "annd", "r_observed_degree"]] == near(-0.909)
    assert fit(found, 2002) == near(0.915, 0.977)


def test_the_balanced_panel(dots):
    study = null_study.run(dots[dots.year >= 1992], directed=False)
    assert len(study.panel.countries) == 191
    assert "BEL" in study.panel.dropped.index
    assert fit(study.by_year, 1992) == near(0.957, 0.976)


def test_products(shared):
    flows = nt.read_flows(shared / "data/trade/comtrade_2003_hs2.csv.gz")
    study = null_study.run(flows, directed=False)
    assert fit(study.by_product, "84") == near(0.973, 0.982)
    assert fit(study.by_product, "93") == near(0.644, 0.706)
    assert fit(study.by_year, 2003) == near(0.979, 0.979)


def test_reciprocity_in_1995(dots):
    table = nt.compare(nt.trade_network(dots, 1995), statistics="reciprocity")
    assert table.iloc[0].tolist() == near(0.844, 0.753)


def test_reciprocity_in_1970_depends_on_the_mirror_report(dots):
    rho = sensitivity(dots[dots.year == 1970], reporters_only=False)["rho"]
    assert rho[["as in this report", "importers' reports alone"]].tolist() == near(0.36, 0.16)


def test_positions_in_1980(dots):
    correlations = nt.graphlet_correlations(nt.trade_network(dots, 1980, share=0.9))
    means = positions.position_correlations(correlations)
    core_with_broker = means.loc["core", ["export broker", "import broker"]].mean()
    peripheries = means.loc["peripheral importer", "peripheral exporter"]
    assert [core_with_broker, peripheries] == near(0.813, 0.363)
