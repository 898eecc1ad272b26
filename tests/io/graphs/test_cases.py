"""Files that are easy to misread. Each gives its graph, or a question whose answers do."""

from pathlib import Path

import pytest

import nxtrade as nt
from nxtrade.errors import AmbiguousError, InputError
from nxtrade.trade.loading import Loader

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
    "abundance_row.csv": "Bird a-Plant x:2 Bird a-Plant z:1 Bird b-Plant w:3 Bird b-Plant y:4 "
    "Bird b-Plant z:1 Bird c-Plant w:1 | Bird a Bird b Bird c",
    "hash_header.tsv": "GA>GB GA>GC GB>GC",
    "pre_post.csv": "901>902 902>903 903>901",
    "quoted_spaces.csv": "ann>bob bob>cy cy>ann",
    "recipient_first.csv": "Chile>Peru France>Chile France>Kenya France>Peru",
    "mixed.gml": "a>b b>c c>b",
    "equals.dl": "a>b b>c",
    "square_two_mode.dl": "column 1-row 1 column 2-row 1 column 2-row 2 | column 1 column 2",
    "out.ratings": "column 1-row 1 column 1-row 2 column 2-row 2 row 3 | column 1 column 2",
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


def test_a_matrix_saved_by_r():
    network = nt.read_graph(CASES / "corner_x.csv", as_network=True)
    assert (network.two_mode, network.n_nodes, network.n_links) == (True, 9, 8)


def test_other_columns_and_relations_are_kept(save):
    G = nt.read_graph(CASES / "send_receive.csv")
    assert G["NB1"]["NA1"] == {"Type": "R", "Nbr": 3}
    assert "Type, Nbr are kept" in G.graph["reading"]
    assert nt.read_graph(CASES / "pre_post.csv")[901][902]["neuropil"] == "AL_L|AL_R"
    assert nt.read_graph(CASES / "out.ratings")["row 2"]["column 1"] == {"rating": 0}
    G = nt.read_graph(save("a pp b c\na pd b", "map.sif"))
    assert dict(G["a"]) == {"b": {"interaction": "pd|pp"}, "c": {"interaction": "pp"}}
    G = nt.read_graph(save("from;to;code;p\na;b;007;0,5\nb;c;8;NA"))
    assert [data for *_, data in G.edges(data=True)] == [{"code": "007", "p": 0.5}, {"code": "8"}]


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("gravity_panel.csv", {"exporter": "iso_i", "importer": "iso_j", "value": "exports"}),
        ("sections.csv", {"country": "Country", "product": "Section", "value": "Trade Value"}),
    ],
)
def test_the_loader_offers_the_roles_of_flows_and_exports(name, columns):
    with pytest.raises(AmbiguousError) as asked:
        Loader.of().each_year(CASES / name)
    assert next(iter(asked.value.readings.values())) == {"columns": columns}
    assert all(
        each.network.n_links for each in Loader.of(columns=columns).each_year(CASES / name).values()
    )


def test_the_loader_hands_on_the_reading_unless_the_format_proves_it():
    reading = Loader.of().load(CASES / "send_receive.csv").reading
    assert (
        reading == "Links run from Neuron 1 to Neuron 2, without weights; Type, Nbr were not used."
    )
    assert Loader.of().load(CASES / "mixed.gml").reading is None


def test_refused(sketch):
    with pytest.raises(AmbiguousError, match=r"flow1 \(32\)"):
        nt.read_graph(CASES / "dyadic.csv")
    with pytest.raises(InputError, match="change over time"):
        nt.read_graph(CASES / "weight_by_title.gexf")
    with pytest.raises(InputError, match="3 links, fewer than the 103,689"):
        nt.read_graph(CASES / "cut_snap.txt")
    with pytest.raises(InputError, match=r"line 3.*'NaN'.*weight=None"):
        nt.read_graph(CASES / "nan.net")
    assert sketch(CASES / "nan.net", weight=None) == "1>2 2>3"
