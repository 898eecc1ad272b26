"""One network for each year of a flow table, all made by the same choices."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from nxtrade.trade import states
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.networks import TradeYear, trade_year
from nxtrade.trade.tables import by_year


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
    return {year: _renamed(each, names) for year, each in years.items()} if names else years


def notes_on(years: Mapping[Any, TradeYear]) -> list[str]:
    """The notes of several years. Where they differ, the last year's stand for all."""
    *earlier, last = years.values()
    notes = [
        note if all(note in each.notes for each in earlier) else f"In {last.year}: {note}"
        for note in last.notes
    ]
    pairs = [pair for each in earlier for pair in each.folded.items()]
    if folded := {old: new for old, new in pairs if old not in last.folded}:
        notes.append(f"In earlier years: {states.fold_note(folded)}")
    return notes


def _renamed(year: TradeYear, names: Mapping[Hashable, Hashable]) -> TradeYear:
    nodes = [names.get(node, node) for node in year.network.nodes]
    disputed = {
        (names.get(source, source), names.get(target, target)): other
        for (source, target), other in (year.network.disputed or {}).items()
    }
    said = ", ".join(f"{old} as {new}" for old, new in names.items())
    return replace(
        year,
        network=replace(year.network, nodes=nodes, disputed=disputed or None),
        coverage=year.coverage.renamed(names),
        notes=[*year.notes, f"Each state has its last name in every year: {said}."],
    )
