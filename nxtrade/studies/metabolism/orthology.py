"""Topologically orthologous functions: terms that go with the same wiring in two species."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, is_substantial, q_values
from nxtrade.canonical_correlation.fitting import WhitenedTable, paired_correlations
from nxtrade.canonical_correlation.moran_surrogates import moran_bases, signs
from nxtrade.errors import InputError, with_cautions
from nxtrade.graphlets.similarity import directed_network
from nxtrade.kit import Array, Network, Rng, count_orbits, jit, ratio
from nxtrade.network import GraphLike, label_index
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.metabolism.isozymes import without_isozymes
from nxtrade.studies.metabolism.terms import memberships, term_names

MAX_SHUFFLES = 100_000

_PREDICTION = ["species", "term", "branch", "nodes", "r", "shuffled_r", "p"]
_PAIR = ["first", "second", "term", "branch", "likeness", "p", "orbits"]

_SIGNS_AT_ONCE = 1000


class Term(NamedTuple):
    """One term in one species, over the annotated nodes."""

    members: Array
    varies: Array  # for each orbit
    columns: Array  # the orbits, then an orthogonal basis for them; each of mean 0 and length 1
    coefficients: list[tuple[Array, Array]]  # of the term and of the columns, in each Moran basis


@dataclass(frozen=True, eq=False, repr=False)
class Orthology:
    """What wiring says about each term, within species and between them.

    Attributes:
        predictions: A row for each species and term: the number of `nodes` with it, the
            correlation `r` of its prediction, the mean `shuffled_r`, `p` and `q`. A term counts
            as predicted if q ≤ 0.05 and, with `robust`, r exceeds `shuffled_r` by over 0.05.
        profiles: For each species and term, each orbit's correlation with the prediction.
        pairs: A row for each pair of species and each term predicted in both: the `likeness` of
            the two profiles, `p`, `q`, and the `orbits` that stand out with one sign in
            both. That list is a description.
        counts: The number of orthologous terms for each pair of species. The diagonal has the
            number of terms predicted in the species.
    """

    predictions: pd.DataFrame
    profiles: pd.DataFrame
    pairs: pd.DataFrame
    counts: pd.DataFrame
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Orthology: {self.orthologous['term'].nunique()} terms>\n{self.counts}"

    @property
    def orthologous(self) -> pd.DataFrame:
        """The rows of `pairs` that passed."""
        return self.pairs[self.pairs["q"] <= LEVEL]


@with_cautions
def orthologous_functions(
    networks: Mapping[Hashable, GraphLike],
    annotations: Mapping[Hashable, pd.DataFrame] | pd.DataFrame,
    *,
    shuffles: int = 5000,
    min_nodes: int = 5,
    log: bool = False,
    size: int = 4,
    robust: bool = True,
    seed: Seed = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> Orthology:
    """Find the terms that orbit counts predict in two species, and by the same orbits.

    In each species, a term is regressed on the orbit counts. Its profile is the correlation of each
    orbit with that prediction. The term is orthologous if it is predicted in both species and its
    two profiles correlate. Each step is tested against shuffles and Moran surrogates, and nodes
    with the same links count once.

    Args:
        networks: A directed graph for each species.
        annotations: A table for each species, or one for all if they share node names.
        shuffles: How often each term is handed to random nodes, up to 100,000. With the
            paper's 1,000, a lone term among over 50 cannot pass.
        min_nodes: A term is tested if at least so many annotated nodes have it, and lack it.
        log: Whether to predict from ln(1 + count), which gives hubs less say.
        size: The number of nodes in the largest graphlets: 2, 3 or 4.
        robust: With False, every node counts as independent evidence and shuffles alone
            decide, as in the paper. Isozymes and pathways are then mistaken for roles.
        seed: An int or a numpy Generator.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.

    Returns:
        An `Orthology`. Its `orthologous` lists the terms, and `counts` has their numbers.

    See Also:
        `enrichment`, `annotate_by_reaction` and `plot.term_profiles`.

    Examples:
        >>> import networkx as nx
        >>> networks = {n: nx.gnp_random_graph(n, 0.1, seed=n, directed=True) for n in (80, 90)}
        >>> annotations = {
        ...     n: pd.DataFrame({"node": list(G), "term": [G.out_degree(v) > n / 10 for v in G]})
        ...     for n, G in networks.items()
        ... }
        >>> orthologous_functions(networks, annotations, size=3, seed=0).counts.loc[80, 90].item()
        2

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    if not isinstance(networks, Mapping) or len(networks) < 2:
        raise InputError("Give a dict with a graph for each of two or more species.")
    if not isinstance(annotations, Mapping):
        annotations = dict.fromkeys(networks, annotations)
    if missing := [species for species in networks if species not in annotations]:
        raise InputError(f"There are no annotations for {missing[0]!r}. Give them under that key.")
    check_count(shuffles, "shuffles", 1, MAX_SHUFFLES)
    check_count(min_nodes, "min_nodes", 1)

    inputs = {
        species: (directed_network(G, weight), annotations[species])
        for species, G in networks.items()
    }
    prepare = partial(_terms_of, min_nodes=min_nodes, log=log, size=size, robust=robust)
    carriers: dict[tuple[str, Hashable], dict[Hashable, Term]] = {}
    rng = as_rng(seed)
    prepared = run_batch(
        prepare, inputs, "Counting orbits", seed=rng, n_jobs=n_jobs, keep_going=False
    )
    for species, terms in prepared.items():
        for key, term in terms.items():
            carriers.setdefault(key, {})[species] = term
    if not carriers:
        raise InputError(
            f"No term is on {min_nodes} nodes and off as many. Lower min_nodes, or lift the terms."
        )
    test = partial(_test_term, shuffles=shuffles)
    tested = run_batch(test, carriers, "Testing terms", seed=rng, n_jobs=n_jobs)
    return _gather(tested, label_index(networks), term_names(*annotations.values()), robust)


