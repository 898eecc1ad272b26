"""Deals a regression's residuals out anew (Freedman and Lane, J. Bus. Econ. Stat. 1, 292, 1983)."""

import numpy as np

from nxtrade.kit import Array, Rng
from nxtrade_nulls.weights.log_regression import LogRegression


class Deck:
    """One of the `errors` for each link. Only those of tested links are dealt.

    The two directions of a pair move together, so they keep their correlation. An error stays
    among links of like `reach`, the weight that they can attain, since its law changes with that:
    light counts cannot fall, and large flows hardly rise.
    """

    def __init__(self, fit: LogRegression, reach: Array, errors: Array) -> None:
        self._errors = errors
        own, back = np.arange(len(reach)), fit.ends.find(fit.ends.targets, fit.ends.sources)
        paired = fit.tested & (back >= 0) & (back != own) & fit.tested[back]
        rank = np.argsort(np.argsort(reach))
        single = own[fit.tested & ~paired]
        mutual = np.column_stack([own, back])[paired & (rank < rank[back])]
        self._piles = single[np.argsort(rank[single])], mutual[np.argsort(rank[mutual].sum(axis=1))]

    def deal(self, rng: Rng) -> Array:
        """An error for each link."""
        errors = self._errors.copy()
        for pile in self._piles:
            # The bands narrow towards the heaviest links, which hold most of the weight.
            band = -(np.sqrt(np.arange(len(pile))[::-1]) // 2)
            errors[pile] = errors[pile[np.argsort(band + rng.random(len(pile)))]]
        return errors
