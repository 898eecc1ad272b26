"""Real data for placebos. Each file is read once, so a trial must copy what it changes.

The files may not be redistributed. NXTRADE_SHARED names the folder that holds them. Call these
functions inside a trial, so that the rows can be imported without it.
"""

import gzip
import os
import re
from collections import Counter
from functools import cache
from pathlib import Path

import networkx as nx
import pandas as pd

EDGE_LISTS = {
    "email": "email-Eu-core.txt.gz",
    "ecoli": "ecoli_regDB5.txt.gz",
    "wiki-vote": "wiki-Vote.txt.gz",
}


def available():
    return bool(os.environ.get("NXTRADE_SHARED"))


def path(name):
    """The file with a name such as "trade/gravity_2006.csv.gz"."""
    return Path(os.environ["NXTRADE_SHARED"]) / "data" / name


@cache
def table(name):
    """A file of comma- or tab-separated values, with a header."""
    separator = "\t" if ".tsv" in name else ","
    return pd.read_csv(path(name), sep=separator, keep_default_na=False, na_values=[""])


@cache
def flows(first, last=None):
    """The IMF's positive flows of one year, or of the years from `first` to `last`."""
    every = table("trade/dots_1960_2020.csv.gz")
    kept = every["year"].between(first, last or first) & (every["value"] > 0)
    return every[kept].reset_index(drop=True)


@cache
def trade(year):
    """One year of the IMF's flows as a DiGraph, with dollars as `weight`."""
    links = flows(year).rename(columns={"value": "weight"})
    return nx.from_pandas_edgelist(links, "exporter", "importer", "weight", nx.DiGraph)


@cache
def network(name):
    """A DiGraph without loops: "email", "ecoli", "wiki-vote", "polblogs" or "celegans".

    In the last two, `weight` counts the repeats of an arc.
    """
    if name in EDGE_LISTS:
        G = nx.read_edgelist(
            path(f"networks/{EDGE_LISTS[name]}"), create_using=nx.DiGraph, data=False
        )
    else:
        G = _repeated_arcs({"polblogs": "polblogs.gml.gz", "celegans": "celegansneural.gml"}[name])
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    return G


def _repeated_arcs(name):
    with (gzip.open if name.endswith(".gz") else open)(path(f"networks/{name}"), "rt") as file:
        ends = re.findall(r"source (\d+)\s+target (\d+)", file.read())
    return nx.DiGraph((*arc, {"weight": count}) for arc, count in Counter(ends).items())
