"""Distances that match nodes by name. An undirected link counts as an arc each way."""

from collections.abc import Sequence

import numpy as np

from nxtrade.kit import Array, Network


class Jaccard:
    """One minus the share of links in common."""

    def signature(self, network: Network, /) -> Network:
        return Network(network.nodes, network.indptr, network.indices)

    def compare(self, first: Network, second: Network, /) -> float:
        return float(self.compare_all([first, second])[0])

    def compare_all(self, networks: Sequence[Network], /) -> Array:
        totals, common = _overlaps(networks)
        return (totals - 2 * common) / (totals - common).clip(min=1)


class FlowShare:
    """Half the L1 distance between weights scaled to sum 1."""

    def signature(self, network: Network, /) -> Network:
        weights = network.to_matrix(weighted=True).data
        weights = weights / weights.max(initial=0)  # so that the sum cannot overflow
        return Network(network.nodes, network.indptr, network.indices, weights / weights.sum())

    def compare(self, first: Network, second: Network, /) -> float:
        return float(self.compare_all([first, second])[0])

    def compare_all(self, networks: Sequence[Network], /) -> Array:
        totals, common = _overlaps(networks)  # a total is 2, less 1 for each empty network
        return ((totals - 2 * common) / totals.clip(min=1)).clip(0, 1)


def _overlaps(networks: Sequence[Network]) -> tuple[Array, Array]:
    """For each pair of networks: the weight of both, and the sum of each arc's smaller weight."""
    n, sizes = len(networks), [len(each.indices) for each in networks]
    known, arcs = np.unique(np.concatenate(_arc_codes(networks)), return_inverse=True)
    weights = np.concatenate([each.to_matrix(weighted=True).data for each in networks])
    owners, starts = np.repeat(np.arange(n), sizes), np.cumsum([0, *sizes])
    totals, common = np.bincount(owners, weights, n), np.zeros((n, n))
    weight_of = np.zeros(len(known))
    for first in range(n - 1):
        own, later = slice(starts[first], starts[first + 1]), slice(starts[first + 1], None)
        weight_of[arcs[own]] = weights[own]
        smaller = np.minimum(weights[later], weight_of[arcs[later]])
        common[first] = np.bincount(owners[later], smaller, n)
        weight_of[arcs[own]] = 0
    firsts, seconds = np.triu_indices(n, 1)
    return totals[firsts] + totals[seconds], common[firsts, seconds]


def _arc_codes(networks: Sequence[Network]) -> list[Array]:
    """A number for each arc, which is the same in every network that has it."""
    union = dict.fromkeys(node for network in networks for node in network.nodes)
    position = dict(zip(union, range(len(union)), strict=True))
    codes = []
    for network in networks:
        moved = np.fromiter(map(position.__getitem__, network.nodes), np.int64)
        sources, targets = network.arcs()
        codes.append(moved[sources] * len(union) + moved[targets])
    return codes
