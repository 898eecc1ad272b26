"""The shares of a network's links and weights that degrees and other causes explain."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsmr
from scipy.special import entr

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import InputError, LimitError, caution, with_cautions
from nxtrade.kit import Array, Modularity, Network, Rng, per_node, per_pair
from nxtrade.kit.pair_values import without_unobserved
from nxtrade.kit.threads import thread_limit
from nxtrade.network import GraphLike
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import find_model
from nxtrade.nulls.modularity import NullModularity
from nxtrade.nulls.sampling import NullSamples
from nxtrade.registry import defaults

MOST_LINKS_FOR_COMMUNITIES = 1_000_000

_OWN_STEPS = "degrees", "sizes", "blocks", "reciprocity", "communities"
_PAIRS = 100_000  # up to here all pairs enter a regression; beyond, a sample of this size
_PAIRS_FOR_OWN_EFFECT = 100


@with_cautions
def explain(
    G: GraphLike,
    covariates: Any = None,
    blocks: Any = None,
    seed: Seed = None,
    *,
    samples: int = 4,
    reciprocity: bool = True,
    unobserved: Any = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """How much of the links and of the weights each cause explains, step by step.

    Of the links, a model explains 1 − AIC / AIC₀, where AIC₀ is that of the random graph. The steps
    are the degrees, each covariate, the blocks, the number of mutual pairs, and communities. Of the
    weights, it explains the adjusted R² of ln w on the links. The first step there, "sizes", is a
    fixed effect for each source and each target. Weights have no step for reciprocity, because R²
    does not measure how the two directions of a pair vary together.

    Each step adds to those before it, so what two causes share goes to the earlier one. A step that
    does not pay for its parameters gains 0. Covariates and blocks that gain 0 leave the model.

    A search finds communities in any graph. So they are credited with the gain of one covariate,
    "same community", less the mean gain of the same search on samples from the model so far. For
    the links these are exact samples. For the weights, each pair's residuals take a random sign.

    The shares are descriptions, with no test. On a graph of a few dozen nodes, chance alone can
    give a step several hundredths.

    Args:
        G: The graph: directed, undirected or two-mode.
        covariates: Values by pair, as in `fit`, for up to 5,000 nodes. Each is a step, in order.
        blocks: A node attribute's name, or labels by node, for up to 300 blocks. Each pair of
            blocks gets its own density of links, and its own level of weights.
        seed: An int or a numpy Generator.
        samples: How many samples measure what the search gains by chance. 0 leaves out the step
            "communities", which takes most of the time. Above a million links, or past the limits
            of `communities`, that step is left out with a caution.
        reciprocity: Whether a directed graph gets this step. Mutual links often lie within
            communities, which gain more without it. With covariates, it is left out with a
            caution above 3,000 nodes.
        unobserved: Pairs to leave out, as in `fit`. "missing" means those without covariates.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.

    Returns:
        A table indexed by (part, step), where part is "links" or "weights". `gain` is the share
        that the step adds, and `explained` the total so far. A complete graph has no part "links".
        A graph whose weights are all equal has no part "weights".

    See Also:
        `communities`: the groups themselves, with a test.
        `fit`: the direction and size of each covariate's effect.
        `rank_models`: other models, by their AIC.

    Examples:
        >>> import networkx as nx
        >>> explain(nx.karate_club_graph(), blocks="club", samples=0, weight=None).round(2)
                       explained  gain
        part  step
        links degrees       0.11  0.11
              blocks        0.28  0.17
    """
    rng, network = as_rng(seed), Network.from_graph(G, weight)
    network = replace(network, node_types=None, link_types=None)  # no step reads them
    network.check_weights()
    if check_count(samples, "samples") and network.n_links > MOST_LINKS_FOR_COMMUNITIES:
        caution(f"Communities were left out: they take up to {MOST_LINKS_FOR_COMMUNITIES:,} links.")
        samples = 0
    network = without_unobserved(network, unobserved, covariates)
    tables = {} if covariates is None else per_pair(network, covariates)
    if taken := [name for name in tables if name in _OWN_STEPS]:
        raise InputError(f"{taken[0]!r} names a step of its own. Rename that covariate.")
    steps = {name: _Terms({name: table}) for name, table in tables.items()}
    if blocks is not None:
        steps["blocks"] = _Terms(blocks=per_node(network, blocks, "block", labels=True))

    with thread_limit(n_jobs):
        parts = {
            "links": _link_gains(network, steps, reciprocity, samples, rng),
            "weights": _weight_gains(network, steps, samples, rng),
        }
    gains = {(part, step): gain for part, each in parts.items() for step, gain in each.items()}
    if not gains:
        raise InputError("All pairs of this graph are alike, so there is nothing to explain.")
    gain = pd.Series(gains).rename_axis(["part", "step"]).clip(lower=0)
    return pd.DataFrame({"explained": gain.groupby("part").cumsum(), "gain": gain})


@dataclass(frozen=True)
class _Terms:
    """What a model has besides the effects of its nodes."""

    covariates: Mapping[Hashable, Array] = field(default_factory=dict)
    blocks: Array | None = None
    reciprocity: bool = False

    def __add__(self, other: _Terms) -> _Terms:
        blocks = self.blocks if other.blocks is None else other.blocks
        covariates = {**self.covariates, **other.covariates}
        return _Terms(covariates, blocks, self.reciprocity or other.reciprocity)

    def fit(self, network: Network) -> Ensemble:
        """The binary model with these terms."""
        options = {"covariates": self.covariates or None, "blocks": self.blocks}
        model = find_model(defaults.RECIPROCITY_MODEL if self.reciprocity else None, network)
        return model.fit(network, **{key: x for key, x in options.items() if x is not None})

    def design(self, ends: Array, effects: Array, directed: bool) -> sparse.csr_array:
        """A regression's columns for the pairs `ends`. `effects` numbers each node's effect."""
        columns = [_ends_matrix(effects[ends], directed)]
        for table in self.covariates.values():
            known = np.ma.masked_invalid(table[tuple(ends)][:, None])  # unknown pairs may lack it
            columns.append(sparse.csr_array(((known - known.mean()) / known.std()).filled(0)))
        if self.blocks is not None:
            cells = _pair_numbers(self.blocks[ends], len(self.blocks), directed)
            columns.append(_indicators(np.unique(cells, return_inverse=True)[1]))
        return sparse.hstack(columns, format="csr")


def _link_gains(
    network: Network, steps: Mapping[Hashable, _Terms], reciprocity: bool, samples: int, rng: Rng
) -> dict[Hashable, float]:
    if not 0 < network.n_links < network.n_pairs:
        return {}
    density = network.n_links / network.n_pairs
    total = 2 + 2 * network.n_pairs * (entr(density) + entr(1 - density))
    network, terms = replace(network, weights=None), _Terms()
    fitted = terms.fit(network)
    gains: dict[Hashable, float] = {"degrees": 1 - fitted.aic / total}
    if reciprocity and network.directed:
        steps = {**steps, "reciprocity": _Terms(reciprocity=True)}
    for name, step in steps.items():
        try:
            larger = (terms + step).fit(network)
        except LimitError as error:
            if not step.reciprocity:  # the user asked for the others
                raise
            caution(f"Reciprocity was left out. {error}")
            continue
        gains[name] = (fitted.aic - larger.aic) / total
        if gains[name] > 0:
            terms, fitted = terms + step, larger
    if samples:
        try:
            gains["communities"] = 2 * _gain_beyond_chance(fitted, terms, samples, rng) / total
        except LimitError as error:
            caution(f"The communities of the links were left out. {error}")
    return gains


def _gain_beyond_chance(fitted: Ensemble, terms: _Terms, samples: int, rng: Rng) -> float:
    """What communities add to the log-likelihood of the network, less what they add to samples."""
    search = NullModularity.of(fitted, rng).objective
    graphs = [fitted.network, *NullSamples.of(fitted, samples, rng).map(lambda sample: sample)]
    pairs = _Pairs.of(fitted, graphs, rng)
    found = [pairs.gain(each, terms, _partition(search(each), rng)) for each in graphs]
    return found[0] - np.mean(found[1:])


def _partition(modularity: Modularity, rng: Rng) -> Array:
    return modularity.search(rng, 3 if modularity.matrix.shape[0] <= 1000 else 1)[0]


@dataclass(frozen=True)
class _Pairs:
    """Pairs of nodes for a logistic regression that starts from a fitted model.

    A large graph gets a case-control sample: the linked pairs, and those that the model's draws
    link. Each of the latter stands for as many empty pairs as its probability implies.

    Attributes:
        ends: The earlier and the later node of each pair, as two rows.
        probabilities: Of no arc, the forward one alone, the backward one alone, and both.
        multiples: How many empty pairs each stands for.
        complete: Whether these are all pairs.
    """

    ends: Array
    probabilities: Array
    multiples: Array
    complete: bool

    @classmethod
    def of(cls, fitted: Ensemble, graphs: list[Network], rng: Rng) -> _Pairs:
        n, means = fitted.network.n_nodes, fitted.expectation()
        if complete := n * (n - 1) <= 2 * _PAIRS:
            ends = np.array(np.triu_indices(n, 1))
        else:
            draws = [fitted.draw(rng) for _ in range(math.ceil(_PAIRS / fitted.network.n_links))]
            linked = [pd.unique(_pair_numbers(np.array(g.arcs()), n)) for g in draws + graphs]
            at, numbers = pd.factorize(np.concatenate(linked))
            ends, in_draws = np.array(np.divmod(numbers, n)), sum(map(len, linked[: len(draws)]))
            share = np.bincount(at[:in_draws], minlength=len(numbers)) / len(draws)
        forward, backward = means.at(*np.hstack([ends, ends[::-1]])).reshape(2, -1)
        both = means.at(ends[0], ends[1], "mutual") if fitted.network.directed else 0 * forward
        backward *= fitted.network.directed
        some = forward + backward - both
        multiples = np.ones(len(some)) if complete else share / np.maximum(some, 1e-300)
        probabilities = np.maximum([1 - some, forward - both, backward - both, both], 1e-15)
        return cls(ends[:, some > 0], probabilities[:, some > 0], multiples[some > 0], complete)

    def gain(self, graph: Network, terms: _Terms, community: Array) -> float:
        """How far the covariate "same community" raises the log-likelihood of `graph`.

        The model's other terms are fitted again. Nodes with few pairs in the sample share their
        change in effect with their community. They have low degrees, so that comes to the same.
        """
        arcs = np.array([graph.places(*self.ends), graph.places(*self.ends[::-1])]) >= 0
        arcs[1] &= graph.directed
        multiples = np.where(arcs.any(axis=0), 1, self.multiples)
        if not (used := multiples > 0).any():
            return 0.0
        arcs, multiples, start = arcs[:, used], multiples[used], self.probabilities[:, used]
        ends = np.hstack([self.ends[:, used], self.ends[::-1, used]])
        n = graph.n_nodes
        own = self.complete | (np.bincount(ends[0], minlength=n) >= _PAIRS_FOR_OWN_EFFECT)
        effects = np.unique(np.where(own, np.arange(n), n + community), return_inverse=True)[1]
        same = sparse.csr_array(np.equal(*community[ends])[:, None] * 1.0)
        design = sparse.hstack([terms.design(ends, effects, graph.directed), same], format="csr")
        p = np.minimum(start[1:3] + start[3], 1)
        design = _scaled(design, (multiples * p * (1 - p)).ravel())
        n_mutual = arcs.all(axis=0).sum()
        scale = terms.reciprocity / np.sqrt(1 + n_mutual)
        logs = np.log(start)

        def loss(point: Array) -> tuple[float, Array]:
            shifts, for_both = (design @ point[:-1]).reshape(2, -1), scale * point[-1]
            by_state = logs + np.array([0 * multiples, *shifts, shifts.sum(axis=0) + for_both])
            odds = np.exp(by_state - (largest := by_state.max(axis=0)))
            total = odds.sum(axis=0)
            expected = odds * (multiples / total)
            misses = (expected[1:3] + expected[3] - arcs).ravel()
            gradient = np.append(misses @ design, scale * (expected[3].sum() - n_mutual))
            observed = shifts[arcs].sum() + for_both * n_mutual
            return multiples @ (largest + np.log(total)) - observed, gradient

        origin, options = np.zeros(design.shape[1] + 1), {"ftol": 1e-4, "maxiter": 100}
        return -minimize(loss, origin, method="L-BFGS-B", jac=True, options=options).fun


def _weight_gains(
    network: Network, steps: Mapping[Hashable, _Terms], samples: int, rng: Rng
) -> dict[Hashable, float]:
    sources, targets, weights = network.links()
    if not len(weights) or np.ptp(weights) <= 1e-9 * weights.max():
        return {}
    ends, logs, nodes = np.array([sources, targets]), np.log(weights), np.arange(network.n_nodes)
    directed, logs = network.directed, logs - logs.mean()

    def regress(terms: _Terms) -> tuple[sparse.csr_array, float]:
        """The design, and the share that it leaves unexplained."""
        freedom = len(logs) - _n_effects(ends, directed) - len(terms.covariates)
        if terms.blocks is not None:  # the nodes' effects include those of whole blocks
            cells = terms.blocks[ends]
            freedom -= len(np.unique(_pair_numbers(cells, len(nodes), directed)))
            freedom += _n_effects(cells, directed)
        design = _scaled(terms.design(ends, nodes, directed), np.ones(len(logs)))
        squares = np.square(_residuals(design, logs)).sum()
        return design, squares / freedom / logs.var(ddof=1) if freedom > 0 else np.inf

    for name, step in steps.items():
        if not all(
            np.isfinite(table[sources, targets]).all() for table in step.covariates.values()
        ):
            raise InputError(f'Some links have no value of {name!r}. Pass unobserved="missing".')
    terms = _Terms()
    design, rest = regress(terms)
    if rest == np.inf:
        caution("The weights get no shares: with so few links, the nodes' sizes fit any weights.")
        return {}
    gains: dict[Hashable, float] = {"sizes": 1 - rest}
    for name, step in steps.items():
        larger, smaller_rest = regress(terms + step)
        gains[name] = rest - smaller_rest
        if gains[name] > 0:
            terms, design, rest = terms + step, larger, smaller_rest

    def share_of(residuals: Array) -> float:
        """The share of these residuals that the covariate "same community" explains."""
        matrix = sparse.csr_array((residuals, (sources, targets)), (len(nodes),) * 2)
        community = _partition(Modularity(matrix + matrix.T, np.abs(residuals).sum() or 1), rng)
        new = _residuals(design, np.equal(*community[ends]) * 1.0)
        return (new @ residuals) ** 2 / max(new @ new, 1e-6) / max(residuals @ residuals, 1e-300)

    if samples:
        residuals = _residuals(design, logs)
        pair = np.unique(_pair_numbers(ends, len(nodes)), return_inverse=True)[1]
        signs = rng.choice([-1.0, 1.0], (samples, len(pair)))[:, pair]
        chance = np.mean([share_of(_residuals(design, each * residuals)) for each in signs])
        gains["communities"] = min(rest, 1) * (share_of(residuals) - chance)
    return gains


def _pair_numbers(ends: Array, n: int, directed: bool = False) -> Array:
    first, second = ends if directed else np.sort(ends, axis=0)
    return first.astype(np.int64) * n + second


def _indicators(codes: Array, width: int | None = None) -> sparse.csr_array:
    entries = np.ones(len(codes)), codes, np.arange(len(codes) + 1)
    return sparse.csr_array(entries, (len(codes), width or codes.max() + 1))


def _ends_matrix(ends: Array, directed: bool) -> sparse.csr_array:
    """A column for each source and each target or, without direction, for each node."""
    first, second = (_indicators(end, ends.max() + 1) for end in ends)
    return sparse.hstack([first, second], format="csr") if directed else first + second


def _n_effects(ends: Array, directed: bool) -> int:
    """The rank of `_ends_matrix`: its columns, less one for each bipartite component."""
    n = ends.max() + 1
    links = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (n, n))
    arcs = links if directed else links + links.T
    # Splitting each node in a source and a target cuts just the bipartite components in two.
    split = connected_components(sparse.block_array([[None, arcs], [arcs.T, None]]))[0]
    return 2 * n - split if directed else n - split + connected_components(arcs)[0]


def _scaled(design: sparse.csr_array, weights: Array) -> sparse.csr_array:
    """With columns of equal weighted length, the solvers need few steps."""
    return design @ sparse.diags_array((1 + weights @ design**2) ** -0.5)


def _residuals(design: sparse.csr_array, values: Array) -> Array:
    solution = lsmr(design, values, atol=1e-8, btol=1e-8, maxiter=10 * design.shape[1])[0]
    return values - design @ solution
