import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

G = nx.DiGraph([("=1+1", "b c"), ("b c", "<script>"), ("<script>", "=1+1"), ("b c", "d")])


@pytest.fixture(autouse=True)
def _links(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(G, "links.csv", delimiter=",", data=False)


def count(*options):
    return CliRunner().invoke(main, ["count", "links.csv", *options])


def test_orbits_go_to_standard_output_and_notes_do_not():
    done = count()
    table = pd.read_csv(io.StringIO(done.stdout), index_col=0)
    assert table.index.tolist() == ["'=1+1", "b c", "<script>", "d"]
    assert np.array_equal(table, nt.graphlet_degrees(G))
    assert "4 nodes and 4 arcs" in done.stderr


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        (["--graphlets"], (40, 1)),
        (["--correlations", "--size=3"], (13, 13)),
        (["--undirected"], (4, 15)),
        (["--undirected", "--size=5"], (4, 73)),
        (["--undirected", "--edges"], (4, 13)),
        (["--mutual"], (4, 730)),
    ],
)
def test_other_tables(options, shape):
    assert pd.read_csv(io.StringIO(count(*options).stdout), index_col=0).shape == shape


def test_the_authors_files(tmp_path):
    assert count("--signatures", "out/net").exit_code == 0
    signatures, dictionary, totals = (
        [line.split(" ") for line in (tmp_path / f"out/net.{kind}.txt").read_text().splitlines()]
        for kind in ("signatures", "dictionary", "graphletcounts")
    )
    assert np.array_equal(np.array(signatures, int), nt.graphlet_degrees(G))
    assert dictionary == [["0", "=1+1"], ["1", "b_c"], ["2", "<script>"], ["3", "d"]]
    assert np.array_equal(np.array(totals, int), nt.graphlet_counts(G).reset_index())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "links.csv"], "is an input"),
        (["--signatures", "net", "--undirected"], "129 orbits"),
        (["--graphlets", "--correlations"], "Choose one"),
        (["--year", "2002"], "has no use"),
    ],
)
def test_a_mistake_changes_no_file(tmp_path, options, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = count(*options)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr.splitlines()[-1]
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_counter_takes_its_own_options():
    class Scaled:
        def count(self, network, size, /, times=1):
            return times * nt.kit.count_orbits(network, size)

    nt.registry.graphlet_counters.register("scaled", options={"times": int})(Scaled)
    try:
        done = count("--counter=scaled", "--option=times=3", "--graphlets")
    finally:
        nt.registry.graphlet_counters.unregister("scaled")
    assert done.stdout.splitlines()[1] == "0,12"
    assert "of no use to equations" in count("--option=times=3").stderr
