"""The section on how much the choices about the data matter."""

from typing import Any

import pandas as pd

from nxtrade.report.overview.subject import Part, Voice, headed
from nxtrade.report.overview.years import IN_BRIEF, RANK_NOTE, SHARES
from nxtrade.report.page import Block, Section, Table
from nxtrade.report.words import percent, spread
from nxtrade.studies.overview.choices import Choices

TITLE = "How much the data choices matter"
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


def parts(found: Choices, voice: Voice) -> list[Part]:
    table = found.table
    rows = pd.Index([_in_words(*choice) for choice in found.changed], name="Choice")
    shown = headed(table, {"countries": "Countries", **IN_BRIEF}, SHARES).set_axis(rows)
    shown["Main broker"] = [voice.names(each[0]) if each else None for each in found.brokers]
    caption = f"Each row changes one choice, and fits the model again. {RANK_NOTE}"
    blocks: list[Block] = [
        Table("data_choices", caption, table, shown),
        "Whether a link exists depends on whose report is used, and on how small a flow still "
        "counts. A figure that moves much from row to row says as much about reporting as about "
        "trade. “As reported” folds no state, and counts unknown pairs as not trading.",
    ]
    low, high = percent(table["density"].min()), percent(table["density"].max())
    lead = f"{len(table)} ways of building the network link {low} to {high} of the pairs."
    if table["rank_correlation"].notna().any():
        ranks = spread(table["rank_correlation"])
        lead += f" Degrees predict clustering with a rank correlation of {ranks}."
    return [Part(Section(TITLE, blocks, [voice.dated(lead)], "Details"))]


def _in_words(choice: str, value: Any) -> str:
    return _CHOICES.get((choice, value)) or f"Flows of at least {value:,.12g}"
