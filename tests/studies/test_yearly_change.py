import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.cli import main
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.report.plot.distances import yearly_changes
from nxtrade.studies import yearly_change

SMALL = pd.DataFrame(
    [
        *[(1990, "A", "B", 6), (1990, "B", "A", 2), (1990, "C", "A", 2)],
        *[(1995, "A", "B", 2), (1995, "B", "A", 3), (1995, "A", "D", 5)],
    ],
    columns=["year", "exporter", "importer", "value"],
)


@pytest.fixture(scope="module")
def flows():
    return nt.simulated_world().flows


@pytest.fixture(scope="module")
def table(flows):
    return nt.changes(flows)


def test_a_small_case_by_hand():
    years, drivers = yearly_change.study(SMALL)
    row = years.loc[1995]
    assert (row.previous, row.began, row.stopped) == (1990, "D", "C")
    assert (row.flow_share, row.jaccard) == pytest.approx((0.6, 0.5))
    assert (row.flow_share_common, row.jaccard_common) == pytest.approx((0.35, 0))
    assert row.drivers == "A→D +50 pp; A→B -40 pp; C→A -20 pp"
    assert drivers["change"].tolist() == pytest.approx([0.5, -0.4, -0.2, 0.1])


def test_undirected_links_count_once_whatever_the_order_of_countries():
    years, drivers = yearly_change.study(SMALL.replace("D", "0"), directed=False)
    assert drivers["change"].tolist() == pytest.approx([0.5, -0.3, -0.2])
    assert years.loc[1995, "flow_share"] == pytest.approx(0.5)
    assert "gcd11" in years


def test_years_with_no_country_in_common():
    flows = SMALL.iloc[[0, 5]].assign(exporter=["A", "C"])
    row = nt.changes(flows).loc[1995]
    assert row.flow_share == 1
    assert pd.isna(row.flow_share_common)


@pytest.mark.parametrize("name", ["flow_share", "jaccard", "blend"])
def test_distances_are_those_between_the_yearly_networks(flows, table, name):
    steady = set(flows["exporter"]) - set(table.loc[2014, "began"].split("; "))
    for suffix, countries in ("", None), ("_common", steady):
        G, H = (nt.trade_network(flows, year, countries=countries) for year in (2013, 2014))
        assert table.loc[2014, name + suffix] == pytest.approx(nt.distance(G, H, name))


def test_the_simulated_events_are_found(table):
    assert table["flow_share"].idxmax() == 2008
    assert table["n_began"][lambda n: n > 0].to_dict() == {2014: 15}
    assert table.loc[2014, "jaccard_common"] < table.loc[2014, "jaccard"] / 1.5


@pytest.mark.parametrize(
    ("flows", "message"),
    [(SMALL[:3], "two years"), (SMALL.drop(columns="year"), "with years"), ("a.csv", "table")],
)
def test_bad_input(flows, message):
    with pytest.raises(InputError, match=message):
        nt.changes(flows)


def test_a_year_survives_if_most_distances_back_it_with_and_without_new_reporters():
    columns = {"a": [9, 1, 2], "b": [9, 1, 2], "c": [1, 9, 2], "flat": [0, 0, 0], "d": [9, 1, 2]}
    table = pd.DataFrame(columns, [2001, 2002, 2003])
    table = table.join(table.add_suffix("_common")).assign(stands_out=True)
    found = yearly_change.support(table).loc[2001]
    assert (found.backed_by, found.survives, found.distances) == ("a; b; d", True, 5)
    assert not yearly_change.support(table.assign(d_common=[1, 2, 3]))["survives"].any()
    assert not yearly_change.support(table.assign(stands_out=False))["survives"].any()


def test_only_the_simulated_shock_stands_out(table):
    assert table.index[table["stands_out"]].tolist() == [2008]
    assert table.loc[2008, "z"] > 4


def test_z_is_that_of_the_distance_without_tiny_flows(flows):
    flows = flows.groupby(["year", "exporter", "importer"], as_index=False)["value"].sum()
    tiny = flows["value"] < 1e-6 * flows.groupby("year")["value"].transform("sum")
    logs = np.log(nt.changes(flows[~tiny], ["jaccard"])["jaccard_common"])
    z = (logs - logs.median()) / (1.4826 * (logs - logs.median()).abs().median())
    assert nt.changes(flows, ["jaccard"])["z"].tolist() == pytest.approx(z.tolist(), abs=0.05)


def test_no_year_is_named_in_a_short_series_or_after_a_gap(flows):
    short = nt.changes(flows[flows["year"].between(2006, 2010)], ["flow_share"])
    assert short["z"].isna().all()
    assert not short["stands_out"].any()
    gap = nt.changes(flows[~flows["year"].between(2005, 2012)], ["flow_share"])
    assert gap.index[gap["z"].isna()].tolist() == [2013]
    assert not gap.loc[2013, "stands_out"]


def test_figure_names_the_peaks(table):
    ax = yearly_changes(table, ax=Figure().add_subplot())
    assert ax.texts[0].get_text() == "2008"
    with pytest.raises(UnknownNameError, match="jaccard"):
        yearly_changes(table, "jacard", ax)


def test_command(tmp_path):
    SMALL.to_csv(path := tmp_path / "flows.csv", index=False)
    result = CliRunner().invoke(main, ["changes", str(path), "--distance", "jaccard"])
    assert pd.read_csv(io.StringIO(result.stdout)).loc[0, "jaccard"] == 0.5
    result = CliRunner().invoke(main, ["changes", "--year", "2007-2008", "--drivers"])
    assert "simulated" in result.stderr
    assert pd.read_csv(io.StringIO(result.stdout))["rank"].tolist() == list(range(1, 11))


@pytest.mark.slow
def test_imf_years_of_change(shared):
    flows = nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz")
    table = nt.changes(flows, ["flow_share"], as_reported=True)
    assert table["flow_share"].nlargest(3).index.tolist() == [1974, 1993, 1986]
    assert table["n_began"].nlargest(2).index.tolist() == [1981, 2000]
    table = nt.changes(flows, ["dgcd13"], mirror="importer")
    assert table["dgcd13"].nlargest(2).index.tolist() == [1981, 2000]
    assert not {1981, 2000} & set(table["dgcd13_common"].nlargest(3).index)
