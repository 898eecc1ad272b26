"""How the headline figures move with the choices that make a network of flows."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.errors import InputError, UnsupportedError
from nxtrade.network import Network, label_index
from nxtrade.parallel.batch import run_batch
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData, edge_table, share_explained
from nxtrade.report.page import Block, Table
from nxtrade.report.sections.roles import positions_in
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import number, percent
from nxtrade.trade.networks import trade_year

TITLE = "How much the data choices matter"
KEY_FIGURES = {
    "links": "Links",
    "density": "Pairs linked",
    "explained": "Links explained by degrees",
    "reciprocity": "Links both ways",
    "expected_reciprocity": "Expected from degrees",
}
SHARES = "density", "explained", "reciprocity", "expected_reciprocity"
_CHOICES = {
    ("none", None): "As in this report",
    ("mirror", None): "Both sides' reports",
    ("mirror", "importer"): "Importers' reports alone",
    ("mirror", "exporter"): "Exporters' reports alone",
    ("min_value", 0): "No minimum value",
    ("reporters_only", True): "Reporters alone",
    ("reporters_only", False): "All countries",
    ("as_reported", True): "As reported",
    ("as_reported", False): "States folded, unknown pairs out",
}


class Choices(NamedTuple):
    """The figures under other choices.

    Attributes:
        changed: Each choice that was changed, with its new value. The first is the report's own.
        table: For each, the `countries`, the `links` and the figures of `key_figures`.
        brokers: For each, the nodes' shares of the broker positions, the largest first.
    """

    changed: list[tuple[str, Any]]
    table: pd.DataFrame
    brokers: list[pd.Series]


def applies(data: ReportData) -> bool:
    return data.trade and data.testable


def compute(data: ReportData) -> Choices:
    """A choice that the table cannot serve, or that changes nothing, is left out."""
    networks: dict[tuple[str, Any], Network] = {("none", None): data.network}
    for choice, value in _alternatives(data):
        with suppress(InputError):  # the table has no such reports
            other = trade_year(data.last_flows, replace(data.choices, **{choice: value}))
            if other.network.n_links and _size(other.network) not in map(_size, networks.values()):
                networks[choice, value] = other.network
    if len(networks) == 1:
        raise UnsupportedError("No other report or minimum value changes the network.")
    table = pd.DataFrame(list(networks), columns=["choice", "value"])
    table["countries"] = [each.n_nodes for each in networks.values()]
    table = table.join(key_figures(dict(enumerate(networks.values())), "Choices"))
    brokers = [positions_in(data.backbone_of(each))["broker_share"] for each in networks.values()]
    return Choices(list(networks), table, brokers)


def key_figures(networks: Mapping[Any, Network], description: str) -> pd.DataFrame:
    """The headline figures without samples, to compare years, products or choices of data.

    They are `links`; `density`; `explained`, the share of the links that degrees explain; and for a
    directed network `reciprocity` and `expected_reciprocity`.
    """
    rows = run_batch(_key_figures, networks, description, keep_going=False)
    return pd.DataFrame(list(rows.values()), label_index(rows))


def _key_figures(network: Network) -> dict[str, float]:
    ensemble = nt.fit(network, weight=None)
    row = {
        "links": network.n_links,
        "density": network.n_links / network.n_pairs,
        "explained": max(0, share_explained(ensemble.aic, network)),
    }
    if network.directed:
        table = nt.compare(network, ensemble, defaults.RECIPROCITY, weight=None)
        observed, expected = table.iloc[0][["observed", "expected"]]
        row |= {"reciprocity": observed, "expected_reciprocity": expected}
    return row


def _size(network: Network) -> tuple[int, int]:
    return network.n_links, network.n_pairs


def _alternatives(data: ReportData) -> list[tuple[str, Any]]:
    choices = data.choices
    # Round figures that drop about a tenth and a half of the links, whatever the unit.
    values = np.quantile(edge_table(data.yearly[data.year].network)["weight"], [0.1, 0.5])
    return [
        *(("mirror", side) for side in (None, "importer", "exporter")),
        *(("min_value", least) for least in (0, *(10.0 ** round(math.log10(v)) for v in values))),
        ("reporters_only", not choices.reporters_only),
        ("as_reported", not choices.as_reported),
    ]


def describe(result: Choices, wording: Wording) -> list[Part]:
    table = result.table
    rows = pd.Index([_in_words(*choice) for choice in result.changed], name="Choice")
    shown = with_headings(table, {"countries": "Countries", **KEY_FIGURES}, SHARES).set_axis(rows)
    shown["Main broker"] = [wording.names(b.idxmax()) if b.any() else None for b in result.brokers]
    caption = "Each row changes one choice, and fits the model again."
    blocks: list[Block] = [
        Table("data_choices", caption, table, shown),
        "Whether a link exists depends on whose report is used, and on how small a flow still "
        "counts. A figure that moves much from row to row says as much about reporting as about "
        "trade. “As reported” folds no state, and counts unknown pairs as not trading.",
    ]
    low, high = percent(table["density"].min()), percent(table["density"].max())
    lead = f"{len(table)} ways of building the network link {low} to {high} of the pairs."
    if "reciprocity" in table:
        excess = 100 * (table["reciprocity"] - table["expected_reciprocity"])
        ends = " to ".join(number(round(each, 1), 1) for each in (excess.min(), excess.max()))
        lead += f" Reciprocity exceeds what degrees predict by {ends} percentage points."
    return [Part(TITLE, wording.dated(lead), blocks)]


def _in_words(choice: str, value: Any) -> str:
    return _CHOICES.get((choice, value)) or f"Flows of at least {value:,.12g}"
