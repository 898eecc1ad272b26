"""Single links that the degrees, or the sizes of their ends, do not explain."""

from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade.errors import UnsupportedError
from nxtrade.studies.overview.subject import Subject

MISSING_LISTED = 1000


class Links(NamedTuple):
    """`compare_links` under the model of degrees and, if there are weights, under that of those."""

    binary: pd.DataFrame
    weighted: pd.DataFrame | None


def applies(subject: Subject) -> bool:
    return subject.testable or subject.network.weighted


def study(subject: Subject) -> Links:
    network, weighted = subject.network, None
    if network.weighted:
        weighted = given_the_link(nt.compare_links(network, subject.weighted_ensemble, missing=0))
    if not subject.testable and (weighted is None or weighted["p"].isna().all()):
        raise UnsupportedError("No link can be set beside others of its two ends.")
    return Links(nt.compare_links(network, subject.ensemble, missing=MISSING_LISTED), weighted)


def given_the_link(tests: pd.DataFrame) -> pd.DataFrame:
    """Adds `expected_if_linked`, the mean weight with which an existing link compares."""
    return tests.assign(expected_if_linked=tests["expected"] / tests["probability"])
