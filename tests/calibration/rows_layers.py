"""The overlap of two layers."""

from functools import cache

import numpy as np
import real
from harness import Row, departs

import nxtrade as nt

N = 60
SHARED_LUCK = 0.1


def simulated_layers(rng, planted):
    size, luck, layers = rng.normal(0, 1.2, N), rng.random((N, N)), []
    for _ in range(2):
        own = size + rng.normal(0, 0.5, N)
        odds = np.exp(own[:, None] + own - 1)
        chance = np.where(rng.random((N, N)) < SHARED_LUCK * planted, luck, rng.random((N, N)))
        layers.append(nt.Network.from_matrix(chance < odds / (1 + odds)))
        luck = chance
    return departs(nt.layer_overlap(layers, 79, rng)["p"])


@cache
def chapter(code):
    flows = nt.read_flows(real.path("trade/comtrade_2003_hs2.csv.gz"))
    return nt.fit(nt.trade_network(flows, product=code))


def real_and_random(rng, planted):
    """Real fuels beside arms that were drawn given their degrees, or the real arms."""
    arms = chapter("93").network if planted else chapter("93").sample(rng, exact=True)
    return departs(nt.layer_overlap([chapter("27").network, arms], 39, rng)["p"])


ROWS = [
    Row(
        "Two layers overlap beyond their degrees",
        "Two independent layers of 60 nodes, with correlated degrees",
        "A tenth of the pairs share their luck between the layers",
        simulated_layers,
        runs=100,
        may_be_low=True,
    ),
    Row(
        "Two layers overlap beyond their degrees",
        "Trade in fuels in 2003, and a random layer with the degrees of trade in arms",
        "The real trade in arms",
        real_and_random,
        runs=60,
        placebo=True,
    ),
]
