"""Yearly networks and the trade study on the IMF's flows. An argument sets the number of years."""

import os
import sys
from functools import partial
from pathlib import Path

import networkx as nx
from harness import best, duration, header, row, timed

import nxtrade as nt
from nxtrade.studies import null_study
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.yearly import trade_years


def with_networkx(flows):
    """The plain networks, without folded states or unknown pairs."""
    return [
        nx.from_pandas_edgelist(rows, "exporter", "importer", "value", nx.DiGraph)
        for _, rows in flows.groupby("year")
    ]


def main(n_years=61):
    path = Path(os.environ["NXTRADE_SHARED"], "data/trade/dots_1960_2020.csv.gz")
    flows = nt.read_flows(path, years=range(2021 - n_years, 2021))
    with nt.batches(n_jobs=1):
        ours, _ = best(partial(trade_years, flows, TradeChoices()))
        theirs, _ = best(partial(with_networkx, flows))
        header(f"{n_years} years, one core", "nxtrade", "pandas and networkx", "Ratio")
        row("A network a year", duration(ours), duration(theirs), f"{theirs / ours:.1f}")

        null_study.run(flows[flows.year == 2020], samples=39)  # compiles
        for name, samples in ("The study, expected values", 0), ("The study with ranges", None):
            seconds, _ = timed(partial(null_study.run, flows, samples=samples, seed=0))
            row(name, duration(seconds), "", "")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
