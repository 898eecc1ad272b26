"""The time to start, the one-time compile, and the time to stop on Ctrl-C.

bench_report.py has the first run of the report.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import networkx as nx
from bench_scale import heavy_tailed
from harness import best, duration, header, row, timed

import nxtrade as nt

DELAYS = 0.5, 1.5, 4  # seconds into the call


def python(*args, **environment):
    command = [sys.executable, *map(str, args)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)


def start():
    header("Start", "Time")
    for words, *args in (
        ("Python alone", "-c", "pass"),
        ("`import nxtrade`", "-c", "import nxtrade"),
        ("`nxtrade --help`", "-m", "nxtrade", "--help"),
    ):
        row(words, duration(best(partial(python, *args))[0]))


def first_run():
    header("Command", "First run", "Second run")
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder, "edges.txt")
        nx.write_edgelist(nx.gnm_random_graph(300, 1500, 1, directed=True), edges, data=False)
        for words, *args in (
            ("`nxtrade count`", "count", edges),
            ("`nxtrade compare`", "compare", edges),
        ):
            run = partial(python, "-m", "nxtrade", *args, NUMBA_CACHE_DIR=f"{folder}/{args[0]}")
            (first, cold), (second, warm) = timed(run), timed(run)
            assert b"Compiling" in cold.stderr
            assert b"Compiling" not in warm.stderr
            row(words, duration(first), duration(second))


def long_calls():
    """For each: what to prepare, and the call to interrupt."""
    dense = partial(nt.generate, "er", 480, 100_000, 0, as_network=True)
    large = partial(heavy_tailed, 1_000_000)
    return {
        "graphlet_degrees": (large, nt.graphlet_degrees),
        "fit": (large, nt.fit),
        "compare": (partial(heavy_tailed, 300_000), nt.compare),
        "compare with samples": (dense, partial(nt.compare, samples=1_000_000)),
        "expected_graphlet_degrees": (lambda: nt.fit(dense()), nt.expected_graphlet_degrees),
        "rewiring": (large, lambda network: nt.fit(network, "rewiring").sample(0)),
        "distance_matrix": (lambda: [large()] * 3, lambda G: nt.distance_matrix(G, "dgcd13")),
        "compare_links": (large, nt.compare_links),
        "spectral distance": (
            partial(heavy_tailed, 5000),
            lambda G: nt.distance(G, G, "spectral"),
        ),
    }


def interrupts():
    header("Interrupted call", "Longest wait for Ctrl-C")
    for name in long_calls():
        command = [sys.executable, __file__, name]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            row(name, duration(max(wait_after(delay, child) for delay in DELAYS)))
        assert child.returncode == 0


def wait_after(delay, child):
    assert child.stdout.readline() == "ready\n"
    time.sleep(delay)
    child.send_signal(signal.SIGINT)
    seconds, answer = timed(child.stdout.readline)
    assert answer == "stopped\n"
    return seconds


def load_all():
    """Libraries such as numba cannot be imported again after an interrupted import."""
    for name in nt.__all__:
        getattr(nt, name)
    for methods in nt.registry.ALL:
        for entry in methods.entries():
            methods.load(entry)


def be_interrupted(name):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    load_all()
    prepare, call = long_calls()[name]
    argument = prepare()
    for _ in DELAYS:
        try:
            print("ready", flush=True)
            while True:
                call(argument)
        except KeyboardInterrupt:
            print("stopped", flush=True)
    os._exit(0)  # an orderly exit would wait for an eigenvalue solver


if __name__ == "__main__" and sys.argv[1:]:
    be_interrupted(sys.argv[1])
elif __name__ == "__main__":
    start()
    first_run()
    interrupts()
