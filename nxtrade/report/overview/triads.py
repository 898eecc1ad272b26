"""The section on the network as a whole: reciprocity, triads, and what plugins add."""

import pandas as pd

from nxtrade.report.overview import against_models as against
from nxtrade.report.overview.part import Part, nouns, too_few
from nxtrade.report.page import Block, Table
from nxtrade.report.words import fixed, percent
from nxtrade.studies.overview import patterns
from nxtrade.studies.overview.subject import Subject

_SHAPES = {
    "021D": "A←B→C",
    "021U": "A→B←C",
    "021C": "A→B→C",
    "111D": "A↔B←C",
    "111U": "A↔B→C",
    "030T": "A→B→C←A",
    "030C": "A→B→C→A",
    "201": "A↔B↔C",
    "120D": "A←B→C↔A",
    "120U": "A→B←C↔A",
    "120C": "A→B→C↔A",
    "210": "A→B↔C↔A",
    "300": "A↔B↔C↔A",
}


def whole_network(subject: Subject) -> Part:
    table = patterns.whole_network(subject)
    names, blocks, findings, methods = table.index.unique("statistic"), list[Block](), [], []
    if "reciprocity" in names:
        findings.append(_reciprocity(against.by_model(table, "reciprocity")["dbcm"].iloc[0]))
        blocks.append(
            "ρ measures reciprocity beyond degrees: it is 0 if links are returned as often as "
            "dbcm expects, and 1 if all are."
        )
        methods.append(
            "Reciprocity was measured as ρ (Garlaschelli and Loffredo 2004), against the directed "
            "configuration model."
        )
    if "triads" in names:
        triads = against.by_model(table, "triads")
        shown = against.side_by_side(triads, "triad")
        shown.insert(0, "shape", shown.index.map(_SHAPES))
        blocks += [
            f"A triad is the pattern of links among three {nouns(subject).nodes}. Under dbcm, "
            "triads mostly restate reciprocity. The model rcm also keeps each one's number of "
            "mutual links, so what departs under rcm goes beyond pairs.",
            against.z_figure(triads, "triad"),
            Table("triads", "The 13 connected triads.", against.whole(triads, "triad"), shown),
        ]
        findings.append(against.over_and_under(triads, "triads", _SHAPES.__getitem__))
        findings += too_few(triads["rcm"])
        methods.append(
            "Triads were tested against that model and the one that also keeps mutual links, "
            f"with {against.samples(triads):,} samples of each."
        )
    if len(others := table.drop("triads", level="statistic", errors="ignore")):
        shown = others[["observed", "expected", "z", "p"]].head(40)
        blocks.append(Table("whole_network", "Other statistics of the network.", others, shown))
    return Part(blocks, findings, " ".join(methods))


def _reciprocity(row: pd.Series) -> str:
    rho = patterns.rho(row["observed"], row["expected"])
    return (
        f"{percent(row['observed'])} of the links are returned, where degrees alone would give "
        f"{percent(round(row['expected'], 6))}"
        + (f" (ρ\u00a0=\u00a0{fixed(rho)})." if pd.notna(rho) else ".")
    )
