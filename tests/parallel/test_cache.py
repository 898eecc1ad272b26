"""The cache is never wrong, and finds what it has."""

import errno
import importlib
import os
import sys
import threading
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import NxtradeWarning
from nxtrade.parallel import cache
from nxtrade.parallel.fingerprints import fingerprint


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def cached(function, *items):
    with nt.batches(cache="cache", n_jobs=1):
        return list(nt.run_batch(function, dict(enumerate(items))).values())


def shout(item):
    print("computed")
    return np.full(100, item)


WORK = {
    "imported function": "from helper import factor\ndef work(x): return x * factor()",
    "module": "import helper\ndef work(x): return x * getattr(helper, 'fac' + 'tor')()",
    "import inside": "def work(x):\n    from helper import factor\n    return x * factor()",
    "constant": "from helper import FACTOR\ndef work(x): return sum(x * FACTOR for _ in 'a')",
    "default": "import helper\ndef work(x, by=helper.FACTOR): return x * by",
    "class": "from helper import Scale\nwork = Scale()",
    "method": "from helper import Scale\nwork = Scale().__call__",
    "lru_cache": "from helper import remembered\ndef work(x): return x * remembered()",
    "numpy wrapper": "import helper, numpy\nf = numpy.vectorize(helper.Scale())\n"
    "work = lambda x: int(f(x))",
}
HELPER = """
import dataclasses, functools
FACTOR = {}
def factor(): return FACTOR
remembered = functools.cache(factor)
@dataclasses.dataclass
class Scale:
    name: str = "scale"
    @property
    def by(self): return factor()
    def __call__(self, x): return x * self.by
"""


@pytest.mark.filterwarnings("error::nxtrade.errors.NxtradeWarning")
@pytest.mark.parametrize("source", WORK.values(), ids=WORK)
def test_an_edit_of_imported_code_is_seen(source):
    def run(factor):
        Path("helper.py").write_text(HELPER.format(factor))
        importlib.invalidate_caches()
        try:
            return cached(importlib.import_module("study").work, 10)
        finally:
            del sys.modules["helper"], sys.modules["study"]

    Path("study.py").write_text(source)
    assert [run(2), run(3), run(2)] == [[20], [30], [20]]
    assert len(list(Path("cache").iterdir())) == 2


def test_a_file_that_was_read_is_part_of_the_key(capsys):
    def total(year):
        print("computed")
        return int(pd.read_csv(f"{year}.csv").value.sum())

    Path("2001.csv").write_text("value\n1\n")
    assert cached(total, 2001) == cached(total, 2001) == [1]
    assert capsys.readouterr().out.count("computed") == 1
    Path("2001.csv").write_text("value\n1\n2\n")
    assert cached(total, 2001) == [3]


def test_a_damaged_or_misplaced_entry_is_computed_again(capsys):
    cached(shout, 1.0, 2.0)
    one, other = Path("cache").iterdir()
    content = bytearray(one.read_bytes())
    other.write_bytes(content)
    content[-200] ^= 1  # still a valid pickle
    one.write_bytes(content)
    assert np.array_equal(cached(shout, 1.0, 2.0), [[1] * 100, [2] * 100])
    cached(shout, 1.0, 2.0)
    assert capsys.readouterr().out.count("computed") == 4


def test_an_entry_that_cannot_be_loaded_here_is_computed_again(monkeypatch):
    def frame(item):
        return pd.DataFrame({"a": [item]})

    cached(frame, 1)
    monkeypatch.delattr(pd._libs.internals, "_unpickle_block")
    with pytest.warns(NxtradeWarning, match="stored"):
        assert cached(frame, 1)[0].a.tolist() == [1]


def test_other_versions_share_no_entry(monkeypatch, capsys):
    assert any("pandas-" in name for name, _ in cache.versions())
    cached(shout, 1)
    monkeypatch.setattr(cache, "versions", list)
    cached(shout, 1)
    assert capsys.readouterr().out.count("computed") == 2


@pytest.mark.parametrize(
    "function",
    [partial(lambda lock, x: x, threading.Lock()), lambda x: eval("x")],
    ids=["lock", "eval"],
)
def test_what_cannot_be_known_is_not_kept(function):
    with pytest.warns(NxtradeWarning, match="not kept"):
        assert cached(function, 1, 2) == [1, 2]
    assert not list(Path("cache").iterdir())


def test_a_full_folder_costs_no_result_and_leaves_no_litter(monkeypatch):
    def full(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.warns(NxtradeWarning, match="No space"):
        assert cached(abs, -1, -2) == [1, 2]
    assert not list(Path("cache").iterdir())


def test_looking_at_a_graph_does_not_change_it():
    G = nx.karate_club_graph().to_directed()
    before = fingerprint(G)
    _ = G.edges, G.degree, G.pred, nx.transitivity(G)
    assert fingerprint(G) == before
    G[0][1]["weight"] += 1
    assert fingerprint(G) != before


@pytest.mark.slow
def test_a_new_process_finds_the_work_unless_a_registered_method_changed(run_python):
    script = """
        import nxtrade as nt

        flows = nt.simulated_world().flows
        networks = {year: nt.trade_network(flows, year, "food") for year in (2010, 2020)}

        @nt.registry.distances.register("mine")
        def mine(G, H):
            return VALUE

        def study(G, rng):
            print("computed")
            assert "USA" not in {"a", "b", "c"}
            return nt.distance(G, G, "mine")

        with nt.batches(cache="finished", n_jobs=1):
            print(nt.run_batch(study, networks, seed=1)[2010])
    """
    runs = [
        run_python(script.replace("VALUE", value), PYTHONHASHSEED=seed).stdout.split()
        for value, seed in [("1.0", "1"), ("1.0", "2"), ("2.0", "2")]
    ]
    assert runs == [["computed", "computed", "1.0"], ["1.0"], ["computed", "computed", "2.0"]]
