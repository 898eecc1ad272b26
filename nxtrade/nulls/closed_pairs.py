"""Closed pairs under any model, whether it closes more of them or has never heard of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nxtrade.errors import caution
from nxtrade.kit import (
    Array,
    Groups,
    Moment,
    Network,
    PairLaw,
    PartlyObserved,
    Rng,
    Sampler,
    Score,
    WeightLaw,
)

_GROUPS_TRIED = 8


def as_the_model_sees(network: Network, sampler: Sampler) -> Network:
    """The network with the pairs closed that the fitted model leaves out."""
    if isinstance(sampler, PartlyObserved) and (hidden := sampler.unobserved()).any():
        return network.closing(Groups(np.arange(network.n_nodes), ~hidden))
    return network


def kept_closed(name: str, sampler: Sampler, network: Network) -> Sampler:
    """The fitted model or, with a warning if it would link closed pairs, its part on open ones."""
    if network.groups is None or not _links_closed_pairs(sampler, network):
        return sampler
    pairs = "within a side of this two-mode graph" if network.two_mode else "that are unknown"
    caution(
        f"The model {name!r} links pairs {pairs}. Those links are dropped, so it keeps less than "
        "it says, and its tests will find departures that are not there. Choose a model that "
        "reads Network.groups, as the default does."
    )
    if isinstance(sampler, WeightLaw):
        return _MaskedWeights(sampler, network.groups)
    if isinstance(sampler, PairLaw):
        return _MaskedLaw(sampler, network.groups)
    return Masked(sampler, network.groups)


def without_closed_links(network: Network, groups: Groups | None) -> Network:
    """The network without its links on pairs that `groups` close."""
    if groups is None or (is_open := groups.are_open(*network.arcs())).all():
        return network
    return network.keeping(is_open)


def _links_closed_pairs(sampler: Sampler, network: Network) -> bool:
    """Asks the largest node of a few groups or, of a model without probabilities, a few draws."""
    groups = network.pair_groups
    if not isinstance(sampler, PairLaw):
        draws = (sampler.draw(np.random.default_rng(seed)) for seed in range(5))
        return any(not groups.are_open(*drawn.arcs()).all() for drawn in draws)
    classes, degrees = sampler.classes(), network.out_degrees
    for group in np.flatnonzero(~groups.open.all(axis=1) & (groups.sizes > 0))[:_GROUPS_TRIED]:
        node = np.argmax(np.where(groups.of == group, degrees, -1))
        closed = ~groups.open[group, groups.of]
        closed[node] = False
        if sampler.mean("arc", slice(classes[node], classes[node] + 1))[0, classes[closed]].any():
            return True
    return False


@dataclass(frozen=True, eq=False)
class Masked:
    """A model whose links on closed pairs are dropped."""

    inner: Sampler
    groups: Groups

    def draw(self, rng: Rng, /) -> Network:
        return without_closed_links(self.inner.draw(rng), self.groups)


@dataclass(frozen=True, eq=False)
class _MaskedLaw(Masked):
    inner: PairLaw

    @cached_property
    def _finer(self) -> Groups:
        return self.groups.split(self.inner.classes())

    def classes(self) -> Array:
        return self._finer.of

    def mean(self, of: Moment, rows: slice, /) -> Array:
        is_open = self._finer.open & self._finer.open.T if of == "mutual" else self._finer.open
        theirs = np.zeros(len(is_open), np.intp)
        theirs[self._finer.of] = self.inner.classes()
        first, last = theirs[rows].min(), theirs[rows].max()
        means = self.inner.mean(of, slice(first, last + 1))
        return np.where(is_open[rows], means[np.ix_(theirs[rows] - first, theirs)], 0)

    def score(self) -> Score:
        return self.inner.score()


@dataclass(frozen=True, eq=False)
class _MaskedWeights(_MaskedLaw):
    inner: WeightLaw

    def tails(self, sources: Array, targets: Array, weights: Array, /) -> tuple[Array, Array]:
        return self.inner.tails(sources, targets, weights)
