"""From a table of flows to the network of one year."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade._utils.shares import smallest_in_share
from nxtrade.errors import InputError
from nxtrade.network import Array, Groups, Network
from nxtrade.trade import states, tables
from nxtrade.trade.arcs import Arcs
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.coverage import Coverage
from nxtrade.trade.merging import merge_note

_KEEP_ALL = "--all-countries (reporters_only=False in Python) keeps the others."
_LEAST_SHARE_OF_ZEROS = 0.05  # of all pairs; fewer may be slips, or small flows that were rounded
_DISPUTE_FACTOR = 100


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

    folded = {} if choices.as_reported else states.folds(coverage.countries, year)
    arcs, coverage = _fold(arcs, folded, notes), coverage.renamed(folded)
    names = folded
    if choices.merge:
        merged = {folded.get(old, old): new for old, new in choices.merge.items()}
        merged |= choices.merge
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
    network = _with_unknown_pairs(network, coverage, choices, notes)
    if not choices.as_reported:
        network = _without_unlisted_pairs(network, all_rows, names, notes)
    network = _with_disputes(network, rows, figures, names, notes)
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
    fact = _unknown_note(len(kept), len(countries), silent / pairs)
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


def _with_unknown_pairs(
    network: Network, coverage: Coverage, choices: TradeChoices, notes: list[str]
) -> Network:
    if (groups := coverage.groups(network.nodes, choices.mirror)) is None:
        return network
    sources, targets = network.arcs()
    groups.open[groups.of[sources], groups.of[targets]] = True  # a flow that names no reporter
    if not (unknown := network.n_pairs - groups.n_arcs):
        return network
    reporting = len(coverage.reporters.intersection(network.nodes))
    fact = _unknown_note(reporting, network.n_nodes, unknown / network.n_pairs)
    fate = "They count as not trading" if choices.as_reported else "Models and tests leave them out"
    notes.insert(0, f"{fact} {fate}.")
    return network if choices.as_reported else replace(network, groups=groups)


def _without_unlisted_pairs(
    network: Network, rows: pd.DataFrame, names: Mapping[Hashable, Hashable], notes: list[str]
) -> Network:
    """Where a table writes 0 for pairs that do not trade, a pair without a row is unknown."""
    figures = tables.values(rows, None)
    if figures.all():
        return network
    listed = Arcs.of(rows, np.ones(len(rows))).renamed(names)
    n = len(listed.nodes)
    zeros = len(listed.values) - len(Arcs.of(rows, figures).renamed(names).values)
    # `read_flows(products=)` leaves up to four rows of 0 a country, to show who reports.
    reporting = any(rows[name].notna().any() for name in tables.REPORTS.values() if name in rows)
    if zeros < max(_LEAST_SHARE_OF_ZEROS * n * (n - 1), 4 * n if reporting else 2):
        return network
    listed = listed.among(network.nodes)
    unlisted = ~np.eye(network.n_nodes, dtype=bool)
    unlisted[listed.sources, listed.targets] = False
    if not (absent := int(unlisted.sum())):
        return network
    notes.insert(
        0,
        f"The table lists {zeros:,} pairs with a flow of 0, so the {count(absent, 'pair')} without "
        "a row are unknown. Models and tests leave them out; --as-reported (as_reported=True in "
        "Python) counts them as not trading.",
    )
    everyone = np.arange(network.n_nodes)
    return network.closing(Groups.without_pairs(network.n_nodes, everyone, unlisted))


def _with_disputes(
    network: Network,
    rows: pd.DataFrame,
    figures: Array,
    names: Mapping[Hashable, Hashable],
    notes: list[str],
) -> Network:
    """Mark the links whose two reports, summed over the products, differ a hundredfold."""
    if not set(tables.REPORTS.values()) <= set(rows):
        return network
    reports = [tables.numbers(rows, name) for name in tables.REPORTS.values()]
    if not all(each.any() for each in reports):
        return network
    ends = Arcs.unsummed(rows, figures)
    pairs = ends.sources * len(ends.nodes) + ends.targets
    _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
    used, *sums = (np.bincount(pair, each) for each in (figures, *reports))
    low, high = np.sort(sums, axis=0)
    other = np.where(used**2 > low * high, low, high)  # the report that is further from the weight
    position = {node: at for at, node in enumerate(network.nodes)}
    moved = np.array([position.get(names.get(node, node), -1) for node in ends.nodes])
    sources, targets = moved[ends.sources[first]], moved[ends.targets[first]]
    at = np.flatnonzero(
        (low > 0) & (high >= _DISPUTE_FACTOR * low) & (sources >= 0) & (targets >= 0)
    )
    if not len(at):
        return network
    # After folding or merging, a pair's figure may be only a small part of its link.
    weights = network.to_matrix(weighted=True)[sources[at], targets[at]]
    marked = {
        (network.nodes[sources[each]], network.nodes[targets[each]]): float(other[each])
        for each in at[(weights > 0) & (weights < 2 * high[at])]
    }
    if not marked:
        return network
    notes.append(
        f"The exporter's and the importer's reports of {count(len(marked), 'flow')} differ "
        f"{_DISPUTE_FACTOR} times or more. Such a link is marked as disputed, and is never "
        "called surprising."
    )
    return replace(network, disputed=marked)


def _unknown_note(reporting: int, countries: int, unknown: float) -> str:
    verb, digits = "reports" if reporting == 1 else "report", 3 if 0 < unknown < 0.001 else 1
    return (
        f"{reporting:,} of the {countries:,} countries {verb} trade, and {unknown:.{digits}%} of "
        "the pairs are unknown, because no report covers them."
    )
