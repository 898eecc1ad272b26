"""The networks of a flow table, and the countries that all its years share."""

from collections import Counter
from collections.abc import Container, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nxtrade.errors import InputError
from nxtrade.network import Network
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.networks import TradeYear
from nxtrade.trade.yearly import notes_on, trade_years


@dataclass(frozen=True, repr=False)
class Panel:
    """The countries that are present in every year.

    Attributes:
        countries: Those kept.
        dropped: For each of the others, the years in which it is present, and the share of all
            years' trade that it exports or imports.
        share_dropped: The share of all years' trade that has a dropped country at either end.
        networks: Each year's network among the countries kept.
        notes: What was read, folded and left out.
    """

    countries: list[Hashable]
    dropped: pd.DataFrame
    share_dropped: float
    networks: dict[Any, Network]
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return (
            f"<Panel: {len(self.countries):,} countries in {len(self.networks)} years, without "
            f"{len(self.dropped):,} others and {self.share_dropped:.1%} of trade>"
        )


def balanced_panel(
    flows: pd.DataFrame, merge: Mapping[Any, Any] | None = None, **choices: Any
) -> Panel:
    """Keep the countries that trade in every year of the table, and say whom that drops.

    A dissolved state counts as its heir, unless `as_reported=True`.

    Args:
        flows: The result of `read_flows`.
        merge: New names for countries, such as `{"BEL": "BLX", "LUX": "BLX"}`.
        **choices: Keywords of `trade_network`, such as `mirror=` or `product=`.

    Returns:
        A `Panel`: each year's network among those countries, and what the others account for.

    See Also:
        `trade_network`, `changes`.

    Examples:
        >>> import nxtrade as nt
        >>> balanced_panel(nt.simulated_world().flows)
        <Panel: 60 countries in 20 years, without 0 others and 0.0% of trade>
    """
    return panel_of(trade_years(flows, TradeChoices.of(merge=merge, **choices)))


def panel_of(yearly: Mapping[Any, TradeYear]) -> Panel:
    """The balanced panel of these years."""
    networks = {year: each.network for year, each in yearly.items()}
    years = Counter(node for each in networks.values() for node in each.nodes)
    kept = [node for node in next(iter(networks.values())).nodes if years[node] == len(networks)]
    if len(kept) < 3:
        raise InputError(
            f"Only {len(kept)} of {len(years)} countries are present in every year, too few for a "
            "balanced panel. Choose fewer years, or merge countries that changed their name."
        )
    balanced = {year: among(network, set(kept)) for year, network in networks.items()}
    total = sum(network.total_weight for network in networks.values())
    trade = pd.concat(map(_trade, networks.values())).groupby(level=0, sort=False).sum()
    dropped = pd.DataFrame({"years": trade.index.map(years), "share_of_trade": trade / total})
    return Panel(
        kept,
        dropped.drop(kept).sort_values("share_of_trade", ascending=False).rename_axis("country"),
        max(0.0, 1 - sum(network.total_weight for network in balanced.values()) / total),
        balanced,
        notes_on(yearly),
    )


def among(network: Network, wanted: Container[Hashable]) -> Network:
    """The wanted nodes, in the network's order, and the links between them."""
    return network.among([at for at, node in enumerate(network.nodes) if node in wanted])


def _trade(network: Network) -> pd.Series:
    matrix = network.to_matrix(weighted=True)
    imports = matrix.sum(axis=0) if network.directed else 0
    return pd.Series(matrix.sum(axis=1) + imports, network.index)
