"""The random graphs of a test: independent draws, or the states of a Markov chain (MCMC).

The chain's states lie on several long arms that meet at one centre. The observed graph takes a
uniformly random position on this tree, and the chain runs outwards from it. The chain is
reversible, so under the model the observed graph is exchangeable with the samples. Its rank among
them then gives an exact p-value, however slowly the chain mixes.

References:
    Besag and Clifford, Biometrika 76, 633 (1989).
    Howes, Markov chain Monte Carlo significance tests, arXiv:2310.04924 (2023).
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np

from nxtrade._utils.progress import track
from nxtrade._utils.seeds import Seed, as_rng, spawn
from nxtrade.errors import InputError, PluginError, caution
from nxtrade.kit import HasWalk, Network, PairLaw, Rng, implements
from nxtrade.network.arrays import smallest_in_share
from nxtrade.nulls.ensemble import Ensemble, chain_states
from nxtrade.parallel.batch import run_batch

T = TypeVar("T")
Workers: TypeAlias = Literal["threads", "processes"]

# The layout depends on the number of samples alone, so results are the same on any number of cores.
_ARM_LENGTH = 60
_FEWEST_ARMS, _MOST_ARMS = 8, 32

_MOST_TIED_ARCS = 2  # the two arcs of one undirected link


@runtime_checkable
class _DeclaresStep(Protocol):
    """Its `step` may be None on purpose, as in a model that was fitted to given degrees."""

    step: object


class _Run(NamedTuple):
    """Consecutive samples that one worker makes."""

    start: Network
    length: int
    seed: np.random.SeedSequence


@dataclass(frozen=True, eq=False)
class NullSamples:
    """The samples for one test. They are made on demand, and are the same each time.

    Attributes:
        observed: The network under test, as the samples show it: cut to its backbone if they are.
        ensemble: The fitted model.
        count: The number of samples.
        caveat: Why these samples can only describe, and give no p-value; or None.

    Examples:
        >>> import networkx as nx, nxtrade as nt
        >>> NullSamples.of(nt.fit(nx.path_graph(5)), 3).map(lambda sample: sample.n_links)
        [4, 4, 4]
    """

    observed: Network
    ensemble: Ensemble
    count: int
    _runs: tuple[_Run, ...] = ()
    _share: float | None = None
    _step: Callable[[Network, Rng], Network] | None = None
    caveat: str | None = None

    @classmethod
    def of(
        cls,
        ensemble: Ensemble,
        count: int,
        seed: Seed = None,
        *,
        network: Network | None = None,
        exact: bool = True,
        share: float | None = None,
        links_only: bool = False,
    ) -> NullSamples:
        """Lay out the samples.

        Args:
            ensemble: The fitted model.
            count: The number of samples, at least 1.
            seed: An int or a numpy Generator.
            network: The network under test. By default it is the one that was fitted.
            exact: Use the model's chain, if it has one and was fitted to this network.
            share: Cut each network to the heaviest links that hold this share of its weight.
            links_only: Nothing will read the weights, so a weighted model may move the links.
        """
        if share is not None and ensemble.connected:
            raise InputError("A backbone need not be connected. Leave out share= or connected=.")
        if not exact and _only_chain_keeps_node_types(ensemble):
            raise InputError(
                "The model's own draws do not keep the links between types of node. Leave out "
                "exact=False, or give the types as blocks= and not as node_attr=."
            )
        network = as_modelled(network or ensemble.network, ensemble)
        samples = cls(backbone(network, share).remembering(), ensemble, count, _share=share)
        rng, links_only = as_rng(seed), links_only and share is None
        n_arms = min(count, int(np.clip(count // _ARM_LENGTH, _FEWEST_ARMS, _MOST_ARMS)))
        lengths = [len(range(arm, count, n_arms)) for arm in range(n_arms)]
        if not (exact and ensemble.can_test_exactly(network)):
            if exact:
                _caution_without_chain(network, ensemble)
            runs = map(partial(_Run, network), lengths, spawn(rng, n_arms))
            return replace(samples, _runs=tuple(runs))
        step, caveat = ensemble.chain(links_only), ensemble.doubt(links_only)
        samples = replace(samples, _step=step, caveat=caveat)._after_trial_step(network, rng)
        return replace(samples, _runs=samples._arms(network, lengths, rng))

    @property
    def exact(self) -> bool:
        """Whether the samples come from the chain, and so keep the constraints exactly."""
        return self._step is not None

    def map(
        self,
        measure: Callable[[Network], T],
        n_jobs: int | None = None,
        prefer: Workers = "threads",
    ) -> list[T]:
        """`measure` of each sample. Prefer "processes" for work in pure Python."""
        return [each for run in self.map_runs(measure, list, n_jobs, prefer) for each in run]

    def map_runs(
        self,
        measure: Callable[[Network], object],
        summarise: Callable[[Iterator], T],
        n_jobs: int | None = None,
        prefer: Workers = "threads",
    ) -> list[T]:
        """`summarise` of the measures of each run of consecutive samples, in parallel."""
        task = partial(replace(self, _runs=())._summarise_run, measure, summarise)
        runs, title = dict(enumerate(self._runs)), f"Sampling {self.ensemble.model}"
        done = run_batch(task, runs, title, n_jobs=n_jobs, prefer=prefer, keep_going=False)
        return list(done.values())

    def _summarise_run(
        self, measure: Callable[[Network], object], summarise: Callable[[Iterator], T], run: _Run
    ) -> T:
        samples = (backbone(state, self._share).remembering() for state in self._states(run))
        return summarise(map(measure, samples))

    def _states(self, run: _Run) -> Iterator[Network]:
        rng, ensemble = np.random.default_rng(run.seed), self.ensemble
        states = iter(partial(ensemble.draw, rng, run.start), None)
        if self._step is not None:
            states = chain_states(run.start, self._step, rng, ensemble.connected)
        return (next(states) for _ in track(range(run.length), None))

    def _arms(self, network: Network, lengths: list[int], rng: Rng) -> tuple[_Run, ...]:
        """The runs from the network to the centre and to its own arm's end, and the other arms."""
        positions = [(0, 0)]  # the centre, and then each (arm, distance from the centre)
        positions += [(arm, i + 1) for arm, length in enumerate(lengths) for i in range(length)]
        arm, depth = positions[rng.integers(len(positions))]
        seeds = spawn(rng, len(lengths) + 1)
        inward = _Run(network, depth, seeds.pop())
        # Walk to the centre now, so that all runs can start at once. A worker repeats this walk.
        [centre] = deque(self._states(inward), maxlen=1) or [network]
        runs = list(map(partial(_Run, centre), lengths, seeds))
        runs[arm] = _Run(network, lengths[arm] - depth, seeds[arm])
        return tuple(sorted((run for run in [inward, *runs] if run.length), key=_longest_first))

    def _after_trial_step(self, network: Network, rng: Rng) -> NullSamples:
        """Check what one step does to structural zeros and to weights that are counts."""
        if network.groups is None and self._share is None:
            return self
        [state] = self._states(_Run(network, 1, *spawn(rng, 1)))
        if network.groups is not None and not network.groups.are_open(*state.arcs()).all():
            raise PluginError(
                f"The chain of the model {self.ensemble.model!r} links structural zeros. Its step "
                "must read Network.groups. Until it does, pass exact=False."
            )
        if self._share is None or _has_counts(state) or not _has_counts(network):
            return self
        # The observed backbone has all the links that tie at the cut, so it holds a larger share.
        kept, caveat = self.observed, self.caveat
        assert kept.weights is not None
        if np.sum(kept.weights == kept.weights.min()) > _MOST_TIED_ARCS:
            caveat = (
                f"These weights are counts that tie at the cut, and those of {self.ensemble.model} "
                "never tie, so the backbone would depart for that alone. The default model of "
                "weights can test it."
            )
        return replace(self, _share=min(kept.total_weight / network.total_weight, 1), caveat=caveat)


