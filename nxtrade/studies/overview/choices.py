"""How the headline figures move with the choices that make a network of flows."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nxtrade.errors import InputError, UnsupportedError
from nxtrade.network import Network
from nxtrade.studies.overview.data import links_of
from nxtrade.studies.overview.degrees import in_brief
from nxtrade.studies.overview.roles import positions_in
from nxtrade.studies.overview.subject import Subject
from nxtrade.trade.networks import trade_year

LEADING = 5


class Choices(NamedTuple):
    """The figures under other choices.

    Attributes:
        changed: Each choice that was changed, with its new value. The first is the report's own.
        table: For each, the `countries`, the `links` and the figures of `in_brief`.
        brokers: For each, the five main brokers.
    """

    changed: list[tuple[str, Any]]
    table: pd.DataFrame
    brokers: list[list[Any]]


def applies(subject: Subject) -> bool:
    return subject.trade and subject.testable


def study(subject: Subject) -> Choices:
    """A choice that the table cannot serve, or that changes nothing, is left out."""
    networks: dict[tuple[str, Any], Network] = {("none", None): subject.network}
    for choice, value in _alternatives(subject):
        with suppress(InputError):  # the table has no such reports
            other = trade_year(subject.last_flows, replace(subject.choices, **{choice: value}))
            if other.network.n_links and _size(other.network) not in map(_size, networks.values()):
                networks[choice, value] = other.network
    if len(networks) == 1:
        raise UnsupportedError("No other report or minimum value changes the network.")
    rows, brokers = [], []
    for (choice, value), network in networks.items():
        sizes = {"countries": network.n_nodes, "links": network.n_links}
        rows.append({"choice": choice, "value": value, **sizes, **in_brief(network)})
        counts = positions_in(subject.backbone_of(network))["broker"]
        brokers.append(list(counts.index[counts > 0][:LEADING]))
    return Choices(list(networks), pd.DataFrame(rows), brokers)


def _size(network: Network) -> tuple[int, int]:
    return network.n_links, network.n_pairs


def _alternatives(subject: Subject) -> list[tuple[str, Any]]:
    choices = subject.choices
    # Round figures that drop about a tenth and a half of the links, whatever the unit.
    values = np.quantile(links_of(subject.yearly[subject.year].network)["weight"], [0.1, 0.5])
    return [
        *(("mirror", side) for side in (None, "importer", "exporter")),
        *(("min_value", least) for least in (0, *(10.0 ** round(math.log10(v)) for v in values))),
        ("reporters_only", not choices.reporters_only),
        ("as_reported", not choices.as_reported),
    ]
