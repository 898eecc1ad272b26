"""Single nodes: their partners, surprising links, role and likes, now and through the years."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade.errors import InputError, collect_cautions
from nxtrade.kit import ratio
from nxtrade.network import Network
from nxtrade.nulls.links import touching
from nxtrade.report.data import ReportData, leads, node_sizes
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot import charts
from nxtrade.report.sections import communities
from nxtrade.report.sections.links import BINARY, WEIGHTED, undisputed
from nxtrade.report.sections.roles import firm_positions
from nxtrade.report.wording import ROWS_SHOWN, Part, Wording, with_headings
from nxtrade.report.words import capital, count, ordinal, percent
from nxtrade.studies.null_study.study import products_of
from nxtrade.trade.choices import TradeChoices

MOST_ALIKE = 10

TITLE = "In focus"
_ROLES = {"core": "in the core", "broker": "a broker", "periphery": "in the periphery"}
_LINES = 5
_MOST_ON_FIRST_SCREEN = 2
_SUPPLIERS = {
    "imports": "Imports",
    "supplier": "Main supplier",
    "share": "Its share",
    "world_share": "Its share of world exports",
    "concentration": "Concentration",
    "world_concentration": "Of world exports",
    "hangs": "Hangs on it",
}
_YEARS = {
    "rank": "Rank",
    "share": "Share of trade",
    "main_partner": "Main partner",
    "role": "Role",
    "most_alike": "Most alike",
    "most_surprising": "Most surprising link, with",
}


class Profile(NamedTuple):
    """One node in one network.

    Attributes:
        rank: Its place by strength, from 1.
        share: Its share of all weight, at either end of a link.
        partners: By partner, the main first: the shares `out` and `in` of the node's weight, of
            `both` together, and the partner's `degree`.
        links: Its rows of `compare_links`, the most surprising first.
        main: Its main partner, unless that depends on which side's reports are used.
        role: Its role in the backbone, unless that depends on the backbone's share.
        alike: The similarity of other nodes' wiring to its own, the highest first.
        suppliers: In the last year of a table with products, the result of `_suppliers`.
    """

    rank: int
    share: float
    partners: pd.DataFrame
    links: pd.DataFrame
    main: Hashable | None
    role: str | None
    alike: pd.Series
    suppliers: pd.DataFrame | None


Focus = dict[Hashable, dict[Any, Profile]]


def applies(data: ReportData) -> bool:
    return bool(data.focus)


def compute(data: ReportData) -> Focus:
    """By node, its profile in each year in which it is present."""
    networks = {year: each.network for year, each in data.yearly.items()}
    result: Focus = {node: {} for node in data.focus}
    supplies = []
    if data.trade and len(products_of(data.last_flows, data.choices.product)) > 1:
        with suppress(InputError), collect_cautions():  # an extract may show no importer
            for choices in data.choices, *data.mirrors:
                supplies.append(_dependence(data, choices))
    for year, network in (networks | {data.year: data.network}).items():
        if not (present := [node for node in data.focus if node in network.index]):
            continue
        backbone = data.backbone_of(network) if data.trade else network
        roles = {} if network.two_mode else firm_positions(data, network)["role"].dropna()
        strength = node_sizes(network)["strength"]
        with collect_cautions():  # the section on links gives them, for the last year
            links = undisputed(nt.compare_links(network, missing=0), network)
        for node in present:
            at = network.nodes.index(node)
            partners = _partners(network, node, data.values)
            main = next(iter(partners.index), None)
            mirrored = data.mirrored if year == data.year else []
            others = (_partners(each, node)["both"] for each in mirrored if node in each.index)
            result[node][year] = Profile(
                int((strength > strength.iloc[at]).sum()) + 1,
                strength.iloc[at] / strength.sum(),
                partners,
                touching(links, [node]),
                main if leads(main, others) else None,
                roles.get(node),
                _alike(backbone if node in backbone.index else network, node),
                _suppliers(node, supplies) if year == data.year else None,
            )
    return result


def _dependence(data: ReportData, choices: TradeChoices) -> pd.DataFrame:
    taken = {name: getattr(choices, name) for name in ("product", "mirror", "as_reported", "merge")}
    return nt.dependence(data.last_flows, **taken)


def _suppliers(node: Hashable, tables: list[pd.DataFrame]) -> pd.DataFrame | None:
    """The node's rows of the first of these results of `dependence`, by falling imports.

    It `hangs` on a supplier that has over half of its imports, and is the main one in all tables.
    """
    rows = [each[each.index.isin([node], "importer")].droplevel("importer") for each in tables]
    if not rows or rows[0].empty:
        return None
    table = rows[0].assign(hangs=rows[0]["share"] > 0.5)
    for other in rows[1:]:
        supplier = other["supplier"].reindex(table.index)
        table["hangs"] &= supplier.isna() | (supplier == table["supplier"])
    return table.sort_values(["hangs", "imports"], ascending=False)


def _partners(network: Network, node: Hashable, values: pd.Series | None = None) -> pd.DataFrame:
    """Between countries and products, `both` is the share of all the node's export `values`."""
    at, matrix = network.nodes.index(node), network.to_matrix(network.weighted)
    out, into = matrix[[at]].toarray()[0], matrix[:, [at]].toarray()[:, 0]
    weights = {"out": out, "in": into, "both": out + into}
    shares = {name: ratio(each, each.sum()) for name, each in weights.items()}
    table = pd.DataFrame(shares, network.index.rename("partner"))
    table = table.assign(degree=node_sizes(network)["degree"].to_numpy())[out + into > 0]
    if values is not None:
        own = values.xs(node, level=int(network.sides[at]))
        table = table[["degree"]].assign(value=own, both=own / own.sum())
    return table.sort_values(["both", "degree"], ascending=False, kind="stable")


