"""One network for each year of a flow table, all made by the same choices."""

from collections.abc import Hashable
from functools import partial
from itertools import chain
from typing import Any

import pandas as pd

from nxtrade.errors import InputError
from nxtrade.network import Network
from nxtrade.parallel.batch import run_batch
from nxtrade.trade.networks import years_of
from nxtrade.trade.subnetworks import network_of


def by_year(flows: pd.DataFrame) -> dict[int, pd.DataFrame]:
    """Each year's rows, in order."""
    if not isinstance(flows, pd.DataFrame) or years_of(flows) == [None]:
        raise InputError("This needs a table of flows with years, such as read_flows gives.")
    if absent := {"exporter", "importer", "value"} - set(flows):
        raise InputError(f"The flows have no column {min(absent)}. read_flows(table) finds it.")
    if flows["year"].dtype.kind not in "iuf":
        raise InputError("Years are whole numbers. read_flows(table) converts them.")
    return {int(year): rows for year, rows in flows.groupby("year")}


def countries_in(flows: pd.DataFrame) -> list[Hashable]:
    """Every exporter and importer."""
    ends = (flows[end].unique().tolist() for end in ("exporter", "importer"))
    return list(dict.fromkeys(chain(*ends)))


def yearly_networks(tables: dict[int, pd.DataFrame], **choices: Any) -> dict[int, Network]:
    """The network of each of `by_year`'s tables. The choices are those of `trade_network`."""
    # Left to each year, this choice could flip, and the network would seem to change.
    choices["reporters_only"] = bool(choices.get("reporters_only"))
    return run_batch(partial(network_of, **choices), tables, "Networks", keep_going=False)
