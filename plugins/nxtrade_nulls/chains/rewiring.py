"""Uniform graphs with exactly the observed degrees (Maslov and Sneppen, Science 296, 910, 2002)."""

from dataclasses import dataclass
from numbers import Integral

from nxtrade.errors import InputError
from nxtrade.kit import Network, Rng
from nxtrade_nulls.chains.steps import SWAPS_A_LINK, step


class Rewiring:
    """Every graph with the network's degrees is equally likely."""

    def fit(self, network: Network, /, swaps: int | None = None) -> "Rewirer":
        """A draw mixes about as well as so many `swaps`; by default, enough to move all links."""
        if swaps is not None and not (isinstance(swaps, Integral) and swaps >= 0):
            raise InputError(f"swaps is a whole number from 0 up, not {swaps!r}.")
        effort = 1 if swaps is None else swaps / (SWAPS_A_LINK * (network.n_links + 20))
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
