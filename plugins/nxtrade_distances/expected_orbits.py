"""A closed form for the orbit counts that a degree sequence predicts."""

import numpy as np

from nxtrade import catalogue
from nxtrade.kit import Array


def _adjacency(graphlet: catalogue.Graphlet) -> Array:
    arcs = np.zeros((4, 4), np.int64)
    arcs[tuple(np.transpose(graphlet.arcs))] = 1
    return arcs


# For each orbit, its graphlet on up to four places, of which place 0 is the orbit's.
_ARCS = np.array([_adjacency(graphlet) for graphlet in catalogue.rooted()])
_OUT, _IN = _ARCS.sum(axis=2), _ARCS.sum(axis=1)
_USED = _OUT + _IN > 0
_GAPS = _USED[:, :, None] & _USED[:, None, :] & (_ARCS + _ARCS.transpose(0, 2, 1) + np.eye(4) == 0)
_SYMMETRIES = np.array([catalogue.symmetries(graphlet) for graphlet in catalogue.rooted()])


def expected_orbits(out_degrees: Array, in_degrees: Array, copies: Array) -> Array:
    """Expected counts for each kind of node, if arcs join the nodes' stubs at random.

    There are `copies` nodes of each kind. A place in a graphlet can be filled in as many ways as
    there are choices of its stubs, and each arc joins two given stubs with probability 1 / m. A
    gap stays open with probability 1 / (1 + x), where x is the mean number of arcs between the
    stubs left at its ends. This is exact only in the limit of sparse networks without large hubs.
    """
    left_out, left_in = _stubs_left(out_degrees), _stubs_left(in_degrees)
    outs, ins = _choices(left_out), _choices(left_in)
    ways = (outs * copies) @ ins.T  # to fill a place with so many arcs out and in
    m = ways[1, 0]
    filled = ways[_OUT, _IN].clip(min=1)
    spare_out, spare_in = ways[_OUT + 1, _IN] / filled, ways[_OUT, _IN + 1] / filled

    # What places 1 to 3 give is the same for every kind of node.
    others = np.prod(ways[_OUT, _IN][:, 1:], axis=1, where=_USED[:, 1:])
    across = _GAPS * spare_out[:, :, None] * spare_in[:, None, :] / m
    others /= m ** _OUT.sum(axis=1) * _SYMMETRIES * np.prod(1 + across[:, 1:, 1:], axis=(1, 2))

    expected = outs[_OUT[:, 0]] * ins[_IN[:, 0]] * others[:, None]
    for place in 1, 2, 3:
        apart = _GAPS[:, 0, place]
        sent = left_out[_OUT[apart, 0]] * (spare_in[apart, place, None] / m)
        received = left_in[_IN[apart, 0]] * (spare_out[apart, place, None] / m)
        expected[apart] /= (1 + sent) * (1 + received)
    return expected.T


def _stubs_left(degrees: Array) -> Array:
    """Row r: after r are taken."""
    return (degrees - np.arange(4.0)[:, None]).clip(min=0)


def _choices(left: Array) -> Array:
    """Row r: the ordered choices of r stubs, k (k − 1) ... (k − r + 1)."""
    return np.cumprod([np.ones(left.shape[1]), *left], axis=0)
