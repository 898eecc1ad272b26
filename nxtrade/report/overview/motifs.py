"""The section on motifs."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from nxtrade._utils.significance import LEVEL
from nxtrade.report.overview.subject import TEST_HEADINGS, Part, Voice, headed
from nxtrade.report.page import Block, Bullets, Figure, Section, Table
from nxtrade.report.plot.motifs import leading_motifs
from nxtrade.report.words import listing, number
from nxtrade.studies.overview.motifs import FAR_Z, Motifs

TITLE = "Motifs"
_DRAWN, _LISTED = 7, 13
_GLOSSES = {
    "clique": "three {nodes} all linked both ways",
    "semi-clique": "a triangle with two mutual pairs",
    "feed-forward loop": "a chain of three with a shortcut",
    "cycle": "a one-way ring of three",
    "cycle with a mutual pair": "a ring of three with one link returned",
    "regulating mutual pair": "two {nodes} linked both ways that point to a third",
    "regulated mutual pair": "two {nodes} linked both ways to which a third points",
}


def parts(found: Motifs, voice: Voice) -> list[Part]:
    kept = "degrees and mutual links" if voice.subject.network.directed else "degrees"
    blocks: list[Block] = []
    closed = found.triangles if found.triangles["z"].count() > 1 else found.three
    for name, size, table, drawn in (
        ("motifs", "three", found.three, closed),
        ("motifs_4", "four", found.four, found.four),
    ):
        if table is not None and drawn is not None and drawn["z"].notna().any():
            width = max(4.6, 0.9 + 0.95 * min(_DRAWN, drawn["z"].count()))
            caption = (
                f"The main patterns of {size} {voice.nodes}, against {found.samples:,} random "
                f"networks with the same {kept}."
            )
            ranked = table.loc[table["z"].abs().sort_values(ascending=False).index]
            shown = headed(ranked, {"name": "Motif", **TEST_HEADINGS}).rename_axis(None)
            blocks += [
                Figure(caption, [partial(_draw, drawn)], (width, 4)),
                Table(name, f"Motifs of {size} {voice.nodes}.", ranked, shown.head(_LISTED)),
            ]
    blocks += [Bullets(found.cautions)] if found.cautions else []

    if "motifs" not in voice.headlines.firm and len(found.far_out) and not found.conclusive:
        row = found.far_out.iloc[0]
        lead = voice.dated(
            f"the {row['name']} occurs {row['observed']:,} times, against {number(row['mean'])} in "
            f"random networks with the same {kept}. A test of that needs more samples."
        )
        findings = [lead]
    elif len(found.leading):
        lead = _departure(found.leading, voice, kept)
        findings = [lead] if "motifs" in voice.headlines.firm else []
    elif (found.three["q"] < LEVEL).any():
        lead = voice.dated(
            "some patterns of three depart from chance, but no triangle does by much."
        )
        findings = []
    elif not found.conclusive:
        lead, findings = f"With {found.samples:,} samples, the test of motifs cannot decide.", []
    else:
        lead = voice.dated(
            f"no pattern of three {voice.nodes} is clearly more or less common than in random "
            f"networks with the same {kept}."
        )
        findings = [lead]
    methods = (
        f"Motifs (Milo et al. 2002) were counted as induced subgraphs, and tested against "
        f"{found.samples:,} random networks that keep each node's {kept} exactly."
    )
    return [Part(Section(TITLE, blocks, [lead]), findings, methods, ["milo"])]


def _departure(leading: pd.DataFrame, voice: Voice, kept: str) -> str:
    row, rest = leading.iloc[0], leading.iloc[1:]
    others = [f"the {name}" for name in rest["name"][rest["z"].abs() > FAR_Z]]
    also = ""
    if others and not voice.subject.trade:  # their names are biologists'
        also = f" So {'is' if len(others) == 1 else 'are'} {listing(others[:3])}."
    gloss = _GLOSSES.get(row["name"], "").format(nodes=voice.nodes)
    name = f"{row['name']} ({gloss})" if gloss else row["name"]
    mean = number(row["mean"], 0 if row["mean"] >= 10 else 1)
    return voice.dated(
        f"the {name} is {'more' if row['z'] > 0 else 'less'} common than {kept} explain: "
        f"{row['observed']:,} against {mean} in random networks.{also}"
    )


def _draw(table: pd.DataFrame, ax: Axes) -> Axes:
    leading_motifs(table, ax, top=_DRAWN, ids=False)
    ax.set_ylabel("Standard deviations from chance")
    return ax
