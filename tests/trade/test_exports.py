import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.network import Network

TABLE = pd.DataFrame(
    [("A", "tea", 9), ("A", "ore", 1), ("B", "tea", 1), ("B", "ore", 9)],
    columns=["country", "product", "value"],
)


@pytest.mark.parametrize("threshold", [1, 1.3])
def test_flows_against_the_formula(threshold):
    flows = nt.simulated_world().flows
    x = flows[flows.year == 2005].pivot_table("value", "exporter", "product", "sum", fill_value=0)
    rca = x / np.outer(x.sum(axis=1), x.sum()) * x.sum().sum()
    B = nt.export_network(flows, 2005, threshold)
    links = nx.bipartite.biadjacency_matrix(B, list(x.index), list(x.columns)).toarray()
    assert np.array_equal(links, rca >= threshold)
    assert Network.from_graph(B).sides.tolist() == [0] * len(x) + [1] * 4


def test_an_advantage_of_just_the_threshold_is_a_link():
    values = np.outer([0.1, 0.7], [0.3, 1.1]).ravel()
    assert nt.export_network(TABLE.assign(value=values)).number_of_edges() == 4


def test_totals_are_no_nodes():
    totals = pd.DataFrame([("World", "tea", 10), ("A", "TOTAL", 10)], columns=TABLE.columns)
    assert nx.utils.edges_equal(
        nt.export_network(pd.concat([TABLE, totals])).edges(data="rca"),
        nt.export_network(TABLE).edges(data="rca"),
    )


def test_a_dissolved_state_is_folded():
    flows = pd.concat([TABLE.replace("A", "BEL"), TABLE[:1].replace("A", "BLX")]).assign(year=1997)
    assert nt.export_network(flows)["BEL"]["tea"]["rca"] == pytest.approx(1.8)
    assert "BLX" in nt.export_network(flows, as_reported=True)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.drop(columns="product"), "product"),
        (TABLE[:2], "1 exporter"),
        (TABLE.assign(value=[1, -1, 1, 1]), "-1"),
        (TABLE.assign(year=[1990, 1990, 1991, 1991]), "2 years"),
    ],
)
def test_mistakes_are_named(table, cause):
    with pytest.raises(InputError, match=cause):
        nt.export_network(table)


def test_world_exports(shared):
    path = shared / "data/trade/exports_sitc4_1998_2000.csv.gz"
    B = nt.export_network(pd.read_csv(path, dtype={"product": str}))
    assert [*np.bincount(Network.from_graph(B).sides), B.size()] == [226, 785, 31_951]


def flows_among(pairs, **reports):
    rows = [(*pair, product, 1 + at) for at, pair in enumerate(pairs) for product in ("tea", "ore")]
    return pd.DataFrame(rows, columns=["exporter", "importer", "product", "value"]).assign(
        **reports
    )


@pytest.mark.parametrize("reports", [{}, {"importer_reported": 1.0}])
def test_what_one_country_buys_shows_no_advantage(reports):
    with pytest.raises(InputError, match="reports of A alone"):
        nt.export_network(flows_among(["BA", "CA", "DA"], **reports))


def test_few_reporters_are_compared_among_themselves():
    partners = [f"P{number}" for number in range(30)]
    sold = flows_among([(a, b) for a in "AB" for b in partners], exporter_reported=1.0)
    bought = flows_among([(b, a) for a in "AB" for b in partners], importer_reported=1.0)
    assert set(nt.export_network(pd.concat([sold, bought]))) == {"A", "B", "tea", "ore"}


def test_the_extract_of_singapore_is_refused(shared):
    flows = nt.read_flows(shared / "data/downloads/wits_sgp_hs2.csv", years=2022)
    with pytest.raises(InputError, match="SGP alone"):
        nt.export_network(flows)


def test_numbered_countries_and_products_stay_apart():
    rows = [(1, 1, 90), (1, 2, 10), (2, 1, 10), (2, 2, 90), (3, 1, 60), (3, 2, 20)]
    B = nt.export_network(pd.DataFrame(rows, columns=["country", "product", "value"]))
    assert set(B.edges) == {(1, "product 1"), (2, "product 2"), (3, "product 1")}
