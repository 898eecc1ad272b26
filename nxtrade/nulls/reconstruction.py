"""What network could lie behind each node's totals?"""

from collections.abc import Hashable, Mapping

import pandas as pd

from nxtrade import registry
from nxtrade.errors import InputError
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import fit
from nxtrade.registry import defaults


def reconstruct(
    out_totals: pd.Series | Mapping[Hashable, float],
    in_totals: pd.Series | Mapping[Hashable, float],
    links: float,
    *,
    shape: float = 1.0,
) -> Ensemble:
    """Reconstruct a weighted network from each node's totals and the number of links.

    The odds of a link are z s_i^out s_j^in, where s are the totals and z gives the number of links
    on average. The mean weight of a pair is a product x_i y_j that meets the totals. No node sends
    anything to itself.

    Args:
        out_totals: What each node sends in all, such as its exports or its loans.
        in_totals: What each node receives. A node that only one of the two has is 0 in the other.
        links: The number of links.
        shape: The shape of the gamma distribution of a link's weight. 1 gives the exponential
            distribution, which assumes least. World trade varies far more: its shape is about 0.2.

    Returns:
        An ensemble with `probabilities()`, `expected_weights()` and `sample()`. Pass it to
        `compare` or `compare_links` to set a known network beside it.

    See Also:
        `fit`: the model "gravity" is the same for a known network.

    Examples:
        >>> banks = reconstruct({"A": 6, "B": 3, "C": 1}, {"A": 2, "B": 4, "C": 4}, links=4)
        >>> banks.expected_weights().sum(axis=1).round(6).to_dict()
        {'A': 6.0, 'B': 3.0, 'C': 1.0}

    References:
        Cimini, Squartini, Garlaschelli and Gabrielli, Sci. Rep. 5, 15758 (2015).
    """
    sides = _by_node(out_totals, "out_totals"), _by_node(in_totals, "in_totals")
    nodes = list(sides[0] | sides[1])
    totals = [{node: side.get(node, 0) for node in nodes} for side in sides]
    empty = Network.from_arcs([], [], nodes)
    model = registry.null_models.built_in(defaults.RECONSTRUCTION)
    return fit(empty, model, totals=totals, links=links, shape=shape)


def _by_node(totals: pd.Series | Mapping[Hashable, float], name: str) -> dict[Hashable, float]:
    if not isinstance(totals, pd.Series | Mapping):
        raise InputError(f"{name} is a Series or a dict by node, not a {type(totals).__name__}.")
    if isinstance(totals, pd.Series) and totals.index.has_duplicates:
        node = totals.index[totals.index.duplicated()][0]
        raise InputError(f"{name} has {node!r} more than once. Keep one year, or add them up.")
    return dict(totals.items())
