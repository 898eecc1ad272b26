"""A pair that nobody looked at could not have shown a link, so it counts in no denominator."""

from typing import NamedTuple

import numpy as np

from nxtrade.kit import Array, Groups


class KnownPairs(NamedTuple):
    """A table of nodes by their groups, and one of groups by groups that is 1 where known."""

    members: Array
    known: Array

    @classmethod
    def of(cls, groups: Groups | None) -> "KnownPairs | None":
        """None if every pair is known. Those within a side are known to have no link."""
        if groups is None or not groups.unknown.any():
            return None
        return cls(np.eye(len(groups.open))[groups.of], 1.0 - groups.unknown)

    @property
    def within(self) -> Array:
        """For each node, 1 if the pairs within its group are known."""
        return self.members @ self.known.diagonal()
