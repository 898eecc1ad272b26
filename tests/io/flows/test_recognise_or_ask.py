"""Tables that invite a wrong guess. Advice is tested by following it. All figures are made up."""

import duckdb
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError

RIGHT = {
    "from_source.csv": {"ARG PER": 5, "BRA CHL": 30, "CHL PER": 10, "PER BRA": 20},
    "value_share.csv": {"CHL PER": 5000, "PER CHL": 5000},
    "total_fao.csv": {"Chile Japan": 7, "Chile Peru": 5, "Peru Japan": 1},
    "comtrade_underscore_iso.csv": {
        "Peninsula Malaysia GBR": 100,
        "Sarawak GBR": 200,
        "Sabah GBR": 300,
        "Tanganyika GBR": 400,
        "Sikkim GBR": 500,
        "Channel Islands GBR": 600,
        "CIV GBR": 700,
    },
    "comtrade_sitc_x.csv": {"GBR USA 0011": 60, "GBR USA 001X": 40},
    "comtrade_two_revisions.csv": {"GBR USA 24": 100},
    "comtrade_services_eb02.csv": {"GBR USA": 100},
    "wits_groups_total.csv": {"IND USA": 100_000},
    "comtrade_months.csv": {"GBR USA": 120},
    "weeks.csv": {"CHL PER": 6578},
    "comext_exports.csv": {"DEU FRA 8542": 500, "DEU USA 8542": 1000},
    "imts.csv": {"USA CAN": 60, "USA MEX": 40},
    "wits_site_hs6.csv": {"DEU FRA 080440": 50_500, "DEU TWN 080440": 20_000},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGHT)
def test_recognised(cases, values, name):
    assert nt.io.is_flow_table(cases / name)
    assert values(cases / name) == RIGHT[name]


def test_named_columns_select_no_provider(cases, values):
    named = {"reporter": "country", "partner": "counterpart", "flow": "direction", "value": "usd"}
    assert values(cases / "named_reports.csv", columns=named) == {
        "Chile Atlantis": 9,
        "Chile Peru": 5,
        "Peru Chile": 7,
    }


def test_named_columns_keep_a_providers_meaning(cases, values):
    named = {"reporter": "reporter", "partner": "partner", "flow": "flow", "value": "OBS_VALUE"}
    assert values(cases / "comext_exports.csv", columns=named) == RIGHT["comext_exports.csv"]
    weights = values(cases / "wits_site_hs6.csv", columns={"value": "Quantity"}, drop="World")
    assert set(weights.values()) == {1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sums"),
    [
        ("comtrade_cap_500.csv.gz", [2500]),
        ("currency.csv", [900, 150_000, 1000]),
        ("two_ship.csv", [520, 1020]),
    ],
)
def test_asked(cases, advised, name, sums):
    assert [sum(flows.values()) for flows in advised(cases / name)] == sums


