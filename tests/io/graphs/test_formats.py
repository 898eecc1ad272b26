"""The formats that say what they are, by hand and as other libraries write them."""

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

import nxtrade as nt
from nxtrade.errors import AmbiguousError, InputError, LimitError

MTX = "%%MatrixMarket matrix "
GEXF = """<gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="directed">
<nodes><node id="0" label="a"><nodes><node id="1" label="b"/></nodes></node></nodes>
<edges><edge source="0" target="1" type="mutual" weight="2"/><edge source="0" target="1"/></edges>
</graph></gexf>"""
YED = """<graphml xmlns:y="y"><key id="d" for="node" yfiles.type="nodegraphics"/>
<graph edgedefault="directed">
<node id="n0"><data key="d"><y:ShapeNode><y:NodeLabel>a</y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"/><edge source="n0" target="n1"/></graph></graphml>"""
READ = {
    MTX + "coordinate real general\n% note\n\n3 3 2\n1 2 5e-1\n2 1 0.5": "1>2:0.5 2>1:0.5 3",
    MTX + "coordinate integer symmetric\n2 2 2\n1 1 -4\n2 1 3": "1-2:3",
    MTX + "array real general\n2 2\n0\n7\n0\n0": "2>1:7",
    "% sym unweighted\n% 1 3 3\n1 2 1 999": "1-2 3",
    "% asym positive\n1 2\n1 2\n2 1": "1>2:2 2>1:1",
    "% asym posweighted\n1\t2 .5 1082040961": "1>2:0.5",
    "% asym signed\n1 2 -1": "1>2:-1",
    '*Vertices 3 1\n1 "a"\n2 "x"\n3 "y"\n*Edges\n1 2': "a-x y | x y",
    "*Vertices 3 1\n*Matrix\n0 4": "1-3:4 2 | 2 3",
    '*Vertices 2\n*Arcs :1 "likes"\n1 2 c Blue\n*Edges': "1>2",
    "*Vertices 2\n*Edges": "1 2",
    'Creator "x"\n# note\ngraph [ node [ id "a" ] node [ id 2 label "R&D &amp; &#233;" ]\n'
    'edge [ source "a" target 2 weight 1E3 graphics [ x 1 x 2 ] ] ]': "R&D & é-a:1000",
    GEXF: "a>b:3 b>a:2",
    YED: "a>n1",
    "DL N = 3\nData:\n0 1 0\n0 0 1 0\n0 0": "1>2 2>3",
    'dl n=2\nformat = fullmatrix\nlabels:\n"a b",c\ndata:\n0 2\n2 0': "a b-c:2",
    "dl n=2 labels embedded data:\nb a\na 3 0\nb 0 0": "a>b:3",
    "dl n=3 format=lowerhalf diagonal absent\ndata:\n1\n0 2": "1-2:1 2-3:2",
    "dl n 3, format=upperhalf\ndata:\n0 1 0\n0 2\n0": "1-2:1 2-3:2",
    "dl n=3 format=edgelist1\nlabels embedded:\ndata:\nann bob 2\nBOB cy": "ann>bob:2 bob>cy:1",
    "dl n=4 format=nodelist1\nlabels:\na b c d\ndata:\n1 2 3\n2": "a>b a>c d",
    "dl nr=1, nc=2\nrow labels:\na\ncolumn labels:\nx y\ndata:\n1 0": "a-x y | x y",
    "dl nr=2 nc=2 format=edgelist2 labels embedded\ndata:\na x\nb y": "a-x b-y | x y",
    "dl nr=2 nc=1 format=nodelist2\nrow labels embedded\ndata:\na 1\nb": "1-a b | 1",
}


@pytest.mark.parametrize("text", READ)
def test_known_by_the_first_bytes(save, sketch, text):
    assert sketch(save(text, "download")) == READ[text]


def test_known_by_the_suffix(save, sketch):
    path = save("New York\troad\tb\tc\nb\trail\tc\nd", "map.SIF")
    assert sketch(path) == "New York>b New York>c b>c d"
    assert sketch(path, part="rail") == "New York b>c d"
    assert sketch(save("1 2 3\n2 3\n4", "map.adjlist")) == "1>2 1>3 2>3 4"


