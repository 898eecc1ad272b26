"""Run with pytest after installing this package."""

import subprocess
import sys

import networkx as nx

import nxtrade as nt
from nxtrade import testing

NAMES = "export_share", "random_targets", "by_component", "degree_mover", "ring"


def nxtrade(*args):
    return subprocess.check_output([sys.executable, "-m", "nxtrade", *args], text=True)


def test_contracts():
    testing.check_statistic("export_share")
    testing.check_null_model("random_targets")
    testing.check_calibration("random_targets", "export_share", runs=20, samples=19)
    testing.check_graphlet_counter("by_component")
    testing.check_distance("degree_mover")
    testing.check_generator("ring")


def test_in_the_api():
    ring = nt.generate("ring", 6, 6, seed=1)
    assert nx.is_isomorphic(ring, nx.cycle_graph(6, nx.DiGraph))
    assert nt.compare(ring, "random_targets").expected["export_share"].round(9).eq(0.5).all()
    assert nt.graphlet_counts(ring, counter="by_component")[6] == 6
    assert nt.distance(ring, nx.empty_graph(6, nx.DiGraph), "degree_mover") == 1 / 6


def test_in_the_listing():
    listed = [line for line in nxtrade("plugins").splitlines() if "nxtrade-example,1.0" in line]
    assert sorted(line.split(",")[1] for line in listed) == sorted(NAMES)


def test_in_the_report(tmp_path):
    nxtrade("report", "-o", tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    for name in "export_share", "random_targets", "degree_mover", ">ring<":
        assert name in page
