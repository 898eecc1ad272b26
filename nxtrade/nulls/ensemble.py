"""A fitted null model, as users hold it."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import InputError, UnsupportedError, caution
from nxtrade.kit import (
    Array,
    Entry,
    Expectation,
    HasDoubt,
    HasLinkStep,
    HasWalk,
    Moment,
    PairLaw,
    Reversible,
    Rng,
    Sampler,
    Score,
    implements,
    ratio,
)
from nxtrade.network import Network

if TYPE_CHECKING:
    import pandas as pd

_PILOT_LENGTHS = 8, 16, 32, 64, 128, 256, 512, 1024
_TRIES_TO_CONNECT = 200


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """A null model fitted to one network. Make one with `fit`.

    A model that only draws samples, such as rewiring, raises `UnsupportedError` for the rest.

    Attributes:
        entry: What the model declares.
        network: The network that it was fitted to, with unobserved pairs as structural zeros.
        sampler: What the model's `fit` returned.
        cautions: What needs care in this fit, as sentences.
        connected: Whether every sample must be connected.
    """

    entry: Entry
    network: Network
    sampler: Sampler
    cautions: tuple[str, ...] = ()
    connected: bool = False

    def __post_init__(self) -> None:
        if self.connected and not _is_connected(self.network):
            raise InputError(
                "connected=True needs a connected graph, and this one has several components. "
                "Test its largest one, as from networkx.connected_components or "
                "weakly_connected_components."
            )

    def __repr__(self) -> str:
        size = f"{self.network.n_nodes:,} nodes"
        if self.network.n_links:  # a fit to given totals has none
            size += f", {self.network.n_links:,} links"
        return f"<Ensemble: {self.model} fitted to {size}>"

    @property
    def model(self) -> str:
        """The model's name."""
        return self.entry.name

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The node labels."""
        return self.network.nodes

    @property
    def sample_only(self) -> bool:
        """Whether the model has no probabilities."""
        return self.is_conditioned or not implements(self.sampler, PairLaw)

    @property
    def is_conditioned(self) -> bool:
        """Whether samples keep types or connectedness, of which probabilities know nothing."""
        return bool(self.connected or self.network.node_types or self.network.link_types)

    @property
    def law(self) -> PairLaw:
        """The distribution of each pair."""
        if self.is_conditioned:
            raise UnsupportedError(
                "With node_attr=, edge_attr= or connected=True, a model only draws samples. Use "
                "sample() or compare(..., samples=500), or fit it without these."
            )
        if not implements(self.sampler, PairLaw):
            raise UnsupportedError(
                f"The model {self.model!r} only draws samples: it has no probabilities, likelihood "
                "or exact expected values. Use sample(), or compare(..., samples=500)."
            )
        return self.sampler

    @property
    def unobserved(self) -> Array | None:
        """An n × n table that is True for the pairs left out of the fit, or None if none is."""
        groups = self.network.pair_groups
        if not groups.unknown.any():
            return None
        table = groups.unknown[np.ix_(groups.of, groups.of)]
        np.fill_diagonal(table, False)
        return table if table.any() else None

    def unobserved_pairs(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs left out of the fit, as `unobserved=` takes them."""
        groups, nodes = self.network.pair_groups, self.nodes
        unknown = groups.unknown
        sources = np.flatnonzero(np.isin(groups.of, unknown.nonzero()[0]))
        return [
            (nodes[source], nodes[target])
            for source in sources.tolist()
            for target in np.flatnonzero(unknown[groups.of[source], groups.of]).tolist()
            if source != target
        ]

    @property
    def n_pairs(self) -> int:
        """The number of observed pairs, ordered if the network is directed."""
        return self.network.n_pairs

    def observed_part(self, network: Network) -> Network:
        """A network on the ensemble's nodes, in their order, with its structural zeros."""
        groups = self.network.groups
        return network if groups is None or groups is network.groups else network.closing(groups)

    def can_test_exactly(self, network: Network) -> bool:
        """Whether the model has a chain, and was fitted to this network."""
        return self.was_fitted_to(network) and self.chain() is not None

    def was_fitted_to(self, network: Network) -> bool:
        """Whether it is this very network, in this order."""
        parts = ("indptr", "indices", "weights") if self.entry.weighted else ("indptr", "indices")
        return all(np.array_equal(getattr(network, p), getattr(self.network, p)) for p in parts)

    def chain(self, links_only: bool = False) -> Callable[[Network, Rng], Network] | None:
        """A step of the model's chain, or None if it has none. See `kit.Reversible`."""
        if links_only and implements(self.sampler, HasLinkStep):
            return self.sampler.step_links
        return self.sampler.step if implements(self.sampler, Reversible) else None

    def doubt(self, links_only: bool = False) -> str | None:
        """Why tests by that chain would not hold their level here. See `kit.HasDoubt`."""
        by_step = not (links_only and implements(self.sampler, HasLinkStep))
        return self.sampler.doubt if by_step and implements(self.sampler, HasDoubt) else None

    def sample(self, seed: Seed = None, exact: bool = False, connected: bool = False) -> nx.Graph:
        """One random graph on the same nodes.

        With `exact`, it meets the model's constraints exactly, as the samples of `compare` do. It
        then comes from the model's Markov chain, which starts at the fitted network. The first such
        call also makes a pilot run, to find how many steps the chain needs to forget its start.

        A sample with types, or one that must be `connected`, is exact if the model has a chain.

        Examples:
            >>> import nxtrade as nt
            >>> G = nx.karate_club_graph()
            >>> dict(nt.fit(G).sample(seed=1, exact=True).degree) == dict(G.degree)
            True
        """
        if connected and not self.connected:
            return self._connected.sample(seed, exact)
        if not (exact or (self.is_conditioned and self.chain())):
            return self.draw(as_rng(seed)).to_graph()
        if (step := self.chain()) is None:
            raise UnsupportedError(
                f"This fit of {self.model!r} has no chain that keeps its constraints exactly. "
                "Leave out exact=True."
            )
        states = chain_states(self.network, step, as_rng(seed), self.connected)
        return next(islice(states, self._mixing_steps - 1, None)).to_graph()

    @cached_property
    def _mixing_steps(self) -> int:
        step = self.chain()
        assert step is not None
        return mixing_steps(self.network, step, self.connected)

    @cached_property
    def _connected(self) -> Ensemble:
        return replace(self, connected=True)

    def draw(self, rng: Rng, like: Network | None = None) -> Network:
        """One random `Network`, which is far quicker to make than a networkx graph.

        Its nodes have the attributes of those of `like`, by default of the fitted network.
        """
        draw = partial(self.sampler.draw, rng)
        drawn = _first_connected(draw) if self.connected else draw()
        _check_link_types(self.network, drawn)
        if self.sample_only:  # a few trial draws cannot show that it never links a structural zero
            groups = self.network.groups
            if groups is not None and not groups.are_open(*drawn.arcs()).all():
                raise structural_zero_error(self.model, self.network)
        return labelled_like(like or self.network, drawn)

    def expectation(self) -> Expectation:
        """The sums from which statistics compute their expected values."""
        return Expectation(self.law, self.network)

    def probabilities(self) -> pd.DataFrame:
        """The probability of the link from each row to each column, for up to 20,000 nodes."""
        return self._by_pair("arc")

    def expected_weights(self) -> pd.DataFrame:
        """The mean weight from each row to each column, with 0 for no link, in a weighted model."""
        if not self.entry.weighted:
            raise UnsupportedError(
                f"The model {self.model!r} has no weights. Use probabilities(), or fit "
                f"{registry.defaults.method('weights', self.network)!r}."
            )
        return self._by_pair("weight")

    def _by_pair(self, of: Moment) -> pd.DataFrame:
        import pandas as pd

        index = self.network.index
        return pd.DataFrame(self.expectation().by_node(of), index, index, copy=False)

    @cached_property
    def score(self) -> Score:
        """All that the model says of its fit."""
        return self.law.score()

    @property
    def log_likelihood(self) -> float:
        """The natural logarithm of the network's probability."""
        return float(self.score.log_likelihood)

    @property
    def n_parameters(self) -> int:
        """The number of parameters: one for each constraint."""
        return self.score.n_parameters

    @property
    def max_error(self) -> float:
        """The largest miss of a constraint: absolute in degrees, relative in strengths."""
        return float(self.score.max_error)

    @property
    def details(self) -> Mapping[str, Any]:
        """Anything else that the model reports about its fit."""
        return self.score.details

    @property
    def aic(self) -> float:
        """Akaike's information criterion. Lower is better."""
        return 2 * self.n_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, with the number of pairs as the sample size."""
        return self.n_parameters * math.log(max(self.n_pairs, 1)) - 2 * self.log_likelihood

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each covariate's effect on the log-odds of a link, or on the logarithm of its weight.

        Returns:
            A table by covariate, with `coefficient`, `std_error` and their ratio `z`. `p` and the
            95% interval from `low` to `high` come from Student's t with `df` degrees of freedom,
            which are few if a covariate concerns few nodes. For comparison with other programs,
            the built-in models add `plain`, the estimate without a correction for bias, and
            `two_way_error`, its error clustered by source and by target.
        """
        import pandas as pd
        from scipy.special import stdtr, stdtrit

        found = self.score.coefficients
        rows = [(each.estimate, each.std_error, each.df) for each in found.values()]
        estimate, error, df = np.reshape(rows, (-1, 3)).T
        z, margin = ratio(estimate, error), stdtrit(df, 0.975) * error
        columns = {"coefficient": estimate, "std_error": error, "z": z, "p": 2 * stdtr(df, -abs(z))}
        columns |= {"df": df, "low": estimate - margin, "high": estimate + margin}
        table = pd.DataFrame(columns, list(found))
        own = pd.DataFrame([each.columns for each in found.values()], table.index, dtype=float)
        table = table.join(own).rename_axis("covariate")
        table.attrs["cautions"] = self.cautions
        return table

    @property
    def aic_gain(self) -> float:
        """How much the covariates lower the AIC, on the same pairs; 0 without covariates."""
        return float(self.score.aic_gain)


