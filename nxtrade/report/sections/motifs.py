"""Motifs against random networks with the same degrees and mutual links."""

from functools import partial
from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL, SMALLEST_RATIO, is_substantial
from nxtrade.catalogue import Family
from nxtrade.errors import UnsupportedError, collect_cautions
from nxtrade.graphlets.motif_tests import SMALLEST_GAP
from nxtrade.graphlets.typed_motifs import has_triangle
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot.graphlets import leading_motifs
from nxtrade.report.wording import TEST_HEADINGS, Part, Verdict, Wording, with_headings
from nxtrade.report.words import listing, number, percent

TITLE = "Motifs"
MOST_FOR_FOUR_NODES = 30_000  # nodes and links
_SMALL = 5000  # below this size, counts are too coarse for a fitted tail, and samples are cheap
_FOR_FITTED_TAILS = 250  # samples, which are enough for so few tests
_FAR_Z = 5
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
        leading: The triangles that are clearly and substantially too common or, if there are none,
            too rare. The largest |z| comes first.
        verdict: On the first of these or, if there is none, on the motif with the smallest q.
    """

    three: pd.DataFrame
    four: pd.DataFrame | None
    triangles: pd.DataFrame
    leading: pd.DataFrame
    verdict: Verdict
    samples: int
    cautions: list[str]


def applies(data: ReportData) -> bool:
    return data.testable and not data.network.two_mode


def compute(data: ReportData) -> Motifs:
    network, samples = data.network, data.n_samples
    if data.samples is None:
        samples = 2 * samples if data.size < _SMALL else min(samples, _FOR_FITTED_TAILS)
    ensemble = nt.fit(network, defaults.method("motifs", network), weight=None)
    with collect_cautions() as cautions:  # they are shown beside the tables
        three, four = nt.motifs(network, 3, ensemble, samples, data.seed), None
        enough_samples = not cautions
        if three["z"].isna().all():
            raise UnsupportedError("Every network with these degrees has the same triangles.")
        if not data.trade and data.size <= MOST_FOR_FOUR_NODES:
            four = nt.motifs(network, 4, ensemble, samples, data.seed)
    shapes = Family(network.directed, 3, mutual=True).motifs
    triangles = three[[has_triangle(shapes[each]) for each in three.index]]
    leading = _substantial(triangles[triangles["q"] < LEVEL])
    leading = leading[leading["z"] > 0] if (leading["z"] > 0).any() else leading
    p = leading["q"].iloc[0] if len(leading) else three["q"].min()
    verdict = Verdict(p, len(leading) > 0, enough_samples)
    return Motifs(three, four, triangles, leading, verdict, samples, cautions)


def _substantial(tests: pd.DataFrame) -> pd.DataFrame:
    """The rows whose count differs much from the mean, by falling |z|."""
    gap = (tests["observed"] - tests["mean"]).abs()
    large = tests[is_substantial(tests["observed"], tests["mean"]) & (gap >= SMALLEST_GAP)]
    return large.dropna(subset="z").sort_values("z", key=abs, ascending=False)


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
            ranked = table.sort_values("z", key=abs, ascending=False)
            shown = with_headings(ranked, {"name": "Motif", **TEST_HEADINGS}).rename_axis(None)
            blocks += [
                Figure(
                    caption, [partial(leading_motifs, drawn, top=_DRAWN, ids=False)], (width, 4)
                ),
                Table(name, f"Motifs of {size} {wording.nodes}.", ranked, shown.head(_LISTED)),
            ]
    said, is_finding = _in_words(result, wording, kept)
    lead = wording.dated(said)
    methods = (
        f"Motifs (Milo et al. 2002) were counted as induced subgraphs, and tested against "
        f"{result.samples:,} random networks that keep each node's {kept} exactly."
    )
    return [
        Part(TITLE, lead, blocks, lead if is_finding else "", methods, ["milo"], result.cautions)
    ]


def _in_words(result: Motifs, wording: Wording, kept: str) -> tuple[str, bool]:
    """The verdict as a sentence, and whether it belongs on the first screen."""
    verdict, null = result.verdict, f"random networks with the same {kept}"
    confirmed = "motifs" in wording.confirmed
    far = _substantial(result.triangles[result.triangles["z"] > _FAR_Z])
    if len(far) and not confirmed and not verdict.enough_samples:
        name, observed, mean = far.iloc[0][["name", "observed", "mean"]]
        said = f"the {name} occurs {observed:,} times, against {number(mean)} in {null}."
        return f"{said} These samples give no verdict on that.", True
    if verdict.departs:
        return _departure(result.leading, wording, kept), confirmed
    if verdict.negligible:
        return (
            f"{kept} explain nearly all of the patterns of three {wording.nodes}. Some counts "
            f"depart from chance, but no triangle does so by over {percent(SMALLEST_RATIO - 1)} "
            f"and by {SMALLEST_GAP} instances or more."
        ), False
    if verdict.consistent:
        pattern = f"no pattern of three {wording.nodes}"
        return f"{pattern} is clearly more or less common than in {null}.", True
    return f"the {result.samples:,} samples give no verdict on motifs.", False


def _departure(leading: pd.DataFrame, wording: Wording, kept: str) -> str:
    row, rest = leading.iloc[0], leading.iloc[1:]
    others = [f"the {name}" for name in rest["name"][rest["z"].abs() > _FAR_Z]]
    also = ""
    if others and not wording.data.trade:  # these names come from biology
        also = f" So {'is' if len(others) == 1 else 'are'} {listing(others[:3])}."
    gloss = _GLOSSES.get(row["name"], "").format(nodes=wording.nodes)
    name = f"{row['name']} ({gloss})" if gloss else row["name"]
    mean = number(row["mean"], 0 if row["mean"] >= 10 else 1)
    return (
        f"the {name} is {'more' if row['z'] > 0 else 'less'} common than {kept} explain: "
        f"{row['observed']:,} against {mean} in random networks.{also}"
    )
