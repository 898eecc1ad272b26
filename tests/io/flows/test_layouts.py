"""Tables as providers and people lay them out. All figures are made up."""

import zipfile

import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError, LimitError, UnknownNameError
from nxtrade.io.flows import result

TWO = {"CHL PER": 1500, "PER CHL": 20}
SAME = {
    "gravity": "iso_o,iso_d,flow\nCHL,PER,1500\nPER,CHL,20",
    "capitals and spaces": " FROM ; TO ; Trade (USD)\nCHL ; PER ; 1 500\nPER ; CHL ; 20",
    "title and footnote": "Value by exporter and importer\n\norigin,destination,value\n"
    "CHL,PER,1500\n,,\nPER,CHL,20\nSource: made up",
    "spaces": "exporter importer value\nCHL PER 1500\nPER CHL 20",
    "row numbers": '"","exporter","importer","value"\n"1","CHL","PER",1500\n"2","PER","CHL",20',
    "sums": "from,to,value\nCHL,PER,1500\nCHL,World,1600\nPER,CHL,20\nTotal,,3120",
    "pasted together": "from,to,value\nCHL,PER,1500\nfrom,to,value\nPER,CHL,20",
    "shipments": "from,to,value\nCHL,PER,1000\nCHL,PER,500\nPER,CHL,20",
    "equal ones": "id,from,to,value\n1,CHL,PER,700\n2,CHL,PER,700\n3,CHL,PER,100\n4,PER,CHL,20",
    "modes": "from,to,mode,value\nCHL,PER,sea,750\nCHL,PER,air,750\nPER,CHL,sea,9\nPER,CHL,All,20",
    "quarters and months": "from,to,date,value\nCHL,PER,2002-Q1,1500\nCHL,PER,2002-01,700\n"
    "CHL,PER,2002-02,800\nPER,CHL,2002-Q1,20",
    "reports": "reporter,partner,flow,value\nCHL,PER,Export,1500\nCHL,PER,Import,20\n"
    "CHL,PER,Re-export,3",
    "reports side by side": "reporter,partner,exports,imports\nCHL,PER,1500,20",
    "who reported": "from,to,reported_by,value\nCHL,PER,importer,1500\nCHL,PER,exporter,1400\n"
    "PER,CHL,exporter,20",
    "another case": "from,to,value\nCHL,PER,1000\nchl,PER.,500\nPER,CHL,20",
    "matrix in two cases": ",chl,per\nCHL,,1500\nPER,20,",
    "weight and value": "from,to,weight,value_eur\nCHL,PER,1,1500\nPER,CHL,2,20",
    "a pivot table": "from,to,value\nCHL,PER,1500\nCHL Total,,1500\nPER,CHL,20\nPER,Subtotal,20",
    "periods beside years": "from,to,year,period,value\nCHL,PER,2002,Jan,700\n"
    "CHL,PER,2002,Annual,1500\nPER,CHL,2002,200201,9\nPER,CHL,2002,200252,20",
    "matrix": ",CHL,PER\nCHL,,1500\nPER,20,",
    "matrix with sums": "from/to,PER,CHL,Total\nCHL,1500,-,1500\nPER,-,20,20\nTotal,1500,20,1520",
    "matrix by importer": "importer,CHL,PER\nCHL,,20\nPER,1500,",
    "matrix without a corner": "CHL\tPER\nCHL\tNA\t1500\nPER\t20\tNA",
    "a column a year": "from,to,goods,2002\nCHL,PER,tea,750\nCHL,PER,oil,750\nPER,CHL,tea,20",
    "reports by year": "reporter,partner,flow,X2002\nCHL,PER,export,1500\nCHL,PER,import,20",
    "comtrade": "period,reporterCode,flowCode,partnerISO,cmdCode,primaryValue\n"
    '"2002","152","X","PER","TOTAL","1500",\n"2002","152","M","PER","TOTAL","20",\n'
    '"2002","152","M","_X ","TOTAL","7",',
    "comtrade by name": "Year,Trade Flow,Reporter,Partner,Commodity Code,Trade Value (US$)\n"
    '2002,Export,Chile,Peru,TOTAL,"1,500"\n2002,Import,Chile,Peru,TOTAL,20\n'
    '2002,Re-Export,Chile,Peru,TOTAL,3\n2002,Import,Chile,"Areas, nes",TOTAL,7',
    "comtrade by number": "Year,Reporter Code,Trade Flow Code,Partner Code,Value\n"
    "2002,152,2,604,1500\n2002,152,1,604,20\n2002,152,1,0,99",
    "wits": "ReporterISO3,PartnerISO3,Year,TradeFlowCode,TradeValue in 1000 USD\n"
    "CHL,PER,2002,6,1.500\nCHL,PER,2002,5,0.020\nCHL,WLD,2002,5,9",
    "wits, gross and net": "ReporterISO3;PartnerISO3;Year;TradeFlowCode;TradeValue in 1000 USD\n"
    "CHL;PER;2002;2;1,5\nCHL;PER;2002;6;1,4\nCHL;PER;2002;5;0,02",
}


