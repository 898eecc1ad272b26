"""The section on nestedness."""

from functools import partial

from nxtrade._utils.significance import LEVEL
from nxtrade.network import Network
from nxtrade.report.images import Panel
from nxtrade.report.overview.subject import TEST_HEADINGS, Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot.two_mode import sorted_matrix
from nxtrade.report.words import capital, number
from nxtrade.studies.overview.nestedness import Nestedness

TITLE = "Nestedness"
_MOST_PRODUCTS_NAMED = 20


def parts(found: Nestedness, voice: Voice) -> list[Part]:
    observed, mean = found.test.iloc[0][["observed", "mean"]]
    if voice.subject.exports:
        meaning = "the tendency of countries to export what more diversified ones do"
    else:
        meaning = "the tendency of small neighbourhoods to lie within larger ones"
    if found.evidence < LEVEL:
        verdict = f"That is {'more' if observed > mean else 'less'} than degrees alone give"
    elif voice.subject.enough_samples:
        verdict = "Degrees alone give about as much"
    else:
        verdict = "The samples are too few for a test"
    lead = voice.dated(
        f"nestedness, or {meaning}, is {number(observed, 3)} on a scale from 0 to 1. {verdict}: "
        f"random networks with the same degrees have {number(mean, 3)}."
    )
    caption = "A random network with exactly the same degrees, sorted as in the first figure."
    shown = headed(found.test, TEST_HEADINGS).rename_axis(None)
    blocks: list[Block] = [
        Figure(caption, [matrix(found.example, voice)], (7, 4.4)),
        Table("nestedness", "Nestedness against random networks.", found.test, shown),
    ]
    holds = "nestedness" in voice.headlines.firm or found.evidence >= LEVEL
    methods = (
        f"Nestedness is NODF (Almeida-Neto et al. 2008), tested against "
        f"{voice.subject.n_samples:,} random networks with exactly the observed degrees."
    )
    return [Part(Section(TITLE, blocks, [lead]), [lead] if holds else [], methods, ["almeida"])]


def matrix(network: Network, voice: Voice) -> Panel:
    """The sorted matrix, with names and the focus."""
    sides = [capital(side) for side in voice.sides]
    labels = {node: voice.names(node) for node in network.nodes}
    if voice.subject.exports and network.sides.sum() > _MOST_PRODUCTS_NAMED:
        labels = {node: labels[node] for node in network.index[network.sides == 0]}
        labels |= {node: voice.names(node) for node in voice.subject.focus}
    return partial(sorted_matrix, network, names=sides, labels=labels, focus=voice.subject.focus)