_Tested = tuple[dict[Hashable, tuple], dict[Hashable, Array], dict[tuple, tuple]]


def _test_term(term: Mapping[Hashable, Term], rng: Rng, shuffles: int) -> _Tested:
    predictions, profiles, pairs = {}, {}, {}
    by_orbit, signs = {}, {}
    for species, own in term.items():
        r, orbit_r = _fits_of(own, shuffles, rng)
        predictions[species] = len(own.members), r[0, 0], r[0, 1:].mean(), _tail(r)
        profiles[species] = np.where(own.varies, ratio(orbit_r[0, 0], r[0, 0]), np.nan)
        orbit_p = np.minimum(2 * np.minimum(_tail(orbit_r), _tail(-orbit_r)), 1)
        stand_out = q_values(np.where(own.varies, orbit_p, np.nan)) <= LEVEL
        by_orbit[species], signs[species] = orbit_r, np.sign(orbit_r[0, 0]) * stand_out
    for first, second in combinations(term, 2):
        both = term[first].varies & term[second].varies
        if not both.any():
            continue
        likeness = paired_correlations(by_orbit[first].T[both], by_orbit[second].T[both]).T
        orbits = np.flatnonzero(signs[first] * signs[second] > 0).tolist()
        pairs[first, second] = likeness[0, 0], _tail(np.nan_to_num(likeness)), orbits
    return predictions, profiles, pairs


def _tail(values: Array) -> Array:
    """The largest upper-tail p over the null distributions. Draw 0 is the observed value."""
    return np.mean(values >= values[:, :1] - 1e-7, axis=1).max(axis=0)


def _gather(
    tested: Mapping[tuple[str, Hashable], _Tested],
    species: pd.Index,
    names: Mapping[Hashable, str],
    robust: bool,
) -> Orthology:
    predicted, paired = [], []
    profiles: list[Array] = []
    for (branch, term), (within, own_profiles, between) in tested.items():
        predicted += [(one, term, branch, *values) for one, values in within.items()]
        profiles += own_profiles.values()
        paired += [(*two, term, branch, *values) for two, values in between.items()]

    predictions = _corrected(pd.DataFrame(predicted, columns=_PREDICTION), ["species"], names)
    index = pd.MultiIndex.from_frame(predictions[["species", "term"]])
    large = is_substantial(predictions["r"], predictions["shuffled_r"], "correlation")
    passed = set(index[(predictions["q"] <= LEVEL) & (large | (not robust))])
    paired = [row for row in paired if {(row[0], row[2]), (row[1], row[2])} <= passed]
    pairs = _corrected(pd.DataFrame(paired, columns=_PAIR), ["first", "second"], names)

    position = {one: number for number, one in enumerate(species)}
    counts = np.zeros((len(species),) * 2, int)
    found = pairs.loc[pairs["q"] <= LEVEL, ["first", "second"]].to_numpy().tolist()
    for first, second in found + [[one, one] for one, _ in passed]:
        counts[position[first], position[second]] += 1
    return Orthology(
        predictions,
        pd.DataFrame(profiles, index).rename_axis(columns="orbit"),
        pairs,
        pd.DataFrame(np.maximum(counts, counts.T), species, species),
    )


def _corrected(
    tests: pd.DataFrame, within: list[str], names: Mapping[Hashable, str]
) -> pd.DataFrame:
    """The tests with their terms' names, and q-values within each branch."""
    p = tests["p"].astype(float).groupby([tests[key] for key in [*within, "branch"]], sort=False)
    tests.insert(tests.columns.get_loc("p") + 1, "q", p.transform(lambda p: q_values(p.to_numpy())))
    tests.insert(len(within) + 1, "name", tests["term"].map(names))
    return tests


def _terms_of(
    species: tuple[Network, pd.DataFrame],
    rng: Rng,
    min_nodes: int,
    log: bool,
    size: int,
    robust: bool,
) -> dict[tuple[str, Hashable], Term]:
    """The terms that can be tested, by branch and term."""
    network, annotations = species
    branches = memberships(annotations, network.index)
    counts = count_orbits(network, size)
    terms = {}
    for branch, annotated in branches.items():
        members = without_isozymes(network, annotated) if robust else annotated
        members = members.loc[:, members.sum().between(min_nodes, len(members) - min_nodes)]
        if members.empty:
            continue
        values = (np.log1p(counts) if log else counts.astype(float))[members.index]
        whitened = WhitenedTable.of(values)
        if whitened.rank >= len(members) - 1:
            raise InputError(
                f"The orbits fit any term exactly on the {len(members)} nodes annotated in "
                f"{branch!r}. Use size=3 or a larger network, or leave that branch out."
            )
        orbits = whitened.standardise(values) / np.sqrt(len(values) - 1)
        varies = np.asarray(whitened.whitening.any(axis=1))
        columns = np.ascontiguousarray(np.hstack([orbits, whitened.basis]))
        bases = (
            moran_bases(network, members.index.to_numpy(), int(rng.integers(2**32)))
            if robust
            else []
        )
        both = [(on.coefficients(members.to_numpy()), on.coefficients(columns)) for on in bases]
        for at, (term, has) in enumerate(members.items()):
            coefficients = [(of_terms[:, at], of_columns) for of_terms, of_columns in both]
            terms[branch, term] = Term(np.flatnonzero(has), varies, columns, coefficients)
    return terms


def _fits_of(term: Term, draws: int, rng: Rng) -> tuple[Array, Array]:
    """The correlation of a term with its prediction, and with each orbit.

    Both are by null distribution, shuffles first, and then by draw, with the term itself as draw 0.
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
