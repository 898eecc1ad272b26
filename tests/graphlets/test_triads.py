import numpy as np
import pytest

from nxtrade.kit import Network, count_graphlets, count_orbits, count_totals
from nxtrade_graphlets.triads import _FAMILY


@pytest.mark.parametrize("density", [0, 0.02, 0.5, 1])
def test_totals_agree_with_the_orbits_even_where_counters_fill_up(density):
    network = Network.from_matrix(np.random.default_rng(1).random((300, 300)) < density)
    expected = count_graphlets(count_orbits(network, 3, mutual=True), family=_FAMILY)
    assert count_totals(network, 3, mutual=True).tolist() == expected.tolist()
