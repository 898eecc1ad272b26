import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.studies.null_study import balanced_panel
from nxtrade.trade import states
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.yearly import trade_years


def table(*rows):
    return pd.DataFrame(rows, columns=["year", "exporter", "importer", "value"])


def weights(G):
    return {(source, target): weight for source, target, weight in G.edges(data="weight")}


def both_names(year, old="SUN", new="RUS"):
    rows = [(old, "USA", 5), (new, "USA", 3), ("USA", new, 2), (old, "FRA", 1), (old, new, 9)]
    return table(*((year, *row) for row in rows))


@pytest.mark.parametrize(
    ("year", "old", "new", "name"),
    [
        (1991, "SUN", "RUS", "SUN"),
        (1992, "SUN", "RUS", "RUS"),
        (None, "SUN", "RUS", "RUS"),
        (2002, "USSR", "Russia", "Russia"),
        (2002, "Belgium-Luxembourg", "Belgium", "Belgium"),
        (2005, "SCG", "SRB", "SCG"),
        (2010, "YUG", "SRB", "SRB"),
        (1995, "DDR", "DEU", "DEU"),
    ],
)
def test_the_larger_flow_stays_under_the_name_of_that_year(year, old, new, name):
    G = nt.trade_network(both_names(year, old, new))
    assert weights(G) == {(name, "USA"): 5, ("USA", name): 2, (name, "FRA"): 1}
    assert any("Folded" in note and old in note and new in note for note in G.graph["notes"])


def test_states_stay_apart_as_reported_or_while_both_existed():
    assert len(nt.trade_network(both_names(2002), as_reported=True)) == 4
    assert len(nt.trade_network(both_names(1985, "DDR", "DEU"))) == 4


def test_a_users_own_numbers_are_no_states():
    assert states.folds(range(1000), 2002) == {}
    assert states.folds([810, 643, 842], 2002) == {810: 643}


def test_products_are_added_before_the_larger_is_chosen():
    flows = pd.concat(
        [both_names(2002).assign(product="a"), both_names(2002)[1:2].assign(product="b")]
    )
    assert nt.trade_network(flows)["RUS"]["USA"]["weight"] == 6


def test_a_merged_union_is_not_added_to_its_heir():
    flows = table((1997, "BLX", "USA", 10), (1997, "BEL", "USA", 11), (1997, "LUX", "USA", 1))
    G = nt.trade_network(flows, merge={"BEL": "BLX", "LUX": "BLX"})
    assert weights(G) == {("BLX", "USA"): 12}


def test_a_panel_follows_the_heir():
    names = {1990: "YUG", 2000: "SCG", 2010: "SRB"}
    flows = table(*((year, name, to, 1) for year, name in names.items() for to in ("FRA", "USA")))
    assert sorted(balanced_panel(flows).countries) == ["FRA", "SRB", "USA"]
    assert nt.changes(flows, ["flow_share"])["flow_share"].tolist() == [0, 0]
    assert nt.changes(flows, ["flow_share"], as_reported=True)["flow_share"].tolist() == [1, 1]
    assert list(nt.trade_network(flows, 1990, countries=["SRB", "USA"]).edges) == [("YUG", "USA")]


@pytest.mark.slow
def test_every_year_of_the_imf_against_pandas(shared):
    flows = nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz")
    years = trade_years(flows, TradeChoices())
    assert len(years) == 61
    heirs = {"SUN": "RUS", "CSK": "CZE", "YUG": "SRB", "SCG": "SRB", "BLX": "BEL", "ANT": "CUW"}
    heirs["YAR"] = "YEM"
    for year, rows in flows.groupby("year"):
        ends = [
            rows[end].map(lambda code: heirs.get(code, code)) for end in ("exporter", "importer")
        ]
        larger = rows["value"].groupby(ends).max()
        expected = {pair: value for pair, value in larger.items() if pair[0] != pair[1]}
        assert weights(years[year].to_graph()) == expected
    assert (years[2002].network.n_nodes, years[2002].network.n_links) == (206, 25_684)
