import io

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

from nxtrade.cli import main

WEST, EAST = (
    ["USA", "CAN", "MEX", "BRA", "ARG", "CHL", "PER", "COL", "ECU"],
    ["CHN", "JPN", "KOR", "IND", "THA", "VNM", "MYS", "IDN"],
)


def run(*args):
    result = CliRunner().invoke(main, list(map(str, args)))
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout)), result.stderr


@pytest.fixture
def flows(tmp_path):
    blocs = {2000: [WEST, EAST], 2010: [WEST[:-1], [*EAST, "ECU"]]}
    rows = [
        (year, *pair, 1.0)
        for year in blocs
        for bloc in blocs[year]
        for pair in nx.complete_graph(bloc, nx.DiGraph).edges
    ]
    table = pd.DataFrame(rows, columns=["year", "exporter", "importer", "value"])
    table.to_csv(path := tmp_path / "flows.csv", index=False)
    return path


def test_one_network(flows):
    table, notes = run("communities", flows, "--year", 2000, "--samples", 19)
    assert table.columns.tolist() == ["node", "community", "name", "stability"]
    assert set(table.query("community == 0")["node"]) == set(WEST)
    assert "Found 2 communities" in notes
    assert "well above chance" in notes
    summary, notes = run("communities", flows, "--year", 2000, "--samples", 0, "--table", "summary")
    assert summary["p"].isna().all()
    assert "chance" not in notes


def test_years(flows):
    movers, _ = run("communities", flows, "--year", "2000,2010", "--table", "movers")
    assert movers[["year", "node", "clear"]].to_numpy().tolist() == [[2010, "ECU", True]]
    one_year = CliRunner().invoke(main, ["communities", str(flows), "--table", "movers"])
    assert one_year.exit_code == 2
    assert "several years" in one_year.stderr


def test_a_partition_from_a_file(flows, tmp_path):
    rows = [f"{node},{node in WEST}" for node in WEST + EAST]
    (path := tmp_path / "blocs.csv").write_text("\n".join(["country,west", *rows]))
    options = "--statistic", "modularity", "--option", f"partition={path}"
    table, _ = run("compare", flows, "--year", "2000,2010", *options)
    assert table["observed"][0] == pytest.approx(1 - (72**2 + 56**2) / 128**2)
    assert table["observed"][1] < table["observed"][0]
