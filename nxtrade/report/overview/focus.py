"""A section for each node in focus."""

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from nxtrade.report.overview.links import BINARY, WEIGHTED
from nxtrade.report.overview.subject import ROWS_SHOWN, Part, Voice, headed
from nxtrade.report.page import Block, Figure, Section, Table
from nxtrade.report.plot import charts
from nxtrade.report.words import capital, count, ordinal, percent
from nxtrade.studies.overview.focus import Focus, Profile

TITLE = "In focus"
_ROLES = {"core": "in the core", "broker": "a broker", "periphery": "in the periphery"}
_LINES = 5
_YEARS = {
    "rank": "Rank",
    "share": "Share of trade",
    "main_partner": "Main partner",
    "role": "Role",
    "most_alike": "Most alike",
    "most_surprising": "Most surprising link, with",
}


def parts(found: Focus, voice: Voice) -> list[Part]:
    methods = (
        "Nodes are alike by the similarity of their orbit counts (Sarajlić et al. 2016) or, in a "
        "two-mode network, by the share of neighbours that they have in common."
    )
    sections = []
    for number, (node, years) in enumerate(found.items(), 1):
        prefix = "focus" if len(found) == 1 else f"focus{number}"
        now = years[voice.subject.year]
        blocks = _of_the_year(prefix, node, now, voice) if len(now.partners) else []
        if len(years) > 1:
            blocks += _through_the_years(prefix, node, years, voice)
        lead = _in_words(node, years, voice)
        section = Section(f"{TITLE}: {voice.names(node)}", blocks, [lead])
        sections.append(Part(section, [lead], methods if number == 1 else "", ["sarajlic"]))
    return sections


def _in_words(node: Hashable, years: Mapping[Any, Profile], voice: Voice) -> str:
    subject, name = voice.subject, voice.names.the(node)
    now, (first, then) = years[subject.year], next(iter(years.items()))
    if now.partners.empty:
        return voice.dated(f"{name} has no link.")
    if subject.network.weighted:
        said = f"{name} ranks {ordinal(now.rank)} in {'trade' if subject.trade else 'strength'}"
        if len(years) > 1:
            said += f" ({ordinal(then.rank)} in {first})"
        partner, share = now.partners.index[0], now.partners["both"].iloc[0]
        said += f", with {voice.names.the(partner)} as its main {voice.partner} ({percent(share)})."
    elif subject.exports and node not in voice.products.digits:
        said = f"{name} has a comparative advantage in {count(len(now.partners), 'product')}."
    else:
        said = f"{name} has {count(len(now.partners), _partner_noun(node, voice))}."
    alike = voice.names.listing(now.alike.index[:2]) if len(now.alike) else ""
    if now.role and alike:
        said += f" It is {_ROLES[now.role]}, and wired most like {alike}."
    elif alike and subject.network.two_mode:
        said += f" Its {_partner_noun(node, voice)}s overlap most with those of {alike}."
    elif alike:
        said += f" It is wired most like {alike}."
    return voice.dated(said)


def _partner_noun(node: Hashable, voice: Voice) -> str:
    if not voice.subject.exports:
        return voice.partner
    return "specialised exporter" if node in voice.products.digits else "product"


def _of_the_year(prefix: str, node: Hashable, now: Profile, voice: Voice) -> list[Block]:
    network, name = voice.subject.network, voice.names.the(node)
    out, into = ("exports", "imports") if voice.subject.trade else ("outgoing", "incoming")
    headings = {"both": "Share of its weight"} if network.weighted else {}
    if network.weighted and network.directed:
        headings = {"out": f"Share of its {out}", "in": f"Share of its {into}"}
    if headings:
        tops = {label: now.partners[side].nlargest(ROWS_SHOWN) for side, label in headings.items()}
        panels = [
            partial(
                charts.bars, voice.by_name(top[top > 0]), label, text=percent, focus=voice.focus
            )
            for label, top in tops.items()
            if top.any()
        ]
    elif groups := Counter(filter(None, map(voice.products.group, now.partners.index))):
        top = pd.Series({capital(group): n for group, n in groups.most_common(ROWS_SHOWN)})
        panels = [partial(charts.bars, top, "Products with a comparative advantage")]
    else:
        top = voice.by_name(now.partners["degree"].head(ROWS_SHOWN))
        panels = [partial(charts.bars, top, "Their own links", focus=voice.focus)]

    partners = voice.by_name(now.partners.head(ROWS_SHOWN))
    tested = now.links.dropna(subset="p").head(ROWS_SHOWN)
    links = headed(voice.by_link(tested), WEIGHTED if network.weighted else BINARY, ["probability"])
    alike = now.alike.to_frame()
    return [
        Figure(f"The main {_partner_noun(node, voice)}s of {name}.", panels, (4.6, 3)),
        Table(
            f"{prefix}_partners",
            f"The main {_partner_noun(node, voice)}s of {name}.",
            now.partners,
            headed(partners, headings | {"degree": "Their own links"}, headings),
        ),
        Table(f"{prefix}_links", "Its most surprising links.", now.links, links),
        Table(
            f"{prefix}_alike",
            "Those that are wired most like it, on a scale from 0 to 1.",
            alike,
            headed(voice.by_name(alike), {"similarity": "Similarity"}),
        ),
    ]


def _through_the_years(
    prefix: str, node: Hashable, years: Mapping[Any, Profile], voice: Voice
) -> list[Block]:
    shares = pd.DataFrame({year: each.partners["both"] for year, each in years.items()}).fillna(0)
    main = shares.loc[shares.mean(axis=1).nlargest(_LINES).index]
    draw = partial(charts.lines, voice.by_name(main).T, "Share of its trade", focus=voice.focus)
    rows = {year: _in_brief(node, each) for year, each in years.items()}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("year")
    named = ["main_partner", "most_alike", "most_surprising"]
    shown = table.assign(
        **{each: table[each].map(voice.names, na_action="ignore") for each in named}
    )
    name = voice.names.the(node)
    return [
        Figure(
            f"The main partners of {name} through the years, each by its last name.",
            [draw],
            (6.4, 3.6),
        ),
        Table(
            f"{prefix}_years",
            f"{capital(name)} through the years. Outside the backbone, a country has no role. "
            "A dissolved state goes by its heir's name.",
            table,
            headed(shown, _YEARS, ["share"]).rename_axis("Year"),
        ),
    ]


def _in_brief(node: Hashable, profile: Profile) -> dict[str, Any]:
    others = (end for pair in profile.links.index for end in pair if end != node)
    return {
        "rank": profile.rank,
        "share": profile.share,
        "main_partner": next(iter(profile.partners.index), None),
        "role": profile.role,
        "most_alike": next(iter(profile.alike.index), None),
        "most_surprising": next(others, None),
    }