@pytest.mark.slow
@pytest.mark.parametrize("case", SAME)
def test_one_table_in_many_layouts(save, values, case):
    assert values(save(SAME[case])) == TWO


REFUSED = {
    "from,to,value\nA,B,1\nA,C,-2": "line 3.*negative",
    "from,to,value\nA,B,1\n\nA,C,lots": "line 4.*not a number",
    "from,to,value\nA,B,inf": "line 2.*not a number",
    "from;to;value\nA;B;1.234\nA;C;7": "line 2.*1.234 or 1234.*--decimal",
    "from;to;value\nA;B;1.5\nA;C;2.5\nA;D;3,5": "line 4.*decimal mark",
    "from,to,value\nA,B,1\nA,C,1,5": "line 3 has more cells",
    "from,to,value\nA,B,1\nA,C": "line 3.*cut off",
    'from,to,value\nA,"B,1\nA,C,2': "line 2.*quote",
    "from,to,value\nA,B,1\n,C,2": "line 3 names only one",
    "year,from,to,value\n2002,A,B,1\nsoon,A,C,2": "line 3.*not a year",
    "from,to,value\nA,B,5\nA,B,5\nA,B,7": "from A to B as 5 more than once",
    "from,to,value,Value\nA,B,1,2": "two columns",
    "from,to,unit,value\nA,B,tonnes,1\nA,B,USD,2": "2 units",
    "from,to,reporter,value\nA,B,A,1\nA,B,B,2": "once for reporter=A",
    "reporter,partner,flow,value\nA,B,import,1\nA,B,Ausfuhr,2": "line 3.*'Ausfuhr' is unclear",
    "from,to,value\nA,World,1": "only 1 row of totals",
    "year,from,to,value\n2002,A,B,1\n2002,A": "cut off",
    "year,from,to,value\n2001-2005,A,B,1": "not a year",
    "month,from,to,value\nJan-02,A,B,1\nJan-03,A,B,2": "not a year",
    "from,to,product,value\nA,B,09,1\nA,B,,1": "line 3 names no product",
    "from,to,value_2001,value_2002\nA,B,1,2": "--columns",
    "from,to,value": "no flows",
    "a,b,c\n1,2,3": "--columns",
    ",A,B,Z\nA,0,1,1\nB,1,0,1": "matrix.*'Z'",
    "": "empty",
}


@pytest.mark.slow
@pytest.mark.parametrize("text", REFUSED)
def test_mistakes_are_named(save, text):
    with pytest.raises(InputError, match=REFUSED[text]):
        nt.read_flows(save(text))


def test_baci(save, values):
    path = save("t,i,j,k,v,q\n2020,710,842,80510,0.198,   NA\n2020,710,842,270112,2,  1.0")
    assert values(path) == {"ZAF USA 080510": 198, "ZAF USA 270112": 2000}
    assert values(path, digits=2, products="08") == {"ZAF USA 08": 198}


def test_baci_archive(tmp_path, values):
    with zipfile.ZipFile(path := tmp_path / "BACI.zip", "w") as archive:
        archive.writestr("BACI_HS17_Y2019_V1.csv", "not even looked at")
        archive.writestr("BACI_HS17_Y2020_V1.csv", "t,i,j,k,v,q\n2020,710,842,80510,1,NA\n")
        archive.writestr("country_codes_V1.csv", "country_code,country_name\n4,Afghanistan\n")
    assert values(path, years=2020) == {"ZAF USA 080510": 1000}


def test_own_labels_stay_as_typed(save, values):
    path = save('from,to,product,value\nNA,"Korea, Rep.",09,1\n007,usa,9b,2')
    assert values(path) == {"NA Korea, Rep. 09": 1, "007 usa 9b": 2}


def test_regions_go_only_beside_countries(save, values):
    ends = ["DEU", "FRA", "PER", "Euro Area", "Emerging and Developing Asia"]
    path = save("from,to,value\n" + "".join(f"CHL,{end},1\n" for end in ends))
    assert list(values(path)) == ["CHL DEU", "CHL FRA", "CHL PER"]
    assert len(values(save("from,to,value\nEU,Africa,1\nAfrica,Asia,1\nUSA,EU,1"))) == 3


def test_zero_is_the_world_only_among_countries_numbers(save, values):
    for ends, kept in ([0, 156, 276, 392, 699], 4), ([0, 1, 2, 3, 5], 5):
        assert len(values(save("from,to,value\n" + "".join(f"842,{n},1\n" for n in ends)))) == kept


