from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.network import Network
from nxtrade.studies.null_study import balanced_panel
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.focus import find_nodes
from nxtrade.trade.networks import trade_year

COUNTRIES = list("ABCDEF")
SOME = st.sets(st.sampled_from(COUNTRIES), min_size=1)


def download(exports, imports, partners=COUNTRIES):
    """What a query returns from a world in which everyone trades with everyone."""
    rows = [
        (
            2000,
            source,
            target,
            1.0,
            1.0 if target in imports and source in partners else np.nan,
            1.0 if source in exports and target in partners else np.nan,
        )
        for source, target in permutations(COUNTRIES, 2)
    ]
    reports = ["importer_reported", "exporter_reported"]
    flows = pd.DataFrame(rows, columns=["year", "exporter", "importer", "value", *reports])
    return flows.dropna(subset=reports, how="all")


def n_pairs(flows, **choices):
    return Network.from_graph(nt.trade_network(flows, **choices)).n_pairs


@given(SOME, SOME, SOME, st.booleans(), st.sampled_from([None, "importer", "exporter"]))
def test_where_all_trade_just_the_links_are_known(exports, imports, partners, directed, mirror):
    flows = download(exports, imports, partners)
    if flows[f"{mirror}_reported" if mirror else "value"].notna().any():
        G = nt.trade_network(flows, directed=directed, mirror=mirror, reporters_only=False)
        assert Network.from_graph(G).n_pairs == G.number_of_edges()


def test_a_flow_that_a_reporter_does_not_list_is_a_known_zero():
    flows = download("ABCD", "ABCD")
    assert n_pairs(flows[1:]) == 28
    assert n_pairs(flows[1:], as_reported=True) == 30


def test_one_reporter_gives_its_star():
    G = nt.trade_network(download("A", "A"))
    assert (len(G), Network.from_graph(G).n_pairs) == (6, 10)
    assert "1 of the 6 countries reports trade, and 66.7%" in G.graph["notes"][0]


def test_a_download_of_imports_alone():
    assert n_pairs(download("", "ABCDE")) == 25


def test_a_table_that_names_no_reporter_has_no_unknown_pairs():
    assert n_pairs(download("A", "A")[["exporter", "importer", "value"]]) == 30


def test_unknown_pairs_survive_concatenation_and_a_file(tmp_path):
    flows = download("ABCD", "ABCD")
    pd.concat([flows[:9], flows[9:]]).to_csv(path := tmp_path / "flows.csv", index=False)
    assert n_pairs(nt.read_flows(path)) == 28


def test_choosing_a_product_on_reading_loses_no_reporter():
    tea = download("ABC", "ABC", "DE").assign(product="09")
    flows = pd.concat([tea[tea.exporter != "C"], download("ABCD", "ABCD").assign(product="27")])
    assert n_pairs(nt.read_flows(flows, products="09")) == n_pairs(flows, product="09") == 20


def test_the_fit_expects_no_link_on_an_unknown_pair():
    flows = nt.simulated_world().flows
    G = nt.trade_network(flows, 2001)
    late = nt.changes(flows, ["flow_share"]).loc[2014, "began"].split("; ")
    assert nt.fit(G).probabilities().loc[late, late].to_numpy().sum() == 0


@pytest.mark.parametrize("reporters", ["ABC", "ABCDE"])
def test_a_panel_has_the_countries_of_its_years_alone(reporters):
    year = download(reporters, reporters)
    both = balanced_panel(pd.concat([year, year.assign(year=2001)]))
    assert both.countries == balanced_panel(year).countries == list(nt.trade_network(year))


def with_zeros(zeros, products=("tea",)):
    """All pairs of ten countries but 0 → 1 and 2 → 3, of which the last few have a flow of 0."""
    pairs = [(a, b) for a in range(10) for b in range(10) if a != b and (a, b) not in UNLISTED]
    rows = [
        (a, b, product, float(at < len(pairs) - zeros or product == "ore"))
        for at, (a, b) in enumerate(pairs)
        for product in products
    ]
    return pd.DataFrame(rows, columns=["exporter", "importer", "product", "value"])


UNLISTED = {(0, 1), (2, 3)}


def test_beside_many_zeros_a_pair_without_a_row_is_unknown():
    assert set(nt.fit(nt.trade_network(with_zeros(8))).unobserved_pairs()) == UNLISTED


@pytest.mark.parametrize(
    ("flows", "choices"),
    [
        (with_zeros(8), {"as_reported": True}),
        (with_zeros(2), {}),
        (with_zeros(8, ("tea", "ore")), {}),
    ],
)
def test_otherwise_it_does_not_trade(flows, choices):
    assert nt.Network.from_graph(nt.trade_network(flows, **choices)).n_pairs == 90


def test_reports_that_differ_a_hundredfold_are_marked():
    rows = [
        ("A", "B", 1, 1, 100),
        ("B", "A", 99, 99, 1),
        ("A", "C", 500, 500, 5),
        ("C", "A", 7, 7, 0),
    ]
    columns = ["exporter", "importer", "value", "importer_reported", "exporter_reported"]
    flows = pd.DataFrame(rows, columns=columns)
    G = nt.trade_network(flows)
    assert nt.Network.from_graph(G).disputed == {("A", "B"): 100, ("A", "C"): 5}
    assert "2 flows differ 100 times" in G.graph["notes"][-1]
    assert nt.trade_network(flows, mirror="exporter")["A"]["B"]["disputed"] == 1


def test_a_focus_that_was_left_out_is_told_why():
    pairs = [("FRA", other) for other in ("DEU", "PRK", "CUB", "SYR")] + [("DEU", "FRA")]
    flows = pd.DataFrame(pairs, columns=["exporter", "importer"]).assign(
        value=1, exporter_reported=1
    )
    year = trade_year(flows, TradeChoices().resolved(flows))
    with pytest.raises(InputError, match=r"does not report.*--all-countries"):
        find_nodes("North Korea", year.network, left_out=year.left_out)
