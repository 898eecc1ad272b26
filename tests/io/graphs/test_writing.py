import csv

import networkx as nx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.io.graphs.writing import GRAPH_SUFFIXES, graph_content, graph_table
from nxtrade.io.output.tables import TABLE_FORMATS

AWKWARD = ["@ann", "#cy", "%d", "=1+1", "'=x", "'s", "-x", "a b", "a,b", "a;=b", "a\tb", "a\nb"]
AWKWARD += ['"', '"a"', '5"', "&amp;", "<b>", "é", "北京", "NA", "01", "source", "target", "*Arcs"]
AWKWARD += ["# x", "{}", "a {'weight': 2}", "n1", "[", "x\n*Vertices 2", "a|b", "graph ["]
LONG_IDS = [range(start, start + 4) for start in (2**40, 720575940621039145, 2**63 - 2, 1 - 2**63)]
NAMES = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6, unique=True) | st.lists(
    st.integers(-3, 10**19 - 1), min_size=1, max_size=6, unique=True
)


@st.composite
def graphs(draw):
    G = draw(st.sampled_from([nx.Graph, nx.DiGraph]))()
    G.add_nodes_from(draw(NAMES))
    sides = (
        {node: at % 2 for at, node in enumerate(G)} if len(G) > 1 and draw(st.booleans()) else {}
    )
    nx.set_node_attributes(G, sides, "bipartite")
    pairs = [(u, v) for u in G for v in G if u != v and (not sides or sides[u] != sides[v])]
    G.add_edges_from(pair for pair in pairs if draw(st.booleans()))
    if draw(st.booleans()):
        for *_, data in G.edges(data=True):
            data["weight"] = draw(st.sampled_from([1, 5e-5, 1e22, 1.234, 2001, 1 / 3]))
    return G


def essence(G):
    links = {(u, v): weight for u in G for _, v, weight in G.edges(u, data="weight")}
    return G.is_directed(), dict(G.nodes(data="bipartite")), links


@pytest.mark.slow
@pytest.mark.parametrize("suffix", GRAPH_SUFFIXES)
@given(graphs())
@example(nx.DiGraph([("source", "target")]))
@example(nx.DiGraph([("a", "{}")]))
@example(nx.path_graph(["sp|P1|A", "sp|P2|B", "x;y|z"], nx.DiGraph))
@example(nx.path_graph(AWKWARD, nx.DiGraph))
def test_a_graph_reads_back_the_same(tmp_path_factory, suffix, G):
    path = tmp_path_factory.getbasetemp() / f"written{suffix}"
    path.write_bytes(graph_content(G, suffix).encode())
    assert essence(nt.read_graph(path)) == essence(G)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".dta"])
@pytest.mark.parametrize("names", [AWKWARD, range(5), *LONG_IDS], ids=lambda names: str(names[0]))
def test_its_table_reads_back_the_same(tmp_path, suffix, names):
    G = nx.empty_graph(names)
    nx.add_path(G, names[1:], weight=0.1)
    (path := tmp_path / f"written{suffix}").write_bytes(TABLE_FORMATS[suffix](graph_table(G)))
    assert essence(nt.read_graph(path)) == essence(G)


def test_names_stay_text_in_a_spreadsheet():
    rows = csv.reader(graph_content(nx.path_graph(AWKWARD), ".csv").splitlines(keepends=True))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("suffix", [".graphml", ".gexf", ".gml"])
def test_networkx_reads_the_attributes(tmp_path, suffix):
    G = nx.Graph([("a", "b", {"weight": 5e-5, "p": 1e-9, "shared": 3})])
    (path := tmp_path / f"written{suffix}").write_text(graph_content(G, suffix))
    for read in nt.read_graph, getattr(nx, f"read_{suffix[1:]}"):
        assert read(path).edges["a", "b"].items() >= G.edges["a", "b"].items()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".dta", ".graphml", ".gml"])
def test_the_attributes_of_merged_links_read_back(save, suffix):
    G = nt.read_graph(
        save("from,to,type,sign\na,b,x,1\nb,a,y,-1\nb,c,x,1\nc,d,x,1"), directed=False
    )
    assert G["a"]["b"] == {"type": "x|y", "sign": "-1|1"}
    content = (
        TABLE_FORMATS[suffix](graph_table(G))
        if suffix in TABLE_FORMATS
        else graph_content(G, suffix)
    )
    assert nx.utils.edges_equal(
        nt.read_graph(save(content, f"out{suffix}")).edges.data(), G.edges.data()
    )


@pytest.mark.parametrize("suffix", GRAPH_SUFFIXES)
@pytest.mark.parametrize(
    "links",
    [[("1.0", "2.0")], [(" a", "b")], [("e\u0301", "B")], [("a", "b", {"weight": 2}), ("b", "c")]],
)
def test_a_graph_is_exact_or_refused(save, suffix, links):
    try:
        content = graph_content(G := nx.DiGraph(links), suffix)
    except InputError:
        assert suffix != ".gml"
    else:
        assert essence(nt.read_graph(save(content, f"out{suffix}"))) == essence(G)


@pytest.mark.parametrize("nodes", [[1, "1"], ["a", " "], ["a", "\0"]])
def test_names_that_would_be_lost_are_refused(nodes):
    for suffix in GRAPH_SUFFIXES:
        with pytest.raises(InputError, match="Rename it"):
            graph_content(nx.path_graph(nodes), suffix)