def test_a_matrix_whose_header_was_respelled(save, values):
    path = save(",Peru,Chile,Costa.Rica\nPeru,,,1\nChile,,,\nCosta Rica,2,,")
    assert values(path) == {"Peru Costa Rica": 1, "Costa Rica Peru": 2}


@pytest.mark.slow
@pytest.mark.parametrize("spelled", ["{}", "FY{}", "{}-12-31", "31.12.{}", "{}12"])
def test_years_under_any_name_are_not_pooled(save, advised, spelled):
    rows = "".join(f"{spelled.format(year)},A,B,{year}\n" for year in (2001, 2002))
    path = save("when,from,to,value\n" + rows)
    assert advised(path) == [{"A B 2001": 2001, "A B 2002": 2002}, {"A B": 4003}]


def test_several_tables_without_years(save, values):
    one, two = (f"from,to,value\nA,B,{value}" for value in (1, 2))
    assert values(save(one, "2001.csv"), save(two, "2002.csv")) == {"A B 2001": 1, "A B 2002": 2}
    with pytest.raises(InputError, match="different values"):
        values(save(one, "tea.csv"), save(two, "oil.csv"))


@pytest.mark.slow
def test_product_codes_of_ones_own(save, values):
    def table(name, codes):
        return save(f"from,to,{name},value\n" + "".join(f"A,B,{c},{x}\n" for c, x in codes.items()))

    assert values(table("hs6", {10121: 1, 90111: 2}), digits=2) == {"A B 01": 1, "A B 09": 2}
    assert values(table("product", {9: 3, 901: 3, "Total": 3}), digits=0) == {"A B": 3}
    assert values(table("hs", {"09": 3, "09.01": 3, "0901.11": 3}), digits=2) == {"A B 09": 3}
    assert values(table("sitc", {7: 3, 71: 1, 72: 2}), digits=0) == {"A B": 3}
    assert values(table("sector", dict.fromkeys(range(1, 13), 1)), digits=0) == {"A B": 12}
    flows = nt.read_flows(table("item", {15: 1, 1562: 20}))
    assert [nt.trade_network(flows, product=p).size("weight") for p in (None, 15)] == [21, 1]


def test_named_columns(save, values):
    named = {"exporter": "seller", "importer": "buyer", "value": 3}
    assert values(save("buyer,seller,eur\nPER,CHL,1500\nCHL,PER,20"), columns=named) == TWO
    numbered = {"exporter": 1, "importer": 2, "value": 3}
    assert values(save("CHL,PER,1500\nPER,CHL,20"), columns=numbered) == TWO
    wide = save("a,b,2002\nCHL,PER,1500\nPER,CHL,20")
    assert values(wide, columns={"exporter": "a", "importer": "b"}) == TWO
    with pytest.raises(UnknownNameError, match="exporter"):
        values(wide, columns={"exportr": "a"})


def test_a_reporter_named_as_the_exporter(save, advised):
    assert advised(save(SAME["reports"]), columns={"exporter": 1, "importer": 2}) == [TWO]


def test_the_decimal_mark_is_the_columns(save, values):
    assert values(save("from;to;value\nA;B;1.234\nA;C;0,5")) == {"A B": 1234, "A C": 0.5}
    assert values(save("from;to;value\nA;B;1.234\nA;C;0.5")) == {"A B": 1.234, "A C": 0.5}
    assert values(save("from;to;value\nA;B;1.234"), decimal=",") == {"A B": 1234}
    assert values(pd.DataFrame({"from": ["A"], "to": "B", "value": 1.234})) == {"A B": 1.234}
    with pytest.raises(InputError, match=r"row 1.*--decimal"):
        values(pd.DataFrame({"from": ["A"], "to": "B", "value": "1,234"}))


def test_a_result_reads_back_unchanged(save):
    flows = nt.read_flows(save(SAME["who reported"]))
    pd.testing.assert_frame_equal(nt.read_flows(save(flows.to_csv(index=False))), flows)


def test_years_that_are_absent(save):
    with pytest.raises(InputError, match="no flows of 1999: the table holds 2002"):
        nt.read_flows(save(SAME["wits"]), years=1999)


def test_too_many_flows(save, monkeypatch):
    monkeypatch.setattr(result, "MAX_FLOWS", 1)
    with pytest.raises(LimitError, match="--digits"):
        nt.read_flows(save(SAME["gravity"]))


@pytest.mark.parametrize(
    ("text", "is_flows"),
    [
        ("source,target,weight\nCHL,PER,1", True),
        ("source,target,weight\nann,bob,1", False),
        ("source,target,weight,year\nann,bob,1,2002", True),
        ("source,target,weight,time\nann,bob,1,1082040961", False),
        ("1 2 3\n2 1 3\n3 1 2", False),
        (SAME["matrix"], True),
    ],
)
def test_flows_or_graph(save, text, is_flows):
    assert nt.io.is_flow_table(save(text)) is is_flows
