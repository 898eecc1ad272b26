"""The section on core, brokers and periphery."""

from functools import partial

from nxtrade.report.overview.subject import Part, Voice, download, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import capital, ordinal, percent
from nxtrade.studies.overview.roles import Roles

TITLE = "Core, brokers and periphery"
_HEADINGS = {
    "role": "Role",
    "broker": "As broker",
    "core": "In the core",
    "periphery": "In the periphery",
}
_LINES = 5
_FAR_BEHIND = 8  # a rank in the first year from which a main broker has risen


def parts(found: Roles, voice: Voice) -> list[Part]:
    subject, positions = voice.subject, found.positions
    shares = voice.top(positions["broker_share"])
    outside = [node for node in subject.focus if node not in positions.index]
    shares = shares.reindex([*shares.index, *outside], fill_value=0)
    label = "Share of all broker positions"
    bars = partial(charts.bars, voice.by_name(shares), label, text=percent, focus=voice.focus)
    where = "backbone" if subject.trade else "network"
    caption = (
        f"The main brokers of the {where}. In a triangle with a tail, the broker is the corner "
        "with the tail, the other two corners are the core, and the tail's end is the periphery."
    )
    blocks: list[Block] = [Figure(caption, [bars], (5.4, 0.7 + 0.22 * len(shares)))]
    if found.by_year is not None:
        drawn = voice.top(shares, _LINES).index
        by_year = voice.by_name(found.by_year.T.reindex(drawn, fill_value=0)).T
        lines = partial(charts.lines, by_year, label, focus=voice.focus)
        blocks += [
            Figure("The same through the years.", [lines], (6.4, 3.6)),
            download("brokers_by_year", "Each country's share.", found.by_year),
        ]
    caption = (
        f"How often each {voice.node} takes each position. Its role is the position of which it "
        "has the largest share. These are counts, and large nodes have more of all."
    )
    blocks += [
        Table(
            "positions", caption, positions, headed(voice.by_name(voice.top(positions)), _HEADINGS)
        ),
        download("orbit_counts", "The counts at all orbits of up to four nodes.", found.orbits),
    ]
    methods = (
        "Core, broker and periphery are the orbits of a triangle with a tail (Sarajlić et al. 2016)"
    )
    if subject.trade:
        methods += f", counted among the largest flows, with {percent(subject.share)} of the value"
    finding = _finding(found, voice)
    lead = finding or voice.dated("no broker clearly leads the others.")
    section = Section(TITLE, blocks, [lead])
    return [Part(section, [finding] if finding else [], f"{methods}.", ["sarajlic"])]


def _finding(found: Roles, voice: Voice) -> str:
    if not (brokers := voice.headlines.brokers):
        return ""
    share = percent(found.positions["broker_share"].loc[brokers].sum())
    verb, hold = (
        ("is the main broker", "It holds")
        if len(brokers) == 1
        else ("are the main brokers", "They hold")
    )
    said = voice.dated(
        f"{voice.names.listing(brokers)} {verb}, tying a closely linked core to the periphery. "
        f"{hold} {share} of all such positions."
    )
    if found.by_year is not None:
        first = found.by_year.iloc[0]
        ranks = first.rank(ascending=False, method="min").loc[brokers]
        if ranks.max() >= _FAR_BEHIND:
            riser = ranks.idxmax()
            was = f"ranked {ordinal(int(ranks.max()))}" if first[riser] else "held none"
            said += f" {capital(voice.names.the(riser))} {was} in {first.name}."
    return said
