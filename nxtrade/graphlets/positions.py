"""Core, brokers and periphery: the three positions in a triangle with a tail."""

from collections.abc import Mapping

import pandas as pd

from nxtrade import catalogue

Positions = Mapping[str, tuple[int, ...]]

DIRECTED = {"core": catalogue.CORE, "broker": catalogue.BROKER, "periphery": catalogue.PERIPHERY}
UNDIRECTED: Positions = {"core": (10,), "broker": (11,), "periphery": (9,)}
ORBITS = [*catalogue.CORE, *catalogue.BROKER, *catalogue.PERIPHERY]  # of a directed graph

# By the direction of the tail: the orbits, their name in trade, and that in other networks.
_BY_DIRECTION = (
    (catalogue.CORE, "core", "core"),
    (catalogue.EXPORT_BROKER, "export broker", "sending broker"),
    (catalogue.IMPORT_BROKER, "import broker", "receiving broker"),
    (catalogue.IMPORT_PERIPHERY, "peripheral importer", "peripheral target"),
    (catalogue.EXPORT_PERIPHERY, "peripheral exporter", "peripheral source"),
)


def positions_among(orbits: pd.Index, trade: bool = True, directed: bool = True) -> Positions:
    """The positions whose orbits a table has; none at size 3, or in another numbering.

    With `trade=False`, the names do not speak of exports and imports.
    """
    by_direction = {in_trade if trade else other: own for own, in_trade, other in _BY_DIRECTION}
    positions = by_direction if directed else UNDIRECTED
    if orbits.name in ("mutual_orbit", "edge_orbit"):
        return {}
    needed = {orbit for own in positions.values() for orbit in own}
    return positions if needed <= set(orbits) else {}


def position_counts(degrees: pd.DataFrame, directed: bool = True) -> pd.DataFrame:
    """Each row's count in the `core`, as a `broker` and in the `periphery`, from its orbit counts.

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
    positions = (DIRECTED if directed else UNDIRECTED).items()
    return pd.DataFrame({name: degrees[list(orbits)].sum(axis=1) for name, orbits in positions})
