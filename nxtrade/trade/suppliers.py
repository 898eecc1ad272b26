"""How far each importer depends on one supplier of a product."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError, caution, with_cautions
from nxtrade.network import label_index
from nxtrade.trade import states, tables
from nxtrade.trade.choices import MOST_UNKNOWN, TradeChoices
from nxtrade.trade.coverage import Countries, Coverage
from nxtrade.trade.networks import renaming
from nxtrade.trade.tables import Arcs


@with_cautions
def dependence(
    flows: pd.DataFrame,
    year: int | None = None,
    product: Any = None,
    *,
    mirror: str | None = None,
    as_reported: bool = False,
    merge: Mapping[Hashable, Hashable] | None = None,
) -> pd.DataFrame:
    """For each importer and product, the main supplier and the concentration of supply.

    A concentration is the Herfindahl–Hirschman index: the sum of the squared shares of the
    suppliers. It is 1 for one supplier, and 1/n for n equal ones. Concentrated imports are a habit
    if world supply is spread widely, and a chokepoint if it is concentrated too. This is a
    description, with no test. It cannot see what a country makes for itself, or re-exports.

    Args:
        flows: As in `trade_network`. Without products, all trade is one product, "total".
        year: Needed if the table holds several.
        product: A code or a list of codes; by default all. A chapter gives its headings.
        mirror: Which of a flow's two reports to use, as in `trade_network`.
        as_reported: Do not fold a dissolved state into its heir.
        merge: New names for countries that count as one, such as the members of a union.

    Returns:
        A table indexed by (importer, product): the value of the `imports`, their main `supplier`,
        its `share` of them and their `concentration`; and that supplier's `world_share` of all
        exports of the product, and their `world_concentration`. Importers are left out if the table
        shows only a few of their suppliers. The two last columns are NaN, with a caution, if it
        cannot show world supply. `attrs["notes"]` says what was read and left out.

    Raises:
        InputError: If the table holds only the exports of a few countries.

    See Also:
        `trade_network`, `export_network`.

    Examples:
        >>> rows = [("A", "X", 9), ("B", "X", 1), ("B", "Y", 8)]
        >>> flows = pd.DataFrame(rows, columns=["exporter", "importer", "value"])
        >>> dependence(flows).loc[("X", "total"), ["supplier", "share", "world_share"]].to_dict()
        {'supplier': 'A', 'share': 0.9, 'world_share': 0.5}
    """
    rows, year = tables.of_year(flows, year)
    choices = TradeChoices.of(product=product, mirror=mirror, as_reported=as_reported, merge=merge)
    if merge:
        states.check_merge(flows, merge, folded=not as_reported)
    rows = tables.without_totals(rows)
    notes, coverage = list(rows.attrs.get("notes", [])), _coverage(rows, mirror)
    folded, merged = renaming(coverage, choices, year)
    notes += [states.fold_note(folded)] * bool(folded) + [states.merge_note(merged)] * bool(merged)

    rows = tables.of_product(rows, choices.product)
    figures, ends = tables.values(rows, mirror), Arcs.unsummed(rows, np.empty(0))
    codes = rows.get("product", pd.Series(None, rows.index)).astype(object).fillna("total")
    parts = {}
    for code, at in codes.groupby(codes.to_numpy(), sort=False).indices.items():
        arcs = Arcs(ends.nodes, ends.sources[at], ends.targets[at], figures[at])
        arcs = arcs.renamed({}).renamed(folded, np.maximum).renamed(merged)
        if len(arcs.values):
            parts[code] = _main_suppliers(arcs)
    if not parts:
        raise InputError("The table has no flow between two countries, in the chosen reports.")
    table = pd.concat(parts, names=["product"]).swaplevel().sort_index()
    table = _as_far_as_reported(table, coverage.renamed(folded).renamed(merged), notes)
    table.attrs = {"year": year, "notes": notes}
    return table


def _main_suppliers(arcs: Arcs) -> pd.DataFrame:
    """The rows of one product. Of suppliers that tie, the first by name is the main one."""
    nodes = label_index(arcs.nodes)
    imports = np.bincount(arcs.targets, arcs.values)
    shares = arcs.values / imports[arcs.targets]
    world = np.bincount(arcs.sources, arcs.values) / arcs.values.sum()
    falling = np.argsort(-shares, kind="stable")
    importers, first = np.unique(arcs.targets[falling], return_index=True)
    main = falling[first]
    columns = {
        "imports": imports[importers],
        "supplier": nodes[arcs.sources[main]],
        "share": shares[main],
        "concentration": np.bincount(arcs.targets, shares**2)[importers],
        "world_share": world[arcs.sources[main]],
        "world_concentration": world @ world,
    }
    return pd.DataFrame(columns, nodes[importers].rename("importer"))


def _coverage(rows: pd.DataFrame, mirror: str | None) -> Coverage:
    """Whose exports and imports are complete in the chosen reports."""
    coverage, nobody = Coverage.of(rows), Countries()
    if coverage.reporters:
        exports = nobody if mirror == "importer" else coverage.exports
        imports = nobody if mirror == "exporter" else coverage.imports
        return replace(coverage, exports=exports, imports=imports)
    # Without columns of reports, an extract shows as a few countries at an end of every flow.
    ends = [rows[end].astype(object) for end in tables.ENDS]
    exports, imports = (Countries(end.unique()) for end in ends)
    for hub in (end.iloc[0] for end in ends if len(end) and len(coverage.countries) > 3):
        if (ends[0].eq(hub) | ends[1].eq(hub)).all():
            return replace(coverage, exports=exports & {hub}, imports=imports & {hub})
    if coverage.are_many(exports) == coverage.are_many(imports):
        return replace(coverage, exports=coverage.countries, imports=coverage.countries)
    if coverage.are_many(exports):
        return replace(coverage, imports=imports)
    return replace(coverage, exports=exports)


def _as_far_as_reported(table: pd.DataFrame, coverage: Coverage, notes: list[str]) -> pd.DataFrame:
    """Without the importers and the world supply of which the reports show only a corner."""
    reporters, everyone = tables.in_order(coverage.reporters), coverage.countries
    if coverage.are_many(coverage.exports) or coverage.exports == everyone:
        if silent := len(everyone - coverage.imports):
            notes.append(
                f"For {count(silent, 'country', 'countries')} without reports of imports, the "
                "suppliers are those that report their exports."
            )
    else:
        table = table[table.index.isin(coverage.imports, "importer")]
        if table.empty:
            raise InputError(
                f"These are the exports of {some(reporters)} alone, so they cannot show any "
                "importer's other suppliers. Download the importers' reports, from all partners."
            )
        notes.append(f"Kept the {count(len(coverage.imports), 'importer')} with own reports.")
        if not coverage.are_many(coverage.imports):
            caution(
                f"These are the reports of {some(reporters)} alone, so they cannot show world "
                "supply. Download the flows of all reporters, to tell a habit from a chokepoint."
            )
            return table.assign(world_share=np.nan, world_concentration=np.nan)
    unseen = len(everyone - coverage.exports) * len(everyone - coverage.imports)
    if (unknown := unseen / len(everyone) ** 2) > MOST_UNKNOWN:
        caution(
            f"No report covers {unknown:.0%} of the pairs of countries, so world supply here is "
            f"only that seen by the {len(reporters):,} reporters."
        )
    return table
