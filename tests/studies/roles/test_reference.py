"""IMF flows and the Penn World Table, against figures from independent scripts."""

import pytest

import nxtrade as nt
from nxtrade import catalogue

pytestmark = pytest.mark.slow

YEARS = range(1980, 2012)


def near(expected):
    return pytest.approx(expected, abs=0.002)


@pytest.fixture(scope="module")
def data(shared):
    folder = shared / "data/trade"
    flows = nt.read_flows(folder / "dots_1960_2020.csv.gz", years=[1970, *YEARS])
    return flows, nt.read_indicators(folder / "pwt1001.csv.gz")


@pytest.fixture(scope="module")
def study(data):
    return nt.trade_roles(*data, fit_years=YEARS, years_ahead=0, as_reported=True)


def test_canonical_correlations(study):
    assert study.analysis.y.shape == (3412, 7)
    assert study.variates["correlation"][:2].tolist() == near([0.986, 0.913])


def test_gdp_with_single_orbits_and_with_all(study):
    assert study.single_orbits.loc[[71, 1, 0], "gdp"].tolist() == near([0.860, 0.702, 0.701])
    assert study.all_orbits["gdp"] == near(0.969)


def test_broker_orbits_load_most_and_peripheral_ones_against(study):
    loadings = study.orbit_loadings[0]
    assert set(loadings.nlargest(8).index) == set(catalogue.BROKER)
    assert loadings[list(catalogue.BROKER)].round(2).between(0.87, 0.89).all()
    assert loadings[list(catalogue.PERIPHERY)].round(2).between(-0.27, -0.25).all()


def test_gdp_with_one_country_out(study):
    plain, logs = study.prediction.loc[0].loc["gdp"], study.prediction_in_logs.loc["gdp"]
    assert [plain["directed orbits"], plain["degrees"]] == near([0.819, 0.607])
    assert [logs["directed orbits"], logs["degrees"]] == near([0.834, 0.862])
    assert not logs["beats_it"]


def test_gdp_in_the_papers_folds(data):
    study = nt.trade_roles(
        *data, fit_years=YEARS, years_ahead=0, random_folds=True, as_reported=True
    )
    assert study.prediction.loc[(0, "gdp"), "directed orbits"] == pytest.approx(0.96, abs=0.005)
    assert study.prediction["q"].isna().all()


def test_china_passes_the_usa_in_2009_and_leaves_the_periphery(study):
    brokerage = study.scores["brokerage"].unstack("country")
    assert brokerage.index[brokerage["CHN"] > brokerage["USA"]].tolist() == [2009, 2010, 2011]
    peripheral = study.scores.loc["CHN", "peripheral"]
    assert peripheral[[1970, 1995]].round(2).tolist() == [1.93, -2.41]


def test_positions_in_1980(study):
    means = study.positions.loc[(1980, "observed")]
    assert means[["core with broker", "the two peripheries"]].tolist() == near([0.813, 0.363])


def test_world_bank_downloads(shared, data):
    files = sorted((shared / "data/downloads").glob("API_*"), reverse=True)
    flows = data[0][data[0]["year"] == 2002]
    study = nt.trade_roles(flows, nt.read_indicators(*files), years_ahead=0)
    assert study.analysis.y.columns.tolist() == ["SP.POP.TOTL", "NY.GDP.MKTP.CD"]
    assert study.target == "NY.GDP.MKTP.CD"
    assert study.analysis.y.loc[("NAM", 2002), study.target] == pytest.approx(3_349_184_762.16)
