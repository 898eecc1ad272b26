"""The years, products and figures of a flow table, and its flows as arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade._utils.phrases import span
from nxtrade.errors import InputError
from nxtrade.io.flows.products import ancestors, digits_in, of_products
from nxtrade.io.text.countries import is_world
from nxtrade.network import Array

ENDS = "exporter", "importer"
REPORTS = {"importer": "importer_reported", "exporter": "exporter_reported"}


def years_of(flows: pd.DataFrame) -> list[Any]:
    """The years of a flow table, in order; `[None]` if it names none."""
    if "year" not in flows or flows["year"].isna().all():
        return [None]
    if flows["year"].hasnans:
        raise InputError("Some flows have a year and some have none. Fill it in, or drop them.")
    return sorted(flows["year"].unique().tolist())


def by_year(flows: pd.DataFrame) -> dict[Any, pd.DataFrame]:
    """Each year's rows, in order. A table without years has them all under None."""
    _check_flows(flows)
    if len(years := years_of(flows)) == 1:
        return {years[0]: flows}
    if flows["year"].dtype.kind not in "iuf":
        raise InputError("Years are whole numbers. read_flows(table) converts them.")
    return {int(year): rows for year, rows in flows.groupby("year")}


def of_year(flows: pd.DataFrame, year: Any) -> tuple[pd.DataFrame, Any]:
    """The rows of a year, or of the only one, and that year as the table writes it."""
    _check_flows(flows)
    return rows_of_year(flows, year)


def rows_of_year(table: pd.DataFrame, year: Any) -> tuple[pd.DataFrame, Any]:
    """`of_year` for a table with any columns."""
    years = years_of(table)
    if year is None and len(years) > 1:
        raise InputError(
            f"The table holds {len(years)} years ({span(years)}), and a network is of one. "
            "Choose it with --year (year= in Python)."
        )
    matches = [each for each in years if year in (None, each) or str(each) == str(year)]
    if not matches:
        held = "no years" if years == [None] else span(years)
        raise InputError(f"There are no flows of {year!r}: the table holds {held}.")
    return (table if len(years) == 1 else table[table["year"] == matches[0]]), matches[0]


def of_product(rows: pd.DataFrame, product: Any) -> pd.DataFrame:
    """The rows of a product or of several; all of them for None."""
    if product is None:
        return rows
    if "product" not in rows:
        raise InputError(f"The table has no product column in which to find {product!r}.")
    return of_products(rows, product)


def has_totals(rows: pd.DataFrame, places: Iterable[str] = ENDS) -> bool:
    """Whether the rows name the world, or a product beside its parts."""
    digits = digits_in(rows) if "product" in rows else {}
    if ancestors({str(code).upper(): number for code, number in digits.items()}):
        return True
    return any(is_world(label) for place in places for label in rows[place].unique())


def without_totals(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, through `read_flows` if they count a dollar twice."""
    if not has_totals(rows):
        return rows
    read = nt.read_flows(rows)
    if np.isclose(read["value"].sum(), numbers(rows, "value").sum(), rtol=1e-12, atol=0):
        return rows
    return read


def countries_in(flows: pd.DataFrame) -> list[Hashable]:
    """Every exporter and importer, in order."""
    if any(flows[end].hasnans for end in ENDS):
        raise InputError(
            "A flow lacks its exporter or importer. pandas reads Namibia's code NA as missing; "
            "read_flows does not."
        )
    return in_order(label for end in ENDS for label in flows[end].unique().tolist())


def values(rows: pd.DataFrame, mirror: str | None) -> Array:
    """Each row's figure, from the report that `mirror` chooses."""
    if mirror is None:
        return numbers(rows, "value")
    columns = [REPORTS[mirror]] if mirror in REPORTS else list(REPORTS.values())
    if not any(name in rows and rows[name].notna().any() for name in columns):
        raise InputError(
            f"The table has no figures in {' or '.join(columns)}, so mirror cannot be {mirror!r}."
        )
    reports = np.array([numbers(rows, name) for name in columns if name in rows])
    if mirror == "mean":
        return reports.sum(axis=0) / np.maximum(np.count_nonzero(reports, axis=0), 1)
    return reports.max(axis=0)


def numbers(rows: pd.DataFrame, name: str) -> Array:
    """A column as floats, with 0 where it is empty."""
    given = rows[name]
    figures = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
    bad = given.notna().to_numpy() & ~(np.isfinite(figures) & (figures >= 0))
    if bad.any():
        row = rows.iloc[at := bad.argmax()]
        whose = " to ".join(str(row[end]) for end in (*ENDS, "country") if end in row)
        raise InputError(
            f"Row {rows.index[at]} ({whose}) has the {name} {row[name]}. "
            "A flow is a number from 0 up: correct or drop the row."
        )
    return np.nan_to_num(figures)


def in_order(given: Iterable[Any]) -> list[Hashable]:
    """The distinct labels, sorted."""
    labels = set(given)
    try:
        return sorted(labels)
    except TypeError:  # labels of mixed types
        return sorted(labels, key=repr)


def _check_flows(flows: object) -> None:
    if not isinstance(flows, pd.DataFrame) or {*ENDS, "value"} - set(flows):
        raise InputError(
            "Flows are a DataFrame with the columns exporter, importer and value. "
            "read_flows makes one from a file, or from a table with other names."
        )


@dataclass(frozen=True)
class Arcs:
    """Positive `values` from `sources` to `targets`, which are positions in the sorted `nodes`."""

    nodes: list[Hashable]
    sources: Array
    targets: Array
    values: Array

    @classmethod
    def of(cls, rows: pd.DataFrame, values: Array) -> Arcs:
        """The rows added up by pair."""
        return cls.unsummed(rows, values).renamed({})

    @classmethod
    def unsummed(cls, rows: pd.DataFrame, values: Array) -> Arcs:
        """An arc for each row. A country is among the nodes once for each of its two roles."""
        (sources, exporters), (targets, importers) = (pd.factorize(rows[end]) for end in ENDS)
        labels = [*exporters.tolist(), *importers.tolist()]
        return cls(labels, sources, targets + len(exporters), values)

    def renamed(self, names: Mapping[Hashable, Hashable], combine: np.ufunc = np.add) -> Arcs:
        """Countries that get one name are one, and their flows with a partner are combined."""
        labels = [names.get(node, node) for node in self.nodes]
        nodes = in_order(labels)
        moved = Arcs(labels, self.sources, self.targets, self.values).among(nodes)
        links = moved.keeping((moved.sources != moved.targets) & (moved.values > 0))
        pairs, pair = np.unique(links.sources * len(nodes) + links.targets, return_inverse=True)
        values = np.zeros(len(pairs))
        combine.at(values, pair, links.values)
        return Arcs(nodes, *np.divmod(pairs, max(len(nodes), 1)), values)

    def among(self, countries: Iterable[Hashable]) -> Arcs:
        """The flows among these countries, which are the nodes even if they have none."""
        nodes = in_order(countries)
        position = {node: index for index, node in enumerate(nodes)}
        new = np.array([position.get(node, -1) for node in self.nodes], np.int64)
        arcs = Arcs(nodes, new[self.sources], new[self.targets], self.values)
        return arcs.keeping((arcs.sources >= 0) & (arcs.targets >= 0))

    def keeping(self, keep: Array) -> Arcs:
        """The flows that `keep` marks."""
        return Arcs(self.nodes, self.sources[keep], self.targets[keep], self.values[keep])

    def linked(self) -> Arcs:
        """Without the countries that have no flow."""
        return self.among(self.nodes[at] for at in np.union1d(self.sources, self.targets))
