"""The networks of a flow table, and the countries that all its years share."""

import warnings
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nxtrade._utils.phrases import some, span
from nxtrade.errors import InputError, NxtradeWarning, UnknownNameError
from nxtrade.network import Network
from nxtrade.trade.networks import years_of
from nxtrade.trade.subnetworks import among, network_of
from nxtrade.trade.yearly import by_year, yearly_networks

_ENDS = "exporter", "importer"


@dataclass(frozen=True, repr=False)
class Panel:
    """The countries that are present in every year.

    Attributes:
        countries: Those kept.
        dropped: For each of the others, the years in which it is present, and the share of all
            years' trade that it exports or imports.
        share_dropped: The share of all years' trade that has a dropped country at either end.
        networks: Each year's directed network among the countries kept.
    """

    countries: list[Hashable]
    dropped: pd.DataFrame
    share_dropped: float
    networks: dict[Any, Network]

    def __repr__(self) -> str:
        return (
            f"<Panel: {len(self.countries):,} countries in {len(self.networks)} years, without "
            f"{len(self.dropped):,} others and {self.share_dropped:.1%} of trade>"
        )


def merge_countries(flows: pd.DataFrame, merge: Mapping[Any, Any] | None) -> pd.DataFrame:
    """Rename countries, so that successor states count as one. Trade among them drops out.

    Examples:
        >>> flows = pd.DataFrame({"exporter": ["BEL", "LUX"], "importer": ["LUX", "FRA"]})
        >>> merge_countries(flows, {"BEL": "BLX", "LUX": "BLX"})
          exporter importer
        1      BLX      FRA
    """
    if not merge:
        return flows
    present = {*flows["exporter"].unique(), *flows["importer"].unique()}
    for country in merge.keys() - present:
        raise UnknownNameError.among(sorted(map(str, present)), country, "country")
    _warn_of_overlap(flows, merge)
    renamed = {country: merge.get(country, country) for country in present}
    merged = flows.assign(**{end: flows[end].astype(object).map(renamed) for end in _ENDS})
    merged = merged[merged["exporter"] != merged["importer"]]
    said = ", ".join(f"{old} into {new}" for old, new in merge.items())
    note = f"Merged {said}, and left out the trade within each merged country."
    merged.attrs["notes"] = [*flows.attrs.get("notes", []), note]
    return merged


def balanced_panel(
    flows: pd.DataFrame, merge: Mapping[Any, Any] | None = None, **choices: Any
) -> Panel:
    """Keep the countries that trade in every year of the table, and say whom that drops.

    Args:
        flows: The result of `read_flows`.
        merge: New names for countries, such as `{"BEL": "BLX", "LUX": "BLX"}`.
        **choices: Keywords of `trade_network`, such as `mirror=` or `product=`.

    Examples:
        >>> import nxtrade as nt
        >>> balanced_panel(nt.simulated_world().flows)
        <Panel: 60 countries in 20 years, without 0 others and 0.0% of trade>
    """
    networks = networks_by_year(merge_countries(flows, merge), **choices)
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
    )


def networks_by_year(flows: pd.DataFrame, **choices: Any) -> dict[Any, Network]:
    """Each year's directed network, with all its countries. A table without years has one."""
    if len(years := years_of(flows)) == 1:
        return {years[0]: network_of(flows, **choices)}
    return yearly_networks(by_year(flows), **choices)


def _warn_of_overlap(flows: pd.DataFrame, merge: Mapping[Hashable, Hashable]) -> None:
    """A union that the table lists beside its own parts may already hold their trade."""
    years = flows["year"] if "year" in flows else pd.Series(0, flows.index)
    for new in dict.fromkeys(name for name in merge.values() if name not in merge):
        parts = [old for old, into in merge.items() if into == new]
        whole, apart = ({*years[flows["exporter"].isin(each)]} for each in ([new], parts))
        if both := whole & apart:
            when = f" in {span(both)}" * (years_of(flows) != [None])
            message = (
                f"The table has {new} beside {some(parts)}{when}, and their flows were added. "
                f"If {new}'s already include theirs, drop one or the other first."
            )
            warnings.warn(message, NxtradeWarning, stacklevel=3)


def _trade(network: Network) -> pd.Series:
    matrix = network.to_matrix(weighted=True)
    return pd.Series(matrix.sum(axis=0) + matrix.sum(axis=1), network.index)
