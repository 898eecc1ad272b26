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
from nxtrade.errors import NxtradeWarning, caution, collect_cautions
from nxtrade.parallel import cache
from nxtrade.parallel.cache import fingerprint


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def cached(function, *items, key="v1"):
    with nt.batches(cache="cache", n_jobs=1):
        return list(nt.run_batch(function, dict(enumerate(items)), key=key).values())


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


@pytest.mark.parametrize("source", WORK.values(), ids=WORK)
def test_your_own_code_is_kept_only_under_a_key(source):
    def run(factor, key):
        Path("helper.py").write_text(HELPER.format(factor))
        importlib.invalidate_caches()
        try:
            with collect_cautions() as cautions:
                [result] = cached(importlib.import_module("study").work, 10, key=key)
        finally:
            sys.modules.pop("helper", None), sys.modules.pop("study")
        return result, ["key=" in text for text in cautions]

    Path("study.py").write_text(source)
    assert [run(2, None), run(3, None)] == [(20, [True]), (30, [True])]
    assert not list(Path("cache").iterdir())
    assert [run(2, "a"), run(3, "b"), run(2, "a")] == [(20, []), (30, []), (20, [])]
    assert len(list(Path("cache").iterdir())) == 2


def test_functions_that_share_a_key_and_a_name_are_told_apart():
    def scaled(factor):
        return lambda x: x * factor

    functions = lambda x: x + 1, lambda x: x - 1, scaled(2), scaled(3)
    assert [cached(each, 10) for each in functions] == [[11], [9], [20], [30]]


@pytest.mark.parametrize("kind", [str, Path])
def test_a_file_that_an_item_names_is_part_of_it(kind):
    def links():
        return cached(nt.read_graph, kind("links.txt"), key=None)[0].number_of_edges()

    Path("links.txt").write_text("a b\n")
    assert links() == links() == 1
    assert len(list(Path("cache").iterdir())) == 1
    Path("links.txt").write_text("a b\nb c\n")
    assert links() == 2


def test_cautions_come_back_from_the_cache(capsys):
    def careful(item):
        print("computed")
        caution(f"Mind {item}.")

    for _ in range(2):
        with collect_cautions() as cautions:
            cached(careful, 1, 2)
        assert cautions == ["Mind 1.", "Mind 2."]
    assert capsys.readouterr().out.count("computed") == 2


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
    assert any("pandas-" in name for name in cache.versions())
    cached(shout, 1)
    monkeypatch.setattr(cache, "versions", list)
    cached(shout, 1)
    assert capsys.readouterr().out.count("computed") == 2


def test_what_cannot_be_hashed_is_not_kept():
    function = partial(lambda lock, x: x, threading.Lock())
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

        with nt.batches(cache="finished", key="v1", n_jobs=1):
            print(nt.run_batch(study, networks, seed=1)[2010])
    """
    runs = [
        run_python(script.replace("VALUE", value), PYTHONHASHSEED=seed).stdout.split()
        for value, seed in [("1.0", "1"), ("1.0", "2"), ("2.0", "2")]
    ]
    assert runs == [["computed", "computed", "1.0"], ["1.0"], ["computed", "computed", "2.0"]]
