"""The reciprocal configuration model, rcm (Garlaschelli and Loffredo, Phys. Rev. E 73, 015101).

A pair is empty, i → j, j → i or mutual in the ratio 1 : x_i y_j : x_j y_i : z_i z_j. The model p1
(Holland and Leinhardt, J. Am. Stat. Assoc. 76, 33, 1981) is the case z_i = x_i y_i √ρ.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nxtrade.kit import Array, Moment, Network, Rng, Score
from nxtrade_nulls.dyad_equations import Dyads
from nxtrade_nulls.mcmc import keep_degrees_and_mutual_pairs, keep_reciprocal_degrees
from nxtrade_nulls.newton import NEGLIGIBLE
from nxtrade_nulls.odds import Odds, Step, closing_shift, from_table, is_dense, refuse_weights
from nxtrade_nulls.pairs import sum_over_pairs


class ReciprocalModel:
    """The least biased ensemble with each node's one-way and mutual degrees on average."""

    def fit(self, network: Network, /) -> "ReciprocalLaw":
        dyads = Dyads.of(network, by_mutual_degree=True)
        solution = dyads.solve_rcm()
        return ReciprocalLaw(dyads, *solution, 3 * network.n_nodes, keep_reciprocal_degrees)


class P1Model:
    """The least biased ensemble with the degrees and the number of mutual pairs on average."""

    def fit(self, network: Network, /) -> "ReciprocalLaw":
        dyads = Dyads.of(network, by_mutual_degree=False)
        solution = dyads.solve_p1()
        n_parameters = 2 * network.n_nodes + 1
        return ReciprocalLaw(dyads, *solution, n_parameters, keep_degrees_and_mutual_pairs)


@dataclass(frozen=True, eq=False)
class ReciprocalLaw:
    """The fitted model. `logs` has the rows ln x, ln y and ln z, by class."""

    dyads: Dyads
    logs: Array
    max_error: float
    n_parameters: int
    step: Step

    def classes(self) -> Array:
        return self.dyads.node_class

    def mean(self, of: Moment, rows: slice, /) -> Array:
        refuse_weights(of)
        _, forward, _, mutual = self._chances(self._block(rows))
        return mutual if of == "mutual" else np.minimum(forward + mutual, 1)

    def score(self) -> Score:
        degrees = self.dyads.degrees
        log_odds = np.sum(np.where(degrees > 0, self.logs, 0) * degrees * self.dyads.sizes)
        total = sum_over_pairs(self.classes(), lambda rows: np.logaddexp.reduce(self._block(rows)))
        return Score(min(log_odds - total / 2, 0), self.n_parameters, self.max_error)

    def draw(self, rng: Rng, /) -> Network:
        n = len(self.classes())
        if not is_dense(n, self.dyads.n_links):
            return self._draw_sparse(rng)
        coins = np.triu(rng.random((n, n)))
        coins += coins.T
        low, high = self._intervals
        return from_table((low <= coins) & (coins < high), directed=True)

    def _block(self, rows: slice) -> Array:
        every = np.arange(self.logs.shape[1])
        return self._log_weights(every[rows, None], every[None])

    def _log_weights(self, first: Array, second: Array) -> Array:
        """Of the states empty, forward, backward and mutual, between these classes."""
        linked = self.logs[:, first] + self.logs[[1, 0, 2]][:, second]
        if not (allowed := self.dyads.allowed).all():
            linked[~allowed[:, self.dyads.group[first], self.dyads.group[second]]] = -np.inf
        return np.concatenate([np.zeros_like(linked[:1]), linked])

    def _chances(self, log_weights: Array) -> Array:
        weights = np.exp(log_weights - log_weights.max(axis=0))
        weights[weights * len(self.classes()) < NEGLIGIBLE] = 0
        return weights / weights.sum(axis=0)

    @cached_property
    def _intervals(self) -> tuple[Array, Array]:
        """A pair's one coin falls on forward, mutual, backward or empty, in this order."""
        classes = np.ix_(self.classes(), self.classes())
        _, forward, backward, mutual = (
            each[classes] for each in self._chances(self._block(slice(None)))
        )
        low = np.tril(backward, -1)
        return low, (low + forward + mutual) * (1 - np.eye(len(low)))

    @cached_property
    def _rivals(self) -> tuple[Odds, Odds]:
        (x, y, z), dyads = self.logs, self.dyads
        level, (one_way, _, mutual) = np.zeros(len(x), np.int64), closing_shift(dyads.allowed)
        shared = level, level, dyads.group
        return (
            Odds(dyads.node_class, x, y, *shared, one_way, True, dyads.n_links),
            Odds(dyads.node_class, z, z, *shared, mutual, False, dyads.n_links),
        )

    def _draw_sparse(self, rng: Rng) -> Network:
        """Draw the three kinds of link independently, and redraw the pairs that get several.

        Given at most one, the kinds are in the model's ratio, so the result is exact.
        """
        one_way, mutual = (odds.draw(rng).to_matrix().astype(np.int8) for odds in self._rivals)
        disputed = one_way + one_way.T + mutual > 1
        arcs = one_way + mutual
        sources, targets = (arcs - arcs * disputed).nonzero()
        i, j = disputed.nonzero()
        i, j = i[i < j], j[i < j]
        chances = self._chances(self._log_weights(self.classes()[i], self.classes()[j]))
        state = (rng.random(len(i)) >= np.cumsum(chances[:3], axis=0)).sum(axis=0)
        forward, backward = state % 2 == 1, state >= 2
        return Network.from_arcs(
            np.concatenate([sources, i[forward], j[backward]]),
            np.concatenate([targets, j[forward], i[backward]]),
            len(self.classes()),
        )
