"""The sections on graphlets: the positions that they define, and what degrees leave unexplained."""

from collections import Counter
from functools import partial
from itertools import chain

import pandas as pd

import nxtrade as nt
from nxtrade import catalogue
from nxtrade.errors import UnsupportedError
from nxtrade.graphlets import positions
from nxtrade.report import plot
from nxtrade.report.overview import against_models as against
from nxtrade.report.overview.part import Part, download, named, nouns, too_few
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.words import count, listing, percent
from nxtrade.studies.overview import patterns
from nxtrade.studies.overview.subject import Subject

_SHAPES = {  # by the degrees of their nodes
    (1, 1): "link",
    (1, 1, 2): "short path",
    (2, 2, 2): "triangle",
    (1, 1, 2, 2): "path",
    (1, 1, 1, 3): "star",
    (2, 2, 2, 2): "square",
    (1, 2, 2, 3): "triangle with a tail",
    (2, 2, 3, 3): "diamond",
    (3, 3, 3, 3): "clique",
}


def core_and_periphery(subject: Subject) -> Part:
    network, words, trade = subject.backbone, nouns(subject), subject.trade
    _check_room(subject)
    degrees, correlations = nt.graphlet_degrees(network), nt.graphlet_correlations(network)
    counts = positions.position_counts(degrees, trade)
    brokers = positions.broker_counts(degrees).sort_values(ascending=False, kind="stable")
    means = positions.position_correlations(correlations, trade)
    blocks: list[Block] = [
        f"A graphlet is a small pattern of links, and an orbit is a place in one. In a triangle "
        f"with a tail, the tail is the periphery, the {words.node} that holds it is a broker, and "
        f"the other two are the core. {_counted_on(subject)}",
        Figure(
            f"The graphlet correlation matrix. Two orbits correlate if the same {words.nodes} "
            "are often at both. Those of the core, the brokers and the periphery come first.",
            [partial(plot.orbit_correlations, correlations, trade=trade)],
            (7.4, 5.8),
        ),
        Table(
            "position_correlations", "Mean correlation between the orbits of two positions.", means
        ),
        Table(
            "positions",
            f"How often each {words.node} is at each position; the largest brokers are shown.",
            counts,
            counts.iloc[counts.index.get_indexer(brokers.index[:15])].rename_axis(words.node),
        ),
        download("orbit_counts", f"Each {words.node}'s count at every orbit:", degrees),
        download("orbit_correlations", "The correlation matrix:", correlations),
    ]
    where = f"In the flows that make up {percent(subject.share)} of trade" if trade else "Here"
    if (leaders := brokers[brokers > 0].head(3)).empty:
        finding = f"{where}, no {words.node} stands between a core and a periphery."
    else:
        finding = (
            f"{where}, {named(leaders.index, subject)} most often stand{'s' * (len(leaders) == 1)} "
            f"between a core and a periphery, in {percent(leaders.sum() / brokers.sum())} of all "
            "such cases."
        )
    methods = (
        f"The {len(degrees.columns)} orbits of graphlets with up to four nodes were counted "
        f"({'Sarajlić et al. 2016' if network.directed else 'Pržulj 2007'})"
        + f" on the largest flows that make up {percent(subject.share)} of trade" * trade
        + "."
    )
    return Part(blocks, [finding], methods)


