"""Countries that a user wants to count as one."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import some, span
from nxtrade.errors import caution
from nxtrade.trade.states import namesakes
from nxtrade.trade.tables import ENDS, countries_in, years_of


def merge_countries(flows: pd.DataFrame, merge: Mapping[Any, Any] | None) -> pd.DataFrame:
    """Rename countries in a table, so that they count as one. Trade among them drops out.

    Examples:
        >>> flows = pd.DataFrame({"exporter": ["BEL", "LUX"], "importer": ["LUX", "FRA"]})
        >>> merge_countries(flows, {"BEL": "BLX", "LUX": "BLX"})
          exporter importer
        1      BLX      FRA
    """
    if not merge:
        return flows
    check_merge(flows, merge, folded=False)
    renamed = {country: merge.get(country, country) for country in countries_in(flows)}
    merged = flows.assign(**{end: flows[end].astype(object).map(renamed) for end in ENDS})
    merged = merged[merged["exporter"] != merged["importer"]]
    merged.attrs["notes"] = [*flows.attrs.get("notes", []), merge_note(merge)]
    return merged


def merge_note(merge: Mapping[Hashable, Hashable]) -> str:
    """What the notes say of merged countries."""
    said = ", ".join(f"{old} into {new}" for old, new in merge.items())
    return f"Merged {said}, and left out the trade within each merged country."


def check_merge(flows: pd.DataFrame, merge: Mapping[Hashable, Hashable], folded: bool) -> None:
    """Refuse unknown countries, and warn of a union that may already hold its parts' trade.

    Where states are `folded` first, one that is listed beside its heir is not added to it.
    """
    present = countries_in(flows)
    for country in merge:
        check_choice(country, "country", present)
    years = flows["year"] if "year" in flows else pd.Series(0, flows.index)
    for new in dict.fromkeys(name for name in merge.values() if name not in merge):
        parts = [old for old, into in merge.items() if into == new]
        whole, apart = ({*years[flows["exporter"].isin(each)]} for each in ([new], parts))
        if (both := whole & apart) and not (folded and namesakes([new], parts)):
            when = "" if years_of(flows) == [None] else f" in {span(both)}"
            message = (
                f"The table has {new} beside {some(parts)}{when}, and their flows were added. "
                f"If {new}'s already include theirs, drop one or the other first."
            )
            caution(message)
