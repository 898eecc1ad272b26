import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

COUNTRIES = ["ARG", "BOL", "BRA", "CHL", "COL", "ECU", "PER", "URY"]
EXPORTS = pd.DataFrame(
    [
        (country, f"{product:04}", 50 if product % 4 == row % 4 else 1)
        for row, country in enumerate(COUNTRIES)
        for product in range(101, 181)
    ],
    columns=["country", "product", "value"],
)
B = nt.export_network(EXPORTS)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EXPORTS.to_csv("exports.csv", index=False)
    flows = EXPORTS.rename(columns={"country": "exporter"}).assign(year=2000)
    flows["importer"] = np.roll(flows["exporter"], 80)
    flows.to_csv("flows.csv", index=False)
    nx.write_edgelist(B, "links.txt", data=False)
    nx.write_graphml(nx.Graph(nt.Network.from_graph(B).to_graph()), "graph.graphml")


def project(*arguments):
    done = CliRunner().invoke(main, ["project", *arguments])
    assert done.exit_code == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout), dtype={"source": str, "target": str})


@pytest.mark.parametrize(
    "file", ["exports.csv", "flows.csv", "links.txt --two-mode", "graph.graphml"]
)
def test_every_form_of_the_data_gives_the_same_links(file):
    table, expected = (
        project(*file.split()).dropna(),
        nx.to_pandas_edgelist(nt.validated_projection(B)),
    )
    assert table[["source", "target"]].to_numpy().tolist() == [COUNTRIES[i::4] for i in range(4)]
    assert np.allclose(table["q"], expected["q"], atol=0)


def test_an_edge_list_gets_two_sides_only_on_request():
    done = CliRunner().invoke(main, ["project", "links.txt"])
    assert done.exit_code
    assert "add --two-mode" in done.stderr


@pytest.mark.slow
def test_the_products_and_their_pictures(tmp_path):
    pictures = "--plot", "space.svg", "--matrix", "matrix.svg"
    table = project("exports.csv", "--side", "products", "--level", "0.5", *pictures)
    assert len(table) == 4 * 20 * 19 // 2
    assert "Countries (8)" in (tmp_path / "matrix.svg").read_text()
    assert "760 validated links" in (tmp_path / "space.svg").read_text()
