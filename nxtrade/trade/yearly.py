"""One network for each year of a flow table, all made by the same choices."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from nxtrade.network import Network
from nxtrade.trade import states
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.networks import TradeYear, trade_year
from nxtrade.trade.tables import by_year as by_year
from nxtrade.trade.tables import countries_in as countries_in


def trade_years(
    flows: pd.DataFrame, choices: TradeChoices, follow_heirs: bool = True
) -> dict[Any, TradeYear]:
    """Each year's network, in order. A table without years has one, under None.

    With `follow_heirs`, and unless the flows are taken as reported, a state has its last name in
    every year, so that the Soviet Union of 1985 and Russia in 2010 are one node.
    """
    choices = choices.resolved(flows)
    years = {year: trade_year(rows, choices) for year, rows in by_year(flows).items()}
    if choices.as_reported or not follow_heirs:
        return years
    names = states.last_names(each.coverage.countries for each in years.values())
    return {year: _renamed(each, names) for year, each in years.items()}


def yearly_networks(tables: dict[int, pd.DataFrame], **choices: Any) -> dict[int, Network]:
    """The network of each of `by_year`'s tables. The choices are those of `trade_network`."""
    years = trade_years(pd.concat(tables.values()), TradeChoices.of(**choices))
    return {year: each.network for year, each in years.items()}


def _renamed(year: TradeYear, names: Mapping[Hashable, Hashable]) -> TradeYear:
    nodes = [names.get(node, node) for node in year.network.nodes]
    said = [f"{old} is called {new}" for old, new in names.items() if old in year.network.nodes]
    notes = [f"To follow each state through the years, {', '.join(said)}."] if said else []
    return replace(
        year,
        network=replace(year.network, nodes=nodes),
        coverage=year.coverage.renamed(names),
        notes=[*year.notes, *notes],
    )
