import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    flows, indicators = nt.simulated_world()
    flows[flows["year"] > 2017].to_csv(folder / "flows.csv", index=False)
    indicators.to_csv(folder / "indicators.csv", sep=";", decimal=",")
    G = nx.gnm_random_graph(40, 200, seed=0, directed=True)
    nx.write_edgelist(G, folder / "edges.txt", data=False)
    (folder / "teams.txt").write_text("".join(f"{node} {node % 3}\n" for node in G))
    return folder


@pytest.fixture
def run(files, tmp_path, monkeypatch):
    monkeypatch.chdir(files)
    return lambda line: CliRunner().invoke(main, ["roles", *line.split(), "-o", str(tmp_path)])


@pytest.mark.slow
def test_files_in_any_order_give_what_python_gives(run, tmp_path):
    result = run("indicators.csv flows.csv --indicator gdp,capital --fit-years 2019-2020")
    assert result.exit_code == 0, result.output
    flows, indicators = nt.simulated_world()
    flows = flows[flows["year"] > 2017]
    study = nt.trade_roles(flows, indicators, ["gdp", "capital"], fit_years=[2019, 2020])
    saved = pd.read_csv(tmp_path / "variates.csv")
    pd.testing.assert_frame_equal(saved.iloc[:, 1:], study.variates.reset_index(drop=True))
    assert result.stdout.splitlines() == [
        f"- {each}" for each in nt.report.roles_page(study).findings
    ]


@pytest.mark.slow
def test_no_files_is_the_simulated_world_and_nothing_is_overwritten(run, tmp_path):
    result = run("--year 2020 --random-folds --figures pdf")
    assert "simulated" in result.stderr
    assert pd.read_csv(tmp_path / "prediction.csv")["q"].isna().all()
    assert list(tmp_path.glob("figures/*.pdf"))
    assert "--overwrite" in run("--year 2020").stderr


@pytest.mark.slow
def test_a_graph_with_codes(run, tmp_path):
    assert "--category" in run("edges.txt teams.txt").stderr
    assert run("edges.txt teams.txt --category column2 --overwrite").exit_code == 0
    assert pd.read_csv(tmp_path / "prediction.csv")["attribute"].tolist() == [
        f"column2={n}" for n in range(3)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("flows.csv", "indicators too"),
        ("flows.csv indicators.csv --indicator gpd", "Did you mean gdp"),
        ("flows.csv indicators.csv --years-ahead 0 --show Nowhere", "Nowhere"),
        ("flows.csv indicators.csv --category gdp", "--category"),
        ("edges.txt", "no attributes"),
        ("edges.txt teams.txt --years-ahead 3", "with years"),
        ("edges.txt teams.txt teams.txt", "one table"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, tmp_path, line, message):
    result = run(line)
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())
