"""Motifs against random networks with the same degrees and mutual links."""

import math
from functools import partial
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes

import nxtrade as nt
from nxtrade._utils.significance import LEVEL
from nxtrade.catalogue import Family
from nxtrade.errors import UnsupportedError, collect_cautions
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Bullets, Figure, Section, Table
from nxtrade.report.plot.graphlets import leading_motifs
from nxtrade.report.wording import TEST_HEADINGS, Part, Wording, with_headings
from nxtrade.report.words import listing, number

FAR_Z = 5
MOST_FOR_FOUR_NODES = 30_000  # nodes and links
_SMALL = 5000  # counts are then too coarse for a fitted tail, and samples are cheap
_FOR_FITTED_TAILS = 250  # samples, which do for so few tests
_SMALLEST_GAP = 5  # instances, so that no headline hangs on one small node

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


class Motifs(NamedTuple):
    """The tests of motifs.

    Attributes:
        three, four: The results of `motifs`. Trade and large networks have none for four nodes.
        triangles: The rows of `three` for triangles. The other counts follow from theirs.
        leading: Those that are clearly too common, or else too rare; the clearest first.
        far_out: The one that lies furthest above the samples, whatever its q, if that is far.
        conclusive: Whether the samples were enough for a lone motif of three nodes to depart.
        p: The q of the first or, if no motif departs, the least q.
    """

    three: pd.DataFrame
    four: pd.DataFrame | None
    triangles: pd.DataFrame
    leading: pd.DataFrame
    far_out: pd.DataFrame
    conclusive: bool
    samples: int
    p: float
    cautions: list[str]


def applies(data: ReportData) -> bool:
    return data.testable and not data.network.two_mode


def compute(data: ReportData) -> Motifs:
    network, samples = data.network, data.n_samples
    if data.samples is None:
        samples = 2 * samples if data.size < _SMALL else min(samples, _FOR_FITTED_TAILS)
    ensemble = nt.fit(network, defaults.method("motifs", network), weight=None)
    with collect_cautions() as cautions:  # they belong beside the tables
        three, four = nt.motifs(network, 3, ensemble, samples, data.seed), None
        conclusive = not cautions
        if three["z"].isna().all():
            raise UnsupportedError("Every network with these degrees has the same triangles.")
        if not data.trade and data.size <= MOST_FOR_FOUR_NODES:
            four = nt.motifs(network, 4, ensemble, samples, data.seed)
    shapes = Family(network.directed, 3, mutual=True).motifs
    triangles = three[[len(set(map(frozenset, shapes[each].arcs))) == 3 for each in three.index]]
    leading = _leading(triangles)
    p = leading["q"].iloc[0] if len(leading) else three["q"].min()
    if leading.empty and p < LEVEL:
        p = math.nan
    excess = triangles["observed"] - triangles["mean"]
    far_out = triangles[(triangles["z"] > FAR_Z) & (excess >= _SMALLEST_GAP)].nlargest(1, "z")
    return Motifs(three, four, triangles, leading, far_out, conclusive, samples, p, cautions)


def _leading(triangles: pd.DataFrame) -> pd.DataFrame:
    gap = (triangles["observed"] - triangles["mean"]).abs()
    clear = triangles[(triangles["q"] < LEVEL) & (gap >= _SMALLEST_GAP)].dropna(subset="z")
    if (clear["z"] > 0).any():
        return clear[clear["z"] > 0].sort_values("z", ascending=False)
    return clear.sort_values("z")


def describe(result: Motifs, wording: Wording) -> list[Part]:
    kept = "degrees and mutual links" if wording.data.network.directed else "degrees"
    blocks: list[Block] = []
    closed = result.triangles if result.triangles["z"].count() > 1 else result.three
    for name, size, table, drawn in (
        ("motifs", "three", result.three, closed),
        ("motifs_4", "four", result.four, result.four),
    ):
        if table is not None and drawn is not None and drawn["z"].notna().any():
            width = max(4.6, 0.9 + 0.95 * min(_DRAWN, drawn["z"].count()))
            caption = (
                f"The main patterns of {size} {wording.nodes}, against {result.samples:,} random "
                f"networks with the same {kept}."
            )
            ranked = table.loc[table["z"].abs().sort_values(ascending=False).index]
            shown = with_headings(ranked, {"name": "Motif", **TEST_HEADINGS}).rename_axis(None)
            blocks += [
                Figure(caption, [partial(_draw, drawn)], (width, 4)),
                Table(name, f"Motifs of {size} {wording.nodes}.", ranked, shown.head(_LISTED)),
            ]
    blocks += [Bullets(result.cautions)] if result.cautions else []

    if "motifs" not in wording.confirmed and len(result.far_out) and not result.conclusive:
        row = result.far_out.iloc[0]
        lead = wording.dated(
            f"the {row['name']} occurs {row['observed']:,} times, against {number(row['mean'])} in "
            f"random networks with the same {kept}. A test of that needs more samples."
        )
        findings = [lead]
    elif len(result.leading):
        lead = _departure(result.leading, wording, kept)
        findings = [lead] if "motifs" in wording.confirmed else []
    elif (result.three["q"] < LEVEL).any():
        lead = wording.dated(
            "some patterns of three depart from chance, but no triangle does by much."
        )
        findings = []
    elif not result.conclusive:
        lead, findings = f"With {result.samples:,} samples, the test of motifs cannot decide.", []
    else:
        lead = wording.dated(
            f"no pattern of three {wording.nodes} is clearly more or less common than in random "
            f"networks with the same {kept}."
        )
        findings = [lead]
    methods = (
        f"Motifs (Milo et al. 2002) were counted as induced subgraphs, and tested against "
        f"{result.samples:,} random networks that keep each node's {kept} exactly."
    )
    return [Part(Section(TITLE, blocks, [lead]), findings, methods, ["milo"])]


def _departure(leading: pd.DataFrame, wording: Wording, kept: str) -> str:
    row, rest = leading.iloc[0], leading.iloc[1:]
    others = [f"the {name}" for name in rest["name"][rest["z"].abs() > FAR_Z]]
    also = ""
    if others and not wording.data.trade:  # their names are biologists'
        also = f" So {'is' if len(others) == 1 else 'are'} {listing(others[:3])}."
    gloss = _GLOSSES.get(row["name"], "").format(nodes=wording.nodes)
    name = f"{row['name']} ({gloss})" if gloss else row["name"]
    mean = number(row["mean"], 0 if row["mean"] >= 10 else 1)
    return wording.dated(
        f"the {name} is {'more' if row['z'] > 0 else 'less'} common than {kept} explain: "
        f"{row['observed']:,} against {mean} in random networks.{also}"
    )


def _draw(table: pd.DataFrame, ax: Axes) -> Axes:
    leading_motifs(table, ax, top=_DRAWN, ids=False)
    ax.set_ylabel("Standard deviations from chance")
    return ax
