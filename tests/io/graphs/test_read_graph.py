import gzip

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError, LimitError

REAL = {
    "email-Eu-core.txt.gz": (1_005, 24_929),
    "wiki-Vote.txt.gz": (7_115, 103_689),
    "p2p-Gnutella31.txt.gz": (62_586, 147_892),
    "ecoli_regDB5.txt.gz": (1_306, 2_894),
    "openflights-routes.dat.gz": (3_425, 37_594),
    "hep-th-new.net.gz": (27_770, 352_768),
    "Roget.net": (1_022, 5_074),
    "baywet.paj": (128, 2_106),
    "JCTData.net": (1_538, 8_032),
    "JCTData.graphml": (1_538, 8_032),
    "polblogs.gml.gz": (1_490, 19_022),
    "celegansneural.gml": (297, 2_345),
    "GD00-teamA.gw": (100, 211),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_real_networks(shared, name):
    columns = {"source": 3, "target": 5} if "routes" in name else None
    G = nt.read_graph(shared / "data/networks" / name, columns=columns)
    assert G.is_directed()
    assert (len(G), G.number_of_edges()) == REAL[name]


@pytest.mark.parametrize(
    ("name", "cause"), [("truncated.txt.gz", "cut off"), ("openflights-routes.dat.gz", "--columns")]
)
def test_real_files_that_need_a_word(shared, name, cause):
    with pytest.raises(InputError, match=cause):
        nt.read_graph(shared / "data/networks" / name)


PATH = {("a", "b", 2.5), ("b", "c", 1)}
VERTICES = '*Vertices 3\n1 "a" 0.1 0.2\n2 b\n3 "c"\n'
NODES = "3\n|{a}|\n|{b}|\n|{c}|\n2\n1 2 0 |{2.5}|\n2 3 0 |{1}|\n"
SAME = {
    "comments": "# votes\n% more\na\tb\t2.5\n\nb\tc\t1\n",
    "header": "Weight,Target,Source\n2.5,b,a\n1,c,b",
    "title": "My network\nfrom;to;weight\na;b;2,5\nb;c;1",
    "unknown header": "who,whom,weight\na,b,2.5\nb,c,1",
    "decimal commas": "a b 2,5\nb c 1",
    "repeats, loops and zeros": "a b 2\na b 0.5\nb c 1\nc c 4\nc a 0",
    "pandas": ",0,1,weight\n0,a,b,2.5\n1,b,c,1",
    "R": '"V1" "V2" "weight"\n"1" "a" "b" 2.5\n"2" "b" "c" 1',
    "numbered links": "id,x,y,weight\n1,a,b,2.5\n2,b,c,1",
    "networkx": "a b {'weight': 2.5}\nb c {'weight': 1}",
    "pajek": f"% note\n{VERTICES}*Arcs\n1 2 2.5 c Blue\n2 3\n",
    "pajek matrix": f"{VERTICES}*Matrix\n0 2.5 0\n0 0 1\n0 0 0\n",
    "pajek project": f"*Network one\n{VERTICES}*Arcs\n1 2 2.5\n*Arcslist\n2 3\n"
    "*Partition p\n*Vertices 3\n1\n1\n2\n",
    "leda": f"LEDA.GRAPH\nstring\ndouble\n-1\n{NODES}",
    "old leda": f"LEDA.GRAPH\nstring\ndouble\n{NODES}",
    "gml": 'graph [ directed 1 node [ id 0 label "a" ] node [ id 1 label "b" ]\n'
    'node [ id 2 label "c" ] edge [ source 0 target 1 value 2 ]\n'
    "edge [ source 0 target 1 value 0.5 ] edge [ source 1 target 2 value 1 ] ]",
}


@pytest.mark.parametrize("case", SAME)
def test_one_graph_in_many_files(save, case):
    for content in SAME[case], gzip.compress(SAME[case].encode()):
        G = nt.read_graph(save(content, "graph"))
        assert G.is_directed()
        assert set(G.edges(data="weight")) == PATH


@pytest.mark.slow
@pytest.mark.parametrize(
    "write", [nx.write_graphml, nx.write_gml, nx.write_pajek, nx.write_weighted_edgelist]
)
@given(
    st.dictionaries(
        st.permutations("abcde").map(lambda p: tuple(p[:2])), st.integers(1, 9999), min_size=1
    )
)
def test_what_networkx_writes(tmp_path_factory, write, arcs):
    G = nx.DiGraph((*arc, {"weight": weight / 8}) for arc, weight in arcs.items())
    write(G, path := tmp_path_factory.getbasetemp() / "written")
    assert set(nt.read_graph(path).edges(data="weight")) == set(G.edges(data="weight"))


def test_labels(save):
    assert list(nt.read_graph(save("1 2\n2 10"))) == [1, 2, 10]
    assert list(nt.read_graph(save("1 2\n2 01\n1 0"))) == ["1", "2", "01", "0"]
    assert list(nt.read_graph(save("1 01\n01 NA"))) == ["1", "01", "NA"]
    assert list(nt.read_graph(save('"New York" =1+1\n=1+1 <script>'))) == [
        "New York",
        "=1+1",
        "<script>",
    ]
    assert list(nt.read_graph(save("*Vertices 3\n1 a\n2 a\n*Arcs\n1 2"))) == ["a (1)", "a (2)", 3]


def test_labels_typed_in_several_ways(save):
    assert list(nt.read_graph(save("1.0e+00 2.0\n2 1.2e+01"))) == [1, 2, 12]
    G = nt.read_graph(save("José ann\nANN Jose\u0301"))
    assert list(G) == ["José", "ann", "ANN"]
    assert "look alike: ANN and ann" in G.graph["notes"][-1]


def test_direction(save):
    for text in "# Undirected graph\n1 2\n2 3", "*Vertices 3\n*Edges\n1 2\n2 3":
        assert not nt.read_graph(save(text)).is_directed()
        assert nt.read_graph(save(text), directed=True).number_of_edges() == 4
    G = nt.read_graph(save("%%MatrixMarket matrix coordinate pattern symmetric\n9 9 2\n2 1\n3 2"))
    assert nx.utils.graphs_equal(nx.Graph(G.edges), nx.path_graph([1, 2, 3]))
    assert not G.is_directed()
    mixed = nt.read_graph(save("Source,Target,Type\na,b,Undirected\nb,c,Directed"))
    assert sorted(mixed.edges) == [("a", "b"), ("b", "a"), ("b", "c")]
    assert nt.read_graph(save("a b 4"), directed=False)["b"]["a"]["weight"] == 4
    assert nt.read_graph(save("a b 4\nb a 2"), directed=False)["b"]["a"]["weight"] == 3


def test_headers_and_weights_can_be_chosen(save):
    path = save("boss,aide,hours\nann,bob,3\nbob,cy,-1")
    assert nt.read_graph(path).graph["reading"] == (
        "Links run from boss to aide, without weights; hours is kept as an attribute."
    )
    assert nt.read_graph(path, weight="hours")["bob"]["cy"] == {"weight": -1}
    assert nt.read_graph(path, header=False, weight=None).number_of_edges() == 3
    with pytest.raises(InputError, match=r"line 3.*negative.*weight=None"):
        nt.read_graph(path, weight="hours", as_network=True)


REFUSED = {
    "a b\nc\nd e": "line 2.*two nodes",
    "a,b,c,d\ne,f,g,h": "--columns",
    "b,a,\n5,0,a\n0,7,b": "--columns",
    "a pp b\nb pp c": "--format sif",
    "1 pp 2\n2 pp 3\n3 pp 1": "--format sif",
    "a;b;1.234": "--decimal",
    "a b 1\nb c NaN": "line 2.*not a number",
    "name,height\nann,1.7\nbob,2": "figures such as 1.7",
    "year,from,to\n2001,a,b\n2002,a,b": "2 years",
    "country,year,gdp\nCHL,2002,5": "indicators",
    "reporter,partner,value\nCHL,PER,5": "import or export",
    "*Vertices 2\n*Arcs\n1 3": "line 3.*from 1 to 2",
    "*Vertices 2\n*Matrix\n0 1\n": "cut off",
    f"LEDA.GRAPH\nstring\ndouble\n{NODES[:-12]}": "1 of its 2 links",
    "graph [ node [ id 0 ": "GML",
    "<?xml version='1.0'?><graphml>": "GraphML",
    "<!DOCTYPE html>\n<p>Not found</p>": "web page",
    "# nothing": "no links",
}


@pytest.mark.parametrize("text", REFUSED)
def test_mistakes_are_named(save, text):
    with pytest.raises(InputError, match=REFUSED[text]):
        nt.read_graph(save(text))


def test_a_line_cannot_declare_endless_nodes(save):
    with pytest.raises(LimitError):
        nt.read_graph(save("*Vertices 99999999999"))