@pytest.mark.parametrize(
    "text",
    [
        "*Network p\n*Vertices 2\n*Arcs\n1 2\n*Network q\n*Vertices 2\n*Arcs\n2 1",
        "graph [ directed 1 node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] ]\n"
        "graph [ directed 1 node [ id 1 ] node [ id 2 ] edge [ source 2 target 1 ] ]",
        "dl n=2 nm=2\nmatrix labels:\np q\ndata:\n0 1 0 0\n0 0 1 0",
        "dl n=2 nm=2 format=el1\ndata:\n1 2\n!\n2 1",
    ],
)
def test_several_graphs_ask_for_one(save, sketch, text):
    with pytest.raises(AmbiguousError) as asked:
        nt.read_graph(path := save(text))
    assert [sketch(path, **cure) for cure in asked.value.readings.values()][:2] == ["1>2", "2>1"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g", 'digraph "G" {\na -> b\n}', "DOT"),
        ("g", '{"nodes": []}', "JSON"),
        ("g", "nodedef>name VARCHAR\na", "GDF"),
        ("g", "c note\np edge 2 1\ne 1 2", "DIMACS"),
        ("g", '<?xml version="1.0"?>\n<sbml level="3"/>', "read_reactions"),
        ("g", '<?xml version="1.0"?>\n<graph label="x"/>', "XGMML"),
        ("g", '<?xml version="1.0"?>\n<gxl/>', "XML of another kind"),
        ("g", "MATLAB 5.0 MAT-file\0", "MATLAB"),
        ("g.lgl", "# a\nb 1", "LGL"),
        ("g.graph", "2 1\n2\n1", "METIS.*--format edges"),
        ("g.npz", "PK", "numpy"),
        ("g.tar.bz2", "", "tar archive"),
        ("g.gml", "a b", "GML"),
        ("g.mtx", "4 4 3\n1 2\n2 3", "Matrix Market"),
        ("g", MTX + "coordinate pattern general\n3 3 2\n1 2", "cut off"),
        ("g", MTX + "coordinate real general\n2 2 1\n1 2 2,5", "','"),
        ("g", "% sym unweighted\n% 2 3 3\n1 2", "cut off"),
        ("g", "dl n=2\ndata:\n0 1 0", "cut off"),
        ("g", "graph [ edge [ source 1 target 2 ] ]", "no such node"),
        ("g", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
    ],
)
def test_what_is_not_read_is_named(save, name, text, cause):
    with pytest.raises(InputError, match=cause):
        nt.read_graph(save(text, name))


@pytest.mark.parametrize(
    "text",
    [
        MTX + "coordinate pattern general\n99999999999 9 0",
        "dl n=99999999999 data:",
        "% sym unweighted\n% 1 99999999999\n1 2",
        "graph [ " + "a [ " * 200,
    ],
    ids=["mtx", "dl", "konect", "gml"],
)
def test_limits(save, text):
    with pytest.raises(LimitError):
        nt.read_graph(save(text))


def example(directed):
    G = nx.relabel_nodes(nx.gnm_random_graph(8, 12, 3, directed), "abcdefgh".__getitem__)
    nx.set_edge_attributes(G, {link: 10.0 ** (at - 6) for at, link in enumerate(G.edges)}, "weight")
    return G


def same_links(G, H, weight="weight"):
    matrices = (nx.to_numpy_array(each, sorted(G), weight=weight) for each in (G, H))
    return G.is_directed() == H.is_directed() and np.array_equal(*matrices)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("kind", ["graphml", "gexf", "gml", "pajek", "edgelist", "adjlist"])
def test_what_networkx_writes(tmp_path, kind, directed):
    getattr(nx, f"write_{kind}")(G := example(directed), path := tmp_path / "written")
    H = nt.read_graph(path, directed=directed if kind.endswith("list") else None)
    assert same_links(G, H, None if kind == "adjlist" else "weight")


def test_the_other_lists_of_networkx(tmp_path):
    nx.write_edgelist(G := example(True), path := tmp_path / "written", delimiter=",")
    assert same_links(G, nt.read_graph(path))
    nx.write_multiline_adjlist(G, path)
    with pytest.raises(InputError, match="multiline"):
        nt.read_graph(path)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("kind", ["graphml", "graphmlz", "gml", "pajek", "ncol", "leda"])
def test_what_igraph_writes(tmp_path, kind, directed):
    g = igraph.Graph.from_networkx(G := example(directed), vertex_attr_hashable="name")
    if kind == "pajek":
        g.vs["id"] = g.vs["name"]
    g.write(str(path := tmp_path / "written"), kind)
    assert same_links(G, nt.read_graph(path, directed=directed if kind == "ncol" else None))


@pytest.mark.parametrize("kind", ["graphml", "gml", "pajek"])
def test_igraphs_two_mode_graphs(tmp_path, kind):
    g = igraph.Graph.Full_Bipartite(2, 3)
    if kind == "gml":  # it has no booleans
        g.vs["type"] = [0, 0, 1, 1, 1]
    g.write(str(path := tmp_path / "written"), kind)
    assert nt.read_graph(path, as_network=True).sides.tolist() == [0, 0, 1, 1, 1]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("form", [np.array, sparse.coo_array])
def test_what_scipy_writes(tmp_path, form, directed):
    io.mmwrite(path := tmp_path / "m.mtx", form(A := nx.to_numpy_array(example(directed))))
    network = nt.read_graph(path, as_network=True)
    assert network.directed == directed
    assert np.array_equal(network.to_matrix(weighted=True).toarray(), A)
