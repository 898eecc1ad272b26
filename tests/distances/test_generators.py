import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade.errors import InputError, LimitError, PluginError, UnknownNameError


def test_seeds():
    def arcs(seed):
        return set(nt.generate("sf_gd", 50, 200, seed).edges)

    assert arcs(1) == arcs(1) == arcs(np.random.default_rng(1)) != arcs(2)
    assert arcs(None) != arcs(None)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("goe", 10, 20), UnknownNameError, "Did you mean geo"),
        (("er", 10, 0.5), InputError, "whole number"),
        (("er", -1, 0), InputError, "whole number"),
        (("er", 10, 10**12), InputError, "from 0 to 90 arcs"),
        (("er", 10**6, 10**11), LimitError, "100,000,000"),
        (("er", 10**9, 1), LimitError, "100,000,000"),
    ],
)
def test_mistakes(arguments, error, message):
    with pytest.raises(error, match=message):
        nt.generate(*arguments)


def test_a_plugin_must_make_the_size_that_is_asked_for():
    nt.registry.generators.register("ring")(lambda n, m, rng: nx.cycle_graph(n, nx.DiGraph))
    try:
        with pytest.raises(PluginError, match="5 nodes and 6 arcs"):
            nt.generate("ring", 5, 6)
    finally:
        nt.registry.generators.unregister("ring")
