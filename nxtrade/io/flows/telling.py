"""Tells tables of flows and of exports from graphs, by their start."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io.flows.finding import Found, find_flows
from nxtrade.io.flows.layouts import EXPORTS, Layout
from nxtrade.io.flows.options import named_roles
from nxtrade.io.flows.providers import LAYOUTS
from nxtrade.io.text.columns import DIRECTIONS, Columns, key
from nxtrade.io.text.countries import are_countries, iso3
from nxtrade.io.text.files import MOST_ON_DISK, existing
from nxtrade.io.text.sources import Sheet, Source, sheets
from nxtrade.io.text.tables import head


def is_flow_table(
    path: Source, columns: Columns | None = None, encoding: str | None = None
) -> bool:
    """Whether a file is for `read_flows`, and not for `read_graph`. Only its start is read.

    Columns named source, target and weight, or the like, make flows if the nodes are countries,
    or if the table has a column called year or one of products.
    """
    if set(columns or ()) - {"source", "target", "weight"}:
        return not is_export_table(path, columns, encoding)
    return _any_table(path, _holds_flows, columns, encoding)


def is_export_table(
    path: Source, columns: Columns | None = None, encoding: str | None = None
) -> bool:
    """Whether a file is for `read_exports`: it has countries and products, and no partners."""
    return _any_table(path, holds_exports, columns, encoding)


def _any_table(
    path: Source, holds: Callable[..., bool], columns: Columns | None, encoding: str | None
) -> bool:
    if not isinstance(path, pd.DataFrame):
        existing(path)
    named = named_roles(columns)
    # A file that is no table at all is for read_graph, which names what it is.
    try:
        with sheets(path, MOST_ON_DISK, preview=True, encoding=encoding) as tables:
            return any(holds(sheet, named) for sheet in tables)
    except AmbiguousError:
        raise
    except InputError:
        return False


def _peek(sheet: Sheet, layouts: Sequence[Layout], named: Columns) -> Found | None:
    """The table under any one reading. If there are several, its reader will ask."""
    if not named and not re.search(r"[^\W\d]", "".join(head(sheet))):
        return None  # without a letter there is no header and no country
    try:
        return find_flows(sheet, layouts, named)
    except AmbiguousError as error:
        cure: Any = next(iter(error.readings.values()))
        return _peek(sheet, layouts, cure["columns"])


def _holds_flows(sheet: Sheet, named: Columns) -> bool:
    found = _peek(sheet, LAYOUTS, named)
    if found is None:
        return False
    if found.unmatched and not are_countries(found.across.values()):
        return False
    for at in found.others:  # Gephi's column, which nxtrade writes too
        if key(found.table.names[at]) == "type" and {*map(key, found.sample(at))} <= DIRECTIONS:
            return False
    if found.layout.is_download or found.roles.keys() & {
        "reporter",
        "product",
        "importer_reported",
    }:
        return True
    if re.match("exp|iso|country", found.heading("exporter")) or found.heading("year") == "year":
        return True
    if found.across and "year" in found.roles:
        return True
    labels = {label for end in ("exporter", "importer") for label in found.sample(found.roles[end])}
    countries = [label for label in labels if iso3(label) and not label.isdigit()]
    # Short words such as "in" and "are" are codes too, but never nearly all of a table's.
    evident = [label for label in countries if len(label) > 3 or label.isupper()]
    return 2 * len(evident) >= len(labels) > 0 or len(countries) > max(0.9 * len(labels), 4)


def holds_exports(sheet: Sheet, named: Columns) -> bool:
    found = _peek(sheet, [EXPORTS], named)
    return found is not None and not _has_partners(found)


def _has_partners(found: Found) -> bool:
    """Whether some column holds other countries than the exporters."""
    own = list(map(iso3, found.sample(found.roles["country"])))
    for at in found.others:
        others = [None if text.isdigit() else iso3(text) for text in found.sample(at)]
        differ = sum(bool(b) and a != b for a, b in zip(own, others, strict=True))
        if 2 * differ > len(own) or re.match("(?i)importer|partner|dest", found.table.names[at]):
            return True
    return False