def structural_zero_error(model: str, network: Network) -> UnsupportedError:
    """The error for a model that links pairs which cannot be linked."""
    pairs = "within a side of this two-mode graph" if network.two_mode else "that are unknown"
    return UnsupportedError(
        f"The model {model!r} links pairs {pairs}, so its tests would find departures that are "
        "not there. Choose a model that reads Network.groups, as the default does."
    )


def chain_states(
    start: Network, step: Callable[[Network, Rng], Network], rng: Rng, connected: bool = False
) -> Iterator[Network]:
    """The states of a Markov chain after `start`, without end."""
    if implements(step, HasWalk):
        yield from map(partial(labelled_like, start), step.walk(start, rng, connected))
    if connected:  # a chain that only ever stays would find nothing
        _first_connected(partial(step, start, np.random.default_rng(0)))
    state = start
    while True:
        proposed = labelled_like(start, step(state, rng))
        _check_link_types(state, proposed)
        if not connected or _is_connected(proposed):
            state = proposed
        yield state


def _is_connected(network: Network) -> bool:
    from scipy.sparse.csgraph import connected_components

    return connected_components(network.to_matrix(), return_labels=False) <= 1


def _first_connected(draw: Callable[[], Network]) -> Network:
    for _ in range(_TRIES_TO_CONNECT):
        if _is_connected(drawn := draw()):
            return drawn
    raise UnsupportedError(
        f"None of {_TRIES_TO_CONNECT} samples of this model was connected. Exact samples of a "
        "model that keeps the degrees, such as the default, stay connected at every swap."
    )


