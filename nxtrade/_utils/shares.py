"""The one rule that cuts a backbone."""

import numpy as np

from nxtrade.network import Array


def smallest_in_share(values: Array, share: float) -> float:
    """The last of the largest values that make up `share` of the sum. Keep it and its ties."""
    if share == 1 or not len(values):
        return 0.0
    falling = np.sort(values)[::-1]
    running = np.cumsum(falling)
    # The margin keeps a sum of exactly 90% from falling short by a rounding error.
    return falling[np.searchsorted(running, share * running[-1] * (1 - 1e-14))]
