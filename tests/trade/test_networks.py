import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError, UnknownNameError


def table(rows, *more):
    return pd.DataFrame(rows, columns=["exporter", "importer", "value", *more])


def weights(G):
    return {source + target: weight for source, target, weight in G.edges(data="weight")}


@pytest.mark.slow
def test_2002_and_its_backbone(shared, dots_2002):
    flows = nt.read_flows(shared / "data/trade/dots_1960_2020.csv.gz", years=2002)
    G, backbone = (nt.trade_network(flows, share=s, as_reported=True) for s in (None, 0.9))
    assert (len(G), G.size(), len(backbone), backbone.size()) == (210, 25_727, 119, 1_254)
    assert weights(G) == weights(dots_2002)


ENDS = st.sampled_from("ABCDE")


@given(st.lists(st.tuples(ENDS, ENDS, st.integers(0, 9))), st.integers(1, 100), st.integers(0, 5))
def test_against_the_definition(rows, percent, least):
    sums = {}
    for source, target, value in rows:
        if source != target and value:
            sums[source + target] = sums.get(source + target, 0) + value
    sums = {pair: value for pair, value in sums.items() if value >= least}
    kept = {
        pair: value
        for pair, value in sums.items()
        if 100 * sum(x for x in sums.values() if x > value) < percent * sum(sums.values())
    }
    choices = {"share": percent / 100, "min_value": least}
    G = nt.trade_network(table(rows), **choices)
    assert weights(G) == kept
    assert set(G) == set("".join(kept))
    assert weights(nt.trade_network(table(rows), directed=False, **choices)) == {
        "".join(sorted(pair)): (value + kept.get(pair[::-1], 0)) / 2 for pair, value in kept.items()
    }


MIRRORED = table(
    [("A", "B", 10, 10, 14), ("B", "A", 3, None, 3), ("A", "C", 0.5, 0.5, None)],
    "importer_reported",
    "exporter_reported",
)


@pytest.mark.parametrize(
    ("mirror", "expected"),
    [
        (None, {"AB": 10, "BA": 3, "AC": 0.5}),
        ("importer", {"AB": 10, "AC": 0.5}),
        ("exporter", {"AB": 14, "BA": 3}),
        ("mean", {"AB": 12, "BA": 3, "AC": 0.5}),
        ("max", {"AB": 14, "BA": 3, "AC": 0.5}),
    ],
)
def test_mirror_reports(mirror, expected):
    assert weights(nt.trade_network(MIRRORED, mirror=mirror)) == expected


def test_rescaled_weights_are_shares_of_the_years_total():
    flows = table([("A", "B", 6), ("B", "A", 3), ("A", "C", 1)])
    assert weights(nt.trade_network(flows, share=0.9, rescale=True)) == {"AB": 0.6, "BA": 0.3}
    assert nt.trade_network(flows, directed=False, rescale=True)["A"]["B"]["weight"] == 0.45


def test_choices_are_recorded_and_listed_countries_stay():
    choices = {"mirror": "max", "min_value": 1, "countries": ["A", "B", "Z"], "share": None}
    G = nt.trade_network(MIRRORED, **choices)
    assert list(G) == ["A", "B", "Z"]
    assert G.graph.items() >= choices.items()
    assert "without any flow: Z" in " ".join(G.graph["notes"])


def imports_of(reporting, silent):
    countries = [f"C{n}" for n in range(reporting + silent)]
    pairs = [(a, b) for a in countries for b in countries[:reporting] if a != b]
    return table([(*pair, 1, 1) for pair in pairs], "importer_reported")


def test_reporters_alone_past_a_tenth_of_unknown_pairs():
    a_tenth, more = imports_of(3, 2), imports_of(3, 3)
    assert len(nt.trade_network(a_tenth)) == 5
    assert len(nt.trade_network(a_tenth, reporters_only=True)) == 3
    assert len(nt.trade_network(more, reporters_only=False)) == 6
    G = nt.trade_network(more)
    assert list(G) == ["C0", "C1", "C2"]
    assert G.graph["reporters_only"]
    assert "20.0% of the pairs are unknown" in G.graph["notes"][0]


def test_a_reporter_without_the_product_is_still_a_reporter():
    flows = table([("A", "B", 1, 1, "09"), ("C", "B", 1, 1, "09")], "importer_reported", "product")
    others = table([("B", end, 1, 1, "27") for end in "AC"], "importer_reported", "product")
    flows = pd.concat([flows, others]).drop(columns="value")
    assert len(nt.trade_network(nt.read_flows(flows, products="09"))) == 3


def test_products_add_up_and_years_do_not():
    rows = [("A", "B", 1, "0901", 2001), ("A", "B", 2, "0902", 2001), ("A", "B", 4, "9018", 2001)]
    flows = table([*rows, ("A", "B", 8, "0901", 2002)], "product", "year")
    for product, value in (None, 7), ("09", 3), (9, 3), (["0901", "90"], 5), (["09", "0901"], 3):
        assert weights(nt.trade_network(flows, 2001, product)) == {"AB": value}
    with pytest.raises(InputError, match="2 years"):
        nt.trade_network(flows)
    with pytest.raises(UnknownNameError, match="27"):
        nt.trade_network(flows, 2001, 27)


@pytest.mark.parametrize("total", [("A", "World", 5, "09"), ("A", "B", 5, "Total")])
def test_a_raw_table_counts_each_dollar_once(total):
    assert weights(nt.trade_network(table([("A", "B", 5, "09"), total], "product"))) == {"AB": 5}


def test_labels_of_any_type():
    G = nt.trade_network(table([(1, "a", 1), ("a", (2, 3), 1)]))
    assert nx.has_path(G, 1, (2, 3))


@pytest.mark.parametrize(
    ("rows", "choices", "cause"),
    [
        ([("A", "B", -1)], {}, "Row 0.*A to B"),
        ([(None, "B", 1)], {}, "Namibia"),
        ([("A", "B", 1)], {"share": 90}, "at most 1, not 90"),
        ([("A", "B", 1)], {"mirror": "importer"}, "importer_reported"),
        ([("A", "B", 1)], {"countries": ["Z"]}, "None of the countries"),
        ([("A", "B", 1)], {"year": 2002}, "no years"),
    ],
)
def test_mistakes_are_named(rows, choices, cause):
    with pytest.raises(InputError, match=cause):
        nt.trade_network(table(rows), **choices)