def as_modelled(network: Network, ensemble: Ensemble) -> Network:
    """The network with the model's node order and structural zeros; if binary, without weights."""
    network = ensemble.observed_part(network.reordered(ensemble.nodes))
    fitted = ensemble.network
    if fitted.node_types or fitted.link_types:
        if not ensemble.was_fitted_to(network):
            raise InputError(
                "An ensemble with types can only test the graph that it was fitted to."
            )
        network = replace(network, node_types=fitted.node_types, link_types=fitted.link_types)
    return Network.from_graph(network, "weight" if ensemble.entry.weighted else None).remembering()


def backbone(network: Network, share: float | None) -> Network:
    """The heaviest links, which hold `share` of the weight."""
    if share is None or network.weights is None:
        return network
    return network.keeping(network.weights >= smallest_in_share(network.weights, share))


def _longest_first(run: _Run) -> int:
    return -run.length


def _has_counts(network: Network) -> bool:
    return network.weights is None or not np.any(network.weights % 1)


def _only_chain_keeps_node_types(ensemble: Ensemble) -> bool:
    if not (ensemble.network.node_types and implements(ensemble.sampler, PairLaw)):
        return False
    return implements(ensemble.chain(links_only=True), HasWalk)


def _caution_without_chain(network: Network, ensemble: Ensemble) -> None:
    by_choice = ensemble.sample_only or isinstance(ensemble.sampler, _DeclaresStep)
    if ensemble.was_fitted_to(network) and not by_choice:
        caution(
            f"The model {ensemble.model!r} has no chain (kit.Reversible), so its own draws stand "
            "in for exact samples. It was fitted to this very network, so p and q are not "
            "calibrated: read them as scores. Pass exact=False to ask for these draws."
        )
