"""Core, brokers and periphery: each node's scores, and who brokers more than its size explains."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nxtrade import catalogue
from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed
from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.errors import UnsupportedError, caution, with_cautions
from nxtrade.graphlets.counts import graphlet_degrees
from nxtrade.graphlets.positions import broker_counts, position_correlations
from nxtrade.kit import Array, Network, ratio
from nxtrade.network import GraphLike
from nxtrade.nulls.fitting import find_model
from nxtrade.nulls.sampling import NullSamples, backbone

_BROKERS = ["export broker", "import broker"]
_PERIPHERY = ["peripheral importer", "peripheral exporter"]
_PAIRS = {
    "core with broker": (["core"], _BROKERS),
    "core with periphery": (["core"], _PERIPHERY),
    "broker with periphery": (_BROKERS, _PERIPHERY),
    "the two peripheries": (_PERIPHERY[:1], _PERIPHERY[1:]),
}


@with_cautions
def compare_brokers(
    G: GraphLike,
    share: float | None = None,
    samples: int = 99,
    seed: Seed = 0,
    *,
    weight: str | None = "weight",
) -> pd.DataFrame:
    """Compare each node's share of the broker positions with the share that its size gives it.

    A broker joins a triangle to a fourth node that has no other link to the triangle. Large nodes
    are brokers by chance, so the samples keep each node's size.

    Args:
        G: The graph.
        share: Count in the backbone of the heaviest links, which hold this share of the weight.
            The samples then come from the default model of weights, and are cut in the same way.
            Without it, all links count, and the samples keep the degrees.
        samples: The number of random graphs.
        seed: An int or a numpy Generator.
        weight: The edge attribute that holds weights.

    Returns:
        By node, the largest brokers first: the `observed` share, the samples' `mean`, their
        `ratio`, and `p`. The test statistic is √observed − mean(√share). It is ranked among each
        sample's largest over all nodes, so `p` is one-sided and holds for all nodes at once.
        A node `stands_out` if p ≤ 0.05 and its odds are over 1.1 times those of the mean.

    See Also:
        `trade_roles`, which relates brokers to indicators.

    Examples:
        >>> import networkx as nx
        >>> compare_brokers(nx.karate_club_graph())["observed"].head(2).round(2).to_dict()
        {0: 0.38, 33: 0.27}

    References:
        Westfall and Young, Resampling-Based Multiple Testing (1993).
    """
    check_count(samples, "samples", least=1)
    network = Network.from_graph(G, weight if share else None)
    share = share if network.weighted else None
    observed = _broker_shares(backbone(network, share))
    if not observed.any():
        raise UnsupportedError("No triangle has a tail, so no node is a broker.")
    ensemble = find_model(None, network, "weights" if share else "degrees").fit(network)
    null = NullSamples.of(ensemble, samples, seed, share=share)
    drawn = np.array(null.map(_broker_shares))

    roots = np.sqrt([observed, *drawn])  # the root evens out the variances of large and small nodes
    excess = roots - roots.mean(axis=0)
    p = np.mean(excess.max(axis=1, keepdims=True) >= excess[0] - 1e-12, axis=0)
    if null.caveat:
        caution(f"Brokers get no p. {null.caveat}")
        p[:] = np.nan
    mean = drawn.mean(axis=0)
    columns = {"observed": observed, "mean": mean, "ratio": ratio(observed, mean), "p": p}
    table = pd.DataFrame(columns, network.index.rename("node"))
    table["stands_out"] = (p <= LEVEL) & is_substantial(observed, mean, "share")
    return table.sort_values("observed", ascending=False, kind="stable")


def _broker_shares(network: Network) -> Array:
    counts = broker_counts(graphlet_degrees(network), bool(network.directed)).to_numpy(float)
    return counts / max(counts.sum(), 1)


def position_scores(
    counts: pd.DataFrame,
    standardised: pd.DataFrame,
    weights: pd.Series,
    loadings: pd.Series,
    trade: bool,
) -> pd.DataFrame:
    """Brokerage and peripheral scores, from orbit counts and the first variate.

    The periphery takes absolute loadings, because its weights change sign from sample to sample.
    """
    sending, receiving = ("export", "import") if trade else ("out", "in")
    kinds = {
        "brokerage": (weights, catalogue.EXPORT_BROKER, catalogue.IMPORT_BROKER),
        "peripheral": (loadings.abs(), catalogue.EXPORT_PERIPHERY, catalogue.IMPORT_PERIPHERY),
    }
    scores: dict[str, pd.Series] = {}
    for name, (factors, *sides) in kinds.items():
        sent, received = ((standardised * factors)[list(side)].sum(axis=1) for side in sides)
        scores |= {
            name: sent + received,
            f"{sending}_{name}": sent,
            f"{receiving}_{name}": received,
        }
    return pd.DataFrame(scores | {"broker_count": broker_counts(counts)})


def between_positions(correlations: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each named matrix of orbit correlations, the mean between each two kinds of position."""
    means = {name: position_correlations(matrix) for name, matrix in correlations.items()}
    rows = {
        name: {pair: table.loc[ends].mean(axis=None) for pair, ends in _PAIRS.items()}
        for name, table in means.items()
    }
    return pd.DataFrame(rows).T.rename_axis("network")