COMEXT = "DATAFLOW,freq,reporter,partner,product,flow,indicators,TIME_PERIOD,OBS_VALUE\n"
IMF = "DATAFLOW,COUNTRY,INDICATOR,COUNTERPART_COUNTRY,TIME_PERIOD,OBS_VALUE,SCALE\n"
PORTAL = "DATASET,SERIES_CODE,COUNTRY,INDICATOR,COUNTERPART_COUNTRY,SCALE,2023,2023-Q1,2023-M01\n"
SEVEN_THOUSAND = {
    "comext with labels": COMEXT
    + "x,A,DE:Germany,GB:United Kingdom,85:Machines,2:EXPORT,VALUE_IN_EUROS:Value,2023,7000\n"
    "x,A,DE:Germany,QV:Not specified,85:Machines,2:EXPORT,VALUE_IN_EUROS:Value,2023,9",
    "comext by name": COMEXT
    + "x,Annual,Germany (incl. 'DD' from 1991),United Kingdom,Tea,EXPORT,VALUE_EUR,2023,7000\n"
    "x,Annual,Germany (incl. 'DD' from 1991),Extra-EU27 (from 2020),Tea,EXPORT,VALUE_EUR,2023,7000",
    "comext, a country beside its parts": COMEXT
    + "".join(
        f"x,A,DE,{end},85,2,VALUE_IN_EUROS,2023,{value}\n"
        for end, value in {"GB": 7000, "XI": 1000, "XU": 6000, "WORLD": 7000, "NA": ":"}.items()
    ),
    "comext, codes beside labels": "STRUCTURE,reporter,REPORTER,partner,PARTNER,product,PRODUCT,"
    "flow,FLOW,indicators,INDICATORS,TIME_PERIOD,TIME_PERIOD,OBS_VALUE\n"
    "x,DE,Germany,GB,United Kingdom,85,Machines,2,EXPORT,VALUE_IN_EUROS,Value,2023,,7000",
    "comext bulk": "REPORTER,PARTNER,TRADE_TYPE,PRODUCT_NC,FLOW,STAT_PROCEDURE,PERIOD,VALUE_EUR\n"
    "DE,XU,E,09011100,2,1,202352,3000\nDE,XU,E,09011100,2,2,202352,3000\n"
    "DE,XI,I,09SSS999,2,1,202352,1000\nDE,XU,E,TOTAL,2,1,202352,3000\n"
    "DE,XU,E,TOTAL,2,2,202352,3000\nDE,XI,I,TOTAL,2,1,202352,1000",
    "imf api": IMF + "x,GBR,MG_CIF_USD,DEU,2023,7000,6\nx,GBR,MG_FOB_USD,DEU,2023,6500,6\n"
    "x,GBR,TBG_USD,DEU,2023,-50,6\nx,GBR,MG_CIF_USD,G163,2023,8000,6\n"
    "x,GBR,MG_CIF_USD,DEU,2023-M01,600,6",
    "imf portal": PORTAL
    + 'x,x,Germany,"Exports of goods, Free on board (FOB), US dollar",United Kingdom,Millions,'
    '0.007,0.002,0.001\nx,x,Germany,"Exports of goods, Free on board (FOB), US dollar",'
    "Advanced Economies,Millions,0.009,,",
    "wits profile": "Reporter Name,Partner Name,Year,Trade Flow,Product Group,"
    "Export (US$ Thousand),Export Partner Share (%)\n"
    "Germany, World,2023,Export,  All Products,8,100\n"
    "Germany,Europe & Central Asia,2023,Export,  All Products,7,88\n"
    "Germany,United Kingdom,2023,Export,  All Products,7,88\n"
    "Germany,United Kingdom,2023,Export,Capital goods,5,88\n"
    "Germany,United Kingdom,2023,Export,Mach and Elec,4,88",
    "wits profile by year": "Reporter Name,Partner Name,Trade Flow,Product Group,Indicator,2023\n"
    "Germany,United Kingdom,Export,  All Products,Export (US$ Thousand),7",
    "wits profile without products": "Reporter Name,Partner Name,Trade Flow,Indicator,2023\n"
    "Germany,United Kingdom,Export,Export (US$ Thousand),7\n"
    "Germany,United Kingdom,Export,Export Partner Share (%),88",
    "imf portal, by code": "COUNTRY.ID,INDICATOR.ID,COUNTERPART_COUNTRY.ID,SCALE.ID,2023\n"
    "DEU,XG_FOB_USD,GBR,6,0.007",
    "a source beside mixed ends": "exporter,destination,source,value\nDEU,GBR,IMF,7000",
    "a union with a remark": "from,to,value\nDEU,GBR,7000\nDEU,European Union (28),7000\n"
    "DEU,Extra-EU27_2020,7000",
    "a value beside its share and its quantity": "exporter,importer,value_pct,export_value,qty,"
    "unit\nDEU,GBR,1,3000,5,kg\nDEU,GBR,1,4000,5,items",
    "a source that is no exporter": "source,origin,destination,value\nIMF,DEU,GBR,7000",
    "a sum below": "from,to,year,hs,value\nDEU,GBR,2002,09,7000\nTotal,,,,7000",
    "the last week": "from,to,period,value\nDEU,GBR,2002-01,3000\nDEU,GBR,2002-52,4000",
    "all goods by name": "from,to,item,value\nDEU,GBR,Tea,10\nDEU,GBR,Total Merchandise Trade,7000",
    "a total in another language": "from,to,value\nDEU,GBR,7000\nDEU,Insgesamt,7000",
}


@pytest.mark.slow
@pytest.mark.parametrize("case", SEVEN_THOUSAND)
def test_more_of_the_same_kinds(save, values, case):
    assert values(save(SEVEN_THOUSAND[case]), digits=0) == {"DEU GBR": 7000}


