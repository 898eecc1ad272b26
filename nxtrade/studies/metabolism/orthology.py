"""Topologically orthologous functions: terms that go with the same wiring in two species."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, is_substantial, q_values
from nxtrade.canonical.algebra import paired_correlations
from nxtrade.errors import InputError, with_cautions
from nxtrade.graphlets.similarity import directed_network
from nxtrade.kit import Rng, ratio
from nxtrade.network import Array, GraphLike, label_index
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.metabolism.term_fits import Term, fits_of, terms_of
from nxtrade.studies.metabolism.terms import term_names

MAX_SHUFFLES = 100_000

_PREDICTION = ["species", "term", "branch", "nodes", "r", "shuffled_r", "p"]
_PAIR = ["first", "second", "term", "branch", "likeness", "p", "orbits"]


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

    Nodes with the same links count once. A term must stand out among shuffles, and also among
    surrogates that linked nodes share as much as they share the term.

    Args:
        networks: A directed graph for each species.
        annotations: A table for each species, or one for all if they share node names.
        shuffles: How often each term is handed to random nodes, up to 100,000. With the
            paper's 1,000, a lone term among over 50 cannot pass.
        min_nodes: A term is tested if at least so many annotated nodes have it, and lack it.
        log: Whether to predict from ln(1 + count), which gives hubs less say.
        size: The number of nodes in the largest graphlets: 2, 3 or 4.
        robust: With False, every node counts as independent evidence and shuffles alone
            decide, as in the paper. Isozymes and pathways then pass for roles.
        seed: An int or a numpy Generator.
        weight: The edge attribute whose value 0 means no link, or None to count every edge.
        n_jobs: The number of cores; by default all.

    Examples:
        >>> import networkx as nx
        >>> networks = {n: nx.gnp_random_graph(n, 0.1, seed=n, directed=True) for n in (80, 90)}
        >>> annotations = {
        ...     n: pd.DataFrame({"node": list(G), "term": [G.out_degree(v) > n / 10 for v in G]})
        ...     for n, G in networks.items()
        ... }
        >>> orthologous_functions(networks, annotations, size=3, seed=0).counts.loc[80, 90].item()
        2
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
    prepare = partial(terms_of, min_nodes=min_nodes, log=log, size=size, robust=robust)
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
        r, orbit_r = fits_of(own, shuffles, rng)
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
    """The share of rows that reach row 0, itself included, in the kind of chance with the most.

    Rounding must not break a tie.
    """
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
