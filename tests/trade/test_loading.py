import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.trade.collection import collect
from nxtrade.trade.focus import find_nodes
from nxtrade.trade.loading import Loader

EXPORTS = pd.DataFrame(
    [("CHL", "08", 9), ("CHL", "26", 1), ("PER", "08", 1), ("PER", "26", 9)],
    columns=["country", "product", "value"],
)


def test_exports_and_flows_by_product_give_the_two_mode_network(tmp_path):
    EXPORTS.to_csv(exports := tmp_path / "exports.csv", index=False)
    flows = EXPORTS.rename(columns={"country": "exporter"}).assign(importer="USA")
    for data, keywords in (exports, {}), (EXPORTS, {}), (flows, {"two_mode": True}):
        network = Loader.of(**keywords).network(data)
        assert network.two_mode
        assert set(network.to_graph().edges) == {("CHL", "08"), ("PER", "26")}
    assert find_nodes(["Peru", "08"], network) == ["PER", "08"]


def test_any_graph_in_memory_is_taken():
    G = nx.path_graph("abc")
    for data in G, nx.to_numpy_array(G), nx.to_pandas_adjacency(G), nx.to_scipy_sparse_array(G):
        assert Loader.of().network(data).n_links == 2


def test_an_option_without_a_use_is_refused():
    with pytest.raises(InputError, match="--share"):
        Loader.of(share=0.9).network(nx.path_graph(3))
    with pytest.raises(UnknownNameError, match="decimal"):
        Loader.of(decimals=",")


def test_a_network_for_each_product(tmp_path):
    flows = EXPORTS.rename(columns={"country": "exporter"}).assign(importer="USA", year=2002)
    flows.to_csv(path := tmp_path / "flows.csv", index=False)
    networks, labels = collect(Loader.of(), [path], by="product")
    assert labels == {"08": "08", "26": "26"}
    assert networks["26"].to_graph()["PER"]["USA"] == {"weight": 9}


def test_a_node_is_found_by_its_name_unless_two_share_it():
    G = nx.path_graph(3)
    nx.set_node_attributes(G, {0: "TP53", 1: "myc", 2: "myc"}, "name")
    network = nt.Network.from_graph(G)
    assert find_nodes(["tp53", "2", 1], network) == [0, 2, 1]
    with pytest.raises(InputError, match="1, 2"):
        find_nodes("myc", network)


@pytest.mark.slow
def test_the_report_takes_the_loaders_options_and_a_generator(tmp_path):
    (path := tmp_path / "links.csv").write_text("source;target;weight\na;b;1,500\n")
    page = nt.report.build(path, decimal=",", n_jobs=1, seed=np.random.default_rng(1))
    (tmp_path / "report.html").symlink_to(path)
    with pytest.raises(InputError, match="is an input"):
        page.write(tmp_path, overwrite=True)
