"""From a table of flows to the network of one year."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade._utils.phrases import count, some, span
from nxtrade._utils.shares import smallest_in_share
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.flows.products import ancestors, as_list, choose, digits_by_code
from nxtrade.io.text.countries import is_world
from nxtrade.network import label_index

MIRRORS = ("importer", "exporter", "mean", "max")
MOST_UNKNOWN = 0.1
_REPORTS = {"importer": "importer_reported", "exporter": "exporter_reported"}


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
) -> nx.Graph:
    """The trade network of one year, with an arc from each exporter to each of its importers.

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
            over a tenth of the pairs are unknown, because neither of the two reports.
        rescale: Divide the weights by the year's total, of the chosen products and countries.

    Returns:
        A graph with the attribute "weight". `G.graph` records every choice and, under "notes",
        says what was read and left out.

    Examples:
        >>> flows = pd.DataFrame({"exporter": [*"AAB"], "importer": [*"BCC"], "value": [9, 1, 5]})
        >>> list(trade_network(flows, share=0.9).edges(data="weight"))
        [('A', 'B', 9.0), ('B', 'C', 5.0)]
    """
    pairs = trade_pairs(
        flows,
        year,
        product,
        directed,
        share,
        mirror=mirror,
        min_value=min_value,
        countries=countries,
        reporters_only=reporters_only,
        rescale=rescale,
    )
    G = nx.DiGraph() if directed else nx.Graph()
    G.graph.update(pairs.attrs)
    pairs.attrs = {}
    G.add_nodes_from(pairs["exporter"].cat.categories.tolist())
    G.add_weighted_edges_from(zip(*(pairs[name].tolist() for name in pairs), strict=True))
    return G


def trade_pairs(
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
) -> pd.DataFrame:
    """The links of `trade_network`, which takes the same arguments, as a table.

    `exporter` and `importer` are categorical. Their categories are the nodes, in order, so their
    `.cat.codes` and `value` are what `Network.from_arcs` takes. An undirected link comes once.
    `attrs` holds the choices and the notes.
    """
    _check(share, min_value, mirror)
    rows, year = _of_year(flows, year)
    if "notes" not in flows.attrs and _has_totals(rows):
        rows = nt.read_flows(rows)
    notes = list(rows.attrs.get("notes", []))
    wanted = None if countries is None else as_list(countries)
    reports = _who_reports(rows, year)
    if wanted is not None:
        notes += _absent(reports, wanted)
    kept, caution = _known_countries(reports, wanted, reporters_only)
    rows = _of_product(rows, product)
    if (allowed := kept or wanted) is not None:
        rows = rows[rows["exporter"].isin(allowed) & rows["importer"].isin(allowed)]

    sources, targets, nodes = _positions(rows, [] if wanted is None else kept or wanted)
    sources, targets, values = _summed(sources, targets, _values(rows, mirror), len(nodes))
    unit = values.sum() if rescale else 1
    if min_value is not None:
        large = values >= min_value
        notes.append(f"Left out {count(np.sum(~large), 'flow')} below {min_value:,.12g}.")
        sources, targets, values = sources[large], targets[large], values[large]
    if share is not None:
        large = values >= smallest_in_share(values, share)
        notes.append(
            f"Kept the largest {large.sum():,} of {count(len(values), 'flow')}, "
            f"which make up {100 * share:g}% of the value."
        )
        sources, targets, values = sources[large], targets[large], values[large]
    if wanted is None or share is not None:
        linked, ends = np.unique([sources, targets], return_inverse=True)
        nodes, (sources, targets) = nodes[linked], ends.reshape(2, -1)
    if not directed:
        low, high = np.minimum(sources, targets), np.maximum(sources, targets)
        sources, targets, values = _summed(low, high, values / 2, len(nodes))

    pairs = pd.DataFrame(
        {
            "exporter": pd.Categorical.from_codes(sources, nodes),
            "importer": pd.Categorical.from_codes(targets, nodes),
            "value": values / unit,
        }
    )
    pairs.attrs = {
        "year": year,
        "product": product,
        "directed": directed,
        "share": share,
        "mirror": mirror,
        "min_value": min_value,
        "countries": wanted,
        "reporters_only": kept is not None,
        "rescale": rescale,
        "notes": caution + notes,
    }
    return pairs


def years_of(flows: pd.DataFrame) -> list[Any]:
    """The years of a flow table, in order; `[None]` if it names none."""
    if "year" not in flows or flows["year"].isna().all():
        return [None]
    if flows["year"].hasnans:
        raise InputError("Some flows have a year and some have none. Fill it in, or drop them.")
    return sorted(flows["year"].unique().tolist())


def reporters(flows: pd.DataFrame, year: int | None = None) -> list[Hashable] | None:
    """The countries that reported any trade in a year, or None if the table does not say."""
    reports = _who_reports(*_of_year(flows, year))
    return _in_order(filter(reports.get, reports)) or None


def _check(share: object, min_value: object, mirror: str | None) -> None:
    if share is not None and not (isinstance(share, Real) and 0 < float(share) <= 1):
        raise InputError(f"share is above 0 and at most 1, such as 0.9, not {share!r}.")
    if min_value is not None and not (isinstance(min_value, Real) and float(min_value) >= 0):
        raise InputError(f"min_value is a number from 0 up, not {min_value!r}.")
    if mirror is not None and mirror not in MIRRORS:
        raise UnknownNameError.among(MIRRORS, mirror, "mirror choice")


def _of_year(flows: pd.DataFrame, year: Any) -> tuple[pd.DataFrame, Any]:
    if not isinstance(flows, pd.DataFrame) or {"exporter", "importer", "value"} - set(flows):
        raise InputError(
            "Flows are a DataFrame with the columns exporter, importer and value. "
            "read_flows makes one from a file, or from a table with other names."
        )
    years = years_of(flows)
    if year is None and len(years) > 1:
        raise InputError(
            f"The table holds {len(years)} years ({span(years)}), and a network is of one. "
            "Choose it with --year (year= in Python)."
        )
    matches = [each for each in years if year in (None, each) or str(each) == str(year)]
    if not matches:
        held = "no years" if years == [None] else span(years)
        raise InputError(f"There are no flows of {year!r}: the table holds {held}.")
    return (flows if len(years) == 1 else flows[flows["year"] == matches[0]]), matches[0]


def _of_product(rows: pd.DataFrame, product: Any) -> pd.DataFrame:
    if product is None:
        return rows
    if "product" not in rows:
        raise InputError(f"The table has no product column in which to find {product!r}.")
    codes = rows["product"].unique().tolist()
    return rows[rows["product"].isin(choose(codes, product, rows.attrs.get("nesting")))]


def _has_totals(rows: pd.DataFrame) -> bool:
    """Whether a table that `read_flows` has not seen may count a dollar twice."""
    if any(map(is_world, {*rows["exporter"].unique(), *rows["importer"].unique()})):
        return True
    codes = rows["product"].unique().tolist() if "product" in rows else []
    return bool(ancestors(digits_by_code({str(code).upper() for code in codes})))


def _who_reports(rows: pd.DataFrame, year: Any) -> dict[Hashable, bool]:
    """Each country of a year, and whether it reports."""
    reports = dict.fromkeys([*rows["exporter"].unique(), *rows["importer"].unique()], False)
    # `read_flows` leaves this where it has kept only some products.
    reports |= rows.attrs.get("reports", {}).get(year, {})
    for end, report in _REPORTS.items():
        if report in rows:
            reports |= dict.fromkeys(rows[end][rows[report].notna()].unique().tolist(), True)
    return reports


def _known_countries(
    reports: Mapping[Hashable, bool], wanted: list[Hashable] | None, reporters_only: bool | None
) -> tuple[list[Hashable] | None, list[str]]:
    """The countries to keep, or None for all, and what to say about unknown pairs."""
    if not any(reports.values()):
        if reporters_only:
            raise InputError("The table does not say who reported, so it has no reporters to keep.")
        return None, []
    present = set(reports if wanted is None else wanted)
    kept, n = _in_order(filter(reports.get, present)), len(present)
    unknown = (n - len(kept)) * (n - len(kept) - 1) / max(n * (n - 1), 1)
    fact = (
        f"{len(kept):,} of the {n:,} countries report{'s' * (len(kept) == 1)} trade, and "
        f"{unknown:.{3 if unknown < 0.001 else 1}%} of the pairs are unknown, because neither of "
        "the two reports."
    )
    if not (unknown > MOST_UNKNOWN if reporters_only is None else reporters_only):
        return None, [f"{fact} They count as not trading."] * (unknown > 0)
    cure = "--all-countries (reporters_only=False in Python) counts unknown pairs as not trading."
    if len(kept) < 2:
        raise InputError(
            f"{fact} A network needs more reporters than {some(kept) or 'none'}, so download the "
            f"partners' reports too; or {cure}"
        )
    return kept, [f"{fact} This is the network of the reporters alone; {cure}"]


def _absent(present: Mapping[Hashable, bool], wanted: list[Hashable]) -> list[str]:
    absent = [country for country in wanted if country not in present]
    if len(absent) == len(wanted):
        raise InputError(
            f"None of the countries asked for ({some(wanted)}) is in the table, "
            f"which has {some(_in_order(present))}."
        )
    return [f"Asked for, but without any flow: {some(absent, 10)}."] * bool(absent)


def _positions(rows: pd.DataFrame, more: list[Hashable]) -> tuple[Any, Any, pd.Index]:
    """Each row's two ends as positions among the sorted countries."""
    ends = [pd.factorize(rows[end]) for end in ("exporter", "importer")]
    if any((codes < 0).any() for codes, _ in ends):
        raise InputError(
            "A flow lacks its exporter or importer. pandas reads Namibia's code NA as missing; "
            "read_flows does not."
        )
    nodes = label_index(_in_order({*more, *ends[0][1].tolist(), *ends[1][1].tolist()}))
    position = {node: index for index, node in enumerate(nodes)}
    sources, targets = (
        np.array([position[label] for label in labels], np.int64)[codes] for codes, labels in ends
    )
    return sources, targets, nodes


