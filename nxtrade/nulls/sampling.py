"""The sampling loop: any function of a network, applied to the samples that a test calls for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice
from typing import Literal, TypeVar

import numpy as np

from nxtrade._utils.progress import track
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.shares import smallest_in_share
from nxtrade.errors import PluginError
from nxtrade.kit import Array, Network, Rng
from nxtrade.nulls.ensemble import Ensemble, labelled_like
from nxtrade.nulls.tally import Tally
from nxtrade.parallel.batch import run_batch

T = TypeVar("T")
Workers = Literal["threads", "processes"]

# The work is split by its size alone, so that results do not depend on the number of workers.
_MOST_PARTS = 32
_MOST_VALUES_IN_PARTS = 8_000_000
_BLOCK_VALUES = 100_000

_MOST_TIED_ARCS = 2  # the two arcs of one undirected link


def measure_samples(
    ensemble: Ensemble,
    measure: Callable[[Network], T],
    samples: int,
    seed: Seed = None,
    *,
    exact: bool = True,
    share: float | None = None,
    links_only: bool = False,
    n_jobs: int | None = None,
    prefer: Workers = "threads",
) -> list[T]:
    """`measure` of each sample with which `compare` would test the ensemble's own network.

    Examples:
        >>> import networkx as nx, nxtrade as nt
        >>> measure_samples(nt.fit(nx.path_graph(5)), lambda sample: sample.n_links, 3)
        [4, 4, 4]
    """
    source = Samples.of(ensemble.network, ensemble, samples, seed, exact, share, links_only)
    return source.measured(measure, n_jobs, prefer)


def backbone(network: Network, share: float | None) -> Network:
    """The heaviest links, which hold `share` of the weight."""
    if share is None or network.weights is None:
        return network
    return network.keeping(network.weights >= smallest_in_share(network.weights, share))


def _has_counts(network: Network) -> bool:
    return network.weights is None or not np.any(network.weights % 1)


@dataclass(frozen=True, eq=False)
class Samples:
    """The samples for a test of `network`: the model's draws, or steps from a hub.

    The hub is one step from the network. The chain is reversible, so under the model the network
    is one more step from the hub, like each sample (Besag and Clifford, Biometrika 76, 633, 1989).
    """

    network: Network
    ensemble: Ensemble
    count: int
    rng: Rng
    share: float | None
    step: Callable[[Network, Rng], Network] | None = None
    hub: Network | None = None
    doubt: str | None = None  # why these samples make no test

    @classmethod
    def of(
        cls,
        network: Network,
        ensemble: Ensemble,
        count: int,
        seed: Seed,
        exact: bool = True,
        share: float | None = None,
        links_only: bool = False,
    ) -> Samples:
        """With `links_only`, nothing will read the weights."""
        source = cls(network, ensemble, count, as_rng(seed), share)
        links_only &= share is None
        step = ensemble.chain(links_only)
        if not exact or step is None or not ensemble.can_test_exactly(network):
            return source
        hub = labelled_like(network, step(network, source.rng))
        if network.groups is not None and not network.groups.are_open(*hub.arcs()).all():
            raise PluginError(
                f"The chain of the model {ensemble.model!r} links closed pairs. Its step must "
                "read Network.groups. Until it does, pass exact=False."
            )
        source = replace(source, step=step, hub=hub.remembering(), doubt=ensemble.doubt(links_only))
        if share is not None and _has_counts(network) and not _has_counts(hub):
            return source._cut_like_counts()
        return source

    def _cut_like_counts(self) -> Samples:
        """The network's backbone has all the links that tie at the cut, and so holds more."""
        kept = backbone(self.network, self.share)
        assert kept.weights is not None
        doubt = self.doubt
        if np.sum(kept.weights == kept.weights.min()) > _MOST_TIED_ARCS:
            doubt = (
                f"These weights are counts that tie at the cut, and those of {self.ensemble.model} "
                "never tie, so the backbone would depart for that alone. The default model of "
                "weights can test it."
            )
        share = min(kept.total_weight / self.network.total_weight, 1)
        return replace(self, share=share, doubt=doubt)

    def measured(
        self, measure: Callable[[Network], T], n_jobs: int | None, prefer: Workers
    ) -> list[T]:
        """One result for each sample."""
        parts = self._in_parts(partial(self._measure, measure), _MOST_PARTS, n_jobs, prefer)
        return [result for part in parts for result in part]

    def tallied(
        self,
        measure: Callable[[Network], Array],
        observed: Array,
        n_jobs: int | None,
        prefer: Workers,
    ) -> Tally:
        """The tally of `measure` against `observed`. It holds no sample."""
        n_parts = np.clip(_MOST_VALUES_IN_PARTS // max(1, len(observed)), 4, _MOST_PARTS)
        parts = self._in_parts(partial(self._tally, measure, observed), n_parts, n_jobs, prefer)
        return reduce(Tally.__add__, parts)

    def _in_parts(
        self, task: Callable[[int, Rng], T], most: int, n_jobs: int | None, prefer: Workers
    ) -> list[T]:
        n_parts = min(self.count, most)
        sizes = {part: len(range(part, self.count, n_parts)) for part in range(n_parts)}
        description = f"Sampling {self.ensemble.model}"
        done = run_batch(
            task, sizes, description, seed=self.rng, n_jobs=n_jobs, prefer=prefer, keep_going=False
        )
        return list(done.values())

    def _draws(self, count: int, rng: Rng) -> Iterator[Network]:
        hub = self.hub and self.hub.remembering()  # the chain's tables are built once
        for _ in track(range(count), None):
            if self.step is not None and hub is not None:
                drawn = labelled_like(hub, self.step(hub, rng))
            else:
                drawn = self.ensemble.draw(rng, self.network)
            yield backbone(drawn, self.share).remembering()

    def _measure(self, measure: Callable[[Network], T], count: int, rng: Rng) -> list[T]:
        return list(map(measure, self._draws(count, rng)))

    def _tally(
        self, measure: Callable[[Network], Array], observed: Array, count: int, rng: Rng
    ) -> Tally:
        rows = map(measure, self._draws(count, rng))
        at_once = max(1, _BLOCK_VALUES // max(1, len(observed)))
        blocks = (list(islice(rows, at_once)) for _ in range(0, count, at_once))
        return reduce(Tally.__add__, (Tally.of(np.array(each, float), observed) for each in blocks))
