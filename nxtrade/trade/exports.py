"""The two-mode network of countries and the products in which they specialise."""

import networkx as nx
import pandas as pd

import nxtrade as nt
from nxtrade._utils.checks import check_number
from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError
from nxtrade.network.groups import SIDE
from nxtrade.trade import states, tables
from nxtrade.trade.coverage import Coverage


def export_network(
    table: pd.DataFrame, year: int | None = None, threshold: float = 1, *, as_reported: bool = False
) -> nx.Graph:
    """Link each country to the products in which it has a revealed comparative advantage.

    That is the product's share of the country's exports, divided by its share of all exports.

    Args:
        table: Flows with products, as `read_flows` gives them, or a table with the columns
            `country`, `product` and `value`, and perhaps `year`.
        year: Needed if the table holds several.
        threshold: The least advantage that makes a link.
        as_reported: Do not fold a dissolved state into its heir.

    Returns:
        A two-mode graph of all that export or are exported. The node attribute `bipartite` is 0
        for countries and 1 for products. Links have no weight, and carry their advantage as `rca`.
        If a country and a product have one label, such as 1, all products are named like
        "product 1".

    Raises:
        InputError: If the flows are one reporter's, who sees only a part of the others' exports.

    See Also:
        `validated_projection`, `trade_network`.

    Examples:
        >>> rows = [("A", "tea", 9), ("A", "ore", 1), ("B", "tea", 1), ("B", "ore", 9)]
        >>> table = pd.DataFrame(rows, columns=["country", "product", "value"])
        >>> list(export_network(table).edges(data="rca"))
        [('A', 'tea', 1.8), ('B', 'ore', 1.8)]

    References:
        Balassa, The Manchester School 33, 99 (1965).
    """
    check_number(threshold, "threshold", least=0)
    rows, year = _rows(table, year)
    notes = list(rows.attrs.get("notes", []))
    exports = _with_distinct_labels(_exports(rows, year, as_reported, notes), notes)
    countries, products = (tables.in_order(exports.index.unique(level)) for level in (0, 1))
    if min(len(countries), len(products)) < 2:
        raise InputError(
            "An advantage compares several countries and several products, and the table has "
            f"{count(len(countries), 'exporter')} and {count(len(products), 'product')}."
        )
    by_country, by_product = (exports.groupby(level=at).transform("sum") for at in (0, 1))
    advantage = (exports / by_country) / (by_product / exports.sum())
    links = advantage[advantage >= threshold * (1 - 1e-12)]  # rounding must not lose a tie

    G = nx.Graph(year=year, threshold=threshold, as_reported=as_reported, notes=notes)
    for side, nodes in enumerate([countries, products]):
        G.add_nodes_from(nodes, **{SIDE: side})
    G.add_edges_from((*pair, {"rca": rca}) for pair, rca in links.items())
    notes.append(
        f"Linked {len(countries):,} countries to those of {len(products):,} products in which "
        f"their revealed comparative advantage is at least {threshold:g}."
    )
    return G


def export_values(table: pd.DataFrame, year: int | None, as_reported: bool = False) -> pd.Series:
    """The values behind `export_network`, by country and product under that network's labels."""
    return _with_distinct_labels(_exports(*_rows(table, year), as_reported, []), [])


def _with_distinct_labels(exports: pd.Series, notes: list[str]) -> pd.Series:
    countries, products = (tables.in_order(exports.index.unique(level)) for level in (0, 1))
    if not (both := set(countries) & set(products)):
        return exports
    names = {code: f"product {code}" for code in products}
    notes.append(
        f"Countries and products share the labels {some(tables.in_order(both))}, so the "
        f"products are named like {names[products[0]]!r}."
    )
    return exports.rename(names, level=1)


def _rows(table: pd.DataFrame, year: int | None) -> tuple[pd.DataFrame, int | None]:
    """The year's rows, without totals, with the exporter as `country`."""
    columns = set(table) if isinstance(table, pd.DataFrame) else set()
    if {*tables.ENDS, "product", "value"} <= columns:
        rows, year = tables.of_year(table, year)
        rows = tables.without_totals(rows)
        rows = rows[rows["exporter"].astype(object) != rows["importer"].astype(object)]
        return _with_known_exports(rows.assign(country=rows["exporter"])), year
    if not isinstance(table, pd.DataFrame) or set(tables.ENDS) <= columns:
        raise InputError(
            "Exports are a DataFrame with the columns country, product and value, or flows with "
            "products, as read_flows gives them."
        )
    rows, year = tables.rows_of_year(table, year)
    if not {"country", "product", "value"} <= columns or tables.has_totals(rows, ["country"]):
        return tables.rows_of_year(nt.io.read_exports(rows), None)[0], year
    return rows, year


def _with_known_exports(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of those countries whose exports to the whole world the table can show."""
    coverage = Coverage.of(rows)
    exporters, importers = (rows[end].astype(object) for end in tables.ENDS)
    # Without columns of reports, an extract shows as one country at an end of every flow.
    ends = (*exporters[:1], *importers[:1]) if len(coverage.countries) > 3 else ()
    reporters = coverage.reporters or {
        country for country in ends if (exporters.eq(country) | importers.eq(country)).all()
    }
    if not reporters or coverage.are_many(coverage.imports):
        return rows
    if len(coverage.exports) < 2:
        raise InputError(
            f"These are the reports of {some(tables.in_order(reporters))} alone, so they show "
            "only what other countries sell there. Comparative advantage needs each country's "
            "exports to the whole world. Download the exports of all reporters."
        )
    known = rows[exporters.isin(coverage.exports)]
    if len(known) < len(rows):
        known.attrs["notes"] = [
            *rows.attrs.get("notes", []),
            f"Kept the {len(coverage.exports):,} countries that report their exports. Too few "
            "report their imports to show the exports of the others.",
        ]
    return known


def _exports(rows: pd.DataFrame, year: object, as_reported: bool, notes: list[str]) -> pd.Series:
    """The positive values, by country and product."""
    if rows["country"].hasnans or rows["product"].hasnans:
        raise InputError(
            "A row lacks its country or product. pandas reads Namibia's code NA as missing, "
            "unless keep_default_na=False."
        )
    keys = [name for name in ("country", "product", "importer") if name in rows]
    values = rows[keys].assign(value=tables.numbers(rows, "value"))
    places = [name for name in keys if name != "product"]
    present = {label for name in places for label in rows[name].unique().tolist()}
    if not as_reported and (names := states.folds(present, year)):
        values = values.groupby(keys, observed=True, as_index=False).sum()
        values[places] = values[places].astype(object).replace(names)
        values = values.groupby(keys, observed=True, as_index=False).max()
        if "importer" in values:
            values = values[values["country"] != values["importer"]]
        notes.append(states.fold_note(names))
    exports = values.groupby(["country", "product"], observed=True)["value"].sum()
    return exports[exports > 0]
