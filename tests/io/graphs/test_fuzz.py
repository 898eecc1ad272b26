"""Damaged graph files give a graph or a clear error. For a long run, set NXTRADE_FUZZ=20."""

import os
import random
from pathlib import Path

import pytest

import nxtrade as nt
from nxtrade.errors import AmbiguousError, NxtradeError

CASES = sorted(Path(__file__).with_name("cases").iterdir())
SAMPLES = [(path.suffix, path.read_text("latin-1")) for path in CASES] + [
    (".txt", text)
    for text in (
        "a b {'weight': 2}\nb c {}\n",
        "source;target;weight;type;source_side;year\na;x;1,5;Undirected;0;1\nb;;;Undirected;1;2\n",
        ",a,b,c\na,0,1,2\nb,1,0,0\nc,0,0,0\n",
        "who,x,y,all\nann,1,0,1\nbob,1,1,2\nall,2,1,3\n",
        "0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n",
        "# Undirected\n1 2 3\n2 1 3\n",
        "% asym positive\n% 2 3 3\n1 2 1 9\n2 3 2 9\n",
        '*Network n\n*Vertices 3\n1 "a"\n2 b\n*Arcs\n1 2 1.5\n*Edgeslist\n1 2 3\n*Vector v\n1\n',
        "*Vertices 3 1\n*Matrix\n1 2\n",
        "LEDA.GRAPH\nstring\nint\n-1\n2\n|{a}|\n|{b}|\n1\n1 2 0 |{3}|\n",
        "%%MatrixMarket matrix array real symmetric\n2 2\n0\n7\n0\n",
        "dl n=2 nm=1 labels embedded data:\nb a\na 3 0\nb 0 0\n",
        "dl n=3 format=lowerhalf diagonal absent\nlabels:\na b c\ndata:\n1\n0 2\n",
        "dl nr=2 nc=2 format=edgelist2\nrow labels:\na b\ndata:\n1 2 3\n!\n2 1\n",
    )
]
PIECES = [*"\n\r\t ,;\"'#%*-.0\0é²٣[]:", "", "-1", "1e999", "9" * 30, "nan", "year", "2", "1"]
OPTIONS = [{}] * 6 + [{"weight": None}, {"directed": False}, {"two_mode": True}, {"header": True}]
OPTIONS += [{"format": name} for name in ("matrix", "counted", "sif", "adjlist")]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randint(0, len(text)), rng.randint(0, len(text))
        piece = rng.choice([rng.choice(PIECES), text[other : other + rng.randint(1, 12)]])
        text = text[:at] + piece + text[at + rng.choice([0, 0, 1, 1, 4, 999]) :]
    return text


def outcome(path, options, rng, questions=3):
    """Answers a question at random, as its advice must be safe to follow too."""
    try:
        nt.read_graph(path, **options)
    except AmbiguousError as asked:
        cures = [cure for cure in asked.readings.values() if isinstance(cure, dict)]
        if cures and questions:
            return outcome(path, options | rng.choice(cures), rng, questions - 1)
        return "refused"
    except NxtradeError:
        return "refused"
    return "read"


@pytest.mark.slow
def test_only_clear_errors(tmp_path):
    rng, outcomes, faults = random.Random(0), set(), {}
    for _ in range(500 * int(os.environ.get("NXTRADE_FUZZ", 1))):
        (suffix, text), options = rng.choice(SAMPLES), rng.choice(OPTIONS)
        (path := tmp_path / f"damaged{suffix}").write_bytes((text := damaged(text, rng)).encode())
        try:
            outcomes.add(outcome(path, options, rng))
        except Exception as error:
            faults[repr(error)[:40]] = text, options, error
    assert not faults, "\n".join(map(repr, faults.values()))
    assert outcomes == {"read", "refused"}
