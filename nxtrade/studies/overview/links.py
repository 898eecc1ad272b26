"""Single links: those that a model does not expect, and how much distance adds to degrees."""

from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import ConvergenceError, InputError, LimitError
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.links import backbone_table
from nxtrade.studies.null_study import against_degree, question
from nxtrade.studies.overview import nodes, patterns, sampling
from nxtrade.studies.overview.subject import Subject

_MISSING_LISTED = 10_000


class Links(NamedTuple):
    """`compare_links` under the binary model and, if there are weights, under the weighted one."""

    binary: pd.DataFrame
    weighted: pd.DataFrame | None = None
    backbone: pd.DataFrame | None = None


class Geography(NamedTuple):
    """The fit with covariates, and its headline results beside those of degrees alone."""

    ensemble: Ensemble
    results: pd.DataFrame


def surprising(subject: Subject) -> Links:
    """Every link and the likeliest missing ones, and the links of the backbone by significance."""
    network = subject.network
    missing = None if subject.trade else _MISSING_LISTED
    binary = nt.compare_links(network, subject.ensemble, missing=missing)
    if not network.weighted:
        return Links(binary)
    try:
        ensemble = subject.weighted_ensemble
    except (ConvergenceError, LimitError):  # the section on strengths says so
        return Links(binary)
    weighted = nt.compare_links(network, ensemble, missing=missing)
    return Links(binary, weighted, backbone_table(network, ensemble, LEVEL, corrected=False))


def geography(subject: Subject) -> Geography:
    """Degrees alone against degrees with the covariates, both on the pairs that have them."""
    if "covariates" not in subject.given:
        raise InputError("It needs distances: give a table of pairs or places with --covariates.")
    full, plain = subject.covariate_ensemble, subject.ensemble
    if unobserved := full.unobserved_pairs():
        plain = nt.fit(subject.network, unobserved=unobserved)
    fits = {"degrees": plain, "degrees and covariates": full}
    rows = {name: _headlines(subject, ensemble) for name, ensemble in fits.items()}
    return Geography(full, pd.DataFrame.from_dict(rows, orient="index").rename_axis("keeps"))


def _headlines(subject: Subject, ensemble: Ensemble) -> dict[str, float]:
    network, row = ensemble.network, {"aic": ensemble.aic}
    if network.directed:
        observed, expected = nt.compare(network, ensemble, "reciprocity").iloc[0]
        row |= {"expected_reciprocity": expected, "rho": patterns.rho(observed, expected)}
    names = nodes.headline_statistics(network.directed)
    annd, clustering = nodes.agreement(against_degree(network, ensemble, names))["explained"]
    found = question.registered(network, names[1:])
    tests = sampling.significance(subject, ensemble, found, sampling.of_sums, for_q=False)
    z = tests["z"].dropna().abs()
    return row | {
        "annd_explained": annd,
        "clustering_explained": clustering,
        "clustering_beyond": (z > 1.96).mean(),
        "clustering_largest_z": z.max(),
    }
