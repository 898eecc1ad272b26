"""Real downloads, against figures that were worked out without nxtrade."""

import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError


@pytest.fixture
def downloads(shared):
    return shared / "data/downloads"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "flow", "dollars"),
    [
        ("comtradeplus_total_2022.csv", "CHN USA", 575_688_091_172),
        ("comtradeplus_total_2022.csv", "USA CHN", 178_956_829_551),
        ("comtradeplus_total_2022.csv", "TWN CHN", pytest.approx(2.381e11, rel=1e-3)),
        ("comtrade_legacy_2005.csv", "AUT DEU 27", 75_966_000),
        ("comtrade_legacy_usa_chn_hs2_excel_resaved.csv", "CHN USA 01", 36_327_640),
        ("comtrade_express_2003_hs09.csv", "BRA USA 09", 333_629_710),
        ("wits_sgp_hs2.csv", "MYS SGP 2022 01", 166_414_894),
    ],
)
def test_known_flows(downloads, values, name, flow, dollars):
    assert values(downloads / name)[flow] == dollars


@pytest.mark.slow
def test_baci(downloads, values):
    path = downloads / "baci_hs17_2020_two_exporters.csv.gz"
    flows = nt.read_flows(path)
    assert set(flows["product"].str.len()) == {6}
    assert nt.trade_network(flows)["ZAF"]["USA"]["weight"] == 2_877_220_528
    assert nt.trade_network(flows, product="08")["ZAF"]["USA"]["weight"] == 53_693_819
    assert values(path, digits=2)["ZAF USA 08"] == 53_693_819


def test_three_reporters(downloads):
    flows = nt.read_flows(downloads / "comtradeplus_total_2022.csv")
    assert flows["exporter"].str.fullmatch("[A-Z]{3}").all()
    assert not (flows["exporter"] == flows["importer"]).any()
    G = nt.trade_network(flows)
    assert len(G) == 3
    assert "reporters alone" in G.graph["notes"][0]


@pytest.mark.parametrize(
    "name", ["comtradeplus_tha_hs8542.csv", "comtradeplus_sgp_hs2_excel_resaved.csv"]
)
def test_one_reporter(downloads, name):
    raw = pd.read_csv(downloads / name, index_col=False, encoding="latin-1")
    countries = raw["partnerISO"].str.fullmatch("[A-Z]{3}|S19")
    raw = raw[countries & raw["flowCode"].isin(["M", "X"]) & (raw.partnerISO != raw.reporterISO)]
    flows = nt.read_flows(downloads / name)
    assert len(flows) == len(raw)
    assert flows["value"].sum() == pytest.approx(raw["primaryValue"].sum(), rel=1e-12)


def test_numeric_codes_that_are_not_iso(downloads):
    flows = nt.read_flows(downloads / "comtrade_express_2003_hs09.csv")
    assert {"USA", "FRA", "IND", "CHE", "NOR", "ITA", "TWN"} <= set(flows["exporter"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("comtrade_legacy_no_data.csv", "No data matches"),
        ("comtrade_legacy_world_only.csv", "World"),
    ],
)
def test_useless_downloads(downloads, name, cause):
    with pytest.raises(InputError, match=cause):
        nt.read_flows(downloads / name)


@pytest.mark.parametrize(
    "name",
    ["comtrade_express_country_codes.csv", *(f"baci_country_codes_V202{n}01.csv" for n in "23")],
)
def test_providers_code_lists(downloads, name):
    table = nt.io.read_table(downloads / name)
    listed = table.filter(regex="(?i)iso_?3").iloc[:, 0]
    listed[table.iloc[:, 1] == "Antarctica"] = "ATA"  # one list gives it the Antilles' code
    renamed = {"ARB": "ABW", "ROM": "ROU", "TMP": "TLS", "ZAR": "COD"}
    rows = pd.DataFrame({"t": 2002, "i": table.iloc[:, 0], "j": 4, "k": table.index + 1000, "v": 1})
    flows = nt.read_flows(rows)
    found = dict(zip(flows["product"].astype(int) - 1000, flows["exporter"], strict=True))
    for line, code in listed.items():
        number, label = table.loc[line].iloc[:2]
        if ", nes" in label and number != "490":
            assert line not in found, label
        elif code.isalpha() and code not in ("NULL", "WLD", "AFG"):
            assert found.get(line) == renamed.get(code, code), label


def test_tidy_tables_come_back_as_they_are(shared):
    path = shared / "data/trade/comtrade_2003_hs2.csv.gz"
    raw = pd.read_csv(path, dtype={"product": str}, keep_default_na=False, na_values=[""])
    flows = nt.read_flows(path)
    raw = raw[list(flows)].sort_values(["exporter", "importer", "product"], ignore_index=True)
    pd.testing.assert_frame_equal(flows, raw, check_dtype=False)


def test_self_flows_go(shared):
    flows = nt.read_flows(shared / "data/trade/unctad_sitc1_1995_2005_2015.csv.gz")
    assert "20 rows of countries' trade with themselves" in flows.attrs["notes"][1]
    assert flows["product"].nunique() == 10
