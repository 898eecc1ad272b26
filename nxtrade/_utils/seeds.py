"""Seeds. No global random state is read or changed."""

from typing import TypeAlias

import numpy as np

from nxtrade.errors import InputError

Seed: TypeAlias = int | np.random.Generator | None


def as_rng(seed: Seed) -> np.random.Generator:
    """The generator for a user's `seed`. None gives a fresh one."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A seed is a whole number from 0 up or a numpy Generator, not {seed!r}."
        ) from error


def spawn(seed: Seed, count: int) -> list[np.random.SeedSequence]:
    """Independent seeds for `count` items. The first ones are the same for any count."""
    return np.random.SeedSequence(as_rng(seed).integers(2**32, size=4).tolist()).spawn(count)