def _check_link_types(before: Network, after: Network) -> None:
    """Types that were copied unchanged onto other links would be wrong in silence."""
    if before.link_types is None:
        return
    moved = not np.array_equal(before.indices, after.indices)
    if after.link_types is None or (moved and after.link_types is before.link_types):
        raise UnsupportedError(
            f"These samples cannot carry the links' {before.link_types.name!r}. Use 'shuffle', or "
            "exact samples of a model that keeps the degrees, such as the default."
        )


def mixing_steps(
    start: Network, step: Callable[[Network, Rng], Network], connected: bool = False
) -> int:
    """Two or three times the steps that a pilot run takes to forget `start`.

    The run watches the overlap with `start` where it falls last: on the links between hubs, and on
    the heavy links. It also watches the hubs' degrees, which settle last in a chain that does not
    keep them. It has forgotten once all are within two standard deviations of their means in its
    second half. It goes on until that happens in its first quarter.
    """
    degrees = (start.out_degrees + start.in_degrees).astype(float)
    between_hubs = start.to_matrix() * degrees * degrees[:, None]
    root_weights = start.to_matrix(weighted=True).sqrt()

    def watch(state: Network) -> tuple[float, ...]:
        weights = state.to_matrix(weighted=True)
        overlaps = (between_hubs * weights.sign()).sum(), (root_weights * weights.sqrt()).sum()
        cubes = np.sum((state.out_degrees + state.in_degrees).astype(float) ** 3)
        return *overlaps, cubes, -cubes  # they may settle from either side

    # A fixed seed, so that a sample depends on its own seed alone.
    run = map(watch, chain_states(start, step, np.random.default_rng(0), connected))
    values: list[tuple[float, ...]] = []
    for length in _PILOT_LENGTHS:
        values += islice(run, length - len(values))
        late = np.array(values[length // 2 :])
        mean = late.mean(axis=0)
        forgotten = values <= mean + 1e-9 * np.abs(mean) + 2 * late.std(axis=0)
        if (steps := 1 + int(forgotten.argmax(axis=0).max())) <= length // 4:
            return 2 if steps == 1 else 3 * steps  # what the run cannot see fades slowly too
    caution(
        f"The model's chain had not forgotten this graph after {length:,} steps, so an exact "
        "sample may still resemble it."
    )
    return 2 * length


def labelled_like(network: Network, drawn: Network) -> Network:
    """Give a draw the network's labels and structural zeros, and node attributes if it has none."""
    node_data = drawn.node_data or network.node_data
    parts = drawn.indptr, drawn.indices, drawn.weights, drawn.directed
    types = drawn.node_types or network.node_types, drawn.link_types
    return Network(network.nodes, *parts, node_data, network.groups, None, *types)
