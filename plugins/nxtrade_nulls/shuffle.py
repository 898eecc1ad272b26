"""The permutation test of an attribute: the links stay, and the types change places."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nxtrade.errors import InputError
from nxtrade.kit import Array, Network, Rng, Types, check_choice, per_node

_TRIAL_SHUFFLES = 30
_CLEAR_Z = 4


class Shuffle:
    """Keeps the links, and permutes the types of the links or, if they have none, of the nodes."""

    def fit(
        self, network: Network, /, within: Any = "auto", attribute: str | None = None
    ) -> "Shuffler":
        """Choose what is permuted, and among which links or nodes.

        Args:
            network: A network with types.
            within: For links, "source" or "target": each such node keeps its number of links of
                each type. None permutes among all links. The default is "source" where links have
                one, and an error if the targets explain the types better. In a two-mode graph
                without direction, side 0 is the source. For nodes, it is an attribute or a mapping
                that gives the strata, and by default there are none.
            attribute: The name of the attribute to permute, if nodes and links both have types.
        """
        names = [each.name for each in (network.link_types, network.node_types) if each]
        check_choice(attribute := attribute or names[0], "attribute", names)
        if within is None:
            within = "none"  # as the command line gives it
        if network.link_types and attribute == network.link_types.name:
            return _of_links(network, within)
        strata = np.zeros(network.n_nodes, int)
        if not (isinstance(within, str) and within in ("auto", "none")):
            strata = per_node(network, within, "stratum", labels=True)
        return Shuffler(network, 2 * strata + (network.sides if network.two_mode else 0), None)


def _of_links(network: Network, within: Any) -> "Shuffler":
    assert network.link_types is not None
    if not isinstance(within, str):
        raise InputError('For the types of links, within is "source", "target" or None.')
    check_choice(within, "within", ["auto", "source", "target", "none"])
    sources, targets = network.arcs()
    if network.directed:
        links = np.arange(len(sources))
    elif network.two_mode:
        links = np.flatnonzero(network.sides[sources] == 0)
    elif within in ("auto", "none"):
        links, within = np.flatnonzero(sources < targets), "none"
    else:
        raise InputError("Undirected links have no source and no target. Pass within=None.")
    sources, targets = sources[links], targets[links]
    if within == "auto":
        _ask_if_targets_explain(network.link_types[links], sources, targets)
    strata = {"none": np.zeros_like(sources), "target": targets}.get(within, sources)
    entries = [links] if network.directed else [links, network.places(targets, sources)]
    return Shuffler(network, strata, np.array(entries))


@dataclass(frozen=True, eq=False)
class Shuffler:
    """The fitted model. Each step is an independent permutation.

    Attributes:
        strata: A number for each link or node. Only those with the same number exchange types.
        entries: Each link's positions in `indices`, as a column. None if nodes are permuted.
    """

    network: Network
    strata: Array
    entries: Array | None

    def draw(self, rng: Rng, /) -> Network:
        return self.step(self.network, rng)

    def step(self, network: Network, rng: Rng, /) -> Network:
        order = _permutation_within(self.strata, rng)
        if self.entries is None:
            assert network.node_types is not None
            types = network.node_types[order]
            rows = zip(network.node_data or [{}] * len(order), types.tolist(), strict=True)
            node_data = [{**data, types.name: label} for data, label in rows]
            return replace(network, weights=None, node_types=types, node_data=node_data)
        assert network.link_types is not None
        old = np.empty(len(network.indices), np.intp)
        old[self.entries] = self.entries[0, order]
        return replace(network, weights=None, link_types=network.link_types[old])


def _permutation_within(strata: Array, rng: Rng) -> Array:
    order = np.empty(len(strata), np.intp)
    order[strata.argsort(kind="stable")] = np.argsort(strata + rng.random(len(strata)) / 2)
    return order


def _ask_if_targets_explain(types: Types, sources: Array, targets: Array) -> None:
    """A shuffle within sources would report, as motifs, what the targets' own habits explain."""
    codes = types.codes
    by_source, by_target = _explained(codes, sources), _explained(codes, targets)
    if by_target <= by_source:
        return
    rng = np.random.default_rng(0)
    shuffles = (codes[_permutation_within(sources, rng)] for _ in range(_TRIAL_SHUFFLES))
    by_chance = [_explained(each, targets) for each in shuffles]
    if by_target > np.mean(by_chance) + _CLEAR_Z * np.std(by_chance) + 1e-9:
        raise InputError(
            f"The targets of the links explain {types.name!r} better than their sources do "
            f"({by_target:.0%} against {max(by_source, 0):.0%}). Choose what the shuffle keeps: "
            'within="target", within="source" or within=None.'
        )


def _explained(codes: Array, nodes: Array) -> float:
    """The adjusted R² of the types' indicators, with a fixed effect for each node."""
    n_links, n_nodes = len(codes), len(np.unique(nodes))
    if n_nodes == n_links or codes.min() == codes.max():
        return 0
    size = np.int64(codes.max() + 1)
    cells, counts = np.unique(nodes * size + codes, return_counts=True)
    residual = n_links - np.sum(counts**2 / np.bincount(nodes)[cells // size])
    total = n_links - np.sum(np.bincount(codes) ** 2) / n_links
    return 1 - residual / (n_links - n_nodes) / (total / (n_links - 1))
