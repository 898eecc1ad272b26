"""distance, resemble, generate and evaluate."""

import io
from itertools import product
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

MODELS = "er", "sf_gd"
GRAPHS = {f"{m}{k}": nt.generate(m, 15, 50, seed=k) for m, k in product(MODELS, range(3))}
LABELS = [name[:-1] for name in GRAPHS]
FILES = " ".join(f"{name[:-1]}/{name}.net" for name in GRAPHS)
SMALL = "--sizes 30,40 --densities 0.1 --copies 2 --model er,geo --distance dgcd13"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for model in MODELS:
        Path(model).mkdir()
    rows = []
    for name, G in GRAPHS.items():
        nx.write_pajek(G, f"{name[:-1]}/{name}.net")
        code, year = f"0{MODELS.index(name[:-1]) + 1}", 2000 + int(name[-1])
        rows += [(year, f"land {u}", f"land {v}", code, 1 + u) for u, v in G.edges]
    flows = pd.DataFrame(rows, columns=["year", "exporter", "importer", "product", "value"])
    flows.to_csv("flows.csv", index=False)
    for code, own in flows[flows["year"] == 2000].groupby("product"):
        own.to_csv(f"flows{code}.csv", index=False)


def run(line):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 0, result.output or result.exception
    return result


def table(line, index=0):
    return pd.read_csv(io.StringIO(run(line).stdout), index_col=index)


def test_distance_writes_the_matrix_and_the_pictures():
    found = table(f"distance {FILES} --distance drgf --heatmap map.png --embedding new/plane.svg")
    assert list(found.index) == list(GRAPHS)
    assert found.to_numpy() == pytest.approx(nt.distance_matrix(GRAPHS, "drgf").to_numpy())
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in Path("new/plane.svg").read_text()


def test_flow_tables_split_by_year_product_or_file():
    assert list(table("distance flows.csv")) == ["2000", "2001", "2002"]
    expected = pytest.approx(nt.distance(GRAPHS["er0"], GRAPHS["sf_gd0"], "jaccard"))
    by_product = table("distance flows.csv --by product --distance jaccard")
    assert by_product.loc["01 2000", "02 2000"] == expected
    by_file = table("distance flows01.csv flows02.csv --by file --distance jaccard")
    assert by_file.loc["flows01", "flows02"] == expected


def test_resemble():
    found = table("resemble er/er0.net --copies 3 --model er,geo --seed 2 --plot ranking.pdf")
    expected = nt.resemblance(GRAPHS["er0"], models=["er", "geo"], copies=3, seed=2)
    pd.testing.assert_frame_equal(found, expected)
    assert Path("ranking.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("ending", ["graphml", "gml", "net", "csv"])
def test_a_generated_file_reads_back(ending):
    G = nt.generate("geo", 30, 20, seed=3)
    run(f"generate geo 30 20 --seed 3 -o made.{ending}")
    read = nt.read_graph(f"made.{ending}")
    assert {(int(u), int(v)) for u, v in read.edges} == set(G.edges)
    assert len(read) == 30


@pytest.mark.slow
def test_evaluate_takes_labels_from_folders_products_or_a_table():
    expected = pytest.approx(nt.evaluate(GRAPHS, LABELS, ["drgf", "degree"]).to_numpy())
    assert table(f"evaluate {FILES} --distance drgf,degree").to_numpy() == expected
    assert table("evaluate flows.csv --by product --distance drgf,degree").to_numpy() == expected

    rows = [f"{name.upper()}.net;{name[-1]}" for name in reversed(GRAPHS)]
    for top in [], ["My networks", "", "file;class"]:
        Path("labels.csv").write_text("\n".join(top + rows))
        found = table(f"evaluate {FILES} --labels labels.csv --distance drgf")
        pd.testing.assert_frame_equal(found, nt.evaluate(GRAPHS, [0, 1, 2] * 2, "drgf"))


def test_evaluate_runs_a_benchmark_and_gives_its_settings():
    result = run(f"evaluate {SMALL} --curves --plot curves.png")
    assert result.stdout.startswith("distance,recall,precision\ndgcd13,0.005,")
    assert "(30, 40) nodes" in result.stderr
    assert "geo: The m closest pairs" in result.stderr
    bands = table(f"evaluate {SMALL} --robustness noise --repeats 1 --plot bands.png", [0, 1, 2])
    assert bands.loc["noise", "dgcd13", 0]["mean"] == table(f"evaluate {SMALL}")["aupr"].item()
    assert len(bands) == 10
    assert Path("curves.png").exists()
    assert Path("bands.png").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("distance er/er0.net", "only one network"),
        ("distance flows01.csv flows02.csv", "--by file"),
        ("distance er/er0.net er/../er/er0.net", "named twice"),
        (f"distance {FILES} --distance dgcd31", "Did you mean dgcd13"),
        (f"distance {FILES} --by product", "flow tables"),
        (f"distance {FILES} --heatmap map.jpg", ".png, .pdf, .svg"),
        (f"distance {FILES} --heatmap a.png --embedding a.png", "Two results would go"),
        (f"distance {FILES} --heatmap a.png -o flows.csv", "--overwrite"),
        ("resemble flows.csv", "year"),
        ("resemble er/er0.net --copies 1", "from 2 up"),
        ("generate geo 10 46", "from 0 to 45"),
        ("generate geo 10 20 -o made.docx", "Cannot write a graph as .docx"),
        ("generate geo 10 20 -o er/er0.net", "--overwrite"),
        ("evaluate flows.csv", "need labels"),
        (f"evaluate {FILES} --labels flows.csv", "names none of the networks"),
        (f"evaluate {FILES} --copies 3", "takes no FILES"),
        ("evaluate --share 0.9", "need FILES"),
        ("evaluate --sizes big", "not a valid integer"),
        ("evaluate --repeats 30", "goes with --robustness"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(line, message):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]
    assert before == {path: path.read_bytes() for path in Path().rglob("*.*")}


@pytest.mark.slow
def test_groups_come_from_folders_or_from_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = {f"{model}/{model}{seed}.gml": model for model in ("er", "geo") for seed in range(5)}
    for seed, (name, model) in enumerate(models.items()):
        (tmp_path / model).mkdir(exist_ok=True)
        nx.write_gml(nt.generate(model, 40, 160, seed), name)
    pd.Series(models, name="label").rename_axis("file").to_csv("groups.csv")
    results = [
        CliRunner().invoke(main, ["distance", *models, "--groups", *table])
        for table in ([], ["groups.csv"])
    ]
    assert results[0].stdout == results[1].stdout
    row = pd.read_csv(io.StringIO(results[0].stdout)).iloc[0]
    expected = nt.compare_groups([nx.read_gml(name) for name in models], [*models.values()], seed=0)
    assert row[["F", "p"]].tolist() == pytest.approx(expected[["F", "p"]].tolist())
    assert row["p"] < 0.05
