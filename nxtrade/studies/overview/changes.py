"""How far each year lies from the one before, and the last from the first."""

import math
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
from nxtrade.studies.overview.data import own_links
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
    own = {node: [own_links(node, each) for each in networks] for node in subject.focus}
    moved = {
        name: pd.DataFrame({node: _steps(own[node], name) for node in own}, subject.years[1:])
        for name in (defaults.FLOW_DISTANCE, defaults.LINK_DISTANCE)
    }
    standing_out = sorted(support.index[support["survives"]])
    return Changes(yearly, overall, support, standing_out, moved)


def _steps(networks: list[Network], distance: str) -> list[float]:
    """From each network to the next; NaN if either has no link."""
    return [
        nt.distance(before, after, distance) if before.n_links and after.n_links else math.nan
        for before, after in pairwise(networks)
    ]
