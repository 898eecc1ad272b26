"""Each product's network, and how far apart the products' routes lie."""

from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.errors import UnsupportedError
from nxtrade.parallel.batch import run_batch
from nxtrade.registry import defaults
from nxtrade.studies.null_study.study import product_networks, products_of
from nxtrade.studies.overview.degrees import in_brief
from nxtrade.studies.overview.subject import Subject


class Products(NamedTuple):
    """The products side by side.

    Attributes:
        table: By product, the most valuable first: its `share` of trade, `links`, the figures of
            `in_brief`, and its `leader` among exporters with the `leader_share`.
        distances: Between two products, the share of value that takes other routes.
        focus: By product, each focus's share of its exports.
    """

    table: pd.DataFrame
    distances: pd.DataFrame
    focus: pd.DataFrame


def applies(subject: Subject) -> bool:
    return subject.trade and len(products_of(subject.last_flows, subject.choices.product)) > 1


def study(subject: Subject) -> Products:
    networks = product_networks(subject.last_flows, subject.choices)
    traded = [code for code, each in networks.items() if each.n_links]
    traded.sort(key=lambda code: -networks[code].total_weight)
    if len(networks := {code: networks[code] for code in traded}) < 2:
        raise UnsupportedError("Only one product is traded.")
    exports = pd.DataFrame(
        {
            code: pd.Series(each.to_matrix(weighted=True).sum(axis=1), each.index)
            for code, each in networks.items()
        }
    ).fillna(0)
    shares = exports / exports.sum()

    rows = run_batch(in_brief, networks, "Products", keep_going=False)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("product")
    table.insert(0, "share", exports.sum() / exports.to_numpy().sum())
    table.insert(1, "links", [each.n_links for each in networks.values()])
    table = table.assign(leader=shares.idxmax(), leader_share=shares.max())
    distances = nt.distance_matrix(networks, defaults.FLOW_DISTANCE).rename_axis("product")
    return Products(table, distances, shares.reindex(subject.focus, fill_value=0).T)
