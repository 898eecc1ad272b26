"""The headline figures year by year, among the countries that are present in all."""

from typing import NamedTuple

import pandas as pd

from nxtrade.parallel.batch import run_batch
from nxtrade.studies.overview.data import own_links
from nxtrade.studies.overview.degrees import in_brief
from nxtrade.studies.overview.subject import Subject
from nxtrade.trade.panels import Panel, panel_of


class Years(NamedTuple):
    """The balanced panel and its figures.

    Attributes:
        table: By year: `links`, `value` and the figures of `in_brief`.
        focus: By year, the share of its possible links that each focus in the panel has.
        focus_returned: By year, the share of its links that run both ways.
    """

    panel: Panel
    table: pd.DataFrame
    focus: pd.DataFrame
    focus_returned: pd.DataFrame


def applies(subject: Subject) -> bool:
    return len(subject.years) > 1 and subject.testable


def study(subject: Subject) -> Years:
    panel = panel_of(subject.yearly)
    networks = {year: each for year, each in panel.networks.items() if each.n_links}
    rows = run_batch(in_brief, networks, "Years", keep_going=False)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("year")
    table.insert(0, "links", [each.n_links for each in networks.values()])
    table.insert(1, "value", [each.total_weight for each in networks.values()])

    possible = (len(panel.countries) - 1) * (2 if subject.network.directed else 1)
    focus = [node for node in subject.focus if node in panel.countries]
    degrees, partners = {}, {}
    for node in focus:
        own = [own_links(node, each) for each in networks.values()]
        degrees[node] = [each.n_links for each in own]
        partners[node] = [each.to_undirected().n_links for each in own]
    links, linked = (pd.DataFrame(each, list(networks)) for each in (degrees, partners))
    return Years(panel, table, links / possible, 2 * (1 - linked / links))
