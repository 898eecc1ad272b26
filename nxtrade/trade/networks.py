"""From a table of flows to the network of one year."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.network import Network
from nxtrade.network.arrays import smallest_in_share
from nxtrade.trade import states, tables
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.coverage import (
    Coverage,
    unknown_note,
    with_disputes,
    with_unlisted_pairs,
    with_unreported_pairs,
)
from nxtrade.trade.states import merge_note
from nxtrade.trade.tables import Arcs

_KEEP_ALL = "--all-countries (reporters_only=False in Python) keeps the others."


@dataclass(frozen=True)
class TradeYear:
    """One year's network, with how it was made.

    Attributes:
        choices: Resolved, so `reporters_only` is True or False.
        coverage: Who reports in that year, under the network's names.
        folded: The states that were listed beside their heir, with the name that both got.
        notes: What was read, folded and left out, in words.
        left_out: For each country of the table that is no node, why, and how to keep it.
    """

    year: Any
    network: Network
    choices: TradeChoices
    coverage: Coverage
    folded: Mapping[Hashable, Hashable]
    notes: list[str]
    left_out: Mapping[Hashable, str]

    def to_graph(self) -> nx.Graph:
        """The graph that `trade_network` gives."""
        G = self.network.to_graph()
        G.graph.update(self.choices.keywords, year=self.year, notes=list(self.notes))
        return G


def trade_network(
    flows: pd.DataFrame,
    year: int | None = None,
    product: Any = None,
    directed: bool = True,
    share: float | None = None,
    *,
    mirror: str | None = None,
    min_value: float | None = None,
    countries: Iterable[Hashable] | None = None,
    reporters_only: bool | None = None,
    rescale: bool = False,
    as_reported: bool = False,
    merge: Mapping[Hashable, Hashable] | None = None,
) -> nx.Graph:
    """The trade network of one year, with an arc from each exporter to each of its importers.

    A dissolved state that is listed beside its heir is one node with it, and keeps the larger
    of their flows with each partner. Pairs that no report covers are unknown: the graph carries
    them, and null models and tests leave them out. So are the pairs without a row, in a table
    that writes 0 for at least 5% of the pairs.

    Args:
        flows: The result of `read_flows`, or any table with the columns `exporter`, `importer`
            and `value`, and perhaps `year` and `product`. One with totals beside their parts
            goes through `read_flows` first.
        year: Needed if the table holds several.
        product: A code, or a list of codes to add up; by default all. A chapter covers its
            headings.
        directed: If False, a link weighs the mean of its two flows.
        share: Keep the largest flows that make up this share of trade, such as 0.9, and the
            countries that they link.
        mirror: Which of a flow's two reports to use: only the "importer"'s, only the
            "exporter"'s, their "mean" or their "max". By default the column `value`: the
            importer's report, and the exporter's where the importer gives none.
        min_value: Leave out pairs whose flow, summed over the products, is smaller.
        countries: Keep only these. Those without a link stay as nodes, unless `share` is given.
        reporters_only: Keep only countries that report their trade. By default this is done if
            several do, and yet in over a tenth of the pairs neither of the two reports.
        rescale: Divide the weights by the year's total, of the chosen products and countries.
        as_reported: Fold no state, and count unknown pairs as not trading, as the papers do.
        merge: New names for countries, such as `{"BEL": "BLX", "LUX": "BLX"}`. Those with one
            name add their flows, and the trade among them drops out.

    Returns:
        A graph with the attribute "weight". `G.graph` records every choice and, under "notes",
        says what was read and left out. A link whose two reports differ a hundredfold has the
        other report, in the table's unit, as its attribute "disputed".

    See Also:
        `read_flows`, `export_network`, `changes`.

    Examples:
        >>> flows = pd.DataFrame({"exporter": [*"AAB"], "importer": [*"BCC"], "value": [9, 1, 5]})
        >>> list(trade_network(flows, share=0.9).edges(data="weight"))
        [('A', 'B', 9.0), ('B', 'C', 5.0)]
    """
    choices = TradeChoices.of(
        product=product,
        directed=directed,
        share=share,
        mirror=mirror,
        min_value=min_value,
        countries=countries,
        reporters_only=reporters_only,
        rescale=rescale,
        as_reported=as_reported,
        merge=merge,
    )
    rows, year = tables.of_year(flows, year)
    return trade_year(rows, choices.resolved(flows, year)).to_graph()


def trade_year(flows: pd.DataFrame, choices: TradeChoices, year: Any = None) -> TradeYear:
    """One year's network, by choices that were resolved for the table."""
    rows, year = tables.of_year(flows, year)
    all_rows = rows = tables.without_totals(rows)
    notes, coverage = list(rows.attrs.get("notes", [])), Coverage.of(rows)
    rows = tables.of_product(rows, choices.product)
    figures = tables.values(rows, choices.mirror)
    arcs = Arcs.of(rows, figures)

    folded, merged = renaming(coverage, choices, year)
    arcs, coverage = _fold(arcs, folded, notes), coverage.renamed(folded)
    names = folded
    if choices.merge:
        arcs, coverage = arcs.renamed(merged), coverage.renamed(merged)
        names = merged | {old: merged.get(new, new) for old, new in folded.items()}
        notes.append(merge_note(choices.merge))

    wanted = kept = _wanted(coverage, choices, notes)
    if choices.reporters_only:
        kept = _reporters_alone(coverage, wanted, notes)
    if kept is not None:
        arcs = arcs.among(kept)
    total = arcs.values.sum()
    arcs = _largest(arcs, choices, notes)
    if choices.countries is None or choices.share is not None:
        arcs = arcs.linked()

    network = Network.from_arcs(arcs.sources, arcs.targets, arcs.nodes, arcs.values)
    network = with_unreported_pairs(network, coverage, choices.mirror, choices.as_reported, notes)
    if not choices.as_reported:
        network = with_unlisted_pairs(network, all_rows, names, notes)
    network = with_disputes(network, rows, figures, names, notes)
    if not choices.directed:
        network = network.to_undirected()
    if choices.rescale:
        network = replace(network, weights=network.weights / total)
    left_out = {
        country: _why_left_out(country, wanted, kept, choices)
        for country in coverage.countries.difference(network.nodes)
    }
    for old, new in folded.items():
        left_out[old] = f"It is folded into {new}. --as-reported keeps it apart."
    return TradeYear(year, network, choices, coverage, folded, notes, left_out)


