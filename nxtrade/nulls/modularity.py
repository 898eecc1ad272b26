"""Modularity against a fitted null model: what a pair scores, and the samples that test it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse

from nxtrade.errors import LimitError
from nxtrade.kit import (
    Array,
    HasLogWeights,
    HasProduct,
    Moment,
    Network,
    PairLaw,
    Rng,
    TwoPartLaw,
    implements,
)
from nxtrade.kit.leiden import Modularity
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.sampling import NullSamples

Values: TypeAlias = Callable[[Network], sparse.csr_array]
Step: TypeAlias = Callable[[Network, Rng], Network]

MOST_CLASSES = 12_000  # their table takes 1.2 GB
MOST_ENTRIES = 25_000_000  # of the expected values that a search holds
DRAWS_FOR_A_MEAN = 100

_LOGISTIC_DEVIATION = np.pi / np.sqrt(3)  # 1.81 puts residuals on the scale of links
_LARGEST_ERROR = 1e-3  # of the modularity that the search sees; the one reported is exact
_FIRST_RANK, _SPARE_RANK = 16, 4
_ROWS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class NullModularity:
    """The modularity of any network on a model's nodes, against that model.

    Attributes:
        values: Gives a network's matrix of what its links score.
        weighted: Whether modularity is a share of the total weight, and not of the links.
        by_pair: Expected values that are listed by pair, with both directions added up.
        factors, scales: Further expected values, in the low rank that `Modularity` takes.
        diagonal: What those give the pairs of a node with itself, which do not count.
        table, classes: If the factors are approximate, the exact values between classes of nodes,
            and each node's class.
    """

    values: Values
    weighted: bool
    by_pair: sparse.csr_array | None = None
    factors: Array | None = None
    scales: Array | None = None
    diagonal: float = 0.0
    table: Array | None = None
    classes: Array | None = None

    @classmethod
    def of(
        cls,
        ensemble: Ensemble,
        rng: Rng,
        resolution: float = 1,
        residuals: LogResiduals | None = None,
    ) -> NullModularity:
        """For a model's links or weights. With `residuals`, for its links plus those."""
        network, weighted = ensemble.network, ensemble.entry.weighted and residuals is None
        values = residuals.on_links if residuals else partial(Network.to_matrix, weighted=weighted)
        n, n_arcs = network.n_nodes, len(network.indices)
        if ensemble.sample_only:
            _check_entries(min(n * n, 2 * DRAWS_FOR_A_MEAN * n_arcs), ensemble)
            mean = resolution * _mean_of_samples(ensemble, weighted, rng)
            return cls(values, weighted, mean + mean.T)
        law = ensemble.law
        law = law.links if implements(law, TwoPartLaw) and not weighted else law
        if implements(law, HasProduct) and law.product and not weighted:
            return cls._of_product(values, *law.product, resolution)
        classes = np.asarray(law.classes(), np.intp)
        table = _class_table(law, "weight" if weighted else "arc", classes.max(initial=-1) + 1)
        table *= resolution
        # A search with factors visits each link once for each, and otherwise visits each pair.
        rank = _FIRST_RANK
        while rank * (n + n_arcs // 4) < n * n // 2 and n > 200:
            _check_entries(n * rank, ensemble)
            if found := _low_rank(table, np.bincount(classes), rank):
                factors, diagonal = found[0][classes], 2 * table.diagonal()[classes].sum()
                return cls(values, weighted, None, factors, found[1], diagonal, table, classes)
            rank *= 2
        _check_entries(n * n, ensemble)
        by_pair = table[np.ix_(classes, classes)]
        np.fill_diagonal(by_pair, 0)
        return cls(values, weighted, sparse.csr_array(by_pair + by_pair.T))

    @classmethod
    def _of_product(cls, values: Values, x: Array, y: Array, resolution: float) -> NullModularity:
        """x_i y_j has two factors. Its excess over 1, between hubs, is listed by pair."""
        falling = np.argsort(-y)
        counts = np.searchsorted(-y[falling], -1 / np.maximum(x, 1e-300))
        sources = np.repeat(np.arange(len(x)), counts)
        targets = falling[np.arange(len(sources)) - np.repeat(np.cumsum(counts) - counts, counts)]
        excess = (x[sources] * y[targets] - 1) * (sources != targets) * resolution
        ends = np.append(sources, targets), np.append(targets, sources)
        by_pair = sparse.csr_array((-np.tile(excess, 2), ends), (len(x),) * 2)
        factors, scales = np.column_stack([x + y, x - y]), np.array([0.5, -0.5]) * resolution
        return cls(values, False, by_pair, factors, scales, 2 * resolution * float(x @ y))

    def objective(self, network: Network) -> Modularity:
        """What the search maximises on this network."""
        matrix = self.values(network)
        matrix = matrix + matrix.T if network.directed else 2 * matrix
        matrix = matrix if self.by_pair is None else matrix - self.by_pair
        total = (network.total_weight if self.weighted else network.n_links) or 1
        return Modularity(matrix, total * (2 if network.directed else 4), self.factors, self.scales)

    def search(self, network: Network, seed: int, restarts: int = 1) -> tuple[Array, float]:
        """Each node's community in the best partition found, and its exact modularity."""
        objective = self.objective(network)
        labels, value = objective.search(np.random.default_rng(seed), restarts)
        return labels, float(value + (self.diagonal + self._error(labels)) / objective.total)

    def _error(self, labels: Array) -> float:
        """What the factors expect within the communities, minus what the table does."""
        if self.table is None or self.classes is None:
            return 0.0
        sums = contingency_table(labels, np.arange(len(labels))) @ self.factors
        counts, exact = contingency_table(labels, self.classes), 0.0
        for first, stop in pairwise(counts.indptr.tolist()):
            classes, sizes = counts.indices[first:stop], counts.data[first:stop]
            exact += sizes @ self.table[classes[:, None], classes] @ sizes
        return np.square(sums).sum(axis=0) @ self.scales - 2 * exact


def contingency_table(first: Array, second: Array) -> sparse.csr_array:
    """The number of nodes that each community of one partition shares with each of another."""
    return sparse.csr_array((np.ones(len(first)), (first, second)))


def _mean_of_samples(ensemble: Ensemble, weighted: bool, rng: Rng) -> sparse.csr_array:
    """The mean adjacency matrix. Types and connectedness are kept only by exact samples."""
    samples = NullSamples.of(
        ensemble, DRAWS_FOR_A_MEAN, rng, exact=ensemble.is_conditioned, links_only=not weighted
    )
    totals = samples.map_runs(partial(Network.to_matrix, weighted=weighted), sum)
    return sum(totals) / DRAWS_FOR_A_MEAN


def _check_entries(count: int, ensemble: Ensemble) -> None:
    if count > MOST_ENTRIES:
        raise LimitError(
            f"Communities under {ensemble.model!r} need {count:,} expected values here, and the "
            f"limit is {MOST_ENTRIES:,}. Use a part of the network, or a model of degrees alone."
        )


def _class_table(law: PairLaw, of: Moment, n_classes: int) -> Array:
    """Unlike `Expectation.by_class`, it keeps the whole diagonal, and with it the low rank."""
    if n_classes > MOST_CLASSES:
        raise LimitError(
            f"Communities are limited to {MOST_CLASSES:,} classes of alike nodes, and this model "
            f"has {n_classes:,}. Use a part of the network, or a model of degrees alone."
        )
    table = np.empty((n_classes, n_classes))
    for first, stop in pairwise([*range(0, n_classes, _ROWS_AT_ONCE), n_classes]):
        table[first:stop] = law.mean(of, slice(first, stop))
    np.fill_diagonal(table, np.nan_to_num(table.diagonal(), posinf=0))
    return table


def _low_rank(table: Array, sizes: Array, rank: int) -> tuple[Array, Array] | None:
    """The eigenvectors and eigenvalues that matter in table + tableᵀ; None if there are too many.

    They come from a random projection (Halko, Martinsson and Tropp, SIAM Rev. 53, 217, 2011). The
    table is scaled by the degrees, so that the largest eigenvalue left out bounds the error.
    """
    degrees = table @ sizes + sizes @ table
    scale = np.sqrt(sizes / np.where(degrees > 0, degrees, np.inf))[:, None]

    def times(vectors: Array) -> Array:
        return scale * (table @ (scale * vectors) + table.T @ (scale * vectors))

    basis = np.linalg.qr(times(np.random.default_rng(0).normal(size=(len(table), rank))))[0]
    image = times(basis)
    values, vectors = np.linalg.eigh(basis.T @ image)
    kept = np.linalg.norm(image @ vectors, axis=0) > _LARGEST_ERROR
    if kept.sum() > rank - _SPARE_RANK:
        return None
    return np.sqrt(degrees / sizes)[:, None] * (basis @ vectors[:, kept]), values[kept]


@dataclass(frozen=True, eq=False)
class LogResiduals:
    """The residuals of log weights under a fitted model, and samples in which they are shuffled.

    Attributes:
        model: The fitted model of weights.
        network: The observed network.
        links: The model whose samples give the links.
    """

    model: HasLogWeights
    network: Network
    links: Ensemble

    def on_links(self, network: Network) -> sparse.csr_array:
        """The matrix of 1 + r / (1.81 σ), where the residuals r have standard deviation σ."""
        from scipy.sparse.linalg import lsqr

        network.check_weights()
        sources, targets, weights = network.links()
        residuals = np.log(weights) - self.model.log_weight(sources, targets)[0]
        # A sample's residuals must add up to 0 at each node, as the observed ones do.
        columns = np.column_stack([sources, targets + network.n_nodes * network.directed]).ravel()
        rows = np.arange(0, len(columns) + 1, 2)
        design = sparse.csr_array((np.bincount(columns)[columns] ** -0.5, columns, rows))
        residuals -= design @ lsqr(design, residuals)[0]
        # Residuals that are mere rounding errors must not be scaled up.
        deviation = residuals.std() if residuals.std() > 1e-4 else np.inf
        values = 1 + residuals / (_LOGISTIC_DEVIATION * deviation)
        return _with_weights(network, values).to_matrix(weighted=True)

    def draw(self, rng: Rng, /) -> Network:
        return self._shuffled_onto(self.links.draw(rng), rng)

    @property
    def step(self) -> Step | None:
        if (move := self.links.chain(links_only=True)) is None:
            return None
        return partial(self._step, move)

    def _step(self, move: Step, state: Network, rng: Rng) -> Network:
        return self._shuffled_onto(move(replace(state, weights=None), rng), rng)

    def _shuffled_onto(self, sample: Network, rng: Rng) -> Network:
        """The two residuals of a mutual pair stay together, which keeps their correlation."""
        observed, pairs = self._standardized
        errors = np.resize(rng.permutation(observed), sample.n_links)
        if len(pairs):
            mutual = _mutual_pairs(sample)
            errors[mutual] = np.resize(rng.permuted(rng.permutation(pairs), axis=1), mutual.shape)
        mean, scale = self._mean_and_scale(sample)
        return _with_weights(sample, np.exp(np.clip(mean + errors * scale, -700, 700)))

    @cached_property
    def _standardized(self) -> tuple[Array, Array]:
        """The standardized residuals of all links, and those of the mutual pairs in two columns."""
        mean, scale = self._mean_and_scale(self.network)
        errors = (np.log(self.network.links()[2]) - mean) / scale
        return errors, errors[_mutual_pairs(self.network)]

    def _mean_and_scale(self, network: Network) -> tuple[Array, Array]:
        """Each link's mean log weight, and its standard deviation shrunk halfway to a common one.

        Fitted deviations differ partly by chance. Unequal ones would lower the samples' modularity,
        and so make p too small.
        """
        mean, variance = self.model.log_weight(*network.links()[:2])
        return mean, variance**0.25


def _mutual_pairs(network: Network) -> Array:
    """The positions in `links()` of the two arcs of each mutual pair."""
    if not network.directed:
        return np.empty((0, 2), np.intp)
    sources, targets = network.arcs()
    back = network.places(targets, sources)
    first = np.flatnonzero(back > np.arange(len(back)))
    return np.column_stack([first, back[first]])


def _with_weights(network: Network, weights: Array) -> Network:
    """The network with a weight for each of its `links()`."""
    if not network.directed:
        sources, targets, _ = network.links()
        order = np.lexsort((np.append(targets, sources), np.append(sources, targets)))
        weights = np.tile(weights, 2)[order]
    return replace(network, weights=weights)
