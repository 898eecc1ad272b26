import networkx as nx
import pytest
from matplotlib.figure import Figure

from nxtrade.errors import LimitError
from nxtrade.report.plot import networks


def test_the_matrix_is_sorted_by_falling_degree():
    B = nx.davis_southern_women_graph()
    ax = networks.sorted_matrix(B, ax=Figure().add_subplot())
    women = [label.get_text() for label in ax.get_yticklabels()]
    events = [label.get_text() for label in ax.get_xticklabels()]
    assert women == sorted(B.graph["top"], key=B.degree, reverse=True)
    assert (
        ax.images[0].get_array() == nx.to_pandas_adjacency(B).loc[women, events].to_numpy()
    ).all()


def test_the_projection_shows_linked_nodes_by_group():
    P = nx.Graph([("$a$", 1), (1, (2, 3)), ("x", "y")])
    P.add_node("alone")
    ax = networks.projection(P, {1: "one", "x": "one"}, ax=Figure().add_subplot())
    assert {line.get_label(): len(line.get_xdata()) for line in ax.lines} == {"one": 2, "other": 3}
    assert ax.get_title() == "3 validated links; 1 node without any"
    assert not networks.projection(nx.empty_graph(3), {}, ax=Figure().add_subplot()).lines


def test_a_large_projection_is_refused():
    with pytest.raises(LimitError, match="3,000"):
        networks.projection(nx.path_graph(3001))


def test_of_many_links_the_clearest_are_drawn_with_those_of_the_focus():
    P = nx.Graph((node, node + 100, {"p": node / 1000}) for node in range(20))
    ax = networks.projection(P, top=3, focus=[19], ax=Figure().add_subplot())
    assert {text.get_text() for text in ax.texts} <= {*map(str, [0, 1, 2, 19, 100, 101, 102, 119])}
    assert ax.get_title() == "20 validated links. The 4 clearest are drawn"