def renaming(coverage: Coverage, choices: TradeChoices, year: Any) -> tuple[dict, dict]:
    """The new names of the states that are folded, and of the countries that are then merged."""
    folded = {} if choices.as_reported else states.folds(coverage.countries, year)
    merge = dict(choices.merge or {})
    return folded, {folded.get(old, old): new for old, new in merge.items()} | merge


def _why_left_out(
    country: Hashable, wanted: list | None, kept: list | None, choices: TradeChoices
) -> str:
    if wanted is not None and country not in wanted:
        return "It is not among the chosen countries. Add it to --countries."
    if kept is not None and country not in kept:
        return f"It does not report its trade, so only the reporters were kept. {_KEEP_ALL}"
    if choices.share is not None or choices.min_value is not None:
        return "None of its flows is large enough. Raise --share, or lower --min-value."
    return "It has no flow of the chosen products, in the chosen reports."


def _fold(arcs: Arcs, names: Mapping[Hashable, Hashable], notes: list[str]) -> Arcs:
    if not (names := {old: new for old, new in names.items() if old in arcs.nodes}):
        return arcs
    folded, note = arcs.renamed(names, np.maximum), states.fold_note(names)
    if (twice := arcs.values.sum() - folded.values.sum()) > 1e-6 * arcs.values.sum():
        note += f" That leaves out {100 * twice / arcs.values.sum():.2g}% of the value."
    notes.append(note)
    return folded


def _wanted(coverage: Coverage, choices: TradeChoices, notes: list[str]) -> list[Hashable] | None:
    """The countries asked for, under that year's names."""
    if choices.countries is None:
        return None
    names = {} if choices.as_reported else states.namesakes(choices.countries, coverage.countries)
    wanted = [names.get(country, country) for country in choices.countries]
    absent = [country for country in wanted if country not in coverage.countries]
    if len(absent) == len(wanted):
        raise InputError(
            f"None of the countries asked for ({some(wanted)}) is in the table, "
            f"which has {some(tables.in_order(coverage.countries))}."
        )
    if absent:
        notes.append(f"Asked for, but without any flow: {some(absent, 10)}.")
    return wanted


def _reporters_alone(
    coverage: Coverage, wanted: list[Hashable] | None, notes: list[str]
) -> list[Hashable]:
    if not coverage.reporters:
        raise InputError("The table does not say who reported, so it has no reporters to keep.")
    countries = coverage.countries if wanted is None else set(wanted)
    kept = tables.in_order(coverage.reporters & countries)
    if len(kept) < 2:
        raise InputError(
            f"A network of reporters needs more reporters than {some(kept) or 'none'}, so "
            f"download the partners' reports too; or {_KEEP_ALL}"
        )
    silent, pairs = coverage.silent_pairs(wanted)
    fact = unknown_note(len(kept), len(countries), silent / pairs)
    notes.insert(0, f"{fact} This is the network of the reporters alone; {_KEEP_ALL}")
    return kept


def _largest(arcs: Arcs, choices: TradeChoices, notes: list[str]) -> Arcs:
    if choices.min_value is not None:
        large = arcs.values >= choices.min_value
        notes.append(
            f"Left out {count(int(np.sum(~large)), 'flow')} below {choices.min_value:,.12g}."
        )
        arcs = arcs.keeping(large)
    if choices.share is not None:
        large = arcs.values >= smallest_in_share(arcs.values, choices.share)
        notes.append(
            f"Kept the largest {large.sum():,} of {count(len(large), 'flow')}, "
            f"which make up {100 * choices.share:g}% of the value."
        )
        arcs = arcs.keeping(large)
    return arcs
