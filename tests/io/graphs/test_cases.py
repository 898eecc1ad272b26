"""Files that are easy to misread. Each gives its graph, or a question whose answers do."""

from pathlib import Path

import pytest

import nxtrade as nt
from nxtrade.errors import AmbiguousError, InputError

CASES = Path(__file__).with_name("cases")
BIPARTITE = "column 1-row 1{0} column 1-row 2{0} column 2-row 1{0} column 3-row 2{0}"
SECOND_SIDE = " | column 1 column 2 column 3"
TABLE = (
    "column 0-row 1 column 1-row 0 column 1-row 2 column 2-row 0 column 2-row 1"
    " | column 0 column 1 column 2"
)
READ = {
    "exponent.gml": "0>1:100000 1>2:5e-05 2>0:2.5e+06",
    "underscore.gml": "0>1",
    "mixed.graphml": "a>b b>a b>c",
    "tiny.gexf": "a>b",
    "nested.graphml": "a>b a>de de>fr eu fr>it",
    "default_all.graphml": "a>b:5 b>c:2",
    "one_percent.mtx": "1-2 1-3 2-3 4",
    "rectangular.mtx": BIPARTITE.format(":5") + SECOND_SIDE,
    "out.bip": BIPARTITE.format("") + SECOND_SIDE,
    "links.sif": "a>b b>c c>a",
    "commented_header.csv": "0>1 1>2 2>0",
    "multiline_w.csv": "ann>bob:50 bob>cy:2 cy>ann:3",
    "callers.csv": "ann>bob bob>cy cy>ann",
    "words.csv": "all>of:2 hello>world:3 of>hello:1 sum>of:5",
    "handles.csv": "#cy>@ann:2 #cy>@bob:4 @ann>#cy:9 @ann>@bob:5 @bob>#cy:7",
}
ASKED = {
    "two_graphs.graphml": ["a>b", "c>d"],
    "multirel.net": ["a>b:3 c", "b>a:3 c>a:2", "a>b:3 b>a:3 c>a:2"],
    "relation_prefix.net": ["1>2:1 3", "1 2>3:1", "1>2:1 2>3:1"],
    "orca.in": ["0>1 1>2 2>3", "0>1 1>2 2>3 4>3"],
    "bare_matrix3.csv": ["0>1 0>2 1>0 1>2 2>1", TABLE, "0>1:1 1>0:1"],
    "hashtag.csv": ["#java>bob #python>ann ann>bob bob>#python", "ann>bob bob>#python"],
    "tf_source.csv": [
        "ENCODE>MYC TRRUST>MDM2 TRRUST>TP53",
        "MDM2>MYC MYC>TP53 TP53>MDM2",
    ],
    "cp1251.csv": ["Киев>Минск Москва>Киев", "Êèåâ>Ìèíñê Ìîñêâà>Êèåâ"],
}


@pytest.mark.parametrize("name", READ)
def test_read(sketch, name):
    assert sketch(CASES / name) == READ[name]


@pytest.mark.parametrize("name", ASKED)
def test_asked(sketch, name):
    with pytest.raises(AmbiguousError) as asked:
        nt.read_graph(CASES / name)
    cures = [cure for cure in asked.value.readings.values() if isinstance(cure, dict)]
    assert [sketch(CASES / name, **cure) for cure in cures] == ASKED[name]


def test_refused(sketch):
    with pytest.raises(InputError, match="3 links, fewer than the 103,689"):
        nt.read_graph(CASES / "cut_snap.txt")
    with pytest.raises(InputError, match=r"line 3.*'NaN'.*weight=None"):
        nt.read_graph(CASES / "nan.net")
    assert sketch(CASES / "nan.net", weight=None) == "1>2 2>3"
