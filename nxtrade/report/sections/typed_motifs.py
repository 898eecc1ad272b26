"""Motifs of three nodes, told apart by the types that the user named."""

from functools import partial
from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import samples_needed
from nxtrade.errors import UnsupportedError, collect_cautions
from nxtrade.graphlets.motif_tests import findings
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot.graphlets import leading_motifs
from nxtrade.report.wording import ROWS_SHOWN, TEST_HEADINGS, Part, Verdict, Wording, with_headings
from nxtrade.report.words import number

TITLE = "Motifs by type"
_DRAWN = 6
_MOST_SAMPLES, _SAMPLING_BUDGET = 5000, 10_000_000  # the latter is samples times size


class TypedTests(NamedTuple):
    """The result of `motifs`, and the verdict on its first row, which matters most."""

    table: pd.DataFrame
    verdict: Verdict
    cautions: list[str]


def applies(data: ReportData) -> bool:
    return data.typed is not None and data.testable


def compute(data: ReportData) -> TypedTests:
    assert data.typed is not None
    samples = data.n_samples
    if data.samples is None:  # rare classes have no fitted tail, and the samples add further ones
        needed = samples_needed(2 * len(nt.motif_counts(data.typed)))
        samples = max(samples, min(needed, _MOST_SAMPLES, _SAMPLING_BUDGET // data.size))
    with collect_cautions() as cautions:
        table = nt.motifs(data.typed, 3, None, samples, data.seed, weight=None)
    if table.empty:
        raise UnsupportedError("No three nodes are connected.")
    found = bool(findings(table).any())
    p = table["q"].iloc[0] if found else table["q"].min()
    return TypedTests(table, Verdict(p, found, not cautions), cautions)


def describe(result: TypedTests, wording: Wording) -> list[Part]:
    table, typed = result.table, wording.data.typed
    assert typed is not None
    by = " and ".join(f"“{each.name}”" for each in (typed.node_types, typed.link_types) if each)
    classes = f"the {len(table):,} patterns of three {wording.nodes} by {by}"
    null = "random networks with the same degrees and links between types"
    if result.verdict.departs:
        row = table.reset_index().iloc[0]
        types = [row[part] for part in ("nodes", "links") if ":" in row[part]]
        said = (
            f"of {classes}, {findings(table).sum():,} depart from {null}. The {row['name']} "
            f"({'; '.join(types)}) leads, with {row['observed']:,} against {number(row['mean'])}."
        )
        if row["mean"] > 0:
            said += (
                f" That is a ratio of {number(row['ratio'], 2)}, where the motif with any types "
                f"has {number(row['motif_ratio'], 2)}."
            )
    elif result.verdict.consistent or result.verdict.negligible:
        said = f"none of {classes} departs clearly and by much from {null}."
    else:
        said = f"the {table.attrs['samples']:,} samples give no verdict on {classes}."
    lead = wording.dated(said)

    headings = {"name": "Motif", "nodes": "Nodes", "links": "Links", **TEST_HEADINGS}
    rows = table.head(ROWS_SHOWN).reset_index()
    shown = with_headings(rows, headings | {"motif_ratio": "Ratio with any types"})
    caption = (
        "The patterns that depart most. A bar near its black line departs no more than the same "
        "motif with any types."
    )
    blocks: list[Block] = [
        Figure(caption, [partial(leading_motifs, table.head(_DRAWN), ids=False)], (7.6, 5.4)),
        Table("typed_motifs", f"Motifs by {by}.", table, shown.set_index("Motif")),
    ]
    methods = (
        f"Motifs by {by} were tested against {table.attrs['samples']:,} random networks that keep "
        "each node's number of links of each type, and the links between each two types of node."
    )
    finding = lead if "typed_motifs" in wording.confirmed else ""
    return [Part(TITLE, lead, blocks, finding, methods, ["milo"], result.cautions)]
