"""Single nodes: their partners, surprising links, role and likes, now and through the years."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.kit import ratio
from nxtrade.network import Network
from nxtrade.studies.overview.data import sizes_of
from nxtrade.studies.overview.links import given_the_link
from nxtrade.studies.overview.roles import positions_in
from nxtrade.studies.overview.subject import Subject

MOST_ALIKE = 10


class Profile(NamedTuple):
    """One node in one network.

    Attributes:
        rank: Its place by strength, from 1.
        share: Its share of all weight, at either end of a link.
        partners: By partner, the main first: the shares `out` and `in` of the node's weight, of
            `both` together, and the partner's `degree`.
        links: Its rows of `compare_links`, the most surprising first.
        role: Its role in the backbone, or None.
        alike: The similarity of other nodes' wiring to its own, the highest first.
    """

    rank: int
    share: float
    partners: pd.DataFrame
    links: pd.DataFrame
    role: str | None
    alike: pd.Series


Focus = dict[Hashable, dict[Any, Profile]]


def applies(subject: Subject) -> bool:
    return bool(subject.focus)


def study(subject: Subject) -> Focus:
    """By node, its profile in each year in which it is present."""
    networks = {year: each.network for year, each in subject.yearly.items()}
    found: Focus = {node: {} for node in subject.focus}
    for year, network in (networks | {subject.year: subject.network}).items():
        if not (present := [node for node in subject.focus if node in network.index]):
            continue
        backbone = subject.backbone_of(network) if subject.trade else network
        roles = {} if network.two_mode else positions_in(backbone)["role"].dropna()
        strength = sizes_of(network)["strength"]
        links = given_the_link(nt.compare_links(network, missing=0))
        for node in present:
            at = network.nodes.index(node)
            own = np.any([links.index.isin([node], level) for level in (0, 1)], axis=0)
            found[node][year] = Profile(
                int((strength > strength.iloc[at]).sum()) + 1,
                strength.iloc[at] / strength.sum(),
                _partners(network, at),
                links[own],
                roles.get(node),
                _alike(backbone if node in backbone.index else network, node),
            )
    return found


def _partners(network: Network, at: int) -> pd.DataFrame:
    matrix = network.to_matrix(network.weighted)
    out, into = matrix[[at]].toarray()[0], matrix[:, [at]].toarray()[:, 0]
    weights = {"out": out, "in": into, "both": out + into}
    shares = {name: ratio(each, each.sum()) for name, each in weights.items()}
    table = pd.DataFrame(shares, network.index.rename("partner"))
    table = table.assign(degree=sizes_of(network)["degree"].to_numpy())[out + into > 0]
    return table.sort_values(["both", "degree"], ascending=False, kind="stable")


def _alike(network: Network, node: Hashable) -> pd.Series:
    """By orbit counts or, in a two-mode network, by the share of neighbours in common."""
    at = network.nodes.index(node)
    if network.two_mode:
        matrix = network.to_undirected().to_matrix().astype(float)
        shared, degrees = matrix @ matrix[[at]].toarray()[0], matrix.sum(axis=1)
        similarity = ratio(shared, degrees + degrees[at] - shared)
    else:
        both_ways = network if network.directed else replace(network, directed=True)
        similarity = nt.dgdvs(both_ways, nodes=[node]).to_numpy()[0]
    others = (similarity > 0) & (np.arange(network.n_nodes) != at)
    alike = pd.Series(similarity, network.index.rename("node"), name="similarity")[others]
    return alike.nlargest(MOST_ALIKE)
