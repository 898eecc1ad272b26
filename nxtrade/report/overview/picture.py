"""The picture of the first screen."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from nxtrade.report.overview import nestedness
from nxtrade.report.overview.subject import Voice
from nxtrade.report.page import Figure
from nxtrade.report.plot import network
from nxtrade.report.words import percent

_SHARE_ON_MAP = 0.9  # of the countries, which must have a known place


def figure(results: Mapping[str, Any], voice: Voice) -> Figure | None:
    """The backbone with its roles or, for a two-mode network, the sorted matrix."""
    subject = voice.subject
    if subject.network.two_mode and not subject.too_small:
        caption = "The links, with both sides sorted by their number of links."
        return Figure(caption, [nestedness.matrix(subject.network, voice)], (7.6, 4.8))
    if "picture" not in results:
        return None
    nodes, links, strongest = results["picture"]
    roles = results["roles"].positions["role"].reindex(nodes.index) if "roles" in results else None
    nodes = nodes.assign(role=roles, name=[voice.names(node) for node in nodes.index])
    if "lon" not in nodes and voice.names.countries:
        places = network.places_of_countries(nodes.index).set_axis(nodes.index).dropna()
        if len(places) >= _SHARE_ON_MAP * len(nodes):
            nodes = nodes.join(places, how="inner")

    when = "" if subject.year is None else f" of {subject.year}"
    if subject.trade:
        what = f"The backbone{when}: the largest flows, with {percent(subject.share)} of all value."
    elif len(nodes) < subject.network.n_nodes:
        what = f"The heart of the network{when}: {len(nodes):,} of its best-linked nodes."
    else:
        what = f"The network{when}."
    if "lon" not in nodes:
        links = strongest
        what += f" Only each {voice.node}'s two main links are drawn."
    links = links[links["source"].isin(nodes.index) & links["target"].isin(nodes.index)]
    if roles is not None:
        what += f" Brokers tie pairs of core {voice.nodes} to the periphery."
    draw = partial(network.network, nodes, links, land=not subject.simulated, focus=subject.focus)
    return Figure(what, [draw], (7.6, 4.3))
