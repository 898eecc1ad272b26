"""Positions in numbers: each node's scores, and how the positions go together."""

from collections.abc import Mapping

import pandas as pd

from nxtrade import catalogue
from nxtrade.graphlets.positions import broker_counts, position_correlations

_BROKERS = ["export broker", "import broker"]
_PERIPHERY = ["peripheral importer", "peripheral exporter"]
_PAIRS = {
    "core with broker": (["core"], _BROKERS),
    "core with periphery": (["core"], _PERIPHERY),
    "broker with periphery": (_BROKERS, _PERIPHERY),
    "the two peripheries": (_PERIPHERY[:1], _PERIPHERY[1:]),
}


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