def _values(rows: pd.DataFrame, mirror: str | None) -> Any:
    if mirror is None:
        return _numbers(rows, "value")
    columns = [_REPORTS[mirror]] if mirror in _REPORTS else list(_REPORTS.values())
    if not any(name in rows and rows[name].notna().any() for name in columns):
        raise InputError(
            f"The table has no figures in {' or '.join(columns)}, so mirror cannot be {mirror!r}."
        )
    reports = np.array([_numbers(rows, name) for name in columns if name in rows])
    if mirror == "mean":
        return reports.sum(axis=0) / np.maximum(np.count_nonzero(reports, axis=0), 1)
    return reports.max(axis=0)


def _numbers(rows: pd.DataFrame, name: str) -> Any:
    """A column as floats, with 0 where it is empty."""
    given = rows[name]
    values = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
    bad = given.notna().to_numpy() & ~(np.isfinite(values) & (values >= 0))
    if bad.any():
        row: Mapping[str, Any] = rows.iloc[at := bad.argmax()]
        raise InputError(
            f"Row {rows.index[at]} ({row['exporter']} to {row['importer']}) has the {name} "
            f"{row[name]}. A flow is a number from 0 up: correct or drop the row."
        )
    return np.nan_to_num(values)


def _summed(sources: Any, targets: Any, values: Any, n: int) -> tuple[Any, Any, Any]:
    """One positive value for each pair of different countries."""
    links = (sources != targets) & (values > 0)
    pairs, pair_of_row = np.unique((sources * n + targets)[links], return_inverse=True)
    sums = np.bincount(pair_of_row, values[links], len(pairs)).astype(float)
    return *np.divmod(pairs, max(n, 1)), sums


def _in_order(given: Iterable[Any]) -> list[Hashable]:
    labels = set(given)
    try:
        return sorted(labels)
    except TypeError:  # labels of mixed types
        return sorted(labels, key=repr)
