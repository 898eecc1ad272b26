"""Core, brokers and periphery: the position that each node takes in triangles with a tail."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.errors import UnsupportedError
from nxtrade.graphlets.positions import position_counts
from nxtrade.network import Network
from nxtrade.report.data import ReportData, leads
from nxtrade.report.page import Block, Figure, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Verdict, Wording, with_headings
from nxtrade.report.words import apart, capital, ordinal, percent
from nxtrade.studies.roles import compare_brokers

TITLE = "Core, brokers and periphery"
MOST_FOR_A_TEST = 30_000  # nodes and links of the backbone; each sample needs all orbit counts
_SMALL, _SAMPLES, _FEWER_SAMPLES, _FOR_A_MEAN = 5000, 199, 59, 19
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
        positions: The result of `firm_positions`.
        largest: The main brokers that lead under either side's reports too.
        orbits: All the orbit counts, in the same order.
        by_year: For several years, each country's `broker_share`, by year and country.
        brokers: The result of `compare_brokers`, unless the network is too large. One that
            `stands_out` also exceeds its size in a narrower and in a wider backbone.
        verdict: On whether any node is a broker more often than its size explains.
    """

    positions: pd.DataFrame
    largest: list[Hashable]
    orbits: pd.DataFrame
    by_year: pd.DataFrame | None
    brokers: pd.DataFrame | None
    verdict: Verdict


def applies(data: ReportData) -> bool:
    return not data.network.two_mode


def compute(data: ReportData) -> Roles:
    positions = firm_positions(data, data.network)
    if not positions["broker"].any():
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
        for other in data.other_shares if brokers["stands_out"].any() else ():
            brokers["stands_out"] &= _exceeds_size(data, other)
        standing_out = brokers[brokers["stands_out"]]
        p = (standing_out if len(standing_out) else brokers)["p"].min()
        verdict = Verdict(p, len(standing_out) > 0, data.testable and data.enough_samples)
    orbits = nt.graphlet_degrees(data.backbone).loc[positions.index]
    mirrored = [positions_in(data.backbone_of(each))["broker"] for each in data.mirrored]
    first = positions.index[positions["broker"] > 0][:_NAMED]
    largest = [node for node in first if leads(node, mirrored)]
    return Roles(positions, largest, orbits, by_year, brokers, verdict)


def _exceeds_size(data: ReportData, share: float) -> pd.Series | bool:
    try:
        return compare_brokers(data.network, share, _FOR_A_MEAN, data.seed)["ratio"] > 1
    except UnsupportedError:  # that backbone has no broker
        return False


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


def firm_positions(data: ReportData, network: Network) -> pd.DataFrame:
    """`positions_in` the backbone, without the roles that flip in a narrower or a wider one."""
    table = positions_in(data.backbone_of(network) if data.trade else network)
    for share in data.other_shares:
        other = positions_in(data.backbone_of(network, share))["role"].reindex(table.index)
        table["role"] = table["role"].where(other.isna() | (other == table["role"]))
    return table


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
        if data.trade:
            tried = " and ".join(map(percent, data.other_shares))
            caption += f" To be named, a country must also exceed its size in backbones of {tried}."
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
    if data.trade:
        caption += " A role that flips in a narrower or a wider backbone is not stated."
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
    """The lead of the section, and the finding for the first screen, which allows for size."""
    largest, excess = _largest(result, wording), ""
    if result.verdict.negligible and wording.data.trade:
        excess = (
            "no country is reliably a broker between core and periphery beyond its size. The "
            "result depends on how many small flows are counted."
        )
    elif result.verdict.consistent or result.verdict.negligible:
        excess = (
            f"no {wording.node} is a broker between core and periphery clearly more often than "
            "its size explains."
        )
    elif result.verdict.departs and result.brokers is not None:
        chosen = beyond_size(result.brokers, wording.results.get("choices"))
        if len(chosen):
            ours, theirs = apart(*chosen[["observed", "mean"]].sum())
            excess = (
                f"{wording.names.listing(chosen.index)} "
                f"{'is a broker' if len(chosen) == 1 else 'are brokers'} between core and "
                f"periphery more often than size explains: {ours} of such positions, not {theirs}."
            )
    if not excess:
        return wording.dated(largest), ""
    finding = wording.dated(excess)
    lead = f"{finding} {capital(largest)}"
    if result.verdict.departs and "roles" not in wording.confirmed:
        finding += " Among this page's tests, that may still be chance."
    return lead, finding


def _largest(result: Roles, wording: Wording) -> str:
    if not (largest := result.largest):
        return "the two sides' reports disagree on the main brokers."
    brokers, hold = ("broker", "holds") if len(largest) == 1 else ("brokers", "hold")
    share = result.positions["broker_share"].loc[largest].sum()
    said = (
        f"the main {brokers}, {wording.names.listing(largest)}, {hold} "
        f"{percent(round(share, 9))} of all broker positions."
    )
    if result.brokers is not None:
        said += f" Size alone gives {percent(result.brokers['mean'].loc[largest].sum())}."
    return said + _riser(result, largest, wording)


def _riser(result: Roles, largest: list[Hashable], wording: Wording) -> str:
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
