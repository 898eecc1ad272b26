"""Core, brokers and periphery: the position that each node takes in triangles with a tail."""

from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.errors import UnsupportedError
from nxtrade.graphlets.positions import position_counts
from nxtrade.network import Network
from nxtrade.studies.overview.subject import Subject

# With direction, a position has several columns, such as "peripheral importer".
_PARTS = {"core": "core", "broker": "broker", "periphery": "peripher"}


class Roles(NamedTuple):
    """Each node's positions.

    Attributes:
        positions: The result of `positions_in` for the backbone.
        orbits: All the orbit counts, in the same order.
        by_year: For several years, each country's `broker_share`, by year and country.
    """

    positions: pd.DataFrame
    orbits: pd.DataFrame
    by_year: pd.DataFrame | None


def applies(subject: Subject) -> bool:
    return not subject.network.two_mode


def study(subject: Subject) -> Roles:
    positions = positions_in(subject.backbone)
    if positions["role"].isna().all():
        raise UnsupportedError("No triangle has a tail, so no node is a broker.")
    by_year = None
    if len(subject.years) > 1:
        shares = {
            year: positions_in(subject.backbone_of(each.network))["broker_share"]
            for year, each in subject.yearly.items()
        }
        by_year = pd.DataFrame(shares).fillna(0).T.rename_axis("year")
    return Roles(positions, nt.graphlet_degrees(subject.backbone).loc[positions.index], by_year)


def positions_in(network: Network) -> pd.DataFrame:
    """By node, the main brokers first: its count at each position, its `broker_share` and `role`.

    The role is the position of which the node has the largest share, or none if it has no count.
    """
    counts = position_counts(nt.graphlet_degrees(network), directed=bool(network.directed))
    table = pd.DataFrame(
        {role: counts.filter(like=part).sum(axis=1) for role, part in _PARTS.items()}
    )
    shares = (table / table.sum()).fillna(0)
    table["broker_share"] = shares["broker"]
    table["role"] = shares.idxmax(axis=1).where(shares.any(axis=1))
    return table.sort_values("broker", ascending=False, kind="stable")
