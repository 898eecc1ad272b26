import csv
import re
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(*args):
    return CliRunner().invoke(main, ["report", "-o", "out", "--samples", "10", *map(str, args)])


@pytest.mark.slow
def test_a_graph_file_with_names_that_must_stay_text(tmp_path):
    G = nx.relabel_nodes(nx.karate_club_graph(), {0: "<script>", 33: "=1+1"})
    nx.to_pandas_edgelist(G).to_csv("club.csv", index=False)
    done = report("club.csv", "--undirected")
    assert (done.exit_code, done.stdout) == (0, "")
    assert "] Degrees" in done.stderr
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert page.count("<script>") == 1
    assert "&lt;script&gt;" in page
    tables = list((tmp_path / "out").glob("*.csv"))
    assert {path.name for path in tables} == set(re.findall(r'href="(\w+\.csv)"', page))
    lines = (line for path in tables for line in path.read_text("utf-8").splitlines())
    cells = {cell for row in csv.reader(lines) for cell in row}
    assert {"'=1+1", "<script>"} <= cells
    assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.slow
def test_flows_with_places_a_fitness_and_no_weights(tmp_path):
    flows, indicators = nt.simulated_world()
    flows[(flows.year > 2018) & (flows["product"] == "food")].to_csv("flows.csv", index=False)
    indicators.xs(2020, level="year")[["latitude", "longitude"]].to_csv("places.csv")
    indicators[["gdp"]].to_csv("gdp.csv")
    extras = "--covariates places.csv --fitness gdp --indicators gdp.csv --unweighted"
    done = report("flows.csv", "--year", 2020, *extras.split())
    assert done.exit_code == 0, done.stderr
    assert pd.read_csv("out/covariates.csv").coefficient.item() < 0
    assert "fitness" in pd.read_csv("out/models.csv").model.tolist()
    assert not (tmp_path / "out/weighted_links.csv").exists()
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert re.search(r"<li>Read [\d,]+ rows of flows.csv", page)


def test_nothing_is_replaced_unasked(tmp_path):
    (tmp_path / "arc.txt").write_text("a b\n")
    assert report("arc.txt").exit_code == 0
    (page := tmp_path / "out/report.html").write_text("mine")
    assert "--overwrite" in report("arc.txt").stderr
    assert page.read_text() == "mine"
    assert report("arc.txt", "--overwrite").exit_code == 0
    assert "too small" in page.read_text("utf-8")


def test_an_input_is_never_replaced(tmp_path):
    (tmp_path / "out").mkdir()
    (links := tmp_path / "out/nodes.csv").write_text(arcs := "source,target\na,b\nb,c\nc,a\n")
    done = report(links, "--overwrite")
    assert done.exit_code == 2
    assert list((tmp_path / "out").iterdir()) == [links]
    assert links.read_text() == arcs


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["absent.csv"], "absent.csv"),
        (["--year", "1900"], "no flows of 1900"),
        (["--merge", "BLX"], "BLX=BEL+LUX"),
        (["--merge", "X=Atlantis+Mu"], "There is no country"),
        (["--min-value", "1e30"], "No flow is left"),
        (["--focus", "Atlantis"], "Atlantis"),
        (["--option", "swaps=3"], "swaps"),
        (["--fitness", "gdp"], "Name your FILES"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(tmp_path, args, words):
    done = report(*args)
    assert done.exit_code == 2
    assert words in done.stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_providers_download(shared, tmp_path):
    done = report(shared / "data/downloads/comtradeplus_total_2022.csv")
    assert done.exit_code == 0, done.stderr
    links = pd.read_csv("out/weighted_links.csv", index_col=[0, 1])
    assert links.observed["CHN", "USA"] == 575_688_091_172
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert page.index('class="notice"') < page.index("<li>")
    assert "World" in page


@pytest.mark.slow
def test_the_focus_and_the_files_for_a_paper(tmp_path):
    nx.write_gml(nx.les_miserables_graph(), "novel.gml")
    done = report("novel.gml", "--unweighted", "--focus", "javert", "--figures", "pdf")
    assert done.exit_code == 0, done.stderr
    assert pd.read_csv("out/focus_partners.csv").shape[0] == 17
    page = (tmp_path / "out/report.html").read_text("utf-8")
    linked = set(re.findall(r'href="((?:figures|latex)/[^"]+)"', page))
    assert linked == {str(path.relative_to("out")) for path in Path("out").glob("*/*")}
    figures = list(Path("out/figures").iterdir())
    assert len(figures) == page.count("<img ")
    assert all(path.read_bytes().startswith(b"%PDF") for path in figures)
