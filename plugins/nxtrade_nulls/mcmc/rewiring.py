"""Uniform graphs with exactly the observed degrees (Maslov and Sneppen, Science 296, 910, 2002)."""

from dataclasses import dataclass

from nxtrade.kit import Network, Rng, check_count
from nxtrade_nulls.mcmc.steps import SWAPS_A_LINK, step


class Rewiring:
    """Every graph with the network's degrees is equally likely."""

    def fit(self, network: Network, /, swaps: int | None = None) -> "Rewirer":
        """A draw mixes about as well as so many `swaps`; by default, enough to move all links."""
        usual = SWAPS_A_LINK * (network.n_links + 20)
        effort = 1 if swaps is None else check_count(swaps, "swaps") / usual
        return Rewirer(network.remembering(), effort)


@dataclass(frozen=True, eq=False)
class Rewirer:
    """A draw is one step from the network."""

    network: Network
    effort: float

    def draw(self, rng: Rng, /) -> Network:
        return self.step(self.network, rng)

    def step(self, network: Network, rng: Rng, /) -> Network:
        return step(network, rng, effort=self.effort)
