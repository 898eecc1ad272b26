"""The rules that need no vocabulary, and the files that led to them. All figures are made up."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io.attributes.nodes import read_totals
from nxtrade.io.text.asking import ask, with_tried_offers
from nxtrade.io.text.totals import find_total

BIS = {"columns": {"exporter": "L_REP_CTY", "importer": "L_CP_COUNTRY", "value": "OBS_VALUE"}}


@pytest.mark.parametrize(
    ("name", "options", "total"),
    [
        ("sdmx_total.csv", {}, 100),
        ("all_sectors.csv", BIS, 100),
        ("comtrade_eb10.csv", {}, 100),
        ("gravity_values.csv", {}, 4995),
        ("element_code.csv", {}, 426),
        ("dots_matrix.csv", {}, 258),
        ("imf_series_code.csv", {"scale": "millions"}, 7e6),
        ("imf_empty_series.csv", {}, 56e6),
        ("imf_tx126.csv", {}, 150e6),
    ],
)
def test_sums(cases, name, options, total):
    assert nt.io.is_flow_table(cases / name, options.get("columns"))
    assert nt.read_flows(cases / name, **options)["value"].sum() == total


FLOWS = {
    "undeclared.csv": {"BRA PER": 2, "CHL PER": 90, "PER BRA": 8, "PER CHL": 5},
    "import_val.tsv": {"CHL PER": 88, "PER BRA": 31},
    "comext_xi_reports.csv": {"DEU GBR": 1000},
    "comext_xm.csv": {"DEU MNE": 30, "DEU MKD": 100},
    "comext_cs_1990.csv": {"DEU CSK": 30, "DEU YUG": 100},
    "comext_2005.csv": {"DEU SCG": 100},
    "wits_serbia.csv": {"DEU SRB": 5000, "DEU MNE": 1000},
}


@pytest.mark.parametrize("name", FLOWS)
def test_flows(cases, values, name):
    assert values(cases / name, digits=0) == FLOWS[name]


@pytest.mark.parametrize(
    ("name", "options", "sums"),
    [
        ("both_reports.csv", {}, [1266, 1506, 2772]),
        ("claims_liabilities.csv", BIS, [100, 330, 430]),
        ("adjustment.csv", {"drop": ["Others (adjustment)"]}, [119]),
    ],
)
def test_questions(cases, advised, name, options, sums):
    assert [sum(flows.values()) for flows in advised(cases / name, **options)] == sums


def test_unknown_headers(cases, advised):
    exports, imports = advised(cases / "gravity_panel.csv")
    assert (exports["GTM MEX 2001"], imports["MEX GTM 2001"]) == (2901, 2701)
    assert advised(cases / "recipient_first.csv")[0]["France Chile"] == 40
    with pytest.raises(AmbiguousError, match=r"Section \(Animals\)") as asked:
        nt.io.read_exports(cases / "sections.csv")
    offer = next(iter(asked.value.readings.values()))
    assert offer["columns"] == {"country": "Country", "product": "Section", "value": "Trade Value"}


def test_correlates_of_war(cases, save, values):
    flows = nt.read_flows(cases / "dyadic.csv")
    G = nt.trade_network(flows)
    assert (len(G.edges), G["CAN"]["USA"]["weight"], G["USA"]["CAN"]["weight"]) == (20, 32, 55)
    path = save("ccode1,ccode2,year,importer1,importer2,flow1,flow2\n1,2,1950,Chile,Peru,-9,0")
    assert values(path) == {"CHL PER": 0}


def test_gravity_falls_back_on_the_countries_reports(save, values):
    header = "year,iso3_o,iso3_d,tradeflow_comtrade_o,tradeflow_comtrade_d,tradeflow_baci\n"
    path = save(header + "1990,CHL,PER,4,5,NA\n2000,CHL,PER,6,7,8\n2000,PER,CHL,NA,3,NA")
    assert values(path) == {"CHL PER 1990": 5, "CHL PER 2000": 8, "PER CHL 2000": 3}
    chosen = values(path, columns={"value": "tradeflow_comtrade_o"})
    assert chosen == {"CHL PER 1990": 4, "CHL PER 2000": 6}


def test_faostat_quantities(cases):
    flows = nt.read_flows(cases / "element_code.csv", drop="Unit=1000 US$")
    assert flows["value"].sum() == 11_206
    assert "The values are in t." in flows.attrs["notes"]


def test_an_adjustment_may_be_negative(save, values):
    header = "Reporter Countries,Partner Countries,Element,Year,Value\n"
    rows = "Chile,Peru,Export Value,2005,6\nChile,Others (adjustment),Export Value,2005,-1"
    assert values(save(header + rows)) == {"CHL PER": 6}


def test_a_total_is_found_in_a_sample_of_a_large_table():
    rows = product(range(40), range(40, 80), [f"Zq{n}" for n in range(20)])
    table = pd.DataFrame(rows, columns=["exporter", "importer", "product"])
    table["value"] = np.random.default_rng(0).integers(1, 10_000, len(table))
    assert nt.read_flows(with_total(table, "product", "Z"))["value"].sum() == table["value"].sum()


def test_common_headers_prove_no_provider(save, values):
    path = save("location_code,partner_code,year,export_value\nJalisco,Sonora,2019,5")
    assert values(path) == {"Jalisco Sonora": 5}


def test_codes_by_year(cases, save, values):
    header = "REPORTER,PARTNER,PRODUCT_NC,FLOW,PERIOD,VALUE_EUR\n"
    path = save(header + "DE,CS,09,2,199052,1\nDE,CS,09,2,200452,2")
    assert values(path, digits=0) == {"DEU CSK 1990": 1, "DEU SCG 2004": 2}
    assert all(map(nt.io.iso3, nt.read_flows(cases / "imf_names.csv")["importer"]))
    G = nt.trade_network(nt.read_flows(cases / "imf_belgium_twice.csv"), reporters_only=False)
    assert G["FRA"]["BEL"]["weight"] == 100e6


def test_a_part_of_a_country_is_no_reporter(save):
    path = save("REPORTER,PARTNER,PRODUCT_NC,FLOW,PERIOD,VALUE_EUR\nXI,US,09,2,202352,7")
    flows = nt.read_flows(path)
    assert flows.loc[0, "value"] == 7
    assert flows["exporter_reported"].isna().all()


def test_the_reading_in_words(cases, save):
    attrs = nt.read_flows(save("to,from,usd,type\nA,B,1,x")).attrs
    assert attrs["reading"] == "Flows run from from to to, with values from usd; type was not used."
    assert attrs["reading"] in attrs["notes"]
    assert attrs["layout"] is None
    assert nt.read_flows(cases / "dyadic.csv").attrs["layout"] == "Correlates of War"


def test_a_code_for_missing_indicators(cases, save):
    table = nt.read_indicators(cases / "minus_nine.csv")
    assert sorted(table["milex"].dropna()) == [310, 820, 4100]
    assert "Took -9 as missing in milex" in table.attrs["notes"][-1]
    growth = "country,year,growth\nCHL,2001,-9\nCHL,2002,-2.5\nPER,2002,-9"
    assert nt.read_indicators(save(growth))["growth"].tolist() == [-9, -2.5, -9]


@pytest.mark.parametrize("name", ["Total", "Alle Banken"])
def test_a_row_of_sums_among_totals(save, name):
    rows = "bank,assets,liabilities\nA,412,96\nB,305,233\nC,77,465\n{},{},{}"
    assert list(read_totals(save(rows.format(name, 794, 794))).index) == ["A", "B", "C"]
    assert len(read_totals(save(rows.format(name, 794, 794)), drop=[])) == 4
    with pytest.raises(AmbiguousError, match="--drop Total"):
        read_totals(save(rows.format("Total", 900, 900)))


# Tables with invented labels, which no list of words can hold.
LABELS = st.lists(
    st.from_regex("Zq[a-z]{3}", fullmatch=True), min_size=12, max_size=12, unique=True
)
SEEDS = st.integers(0, 2**32 - 1)


def invented_flows(labels, seed, column, n_labels=3):
    """Flows among four places, with a row for each label of one more column."""
    pairs = permutations(labels[:4], 2)
    rows = [(*pair, label) for pair, label in product(pairs, labels[4 : 4 + n_labels])]
    table = pd.DataFrame(rows, columns=["exporter", "importer", column])
    return table.assign(value=np.random.default_rng(seed).integers(1, 10_000, len(table)))


def with_total(table, column, label):
    sums = table.groupby(list(table.columns.drop([column, "value"])), as_index=False)["value"].sum()
    return pd.concat([table, sums.assign(**{column: label})], ignore_index=True)


@settings(max_examples=12, deadline=None)
@given(LABELS, SEEDS, st.sampled_from(["exporter", "importer", "product", "other"]))
def test_a_total_under_any_label_counts_once(labels, seed, column):
    extra = labels[10] if column == "other" else "product"
    table = invented_flows(labels, seed, extra)
    padded = with_total(table, extra if column == "other" else column, labels[11])
    flows = nt.read_flows(padded.sample(frac=1, random_state=seed))
    assert flows["value"].sum() == table["value"].sum()
    assert labels[11] in " ".join(flows.attrs["notes"])


@settings(max_examples=6, deadline=None)
@given(LABELS, SEEDS, st.sampled_from(["importer", "product"]), st.booleans())
def test_subtotals_count_once(labels, seed, column, has_total):
    table = invented_flows(labels, seed, "product", 5)
    some = table[table[column].isin(table[column].unique()[:3])]
    sums = [with_total(some, column, labels[10])[len(some) :]]
    sums += [with_total(table, column, labels[11])[len(table) :]] * has_total
    assert nt.read_flows(pd.concat([table, *sums]))["value"].sum() == table["value"].sum()


def test_a_total_with_a_remainder_is_asked_about(advised):
    table = invented_flows([f"Zq{n}" for n in range(12)], 0, "product")
    padded = with_total(table, "product", "Z")
    padded.loc[padded["product"] == "Z", "value"] += 300
    sums = [sum(flows.values()) for flows in advised(padded)]
    assert sums == [table["value"].sum(), padded["value"].sum()]


@settings(max_examples=6, deadline=None)
@given(LABELS, SEEDS, st.integers(2, 5))
def test_rows_that_a_column_tells_apart_are_not_added_in_silence(labels, seed, n_labels):
    table = invented_flows(labels, seed, column := labels[10], n_labels)
    with pytest.raises(AmbiguousError, match=column) as asked:
        nt.read_flows(table)
    label = min(table[column])
    flows = nt.read_flows(table, **asked.value.readings[f"{column}={label} alone"])
    assert flows["value"].sum() == table["value"][table[column] == label].sum()


@pytest.mark.slow
@settings(max_examples=6, deadline=None)
@given(LABELS, SEEDS, st.sets(st.sampled_from(["header", "unit", "world", "repeat"]), min_size=1))
def test_each_offer_succeeds_or_asks_something_else(labels, seed, faults):
    table = invented_flows(labels, seed, labels[10], 2)
    if "unit" in faults:
        table["unit"] = np.where(table.index % 3, labels[8], labels[9])
    if "world" in faults:
        table = pd.concat([table, table.head(1).assign(importer="World", value=1)])
    if "repeat" in faults:
        table = pd.concat([table, table.head(2)])
    if "header" in faults:
        table = table.rename(columns={"exporter": labels[7], "value": labels[11]})
    options, questions = {}, []
    while True:  # follow one chain of offers to its end
        try:
            assert len(nt.read_flows(table, **options))
            break
        except AmbiguousError as error:
            assert str(error) not in questions  # noqa: PT017
            questions.append(str(error))
            offers = [offer for offer in error.readings.values() if not isinstance(offer, str)]
            options |= offers[seed % len(offers)]
    assert questions


def test_offers_that_fail_or_repeat_are_not_made():
    def read(choice=None):
        if choice == "fails":
            raise InputError("No.")
        if choice != "works":
            choices = "fails", "repeats", "works", "leads on"
            question = "Another?" if choice == "leads on" else "Which?"
            raise ask(question, {each: {"choice": each} for each in choices} | {"else": "edit it"})

    with pytest.raises(AmbiguousError) as asked:
        with_tried_offers(read)
    assert list(asked.value.readings) == ["works", "leads on", "else"]


@pytest.mark.parametrize("mean", [0.5, 2, 20])
def test_small_counts_are_seldom_taken_for_totals(mean):
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        shape = rng.integers(3, 6, 2)
        counts = rng.poisson(mean * rng.lognormal(size=(shape[0], 1)), shape)
        rows, columns = np.indices(shape).reshape(2, -1)
        found.append(find_total("abcde"[: shape[0]], rows, [columns], counts.ravel()))
    assert sum(total is not None for total in found) <= 3
    assert not any(total and total.certain for total in found)


@pytest.mark.parametrize("corner", ["Recipient", "Buyer", "To", "country/supplier"])
def test_the_corner_of_a_matrix_gives_flows_and_graphs_one_direction(save, corner):
    path = save(f"{corner},CHL,PER,ARG\nCHL,0,17,0\nPER,0,0,0\nARG,0,0,0\n")
    flows = nt.read_flows(path).query("value > 0")
    assert flows[["exporter", "importer"]].to_numpy().tolist() == [["PER", "CHL"]]
    assert list(nt.read_graph(path).edges) == [("PER", "CHL")]
