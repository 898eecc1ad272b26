"""The whole command `nxtrade report`: the first demo, and one year of world trade.

Give the folder of another checkout to time that too, as in `python bench_report.py ../old`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import duration, header, row, timed

HERE = Path(__file__).parents[2]


def seconds(checkout, cache, *args):
    paths = os.pathsep.join(map(str, [checkout, checkout / "plugins"]))
    environment = os.environ | {"PYTHONPATH": paths, "NUMBA_CACHE_DIR": cache}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "nxtrade", "report", *map(str, args), "-o", "out"]
        run = {"cwd": folder, "env": environment, "check": True, "capture_output": True}
        return timed(lambda: subprocess.run(command, **run))[0]


def times(checkout):
    with tempfile.TemporaryDirectory() as cache:
        found = {"The demo, with nothing compiled": seconds(checkout, cache)}
        found["The demo again"] = seconds(checkout, cache)
        if shared := os.environ.get("NXTRADE_SHARED"):
            year = Path(shared, "data/trade/dots_1960_2020.csv.gz"), "--year", 2010
            found["World trade in 2010"] = min(seconds(checkout, cache, *year) for _ in range(2))
    return found


if __name__ == "__main__":
    ours, *others = (times(Path(each).resolve()) for each in [HERE, *sys.argv[1:]])
    header("Report", "Time", *(name for each in sys.argv[1:] for name in (each, "Ratio")))
    for work, own in ours.items():
        theirs = ((duration(each[work]), f"{each[work] / own:.1f}×") for each in others)
        row(work, duration(own), *(cell for pair in theirs for cell in pair))
