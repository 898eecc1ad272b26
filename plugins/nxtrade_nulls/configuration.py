"""The binary configuration models ubcm, dbcm and bicm, which keep each node's degrees."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nxtrade.errors import ConvergenceError, InputError
from nxtrade.kit import Array, Network, PairLaw, per_node
from nxtrade_nulls.covariates import covariate_values, fit_covariates, with_coefficients
from nxtrade_nulls.degree_law import DegreeLaw, fit_degrees, fit_network


class ConfigurationModel:
    """The least biased ensemble in which each node has its degrees on average."""

    def fit(
        self,
        network: Network,
        /,
        degrees: Any = None,
        covariates: Any = None,
        blocks: Any = None,
    ) -> PairLaw:
        """Fit to the open pairs.

        Args:
            network: The graph.
            degrees: They stand in for the network's own; for a directed one they are (out, in).
                The likelihood is then that of any graph that has them.
            covariates: What `per_pair` takes. Each one's sum over the links is kept too.
            blocks: A node attribute's name, or labels by node. The number of links between each
                two blocks is kept too.
        """
        if degrees is not None:
            if covariates is not None or blocks is not None:
                raise InputError(
                    "Covariates and blocks need the graph's own links, so leave out degrees=."
                )
            return replace(_fit_given(network, degrees), own_degrees=False)
        if blocks is not None:
            blocks = per_node(network, blocks, "block", labels=True)
        if not (values := covariate_values(network, covariates)):
            return fit_network(network, blocks)
        return with_coefficients(fit_covariates(network, values, blocks), network)


def fit_links(network: Network, values: Mapping[Hashable, Array] | None = None) -> PairLaw:
    """The law of a weighted model's links, with any `covariate_values` but no coefficients."""
    return fit_covariates(network, values) if values else fit_network(network)


def _fit_given(network: Network, degrees: Any) -> DegreeLaw:
    try:
        return fit_degrees(*given_degrees(network, degrees), network.directed, network.groups)
    except ConvergenceError as error:
        if network.groups is None:
            raise
        raise InputError(
            "No ensemble has these degrees on the pairs that can be linked: those between the "
            "sides of a two-mode graph, and those that are not unknown."
        ) from error


def given_degrees(network: Network, degrees: Any) -> tuple[Array, Array]:
    """The out- and in-degrees that a user gave, checked."""
    if not network.directed:
        out = into = per_node(network, degrees, "degree")
    else:
        if isinstance(degrees, Mapping) and all(np.size(pair) == 2 for pair in degrees.values()):
            degrees = [{node: pair[side] for node, pair in degrees.items()} for side in (0, 1)]
        if not isinstance(degrees, tuple | list | np.ndarray) or len(degrees) != 2:
            raise InputError("For a directed graph, give degrees=(out_degrees, in_degrees).")
        out, into = (per_node(network, side, "degree") for side in degrees)
    if min(out.min(initial=0), into.min(initial=0)) < 0:
        raise InputError("A degree cannot be negative.")
    if (largest := max(out.max(initial=0), into.max(initial=0))) > max(network.n_nodes - 1, 0):
        raise InputError(f"Among {network.n_nodes} nodes, none can have degree {largest:g}.")
    if abs(out.sum() - into.sum()) > 1e-9 * out.sum():
        raise InputError(
            f"No graph has out-degrees that sum to {out.sum():g} and in-degrees that sum to "
            f"{into.sum():g}."
        )
    return out, into * (out.sum() / into.sum()) if into.any() else into
