from itertools import chain, permutations, product
from math import prod

import networkx as nx
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError


def test_world_bank_downloads(shared):
    table = nt.read_indicators(*sorted((shared / "data/downloads").glob("API_*")))
    assert list(table) == ["NY.GDP.MKTP.CD", "SP.POP.TOTL"]
    assert table.loc[("NAM", 2002), "NY.GDP.MKTP.CD"] == pytest.approx(3_349_184_762.16, abs=0.01)
    listed = nt.io.read_table(next((shared / "data/downloads").glob("Metadata_Country*")))
    assert set(table.index.unique("country")) == set(listed["Country Code"][listed["Region"] != ""])


def test_world_bank_regions_go_by_name_too(shared):
    listed = nt.io.read_table(next((shared / "data/downloads").glob("Metadata_Country*")))
    table = nt.read_indicators(pd.DataFrame({"country": listed["TableName"], "year": 2002, "x": 1}))
    assert set(table.index.unique("country")) == set(listed["TableName"][listed["Region"] != ""])


@pytest.mark.slow
def test_penn_world_table(shared):
    path = shared / "data/trade/pwt1001.csv.gz"
    raw = pd.read_csv(path).set_index(["iso3", "year"]).select_dtypes("number").dropna(how="all")
    table = nt.read_indicators(path).rename_axis(raw.index.names)
    pd.testing.assert_frame_equal(table, raw.sort_index(), check_index_type=False, check_like=True)


SAME = {
    "long": "iso3,year,gdp\nCHL,2001,1.5\nchl,2002,2\nNAM,2002,3\nWLD,2002,99",
    "by indicator": "Code;Time;Series;Value\nCHL;2001;gdp;1,5\nCHL;2002;gdp;2\nNAM;2002;gdp;3",
    "a column a year": "country,2001,2002\nCHL,1.5,2\nNAM,n/a,3",
    "a column a country": "year,CHL,NAM\n2001,1.5,\n2002,2,3",
    "own numbers": "ccode,country,year,gdp\n155,CHL,2001,1.5\n155,CHL,2002,2\n565,NAM,2002,3",
    "world bank": '\ufeff"Data Source","Made up",\n\n"Last Updated Date","2021-10-28",\n\n'
    '"Country Name","Country Code","Indicator Code","2001","2002",\n'
    '"Chile","CHL","gdp","1.5","2",\n"Namibia","NAM","gdp","","3",\n"World","WLD","gdp","9","9",',
    "databank": "Series Code,Country Code,2001 [YR2001],2002 [YR2002]\ngdp,CHL,1.5,2\ngdp,NAM,"
    "..,3\n,,,\nData from database: made up,,,",
}


@pytest.mark.parametrize("case", SAME)
def test_one_table_in_many_layouts(save, case):
    table = nt.read_indicators(save(SAME[case], "gdp.csv"))
    assert table.to_dict() == {"gdp": {("CHL", 2001): 1.5, ("CHL", 2002): 2, ("NAM", 2002): 3}}


REFUSED = {
    "country,year,gdp\nCHL,2002,1\nCHL,2002,2": "line 3.*second, different gdp",
    "country,year,gdp\nCHL,2001,1\nCHL,2002,2\nCHL,2003,two": "line 4.*not a number",
    "country;year;gdp\nCHL;2002;1.234": "--decimal",
    "country,year,gdp\nCHL,soon,1": "line 2.*not a year",
    "country,gdp\nCHL,1": "by country and year",
}


@pytest.mark.parametrize("text", REFUSED)
def test_mistakes_are_named(save, text):
    with pytest.raises(InputError, match=REFUSED[text]):
        nt.read_indicators(save(text))


def test_files_join_across_codes_and_names(save):
    codes, names = "iso3,year,gdp\nKOR,2002,1", 'country,year,pop\n"Korea, Rep.",2002,2'
    table = nt.read_indicators(save(codes, "a.csv"), save(names, "b.csv"))
    assert table.to_dict("index") == {("KOR", 2002): {"gdp": 1, "pop": 2}}


def test_joining_to_a_network(save):
    table = nt.read_indicators(save("country,year,gdp\nNiger,2002,1\nRomania,2002,2\nNiger,2003,3"))
    G = nx.DiGraph([("NER", "NGA"), ("ROM", "NER")], year=2002)
    H = nt.io.join_indicators(G, table)
    assert dict(H.nodes(data="gdp")) == {"NER": 1, "NGA": None, "ROM": 2}
    assert H.graph["unmatched"] == ["NGA"]
    assert "NGA" in H.graph["notes"][-1]
    assert not G.nodes["NER"]
    assert list(nt.io.join_indicators(G, table, 2003, only="gdp")) == ["NER"]
    with pytest.raises(InputError, match="nothing for 1999"):
        nt.io.join_indicators(G, table, 1999)


FIGURES = {("Chile", "CHL"): 1, ("Arab World", "ARB"): 9, ("Namibia", "NAM"): 3}
SERIES = {("GDP (current US$)", "NY.GDP.MKTP.CD"): 1, ("Population, total", "SP.POP.TOTL"): 10}
YEARS = {("2001", "YR2001"): 1, ("2002", "YR2002"): 100}
DIMENSIONS = {
    ("Country Name", "Country Code"): FIGURES,
    ("Series Name", "Series Code"): SERIES,
    ("Time", "Time Code"): YEARS,
}


@pytest.mark.parametrize("along", [each for n in range(3) for each in permutations(DIMENSIONS, n)])
def test_databank_in_every_orientation(save, along):
    down = [each for each in DIMENSIONS if each not in along]
    tops = list(product(*(DIMENSIONS[each] for each in along)))
    sizes = FIGURES | SERIES | YEARS
    header = [" - ".join(f"{name} [{code}]" for name, code in top) or "Value" for top in tops]
    rows = [
        [*chain(*side), *(prod(sizes[each] for each in side + top) for top in tops)]
        for side in product(*(DIMENSIONS[each] for each in down))
    ]
    text = pd.DataFrame(rows, columns=[*chain(*down), *header]).to_csv(index=False)
    text += ",,\nData from database: made up,,\n\nCode,License" + ",more" * 20
    assert nt.read_indicators(save(text)).to_dict() == {
        code: {
            (country, int(year)): x * y * z
            for (_, country), y in FIGURES.items()
            for (year, _), z in YEARS.items()
            if country != "ARB"
        }
        for (_, code), x in SERIES.items()
    }


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("databank_arab_world.csv", {"CHL": 78e9, "PER": 50e9}),
        ("databank.zip", {"CHL": 78e9, "NAM": 3.9e9}),
        ("databank_one_year.csv", {"CHL": 1.5, "PER": 2.5}),
    ],
)
def test_databank_downloads(cases, name, figures):
    table = nt.read_indicators(cases / name)
    G = nx.empty_graph(["ABW", "CHL", "NAM", "PER"])
    G = nt.io.join_indicators(G, table, table.index.unique("year").max())
    assert nx.get_node_attributes(G, "NY.GDP.MKTP.CD") == figures
