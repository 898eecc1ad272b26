"""The table and the figures of docs/evaluation.md.

Run: NXTRADE_SHARED=... python tests/benchmarks/study_distances.py FOLDER
The table and the pictures go to FOLDER, and an interrupted run resumes from its cache.
"""

import sys
from pathlib import Path

import pandas as pd
from labelled_networks import collections
from matplotlib import pyplot

import nxtrade as nt
from nxtrade.studies import evaluation

ROBUST = ["blend", "profile", "dgcd13", "dgcd129", "drgf"]
EVERYWHERE = [*ROBUST, "dgdda", "netemd", "portrait", "gcd11", "gcd15", "gcd4", "rgf", "gdda"]
EVERYWHERE += ["in_degree", "out_degree", "degree"]
# These take too long, or pass their limits, on the larger and denser collections.
SLOW = ["gcd73", "spectral", "directed_spectral"]
WITH_SLOW = "benchmark", "8 families", "section backbones"
DRAWN = "blend", "profile", "dgcd13", "netemd", "dgcd129", "drgf", "portrait", "gcd73"


def save_scores(folder):
    columns = {}
    for name, (graphs, labels) in collections().items():
        found = evaluation.run(graphs, labels, EVERYWHERE + (SLOW if name in WITH_SLOW else []))
        scores = found.scores
        luck = {"blind guess": found.chance, "shuffled labels": scores["aupr_shuffled"].max()}
        columns[name] = pd.concat([scores["aupr"], pd.Series(luck)])
        if name == "benchmark":
            figure = nt.plot.precision_recall(found, DRAWN).figure
            figure.savefig(folder / "precision-recall.png", dpi=110)
        pd.DataFrame(columns).round(3).to_csv(folder / "scores.csv")


def save_bands(folder):
    levels = 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9
    bands = evaluation.robustness(distances=ROBUST, repeats=2, levels=levels)
    bands.round(3).to_csv(folder / "robustness.csv")
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    nt.plot.robustness_bands(bands, "noise", ax=left).get_legend().remove()
    nt.plot.robustness_bands(bands, "deletion", ax=right)
    figure.savefig(folder / "robustness.png", dpi=100)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with nt.batches(cache=folder / "cache"):
        save_scores(folder)
        save_bands(folder)
