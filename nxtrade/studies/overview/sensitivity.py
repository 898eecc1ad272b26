"""How the headline results move with the choices made about the data."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from nxtrade.errors import InputError
from nxtrade.network import Network
from nxtrade.nulls.comparison import compare_found
from nxtrade.nulls.fitting import FoundModel, find_model
from nxtrade.nulls.statistics import FoundStatistic, find_statistic
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.null_study.trends import Trends
from nxtrade.studies.overview.nodes import agreement, headline_statistics
from nxtrade.studies.overview.patterns import rho
from nxtrade.studies.overview.subject import network_of

_MIRRORS = {
    None: "merged reports",
    "importer": "importers' reports alone",
    "exporter": "exporters' reports alone",
}


def sensitivity(flows: pd.DataFrame, **choices: Any) -> pd.DataFrame:
    """The headline results with the given choices, and with one of them changed at a time.

    It tries each mirror report, two minimum values, and keeping or dropping the countries that do
    not report. A choice that the table cannot serve, or that changes no link, is left out.

    Args:
        flows: One year's flows.
        **choices: Keywords of `trade_network`.
    """
    chosen = network_of(flows, **choices)
    networks = {"as in this report": chosen}
    for name, change in _alternatives(chosen, choices).items():
        with suppress(InputError):  # the table has no such reports
            other = network_of(flows, **choices | change)
            if other.n_links and other.n_links != chosen.n_links:
                networks[name] = other
    names = headline_statistics(chosen.directed)
    trends = Trends.of([find_statistic(name, chosen) for name in names], chosen)
    whole = [find_statistic("reciprocity", chosen)] if chosen.directed else []
    measure = partial(_headlines, find_model(None, chosen.directed), trends, whole)
    rows = run_batch(measure, networks, "Data choices", keep_going=False)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("choice")


def _alternatives(chosen: Network, choices: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    changes: dict[str, dict[str, Any]] = {name: {"mirror": key} for key, name in _MIRRORS.items()}
    if choices.get("min_value"):
        changes["no minimum value"] = {"min_value": None}
    # Round figures that drop about a tenth and a half of the links, whatever the unit.
    for value in np.quantile(chosen.to_matrix(weighted=True).data, [0.1, 0.5]):
        minimum = 10.0 ** round(math.log10(value))
        changes[f"flows of at least {minimum:,.12g}"] = {"min_value": minimum}
    only = bool(choices.get("reporters_only"))
    return changes | {"all countries" if only else "reporters alone": {"reporters_only": not only}}


def _headlines(
    model: FoundModel, trends: Trends, whole: list[FoundStatistic], network: Network
) -> dict[str, float]:
    ensemble, n = model.fit(network), network.n_nodes
    row = {"countries": n, "links": network.n_links, "density": len(network.indices) / (n * n - n)}
    if whole:
        observed, expected = compare_found(network, ensemble, whole).iloc[0]
        row |= {"reciprocity": observed, "rho": rho(observed, expected)}
    annd, clustering = agreement(trends.compare(network, ensemble, None, {})).itertuples()
    return row | {
        "r_annd_degree": annd.r_observed_degree,
        "r_annd_expected": annd.r_observed_expected,
        "r_clustering_expected": clustering.r_observed_expected,
    }
