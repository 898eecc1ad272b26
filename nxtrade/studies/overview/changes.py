"""How far each year lies from the one before, and the last from the first."""

import math
from collections.abc import Hashable
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade.network import Network
from nxtrade.registry import defaults
from nxtrade.registry.options import declared
from nxtrade.studies import yearly_change
from nxtrade.studies.null_study.left_out import all_that_work
from nxtrade.studies.overview.subject import Subject


class Changes(NamedTuple):
    """The distances between years.

    Attributes:
        yearly: Each year against the one before.
        overall: The last year against the first, by the distance of flows.
        support: How many distances back each year.
        standing_out: The years that survive a change of distance, in order.
        focus: For the distances of flows and of links, each focus's own by year.
    """

    yearly: yearly_change.Changes
    overall: yearly_change.Changes
    support: pd.DataFrame
    standing_out: list[Any]
    focus: dict[str, pd.DataFrame]


def applies(subject: Subject) -> bool:
    return len(subject.years) > 1


def study(subject: Subject) -> Changes:
    assert subject.flows is not None
    flows, keywords = subject.flows, subject.choices.keywords
    structural = defaults.method("distance", subject.network)
    added = [each.name for each in subject.added(registry.distances)]

    def by(names: list[str]) -> yearly_change.Changes:
        taken = {key for name in names for key in declared(registry.distances.entry(name))}
        options = {key: value for key, value in subject.given.items() if key in taken}
        return yearly_change.study(flows, names, **keywords, **options)

    names = [defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE, structural, *added]
    yearly = all_that_work("distance", list(dict.fromkeys(names)), by)
    ends = flows[flows["year"].isin([subject.years[0], subject.year])]
    overall = yearly_change.study(ends, [defaults.FLOW_DISTANCE], **keywords)
    support = yearly_change.support(yearly.years)

    networks = [each.network for each in subject.yearly.values()]
    moved = {
        name: pd.DataFrame(
            {
                node: [_moved(node, name, *two) for two in pairwise(networks)]
                for node in subject.focus
            },
            subject.years[1:],
        )
        for name in (defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE)
    }
    standing_out = sorted(support.index[support["survives"]])
    return Changes(yearly, overall, support, standing_out, moved)


def _moved(node: Hashable, distance: str, before: Network, after: Network) -> float:
    """The distance between one country's own flows."""
    own = []
    for network in before, after:
        sources, targets = network.arcs()
        is_node = network.index.isin([node])
        own.append(network.keeping(is_node[sources] | is_node[targets]))
    if not all(each.n_links for each in own):
        return math.nan
    return nt.distance(own[0], own[1], distance)
