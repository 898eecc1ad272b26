"""Core, brokers and periphery: the three positions in a triangle with a tail."""

from collections.abc import Mapping
from itertools import combinations_with_replacement

import pandas as pd

from nxtrade import catalogue

Positions = Mapping[str, tuple[int, ...]]

DIRECTED: Positions = {
    "core": catalogue.CORE,
    "export broker": catalogue.EXPORT_BROKER,
    "import broker": catalogue.IMPORT_BROKER,
    "peripheral importer": catalogue.IMPORT_PERIPHERY,
    "peripheral exporter": catalogue.EXPORT_PERIPHERY,
}
UNDIRECTED: Positions = {"core": (10,), "broker": (11,), "periphery": (9,)}
_BEYOND_TRADE = (
    "core",
    "sending broker",
    "receiving broker",
    "peripheral target",
    "peripheral source",
)


def positions_among(orbits: pd.Index, trade: bool = True, directed: bool = True) -> Positions:
    """The positions whose orbits a table has; none at size 3, or in another numbering.

    With `trade=False`, the names do not speak of exports and imports.
    """
    if not directed:
        positions = UNDIRECTED
    elif trade:
        positions = DIRECTED
    else:
        positions = dict(zip(_BEYOND_TRADE, DIRECTED.values(), strict=True))
    if orbits.name in ("mutual_orbit", "edge_orbit"):
        return {}
    needed = {orbit for own in positions.values() for orbit in own}
    return positions if needed <= set(orbits) else {}


def position_counts(
    degrees: pd.DataFrame, trade: bool = True, directed: bool = True
) -> pd.DataFrame:
    """Each row's count at each position, from observed or expected graphlet degrees.

    Examples:
        >>> import networkx as nx, nxtrade as nt
        >>> degrees = nt.graphlet_degrees(nx.Graph(["ab", "bc", "ca", "cd"]))
        >>> position_counts(degrees, directed=False)
              core  broker  periphery
        node
        a        1       0          0
        b        1       0          0
        c        0       1          0
        d        0       0          1
    """
    positions = positions_among(degrees.columns, trade, directed).items()
    return pd.DataFrame({name: degrees[list(orbits)].sum(axis=1) for name, orbits in positions})


def broker_counts(degrees: pd.DataFrame, directed: bool = True) -> pd.Series:
    """Each row's count at all broker orbits together."""
    return position_counts(degrees, directed=directed).filter(like="broker").sum(axis=1)


def position_correlations(
    correlations: pd.DataFrame, trade: bool = True, directed: bool = True
) -> pd.DataFrame:
    """The mean correlation between distinct orbits of each two positions."""
    positions = positions_among(correlations.columns, trade, directed)
    means = pd.DataFrame(index=list(positions), columns=list(positions), dtype=float)
    for first, second in combinations_with_replacement(positions, 2):
        pairs = [(a, b) for a in positions[first] for b in positions[second] if a != b]
        mean = pd.Series([correlations.at[pair] for pair in pairs], dtype=float).mean()
        means.at[first, second] = means.at[second, first] = mean
    return means.rename_axis("position")
