"""How often the first screen of a report claims any departure from chance."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from harness import Row

from nxtrade.errors import collect_cautions
from nxtrade.report import overview
from nxtrade.report.data import load
from nxtrade.report.sections import SECTIONS
from nxtrade.trade.loading import Loader
from nxtrade.trade.model_inputs import ModelInputs

N = 36


def links(rng, rows, columns, planted, shift):
    """By the sizes of the ends and, if `planted`, with 20 times the odds within three groups."""
    odds = np.exp(rows[:, None] + columns + shift)
    if planted:
        odds *= np.where(np.arange(len(rows))[:, None] % 3 == np.arange(len(columns)) % 3, 5, 0.25)
    return rng.random(odds.shape) < odds / (1 + odds)


def claims(data, rng, samples=299, **extras):
    """The sections that only describe are not run. They can withdraw a claim, and add none."""
    with collect_cautions():
        data = load(data, Loader.of(), ModelInputs(**extras))
        data = replace(data, seed=int(rng.integers(2**32)), samples=samples)
        results, _ = overview.analyse(data, [r for r in SECTIONS if r.tested and r.applies(data)])
    return bool(overview.confirmed(results))


def trade(rng, planted):
    size = rng.normal(0, 1, N)
    trading = links(rng, size, size + rng.normal(0, 0.4, N), planted, -0.5)
    np.fill_diagonal(trading, False)
    names = np.array([f"C{number:02}" for number in range(N)])
    exporters, importers = names[np.array(np.nonzero(trading))]
    flows = pd.DataFrame({"exporter": exporters, "importer": importers, "value": 1.0})
    places = pd.DataFrame(rng.uniform(-50, 50, (N, 2)), names, ["lat", "lon"])
    return claims(flows, rng, 520, covariates=places)


def undirected(rng, planted):
    size = rng.normal(0, 0.7, N)
    return claims(nx.from_numpy_array(np.triu(links(rng, size, size, planted, -1.5), 1)), rng)


def two_mode(rng, planted):
    table = links(rng, rng.normal(0, 0.8, 24), rng.normal(0, 0.8, 400), planted, -0.8)
    B = nx.Graph((row, 24 + column) for row, column in np.argwhere(table).tolist())
    nx.set_node_attributes(B, {node: int(node >= 24) for node in B}, "bipartite")
    return claims(B, rng, 119)


VERDICT = "A report's first screen claims any departure"
PLANTED = "Three groups, with 20 times the odds within"
ROWS = [
    Row(
        VERDICT, f"{N} countries with places, trading by size", PLANTED, trade, 80, may_be_low=True
    ),
    Row(VERDICT, f"{N} nodes without direction", PLANTED, undirected, 60, may_be_low=True),
    Row(VERDICT, "A two-mode graph, 24 × 400", PLANTED, two_mode, 60, may_be_low=True),
]