def _alike(network: Network, node: Hashable) -> pd.Series:
    """By orbit counts or, in a two-mode network, by the share of neighbours in common."""
    at = network.nodes.index(node)
    if network.two_mode:
        matrix = network.to_undirected().to_matrix().astype(float)
        shared, degrees = matrix @ matrix[[at]].toarray()[0], matrix.sum(axis=1)
        similarity = ratio(shared, degrees + degrees[at] - shared)
    else:
        both_ways = network if network.directed else replace(network, directed=True)
        similarity = nt.dgdvs(both_ways, nodes=[node]).to_numpy()[0]
    others = (similarity > 0) & (np.arange(network.n_nodes) != at)
    alike = pd.Series(similarity, network.index.rename("node"), name="similarity")[others]
    return alike.nlargest(MOST_ALIKE)


def describe(result: Focus, wording: Wording) -> list[Part]:
    methods = (
        "Nodes are alike by the similarity of their orbit counts (Sarajlić et al. 2016) or, in a "
        "two-mode network, by the share of neighbours that they have in common."
    )
    sections = []
    for number, (node, years) in enumerate(result.items(), 1):
        prefix = "focus" if len(result) == 1 else f"focus{number}"
        now = years[wording.data.year]
        blocks = _of_the_year(prefix, node, now, wording) if len(now.partners) else []
        if len(years) > 1:
            blocks += _through_the_years(prefix, node, years, wording)
        finding = _standing(node, years, wording) + communities.of_node(node, wording)
        if now.suppliers is not None:
            finding += _dependence_in_words(now.suppliers, wording)
            shown = now.suppliers.head(ROWS_SHOWN).rename(wording.products).rename_axis("Product")
            shown = shown.assign(supplier=shown["supplier"].map(wording.names))
            shown = with_headings(shown, _SUPPLIERS, ["share", "world_share"])
            caption = (
                "Its suppliers. A concentration is the sum of their squared shares. If that of "
                "world exports is low, other suppliers exist."
            )
            blocks.insert(1, Table(f"{prefix}_suppliers", caption, now.suppliers, shown))
        lead = finding + _wiring(node, now, wording)
        finding = finding if now.suppliers is not None else lead
        finding = finding if number <= _MOST_ON_FIRST_SCREEN else ""
        title = f"{TITLE}: {wording.names(node)}"
        sections.append(Part(title, lead, blocks, finding, methods, ["sarajlic"]))
    return sections


def _standing(node: Hashable, years: Mapping[Any, Profile], wording: Wording) -> str:
    data, name = wording.data, wording.names.the(node)
    now, (first, then) = years[data.year], next(iter(years.items()))
    if now.partners.empty:
        return wording.dated(f"{name} has no link.")
    if data.network.weighted:
        said = f"{name} ranks {ordinal(now.rank)} in {'trade' if data.trade else 'strength'}"
        if len(years) > 1:
            said += f" ({ordinal(then.rank)} in {first})"
        if now.main is not None:
            partner, share = wording.names.the(now.main), percent(now.partners["both"].iloc[0])
            said += f", with {partner} as its main {wording.partner} ({share})"
        said += "."
    elif data.exports and node not in wording.products.digits:
        said = f"{name} has a comparative advantage in {count(len(now.partners), 'product')}."
        said += f" The largest by value is {wording.names(now.main)}."
    else:
        said = f"{name} has {count(len(now.partners), _partner_noun(node, wording))}."
    return wording.dated(said)


