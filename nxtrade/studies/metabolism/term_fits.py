"""How well orbit counts fit one term in one species, and how well they fit it by chance."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade.canonical.algebra import Side
from nxtrade.canonical.patterns import patterns_of, signs
from nxtrade.errors import InputError
from nxtrade.kit import Array, Network, Rng, count_orbits, jit
from nxtrade.studies.metabolism.kinship import without_twins
from nxtrade.studies.metabolism.terms import memberships

_SIGNS_AT_ONCE = 1000


class Term(NamedTuple):
    """One term in one species, over the annotated nodes."""

    members: Array
    varies: Array  # for each orbit
    columns: Array  # the orbits, then an orthogonal basis for them; each of mean 0 and length 1
    coefficients: list[tuple[Array, Array]]  # of the term and of the columns, by set of patterns


def terms_of(
    given: tuple[Network, pd.DataFrame],
    rng: Rng,
    min_nodes: int,
    log: bool,
    size: int,
    robust: bool,
) -> dict[tuple[str, Hashable], Term]:
    """The terms that can be tested, by branch and term."""
    network, annotations = given
    branches = memberships(annotations, network.index)
    counts = count_orbits(network, size)
    terms = {}
    for branch, annotated in branches.items():
        members = without_twins(network, annotated) if robust else annotated
        members = members.loc[:, members.sum().between(min_nodes, len(members) - min_nodes)]
        if members.empty:
            continue
        values = (np.log1p(counts) if log else counts.astype(float))[members.index]
        side = Side.of(values)
        if side.rank >= len(members) - 1:
            raise InputError(
                f"The orbits fit any term exactly on the {len(members)} nodes annotated in "
                f"{branch!r}. Use size=3 or a larger network, or leave that branch out."
            )
        orbits = side.standardise(values) / np.sqrt(len(values) - 1)
        varies = np.asarray(side.whitening.any(axis=1))
        columns = np.ascontiguousarray(np.hstack([orbits, side.basis]))
        patterns = (
            patterns_of(network, members.index.to_numpy(), int(rng.integers(2**32)))
            if robust
            else []
        )
        both = [(on.coefficients(members.to_numpy()), on.coefficients(columns)) for on in patterns]
        for at, (term, has) in enumerate(members.items()):
            coefficients = [(of_terms[:, at], of_columns) for of_terms, of_columns in both]
            terms[branch, term] = Term(np.flatnonzero(has), varies, columns, coefficients)
    return terms


def fits_of(term: Term, draws: int, rng: Rng) -> tuple[Array, Array]:
    """The correlation of a term with its prediction, and with each orbit.

    Both are by kind of chance, shuffles first, and then by draw, with the term itself as draw 0.
    The association matrix predicts by least squares, which is a projection on the basis. So a
    draw costs one sum, and no new fit.
    """
    n, k = len(term.columns), len(term.members)
    swaps = rng.integers(np.arange(k), n, (draws, k), np.int32)
    sums = [_sums(term.columns, term.members, swaps)]
    sizes = [min(_SIGNS_AT_ONCE, draws - start) for start in range(0, draws, _SIGNS_AT_ONCE)]
    for own, columns in term.coefficients:
        surrogates = [(signs(rng, size, len(own)) * own) @ columns for size in sizes]
        sums.append(np.vstack([sums[0][0], *surrogates]))
    r = np.array(sums) * np.sqrt(n / (k * (n - k)))
    orbit_r, projection = np.split(r, [len(term.varies)], axis=2)
    return np.linalg.norm(projection, axis=2), orbit_r


@jit
def _sums(table: Array, members: Array, swaps: Array) -> Array:
    """The sum of the members' rows, then of as many rows from each partial Fisher–Yates shuffle."""
    sums = np.zeros((len(swaps) + 1, table.shape[1]))
    pool = np.arange(len(table))
    for shuffle in range(len(sums)):
        for place, row in enumerate(members):
            if shuffle:
                other = swaps[shuffle - 1, place]
                row = pool[other]
                pool[other], pool[place] = pool[place], row
            for column in range(table.shape[1]):
                sums[shuffle, column] += table[row, column]
    return sums
