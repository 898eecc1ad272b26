"""Is a two-mode network more nested than its degrees make it?"""

from functools import partial
from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import is_substantial
from nxtrade.network import Network
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData
from nxtrade.report.images import Panel
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot.networks import sorted_matrix
from nxtrade.report.wording import TEST_HEADINGS, Part, Verdict, Wording, with_headings
from nxtrade.report.words import capital, number

TITLE = "Nestedness"
_MOST_PRODUCTS_NAMED = 20


class Nestedness(NamedTuple):
    """The one row of `compare`, the verdict on it, and one of the random networks."""

    test: pd.DataFrame
    verdict: Verdict
    example: Network


def applies(data: ReportData) -> bool:
    return data.network.two_mode and data.testable


def compute(data: ReportData) -> Nestedness:
    ensemble = nt.fit(data.network.to_undirected(), weight=None)
    test = nt.compare(ensemble.network, ensemble, defaults.NESTEDNESS, data.n_samples, data.seed)
    observed, mean, p = test.iloc[0][["observed", "mean", "p"]]
    verdict = Verdict(p, bool(is_substantial(observed, mean, "share")), data.enough_samples)
    example = Network.from_graph(ensemble.sample(data.seed, exact=True), None)
    return Nestedness(test.droplevel("node"), verdict, example)


def describe(result: Nestedness, wording: Wording) -> list[Part]:
    observed, mean = result.test.iloc[0][["observed", "mean"]]
    if wording.data.exports:
        meaning = "the tendency of countries to export what more diversified ones do"
    else:
        meaning = "the tendency of small neighbourhoods to lie within larger ones"
    said = (
        f"nestedness, or {meaning}, is {number(observed, 3)} on a scale from 0 to 1. Random "
        f"networks with the same degrees have {number(mean, 3)}."
    )
    said += result.verdict.on_degrees(f"It is clearly {'higher' if observed > mean else 'lower'}")
    lead = wording.dated(said)
    caption = "The network, and then a random one with exactly the same degrees."
    shown = with_headings(result.test, TEST_HEADINGS).rename_axis(None)
    blocks: list[Block] = [
        Figure(
            caption,
            [matrix(each, wording) for each in (wording.data.network, result.example)],
            (5.2, 4.4),
        ),
        Table("nestedness", "Nestedness against random networks.", result.test, shown),
    ]
    holds = "nestedness" in wording.confirmed or not result.verdict.departs
    methods = (
        f"Nestedness is NODF (Almeida-Neto et al. 2008), tested against "
        f"{wording.data.n_samples:,} random networks with exactly the observed degrees."
    )
    return [Part(TITLE, lead, blocks, lead if holds else "", methods, ["almeida"])]


def matrix(network: Network, wording: Wording) -> Panel:
    """The sorted matrix, with names and the focus."""
    sides = [capital(side) for side in wording.sides]
    labels = {node: wording.names(node) for node in network.nodes}
    if wording.data.exports and network.sides.sum() > _MOST_PRODUCTS_NAMED:
        labels = {node: labels[node] for node in network.index[network.sides == 0]}
        labels |= {node: wording.names(node) for node in wording.data.focus}
    return partial(sorted_matrix, network, names=sides, labels=labels, focus=wording.data.focus)