def _dependence_in_words(suppliers: pd.DataFrame, wording: Wording) -> str:
    hangs = suppliers[suppliers["hangs"]]
    if hangs.empty:
        return " In no product does one supplier clearly have over half of its imports."
    top = hangs.iloc[0]
    said = (
        f" One supplier has over half of its imports in {len(hangs):,} of "
        f"{count(len(suppliers), 'product')}. Of {wording.products(top.name)}, "
        f"{percent(top['share'])} come from {wording.names.the(top['supplier'])}"
    )
    if pd.isna(top["world_share"]):
        return f"{said}."
    return f"{said}, which has {percent(top['world_share'])} of world exports."


def _wiring(node: Hashable, now: Profile, wording: Wording) -> str:
    if now.alike.empty:
        return ""
    alike = wording.names.listing(now.alike.index[:2])
    if wording.data.network.two_mode:
        return f" Its {_partner_noun(node, wording)}s overlap most with those of {alike}."
    return f" It is {f'{_ROLES[now.role]}, and ' if now.role else ''}wired most like {alike}."


def _partner_noun(node: Hashable, wording: Wording) -> str:
    if not wording.data.exports:
        return wording.partner
    return "specialised exporter" if node in wording.products.digits else "product"


def _of_the_year(prefix: str, node: Hashable, now: Profile, wording: Wording) -> list[Block]:
    network, name = wording.data.network, wording.names.the(node)
    out, into = ("exports", "imports") if wording.data.trade else ("outgoing", "incoming")
    headings = {"both": "Share of its weight"} if network.weighted else {}
    caption = f"The main {_partner_noun(node, wording)}s of {name}."
    if wording.data.exports:
        headings = {"both": "Share of its export value"}
        caption += " Of those with a comparative advantage, these have the largest value."
    elif network.weighted and network.directed:
        headings = {"out": f"Share of its {out}", "in": f"Share of its {into}"}
    if headings:
        tops = {label: now.partners[side].nlargest(ROWS_SHOWN) for side, label in headings.items()}
        panels = [
            partial(
                charts.bars, wording.by_name(top[top > 0]), label, text=percent, focus=wording.focus
            )
            for label, top in tops.items()
            if top.any()
        ]
    else:
        top = wording.by_name(now.partners["degree"].head(ROWS_SHOWN))
        panels = [partial(charts.bars, top, "Their own links", focus=wording.focus)]

    partners = wording.by_name(now.partners.head(ROWS_SHOWN))
    tested = now.links.head(ROWS_SHOWN)
    links = with_headings(
        wording.by_link(tested), WEIGHTED if network.weighted else BINARY, ["probability"]
    )
    alike = now.alike.to_frame()
    return [
        Figure(caption, panels, (4.6, 3)),
        Table(
            f"{prefix}_partners",
            caption,
            now.partners,
            with_headings(partners, headings | {"degree": "Their own links"}, headings),
        ),
        Table(f"{prefix}_links", "Its links that the model predicts worst.", now.links, links),
        Table(
            f"{prefix}_alike",
            "Those that are wired most like it, on a scale from 0 to 1.",
            alike,
            with_headings(wording.by_name(alike), {"similarity": "Similarity"}),
        ),
    ]


def _through_the_years(
    prefix: str, node: Hashable, years: Mapping[Any, Profile], wording: Wording
) -> list[Block]:
    shares = pd.DataFrame({year: each.partners["both"] for year, each in years.items()}).fillna(0)
    main = shares.loc[shares.mean(axis=1).nlargest(_LINES).index]
    draw = partial(charts.lines, wording.by_name(main).T, "Share of its trade", focus=wording.focus)
    rows = {year: _year_row(node, each) for year, each in years.items()}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("year")
    named = ["main_partner", "most_alike", "most_surprising"]
    shown = table.assign(
        **{each: table[each].map(wording.names, na_action="ignore") for each in named}
    )
    name = wording.names.the(node)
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
            with_headings(shown, _YEARS, ["share"]).rename_axis("Year"),
        ),
    ]


def _year_row(node: Hashable, profile: Profile) -> dict[str, Any]:
    others = (end for pair in profile.links.index for end in pair if end != node)
    return {
        "rank": profile.rank,
        "share": profile.share,
        "main_partner": profile.main,
        "role": profile.role,
        "most_alike": next(iter(profile.alike.index), None),
        "most_surprising": next(others, None),
    }