# Each table, and its sum under each reading that the error offers.
SUMS = {
    "from,to,value_usd,value_eur\nCHL,PER,10,9": [10, 9],
    "from,to,exports,imports\nCHL,PER,10,9": [10, 9, 19],
    "from;to;value\nCHL;PER;1.234": [1.234, 1234],
    "from,to,value\nCHL,PER,5\nCHL,BOL,7\nCHL,Alle Länder,12": [12, 24],
    "from,to,value\nCHL,PER,5\nCHL,BOL,7\nCHL,ARG,1\nCHL,Andean,12\nCHL,World,13": [13, 25],
    "from,to,hs,value\nCHL,PER,09,50\nCHL,PER,0901,60\nCHL,PER,0902,10": [70, 120],
    "from,to,product,value\nCHL,PER,Total,50\nCHL,PER,tea,60": [60],
    "from,to,item,value\nCHL,PER,15,50\nCHL,PER,1562,20": [50, 70],
    "from,to,reporter,value\nCHL,PER,CHL,5\nCHL,PER,PER,6": [5, 6, 11],
    "from,to,element,value\nCHL,PER,Export value,5\nPER,CHL,Export quantity,600": [600, 5],
    "period,reporterCode,flowCode,partnerCode,classificationCode,cmdCode,primaryValue\n"
    "2022,152,X,604,H5,38,100\n2022,152,X,604,H6,24,100": [100, 200],
    "period,reporterCode,flowCode,partnerCode,classificationCode,cmdCode,primaryValue\n"
    "2022,152,X,604,EB10,SC,100\n2022,152,X,604,EB10,SC1,60": [100, 160],
    "from,to,tonnes,euro\nCHL,PER,10,9": [10, 9],
    "from,to,money,value\nCHL,PER,EUR,5\nPER,CHL,USD,6": [5, 6],
    "from,to,kind,value\nCHL,PER,Export,5\nCHL,PER,Import,6": [5, 6, 11],
    "from,to,item,value\nCHL,PER,Exports,5\nCHL,PER,Imports,6": [5, 6, 11],
    "from,to,prices,value\nCHL,PER,constant,5\nCHL,PER,current,6": [5, 6, 11],
    "COUNTRY.ID,INDICATOR.ID,COUNTERPART_COUNTRY.ID,2023\nCHL,XG_FOB_USD,PER,5": [5, 5e6],
    "COUNTRY,INDICATOR,COUNTERPART_COUNTRY,SCALE,2023\nCHL,XG_FOB_USD,PER,6,5": [5, 5e6],
    "COUNTRY,INDICATOR,COUNTERPART_COUNTRY,SCALE,2023\nCHL,XG_FOB_USD,PER,Millions,5e8": [
        5e8,
        5e14,
    ],
    "from,to,mode,value\nCHL,PER,All,50\nCHL,PER,sea,60": [],
    "from,to,period,value\nCHL,PER,2002,50\nCHL,PER,2002-Q1,60": [],
}


@pytest.mark.slow
@pytest.mark.parametrize("text", SUMS)
def test_advice_leads_to_each_reading(save, advised, text):
    assert [sum(flows.values()) for flows in advised(save(text))] == SUMS[text]


def test_months_count_where_no_quarter_covers_them(save, values):
    periods = {"2002-Q1": 30, "2002-01": 10, "2002-04": 5, "2002-S2": 7, "2002-Q4": 3}
    rows = "".join(f"CHL,PER,{period},{value}\n" for period, value in periods.items())
    assert values(save("from,to,period,value\n" + rows)) == {"CHL PER": 42}


def test_shares_are_no_trade(save):
    shares = "Reporter Name,Partner Name,Trade Flow,Indicator,2023\n"
    with pytest.raises(InputError, match="Partner Share"):
        nt.read_flows(save(shares + "Chile,Peru,Export,Export Partner Share (%),8"))


def test_downloads_in_two_currencies(cases):
    with pytest.raises(InputError, match="EUR, USD"):
        nt.read_flows(cases / "comext_exports.csv", cases / "imts.csv")


def test_an_unknown_name_in_a_download_is_kept(cases, save, values):
    text = (cases / "wits_site_hs6.csv").read_text().replace("France", "Frankland")
    assert values(save(text))["DEU Frankland 080440"] == 50_500


def test_words_are_no_trade(cases, save):
    assert not nt.io.is_flow_table(cases / "words.csv")
    assert not nt.io.is_flow_table(save("from,to,weight\nit,is,1\nis,in,2\nin,the,3"))
    assert not nt.io.is_flow_table(save("source,target,weight,type\nCHL,PER,1,undirected"))
    assert len(nt.read_flows(cases / "words.csv")) == 4


def test_another_script_asks_for_its_encoding(save, advised):
    path = save("from,to,value\nМосква,Минск,1".encode("cp1251"))
    assert advised(path)[0] == {"Москва Минск": 1}


def test_a_folder_named_after_a_year(tmp_path):
    (folder := tmp_path / "year=1999").mkdir()
    table = pd.DataFrame({"year": [2001, 2002], "exporter": "CHL", "importer": "PER", "value": 1})
    duckdb.from_df(table).to_parquet(str(folder / "flows.parquet"))
    assert nt.read_flows(folder / "flows.parquet")["year"].tolist() == [2001, 2002]


def test_a_choice_of_products_hides_no_reporter(save):
    rows = "reporter,partner,flow,hs,value\nCHL,PER,import,09,5\nBOL,ARG,import,27,6"
    flows = nt.read_flows(save(rows), products="09")
    assert flows[["exporter", "importer", "product", "importer_reported"]].to_numpy().tolist() == [
        ["ARG", "BOL", "09", 0],
        ["PER", "CHL", "09", 5],
    ]


def test_a_table_of_exports(save):
    path = save("country,product,value\nCHL,0011,5\nCHL,Total,5\nWorld,0011,9\nNA,0012,4")
    assert nt.io.is_export_table(path)
    assert not nt.io.is_flow_table(path)
    exports = nt.io.read_exports(path).drop(columns="year")
    assert exports.to_numpy().tolist() == [["CHL", "0011", 5], ["NA", "0012", 4]]
    with pytest.raises(InputError, match="export_network"):
        nt.read_flows(path)
    assert not nt.io.is_export_table(save("country,other,product,value\nCHL,PER,09,5"))
