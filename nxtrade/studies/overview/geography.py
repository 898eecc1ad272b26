"""What distance, or any other covariate of pairs, adds to degrees."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade._utils.significance import q_values
from nxtrade.kit.pair_values import per_pair
from nxtrade.studies.overview.subject import Subject

_BINS = 10


class Geography(NamedTuple):
    """The fit with covariates.

    Attributes:
        coefficients: Those of the fit, with `q` and their 95% interval from `low` to `high`.
        headline: The covariate with the smallest p.
        evidence: Its q.
        profile: Pairs in bins of that covariate, by its mean: the share that is `linked`, and the
            shares expected from `degrees` alone and with the `covariates`.
    """

    coefficients: pd.DataFrame
    headline: Hashable
    evidence: float
    profile: pd.DataFrame


def applies(subject: Subject) -> bool:
    return "covariates" in subject.given and subject.testable


def study(subject: Subject) -> Geography:
    ensemble = subject.covariate_ensemble
    table = ensemble.coefficients
    margin = 1.96 * table["std_error"]
    table = table.assign(
        q=q_values(table["p"].to_numpy()),
        low=table["coefficient"] - margin,
        high=table["coefficient"] + margin,
    ).sort_values("p", kind="stable")

    network, headline = ensemble.network, table.index[0]
    values = per_pair(network, subject.given["covariates"])[headline]
    groups = network.pair_groups
    known = groups.open[np.ix_(groups.of, groups.of)] & np.isfinite(values)
    np.fill_diagonal(known, False)
    columns = {
        "value": values,
        "linked": network.to_matrix().toarray(),
        "degrees": subject.ensemble.probabilities().to_numpy(),
        "covariates": ensemble.probabilities().to_numpy(),
    }
    pairs = pd.DataFrame({name: each[known] for name, each in columns.items()}, dtype=float)
    bins = np.floor(pairs["value"].rank(method="min", pct=True) * _BINS).clip(upper=_BINS - 1)
    return Geography(
        table, headline, table["q"].iloc[0], pairs.groupby(bins).mean().set_index("value")
    )
