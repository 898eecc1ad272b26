"""Core, brokers and periphery: the position that each node takes in triangles with a tail."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.errors import UnsupportedError
from nxtrade.graphlets.positions import position_counts
from nxtrade.network import Network
from nxtrade.report.data import ReportData
from nxtrade.report.page import Block, Figure, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Verdict, Wording, with_headings
from nxtrade.report.words import apart, capital, ordinal, percent
from nxtrade.studies.roles import compare_brokers

TITLE = "Core, brokers and periphery"
MOST_FOR_A_TEST = 30_000  # nodes and links of the backbone; each sample needs all orbit counts
_SMALL, _SAMPLES, _FEWER_SAMPLES = 5000, 199, 59
_HEADINGS = {
    "role": "Role",
    "broker": "As broker",
    "core": "In the core",
    "periphery": "In the periphery",
}
_TEST_HEADINGS = {"observed": "Share", "mean": "From size alone", "ratio": "Ratio", "p": "p-value"}
_NAMED, _LINES = 3, 5
_FAR_BEHIND = 8  # a main broker that had this rank in the first year has risen


class Roles(NamedTuple):
    """Each node's positions.

    Attributes:
        positions: The result of `positions_in` for the backbone.
        orbits: All the orbit counts, in the same order.
        by_year: For several years, each country's `broker_share`, by year and country.
        brokers: The result of `compare_brokers`, unless the network is too large.
        verdict: On whether any node is a broker more often than its size explains.
    """

    positions: pd.DataFrame
    orbits: pd.DataFrame
    by_year: pd.DataFrame | None
    brokers: pd.DataFrame | None
    verdict: Verdict


def applies(data: ReportData) -> bool:
    return not data.network.two_mode


def compute(data: ReportData) -> Roles:
    positions = positions_in(data.backbone)
    if positions["role"].isna().all():
        raise UnsupportedError("No triangle has a tail, so no node is a broker.")
    by_year, brokers, verdict = None, None, Verdict()
    if len(data.years) > 1:
        shares = {
            year: positions_in(data.backbone_of(each.network))["broker_share"]
            for year, each in data.yearly.items()
        }
        by_year = pd.DataFrame(shares).fillna(0).T.rename_axis("year")
    if data.backbone.n_nodes + data.backbone.n_links <= MOST_FOR_A_TEST:
        share = data.share if data.trade else None
        brokers = compare_brokers(data.network, share, _n_samples(data), data.seed)
        standing_out = brokers[brokers["stands_out"]]
        p = (standing_out if len(standing_out) else brokers)["p"].min()
        verdict = Verdict(p, len(standing_out) > 0, data.testable and data.enough_samples)
    orbits = nt.graphlet_degrees(data.backbone).loc[positions.index]
    return Roles(positions, orbits, by_year, brokers, verdict)


def _n_samples(data: ReportData) -> int:
    return data.samples or (_SAMPLES if data.backbone.n_links < _SMALL else _FEWER_SAMPLES)


def positions_in(network: Network) -> pd.DataFrame:
    """By node, the main brokers first: its count at each position, its `broker_share` and `role`.

    The role is the position of which the node has the largest share, or none if it has no count.
    """
    table = position_counts(nt.graphlet_degrees(network), bool(network.directed))
    shares = (table / table.sum()).fillna(0)
    table["broker_share"] = shares["broker"]
    table["role"] = shares.idxmax(axis=1).where(shares.any(axis=1))
    return table.sort_values("broker", ascending=False, kind="stable")


def describe(result: Roles, wording: Wording) -> list[Part]:
    data, positions = wording.data, result.positions
    shares = wording.top(positions["broker_share"])
    shares = shares.reindex([*dict.fromkeys([*shares.index, *data.focus])], fill_value=0)
    label, notes, tables = "Share of all broker positions", None, []
    methods = (
        "Core, broker and periphery are the orbits of a triangle with a tail (Sarajlić et al. 2016)"
    )
    if data.trade:
        methods += f", counted among the largest flows, with {percent(data.share)} of the value"
    if result.brokers is not None:
        notes = [
            f"({percent(mean)} from size)" for mean in result.brokers["mean"].loc[shares.index]
        ]
        ranked = result.brokers.sort_values("p", kind="stable")
        shown = wording.by_name(wording.top(ranked))
        shown = with_headings(shown, _TEST_HEADINGS, ["observed", "mean"])
        caption = "Shares of the broker positions, against size. Each p allows for all nodes."
        tables.append(Table("brokers", caption, ranked, shown))
        methods += (
            f". Brokers were compared with {_n_samples(data):,} random networks that keep each "
            "node's size, by the largest excess over all nodes (Westfall and Young 1993)"
        )
    caption = (
        f"The main brokers of the {'backbone' if data.trade else 'network'}. In a triangle with a "
        "tail, the broker is the corner with the tail, the other two corners are the core, and "
        "the tail's end is the periphery."
    )
    blocks: list[Block] = [
        wording.bars(caption, wording.by_name(shares), label, notes=notes),
        *tables,
    ]
    if result.by_year is not None:
        drawn = wording.top(shares, _LINES).index
        by_year = wording.by_name(result.by_year.T.reindex(drawn, fill_value=0)).T
        lines = partial(charts.lines, by_year, label, focus=wording.focus)
        blocks += [
            Figure("The shares of broker positions through the years.", [lines], (6.4, 3.6)),
            download("brokers_by_year", "Each country's share.", result.by_year),
        ]
    caption = (
        f"How often each {wording.node} takes each position. Its role is the position of which it "
        "has the largest share. These are counts, and large nodes have more of all."
    )
    shown = with_headings(wording.by_name(wording.top(positions)), _HEADINGS)
    blocks += [
        Table("positions", caption, positions, shown),
        download("orbit_counts", "The counts at all orbits of up to four nodes.", result.orbits),
    ]
    lead, finding = _in_words(result, wording)
    cites = ["sarajlic", "westfall"] if tables else ["sarajlic"]
    return [Part(TITLE, lead, blocks, finding, f"{methods}.", cites)]


def beyond_size(brokers: pd.DataFrame, choices: Any = None) -> pd.DataFrame:
    """The brokers that stand out, and exceed their size under all `choices` about the data."""
    chosen = brokers[brokers["stands_out"]]
    for shares in [] if choices is None else choices.brokers:
        chosen = chosen[shares.reindex(chosen.index) > chosen["mean"]]
    return chosen.sort_values("p", kind="stable").head(_NAMED)


def _in_words(result: Roles, wording: Wording) -> tuple[str, str]:
    """The lead of the section, and the finding for the first screen."""
    shares = result.positions["broker_share"]
    largest = shares[shares > 0].head(_NAMED)
    brokers, hold = ("broker", "holds") if len(largest) == 1 else ("brokers", "hold")
    said = (
        f"the main {brokers} between core and periphery, {wording.names.listing(largest.index)}, "
        f"{hold} {percent(round(largest.sum(), 9))} of all such positions."
    )
    if result.brokers is None:
        return wording.dated(said) + _riser(result, largest.index, wording), ""
    said += f" Size alone gives {percent(result.brokers['mean'].loc[largest.index].sum())}."
    if result.verdict.consistent or result.verdict.negligible:
        said += f" No {wording.node} is a broker clearly more often than its size explains."
    finding = wording.dated(said)
    chosen = beyond_size(result.brokers, wording.results.get("choices"))
    if result.verdict.departs and len(chosen):
        who = wording.names.listing(chosen.index)
        who += " is a broker" if len(chosen) == 1 else " are brokers"
        ours, theirs = apart(*chosen[["observed", "mean"]].sum())
        excess = f"more often than size explains: {ours} of all such positions, against {theirs}."
        said += f" {capital(who)} {excess}"
        if "roles" in wording.confirmed:
            finding = wording.dated(f"{who} between the core and the periphery {excess}")
    return wording.dated(said) + _riser(result, largest.index, wording), finding


def _riser(result: Roles, largest: pd.Index, wording: Wording) -> str:
    """A sentence on the main broker that was furthest behind in the first year, if far."""
    if result.by_year is None:
        return ""
    first = result.by_year.iloc[0]
    ranks = first.rank(ascending=False, method="min").loc[largest]
    if ranks.max() < _FAR_BEHIND:
        return ""
    was = (
        f"ranked {ordinal(int(ranks.max()))}" if first[ranks.idxmax()] else "held no such position"
    )
    return f" {capital(wording.names.the(ranks.idxmax()))} {was} in {first.name}."
