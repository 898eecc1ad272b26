"""The overlap of two layers."""

from functools import cache

import numpy as np
import real
from harness import Row, departs

import nxtrade as nt
from nxtrade.errors import collect_cautions

N = 60


def simulated_layers(rng, count, shared_luck):
    """Some pairs of the second layer have the luck that they had in the first."""
    size, luck, layers = rng.normal(0, 1.2, N), rng.random((N, N)), []
    for layer in range(count):
        own = size + rng.normal(0, 0.5, N)
        odds = np.exp(own[:, None] + own - 1)
        luck = np.where(rng.random((N, N)) < shared_luck * (layer == 1), luck, rng.random((N, N)))
        layers.append(nt.Network.from_matrix(luck < odds / (1 + odds)))
    return layers


def pairs_depart(rng, planted):
    layers = simulated_layers(rng, 2 if planted else 6, 0.1 * planted)
    with collect_cautions():
        return departs(nt.layer_overlap(layers, 99, rng)["p"])


def any_pair_departs(rng, planted):
    with collect_cautions():  # that more samples could decide some pairs
        table = nt.layer_overlap(simulated_layers(rng, 8, 0.2 * planted), 99, rng)
    return departs(table["q"]).any()


@cache
def chapter(code):
    flows = nt.read_flows(real.path("trade/comtrade_2003_hs2.csv.gz"))
    return nt.fit(nt.trade_network(flows, product=code))


def real_and_random(rng, planted):
    """Real fuels beside arms that were drawn given their degrees, or the real arms."""
    arms = chapter("93").network if planted else chapter("93").sample(rng, exact=True)
    return departs(nt.layer_overlap([chapter("27").network, arms], 49, rng)["p"])


ROWS = [
    Row(
        "Two layers overlap beyond their degrees",
        "independent layers of 60 nodes, with correlated degrees",
        "a tenth of the pairs share their luck between the layers",
        pairs_depart,
        runs=30,
        may_be_low=True,
    ),
    Row(
        "Any two of eight layers overlap beyond their degrees",
        "independent layers of 60 nodes, with correlated degrees",
        "a fifth of the pairs share their luck between two of the layers",
        any_pair_departs,
        runs=120,
        may_be_low=True,
    ),
    Row(
        "Two layers overlap beyond their degrees",
        "trade in fuels in 2003, and a random layer with the degrees of trade in arms",
        "the real trade in arms",
        real_and_random,
        runs=100,
        placebo=True,
    ),
]
