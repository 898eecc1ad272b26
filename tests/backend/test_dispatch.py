"""When networkx calls the backend, and networkx's own tests run through it."""

import json
import logging
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

from nxtrade import backend
from nxtrade_backend_info import FUNCTIONS

LEAVES_LEIDEN = nx.__version__.startswith(("3.5", "3.6"))  # to backends
NETWORKX_TESTS = [
    "tests/test_triads.py",
    "tests/test_cluster.py",
    "tests/test_richclub.py",
    "tests/test_smallworld.py",
    "assortativity/tests/test_neighbor_degree.py",
    "assortativity/tests/test_correlation.py",
    "community/tests/test_louvain.py",
    "community/tests/test_leiden.py",
]

# A pytest plugin. It notes the calls that the backend's own code answered, and those it declined.
RECORDER = """
import functools, json, pathlib
from importlib import import_module
from nxtrade import backend

calls = {"answered": [], "declined": []}

def recording(name, function):
    @functools.wraps(function)
    def call(*args, **kwargs):
        try:
            result = function(*args, **kwargs)
        except NotImplementedError:
            calls["declined"].append(name)
            raise
        calls["answered"].append(name)
        return result
    return call

for name, (place, *_) in backend._FUNCTIONS.items():
    module = import_module(f"nxtrade.backend.{place}")
    setattr(module, name, recording(name, getattr(module, name)))

def pytest_sessionfinish():
    pathlib.Path("calls.json").write_text(json.dumps(calls))
"""


@pytest.mark.slow
def test_networkx_own_tests_pass_through_the_backend(tmp_path):
    files = [Path(nx.algorithms.__file__).parent / name for name in NETWORKX_TESTS]
    files = [path for path in files if LEAVES_LEIDEN or "leiden" not in path.name]
    (tmp_path / "recorder.py").write_text(RECORDER)
    options = ["-q", "-p", "recorder", "-p", "no:cacheprovider", "-c", os.devnull]
    options += ["-k", "not omega and not lattice"]  # slow, and no functions of the backend
    environment = {"NETWORKX_TEST_BACKEND": "nxtrade", "NETWORKX_FALLBACK_TO_NX": "True"}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *filter(Path.exists, files)],
        cwd=tmp_path,
        env={**os.environ, **environment, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    print(run.stdout, run.stderr)
    assert run.returncode == 0
    assert "xfailed" not in run.stdout
    calls = json.loads((tmp_path / "calls.json").read_text())
    known = {name for name in FUNCTIONS if hasattr(nx, name) or hasattr(nx.community, name)}
    # Version 3.7 has a Leiden method of its own.
    assert set(calls["answered"]) == known - (set() if LEAVES_LEIDEN else {"leiden_communities"})
    # Version 3.4 lets loops into squares.
    assert calls["declined"] == ["square_clustering"] * nx.__version__.startswith("3.4")


def test_networkx_is_told_of_every_function():
    assert list(FUNCTIONS) == list(backend._FUNCTIONS)
    assert "nxtrade" in nx.triadic_census.backends


def test_a_program_loads_only_what_it_uses(run_python):
    program = """
        import sys, networkx as nx
        nx.clustering(nx.karate_club_graph())
        print(*sorted({"nxtrade_backend_info", "nxtrade", "numpy", "numba"} & set(sys.modules)))
    """
    assert run_python(program).stdout.split() == ["nxtrade_backend_info"]
    asked = run_python(program, NETWORKX_BACKEND_PRIORITY="nxtrade")
    assert asked.stdout.split() == ["nxtrade", "nxtrade_backend_info"]


@pytest.fixture
def chosen(caplog, monkeypatch):
    """Sets the priority in a process that has loaded the kernels. It tells who took a call."""
    monkeypatch.setattr(nx.config.backend_priority, "algos", ["nxtrade"])
    monkeypatch.setattr(backend, "_unpaid_start_up", 0)

    def was_chosen(function, *args, **kwargs):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "networkx"):
            function(*args, **kwargs)
        return "Using backend 'nxtrade'" in caplog.text

    return was_chosen


def test_the_priority_takes_only_calls_that_repay_it(chosen):
    small, large = nx.karate_club_graph(), nx.gnm_random_graph(1000, 10_000, seed=1)
    assert chosen(nx.clustering, large)
    assert not chosen(nx.clustering, small)
    assert not chosen(nx.clustering, large, 0)
    assert chosen(nx.clustering, small, backend="nxtrade")
    assert chosen(nx.sigma, small, niter=1, nrand=1)
    assert chosen(nx.could_be_isomorphic, large, large)  # it counts triangles


def test_a_loop_of_short_calls_pays_the_start_up_in_the_end(chosen, monkeypatch):
    monkeypatch.setattr(backend, "_unpaid_start_up", 0.03)
    G = nx.gnm_random_graph(500, 5000, seed=1)
    taken = [chosen(nx.transitivity, G) for _ in range(6)]
    assert (taken[0], taken[-1]) == (False, True)


@pytest.mark.skipif(not LEAVES_LEIDEN, reason="only for networkx 3.5 and 3.6")
def test_leiden_runs_on_small_graphs_too_since_networkx_has_none(chosen):
    assert chosen(nx.community.leiden_communities, nx.path_graph(4))


def test_networkx_runs_what_is_declined(chosen):
    G = nx.gnm_random_graph(300, 3000, seed=1, directed=True)
    assert nx.square_clustering(G) == nx.square_clustering(G, backend="networkx")


def test_a_subclass_with_other_neighbours_is_declined():
    class Complement(nx.Graph):
        def __getitem__(self, node):
            return {other: {} for other in self if other not in self._adj[node]}

    with pytest.raises(NotImplementedError):
        nx.clustering(Complement(nx.path_graph(4)), backend="nxtrade")


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_weight_set_in_place_is_seen_and_no_cache_is_warned_of():
    G = nx.karate_club_graph()
    before = nx.average_clustering(G, weight="weight", backend="nxtrade")
    G[0][1]["weight"] = 1000
    after = nx.average_clustering(G, weight="weight", backend="nxtrade")
    assert after == pytest.approx(nx.average_clustering(G, weight="weight"))
    assert after < before / 10
