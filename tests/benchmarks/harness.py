"""What the timing benchmarks share."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import nxtrade as nt

FILES = {
    "E. coli": "ecoli_regDB5.txt.gz",
    "C. elegans": "celegansneural.gml",
    "email-Eu-core": "email-Eu-core.txt.gz",
    "p2p-Gnutella31": "p2p-Gnutella31.txt.gz",
    "wiki-Vote": "wiki-Vote.txt.gz",
    "hep-th": "hep-th-new.net.gz",
}


def real_file(path):
    if not os.environ.get("NXTRADE_SHARED"):
        sys.exit("Set NXTRADE_SHARED to the folder with the real data.")
    return Path(os.environ["NXTRADE_SHARED"], "data", path)


def real_graph(name):
    if name == "dots-2002":
        flows = nt.read_flows(real_file("trade/dots_1960_2020.csv.gz"), years=[2002])
        return nt.trade_network(flows, as_reported=True)
    return nt.read_graph(real_file("networks") / FILES[name])


def timed(function):
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def best(function):
    """The quickest of up to 10 calls, ours and peers' alike. A call of over 20 s is made once."""
    runs = [timed(function)]
    while len(runs) < 10 and runs[0][0] < 20 and (len(runs) < 3 or sum(t for t, _ in runs) < 5):
        runs[-1] = runs[-1][0], None  # a kept result would hold memory that the next call needs
        runs.append(timed(function))
    return min(seconds for seconds, _ in runs), runs[-1][1]


def peak_gigabytes():
    """Of this process so far. On Linux, `ru_maxrss` would count the parent's memory too."""
    if sys.platform == "linux":
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def in_fresh_process(script, *args):
    """What `script` prints as JSON when it is run with `args`."""
    return json.loads(subprocess.check_output([sys.executable, script, *map(str, args)]))


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def header(*columns):
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
