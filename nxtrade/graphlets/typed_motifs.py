"""Typed motifs: their classes in a network and its samples, and the words for each class."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np
import pandas as pd

from nxtrade.catalogue import LETTERS, Family, Graphlet, motif_name
from nxtrade.errors import InputError
from nxtrade.graphlets.typed_census import Layout, census, motifs_of
from nxtrade.network import Array, Network, Types
from nxtrade.network.groups import SIDE

_POSITIVE = "+ 1 +1 1.0 positive activator activation activates excitatory"
_NEGATIVE = "- − -1 -1.0 negative repressor repression represses inhibition inhibits inhibitory"
SIGNS = dict.fromkeys(_POSITIVE.split(), 1) | dict.fromkeys(_NEGATIVE.split(), -1)

# By the signs of a → b, a → c and b → c: Mangan and Alon, PNAS 100, 11980 (2003).
_FEED_FORWARD_LOOP = 38
_LOOPS = {
    (1, 1, 1): "coherent type 1",
    (-1, -1, 1): "coherent type 2",
    (1, -1, -1): "coherent type 3",
    (-1, 1, -1): "coherent type 4",
    (1, 1, -1): "incoherent type 1",
    (-1, -1, -1): "incoherent type 2",
    (1, -1, 1): "incoherent type 3",
    (-1, 1, 1): "incoherent type 4",
}


def has_types(network: Network, size: int) -> bool:
    """Whether its motifs are told apart: by types or, in a two-mode network, by side."""
    return bool(network.node_types or network.link_types or (network.two_mode and size in (3, 4)))


@dataclass(frozen=True)
class TypedMotifs:
    """Counts and names the classes of a network, and of any other with the same labels of types.

    A class is known by its key, an integer. The labels are None where there are no types.
    """

    family: Family
    layout: Layout
    node_labels: Sequence[str] | None
    link_labels: Sequence[str] | None

    @classmethod
    def of(cls, network: Network, size: int) -> TypedMotifs:
        if size not in (3, 4):
            raise InputError(f"Typed motifs have 3 or 4 nodes, so size cannot be {size!r}.")
        nodes, links = _node_labels(network), _as_text(network.link_types)
        layout = Layout.of(int(size), len(nodes or [""]), len(links or [""]))
        return cls(Family(network.directed, size, mutual=True), layout, nodes, links)

    def count(self, network: Network) -> tuple[Array, Array]:
        """The rising keys of the classes that occur, and their counts."""
        types = network.link_types
        links = types.codes if types else np.zeros(len(network.indices), np.int32)
        return census(network, _node_codes(network), links, self.layout)

    def index(self, keys: Array) -> pd.MultiIndex:
        """(motif, nodes, links), as in (38, "a: TF, b: TF, c: gene", "a->b, a->c, b->c")."""
        size, layout = self.family.size, self.layout
        node_fields = np.bitwise_or.reduce((layout.masks << layout.shifts).diagonal())
        node_codes, node_keys = pd.factorize(keys & node_fields, sort=True)
        link_codes, link_keys = pd.factorize(keys & ~node_fields, sort=True)
        nodes, links = np.full(len(node_keys), "", object), np.full(len(link_keys), "", object)
        arrow = "->" if self.family.directed else "-"
        for i, j in np.ndindex(size, size):
            if i == j:
                words = _entries(f", {LETTERS[i]}" if i else "a", self.node_labels)
                nodes += np.array(words, object)[layout.field(node_keys, i, i)]
            elif self.family.directed or i < j:
                words = ["", *_entries(f", {LETTERS[i]}{arrow}{LETTERS[j]}", self.link_labels)]
                links += np.array(words, object)[layout.field(link_keys, i, j)]
        return pd.MultiIndex(
            [list(self.family.motifs), nodes, [text.removeprefix(", ") for text in links]],
            [motifs_of(keys), node_codes, link_codes],
            names=["motif", "nodes", "links"],
            verify_integrity=False,
        )

    def names(self, index: pd.MultiIndex) -> Array:
        """Each class's usual name. It is that of its motif, unless the signs have a name too."""
        motifs, names = self.family.motifs, {}
        for motif, links in index.droplevel("nodes").unique():
            name = motif_name(motifs[motif], self.family.directed)
            if self.family.size == 3 and has_triangle(motifs[motif]):
                name = _with_signs(name, motif, parse(links))
            names[links] = name
        return index.get_level_values("links").map(names).to_numpy()


def parse(text: str) -> dict[tuple[int, ...], str]:
    """The type of each node, or of each link, in a label of the index, by the roles' numbers."""
    _, *parts = re.split(r"(?:^|, )([a-d](?:->?[a-d])?)(?:: |(?=, |$))", text)
    roles = [tuple(map(LETTERS.index, re.split("->?", name))) for name in parts[::2]]
    return dict(zip(roles, parts[1::2], strict=True))


def has_triangle(graphlet: Graphlet) -> bool:
    """Whether three of its nodes are all linked to each other."""
    linked, triples = graphlet.kinds(), combinations(range(graphlet.size), 3)
    return any(all(pair in linked for pair in combinations(nodes, 2)) for nodes in triples)


def _with_signs(name: str, motif: int, types: dict[tuple[int, ...], str]) -> str:
    """A triangle is balanced if the product of its three signs is positive."""
    signs = {arc: SIGNS.get(label.lower(), 0) for arc, label in types.items()}
    by_pair = {(frozenset(arc), sign) for arc, sign in signs.items()}
    if not all(signs.values()) or len(by_pair) > 3:  # no signs, or a mutual pair that disagrees
        return name
    if motif == _FEED_FORWARD_LOOP:
        return f"{_LOOPS[signs[0, 1], signs[0, 2], signs[1, 2]]} {name}"
    return f"{'balanced' if prod(sign for _, sign in by_pair) > 0 else 'unbalanced'} {name}"


def _entries(role: str, labels: Sequence[str] | None) -> list[str]:
    return [f"{role}: {label}" for label in labels] if labels else [role]


def _as_text(types: Types | None) -> list[str] | None:
    if types is None:
        return None
    texts = list(map(str, types.labels))
    if types.of_weights:
        return [text.replace("-1", "-").replace("1", "+") for text in texts]
    return texts if len(set(texts)) == len(texts) else list(map(repr, types.labels))


def _node_codes(network: Network) -> Array:
    """In a two-mode network, each type has a code for each side."""
    types = network.node_types
    codes = types.codes if types else np.zeros(network.n_nodes, np.int32)
    return 2 * codes + network.sides if network.two_mode else codes


def _node_labels(network: Network) -> list[str] | None:
    """A type that lies on one side only needs no mention of that side."""
    labels = _as_text(network.node_types)
    if not network.two_mode:
        return labels
    if labels is None:
        rows = zip(network.sides.tolist(), network.node_data or (), strict=False)
        names = {side: data.get(SIDE, side) for side, data in rows}
        return [f"side {names.get(side, side)}" for side in (0, 1)]
    used = np.bincount(_node_codes(network), minlength=2 * len(labels)).reshape(-1, 2) > 0
    return [
        label if sides[side] and not sides.all() else f"{label} (side {side})"
        for label, sides in zip(labels, used, strict=True)
        for side in (0, 1)
    ]