def beyond_degrees(subject: Subject) -> Part:
    _check_room(subject)
    table, words = patterns.graphlets_and_brokers(subject), nouns(subject)
    graphlets = against.by_model(table, "graphlets")
    *_, strictest = graphlets
    shown = against.side_by_side(graphlets, "graphlet").rename("G{}".format)
    blocks: list[Block] = [
        f"A {words.node} with many {words.partners} is bound to sit in many graphlets. Here the "
        f"counts are set beside those expected under {listing(graphlets)}, once that is allowed "
        f"for. {_counted_on(subject)}",
        against.z_figure(graphlets, "graphlet"),
        Figure(
            "The graphlets by number, with the orbit of each node.",
            [partial(plot.graphlet_atlas, subject.network.directed)],
            (9.5, 7.6) if subject.network.directed else (10.5, 2.1),
        ),
        Table(
            "graphlets",
            f"The graphlets furthest from {strictest}.",
            against.whole(graphlets, "graphlet"),
            shown.sort_values(f"z, {strictest}", key=abs, ascending=False).head(12),
        ),
    ]
    findings = [against.over_and_under(graphlets, "graphlets", partial(_in_words, subject))]
    if "brokerage" in table.index.unique("statistic"):
        brokers = against.by_model(table, "brokerage")
        blocks += _broker_blocks(brokers, subject)
        findings.append(_broker_finding(brokers, subject))
    methods = (
        f"Graphlet counts, and each {words.node}'s count at broker orbits, were tested against "
        f"{against.samples(graphlets):,} samples of "
        + ("each of the two directed models." if len(graphlets) > 1 else "the configuration model.")
    )
    return Part(blocks, findings + too_few(table), methods)


def _in_words(subject: Subject, number: int) -> str:
    graphlet = catalogue.graphlets(subject.network.directed)[number]
    degrees = Counter(chain.from_iterable(graphlet.arcs)).values()
    return f"the {_SHAPES[tuple(sorted(degrees))]} G{number}"


def _check_room(subject: Subject) -> None:
    if (n := subject.backbone.n_nodes) < 4:
        what = "backbone" if subject.trade else "network"
        raise UnsupportedError(f"Its graphlets have four nodes, and the {what} has {n}.")


def _counted_on(subject: Subject) -> str:
    if not subject.trade:
        return "Counts are of the whole network."
    return (
        f"Counts are of the backbone, the largest flows that make up {percent(subject.share)} of "
        f"trade: {count(subject.backbone.n_links, 'link')} among {subject.backbone.n_nodes:,} of "
        f"the {subject.network.n_nodes:,} countries."
    )


def _broker_blocks(brokers: dict[str, pd.DataFrame], subject: Subject) -> list[Block]:
    words, strictest = nouns(subject), list(brokers)[-1]
    return [
        Figure(
            f"Each {words.node}'s count at broker orbits, against its expected count. Those with "
            "the largest z are named.",
            [partial(plot.observed_against_expected, table) for table in brokers.values()],
        ),
        Table(
            "brokerage",
            f"The {words.nodes} that broker most beyond {strictest}, of those with at least three "
            f"{words.partners}. Such counts are skewed, so a large z alone proves nothing: see q.",
            against.whole(brokers, "node"),
            against.side_by_side(brokers, words.node).nlargest(12, f"z, {strictest}"),
        ),
    ]


def _broker_finding(brokers: dict[str, pd.DataFrame], subject: Subject) -> str:
    words, (first, *others) = nouns(subject), brokers.values()
    explains = f"number of {words.partners} explains"
    if (more := _brokering_more(first)).empty and too_few(first):
        share = (first["outside"] & (first["observed"] > first["mean"])).mean()
        return (
            f"Of the {words.nodes} that could broker, {percent(share)} do so more than in any "
            f"random network, where chance gives up to {percent(1 / (1 + first['samples'].min()))}."
        )
    if more.empty:
        nearest = first[first["z"] > 0].sort_values(["p", "z"], ascending=[True, False]).head(1)
        said = [f"No {words.node} clearly brokers more than its {explains}"]
        said += [
            f"{named([node], subject)} comes nearest (q = {q:.2f})"
            for node, q in nearest["q"].items()
            if q < 0.5
        ]
        return f"{'; '.join(said)}."
    verb = "brokers more than its" if len(more) == 1 else "broker more than their"
    who = named(more, subject)
    finding = f"{who.capitalize() if str(more[0]).isdigit() else who} {verb} {explains}."
    for table in others:
        finding += f" Given reciprocity too: {listing(_brokering_more(table), 5) or 'none'}."
    return finding


def _brokering_more(table: pd.DataFrame) -> pd.Index:
    more = table[table["departs"] & (table["observed"] > table["mean"])]
    return more.sort_values("z", ascending=False).index
