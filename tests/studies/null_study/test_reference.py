"""The results of Squartini et al. on the IMF's and Comtrade's data, from independent scripts."""

import pytest

import nxtrade as nt
from nxtrade.studies import null_study
from nxtrade.studies.roles.result import between_positions

PAPER = {"directed": False, "as_reported": True, "intervals": "paper"}


def near(*values):
    return pytest.approx(list(values), abs=0.005)


def fit(slices, key):
    r = slices.summary["value"].xs((key, "r_observed_expected"), level=(0, "measure"))
    return r[["annd", "clustering"]].tolist()


@pytest.fixture(scope="module")
def dots(shared):
    years = [1970, 1980, *range(1992, 2003), 2010]
    return nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz", years=years)


@pytest.mark.slow
def test_2002(dots):
    found = null_study.run(dots[dots.year == 2002], **PAPER).by_year
    assert [found.summary["value"][2002, "annd", "r_observed_degree"]] == near(-0.909)
    assert fit(found, 2002) == near(0.915, 0.977)


def test_the_balanced_panel(dots):
    study = null_study.run(dots[dots.year.between(1992, 2002)], **PAPER)
    assert len(study.panel.countries) == 191
    assert "BEL" in study.panel.dropped.index
    assert fit(study.by_year, 1992) == near(0.957, 0.976)


@pytest.mark.slow
def test_products(shared):
    flows = nt.read_flows(shared / "data/trade/comtrade_2003_hs2.csv.gz")
    study = null_study.run(flows, **PAPER)
    assert fit(study.by_product, "84") == near(0.973, 0.982)
    assert fit(study.by_product, "93") == near(0.644, 0.706)
    assert fit(study.by_year, 2003) == near(0.979, 0.979)


def test_reciprocity_in_1995(dots):
    table = nt.compare(nt.trade_network(dots, 1995, as_reported=True), statistics="reciprocity")
    assert table.iloc[0].tolist() == near(0.844, 0.753)


@pytest.mark.parametrize(("mirror", "rho"), [(None, 0.36), ("importer", 0.16)])
def test_reciprocity_in_1970_depends_on_the_mirror_report(dots, mirror, rho):
    G = nt.trade_network(dots, 1970, mirror=mirror, reporters_only=False, as_reported=True)
    observed, expected = nt.compare(G, statistics="reciprocity").iloc[0]
    assert [(observed - expected) / (1 - expected)] == near(rho)


def test_with_dissolved_states_folded(dots):
    flows = dots[dots.year.isin([2002, 2010])]
    found = null_study.run(flows, statistics="annd_tot_tot", samples=0, balanced=False).by_year
    r = found.summary["value"].xs("annd_tot_tot", level="statistic")
    assert found.sizes.loc[2002, ["countries", "links"]].tolist() == [206, 25_684]
    assert [r[2002, "r_observed_degree"]] == near(-0.975)
    assert [r[2010, "r_observed_degree"], r[2010, "rank_observed_degree"]] == near(-0.569, -0.936)


def test_positions_in_1980(dots):
    correlations = nt.graphlet_correlations(
        nt.trade_network(dots, 1980, share=0.9, as_reported=True)
    )
    means = between_positions({"observed": correlations}).loc["observed"]
    core_with_broker, peripheries = means[["core with broker", "the two peripheries"]]
    assert [core_with_broker, peripheries] == near(0.813, 0.363)
