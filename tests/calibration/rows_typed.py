"""Verdicts on typed motifs. The report words only rows that have q < 0.05 here."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import real
from harness import LEVEL, Row, departs
from rows_motifs import DIRECTED, network
from rows_significance import with_real_degrees

import nxtrade as nt
from nxtrade.errors import collect_cautions
from nxtrade.network import Types


def tested(G, size, model, samples, rng):
    with collect_cautions():
        return nt.motifs(G, size, model, samples, rng)


def common(table):
    """Rare classes tie too often for their p to reach the level."""
    return departs(table.query("mean >= 20")["p"])


def any_discovery(table):
    return (table["q"] < LEVEL).any()


def with_signs(G, rng, planted):
    """Each source has its own share of activation. The plant makes half of the loops coherent."""
    sources, _ = G.arcs()
    signs = np.where(rng.random(len(sources)) < rng.beta(1, 1, G.n_nodes)[sources], 1, -1)
    if planted:
        loops = nt.find_motif(G, 38).sample(frac=min(planted / 2, 1), random_state=rng)
        a, b, c = (G.index.get_indexer(loops[role]) for role in "abc")
        signs[G.places(a, c)] = signs[G.places(a, b)] * signs[G.places(b, c)]
    return replace(G, link_types=Types.of(signs.tolist(), "sign"))


def with_cells(G, n_types, rng, planted):
    """The plant gives half of the nodes the type of a neighbour."""
    types, A = rng.integers(n_types, size=G.n_nodes), G.to_undirected()
    for _ in range(planted):
        for node in rng.choice(np.flatnonzero(A.out_degrees), G.n_nodes // 2, replace=False):
            types[node] = types[rng.choice(A.indices[A.indptr[node] : A.indptr[node + 1]])]
    return nt.Network.from_graph(G, node_attr=dict(zip(G.nodes, types.tolist(), strict=True)))


def as_network(name):
    return nt.Network.from_graph(real.network(name), None)


def simulated(rng, planted):
    G = with_cells(with_signs(network(rng, 0, True), rng, 0), 2, rng, 0)
    G = replace(G, node_types=None) if rng.random() < 0.5 else replace(G, link_types=None)
    return common(tested(G, 3, None, 79, rng))


def signs_on_real_degrees(rng, planted):
    G = as_network("ecoli") if planted else with_real_degrees("ecoli", rng)
    return any_discovery(tested(with_signs(G, rng, 0), 3, None, 200, rng))


def cells_on_real_degrees(rng, planted):
    G = as_network("celegans") if planted else with_real_degrees("celegans", rng)
    return common(tested(with_cells(G, 3, rng, 0), 3, None, 39, rng))


def shuffled_signs(rng, planted):
    G = with_signs(as_network("ecoli"), rng, planted)
    return any_discovery(tested(G, 3, "shuffle", 1000, rng))


def shuffled_cells(size, n_types, samples, verdict, rng, planted):
    G = with_cells(as_network("celegans" if size == 3 else "ecoli"), n_types, rng, planted)
    return verdict(tested(G, size, "shuffle", samples, rng))


@cache
def three_departments():
    path = real.path("networks/email-Eu-core-department-labels.txt.gz")
    labels = pd.read_csv(path, sep=" ", header=None, dtype=str).set_index(0)[1]
    labels = labels[labels.isin(labels.value_counts().index[:3])]
    return nt.Network.from_graph(real.network("email").subgraph(labels.index), None, labels)


def shuffled_departments(rng, planted):
    G = three_departments()
    if not planted:
        G = replace(G, node_types=G.node_types[rng.permutation(G.n_nodes)])
    return any_discovery(tested(G, 3, "shuffle", 150, rng))


def sides_on_real_degrees(rng, planted):
    table = real.table("networks/memmott1999.csv").iloc[:, 1:].to_numpy() > 0
    odds = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if planted:
        odds *= np.where(np.equal(*np.indices(odds.shape) % 4), 4, 0.5) ** planted
    plants, pollinators = np.nonzero(rng.random(odds.shape) < odds / (1 + odds))
    G = nt.Network.from_arcs(plants, pollinators + len(odds), sum(odds.shape), directed=False)
    G = G.with_attributes([{"bipartite": int(node >= len(odds))} for node in G.nodes])
    return departs(tested(G, 4, None, 79, rng).query("name == 'square'")["p"])


ANY = "Any typed motif of three nodes at q < 0.05"
ALIKE = "half of the nodes take a neighbour's type"
ROWS = [
    Row(
        "A common typed motif",
        f"{DIRECTED}, and random types",
        None,
        simulated,
        80,
        may_be_low=True,
    ),
    Row(
        ANY,
        "the degrees of E. coli, with independent arcs and random signs",
        "the real arcs",
        signs_on_real_degrees,
        100,
        placebo=True,
    ),
    Row(
        "A common typed motif",
        "the degrees of C. elegans, with independent arcs and 3 random types",
        "the real arcs",
        cells_on_real_degrees,
        100,
        placebo=True,
    ),
    Row(
        f"{ANY}, under shuffle",
        "E. coli, with random signs in shares that differ by factor",
        "half of the feed-forward loops made coherent",
        shuffled_signs,
        100,
        placebo=True,
        no_power=True,
    ),
    Row(
        f"{ANY}, under shuffle",
        "C. elegans, with 4 random types",
        ALIKE,
        partial(shuffled_cells, 3, 4, 200, any_discovery),
        100,
        placebo=True,
        no_power=True,
        size_only=True,
    ),
    Row(
        f"{ANY}, under shuffle",
        "emails in three departments, which are dealt at random",
        "the real departments",
        shuffled_departments,
        100,
        placebo=True,
    ),
    Row(
        "A common typed motif of four nodes, under shuffle",
        "E. coli, with 2 random types",
        ALIKE,
        partial(shuffled_cells, 4, 2, 39, common),
        100,
        placebo=True,
        no_power=True,
    ),
    Row(
        "The square of a two-mode graph",
        "the degrees of a pollination web, with independent links",
        "four modules, with 8 times the odds within",
        sides_on_real_degrees,
        100,
        placebo=True,
        no_power=True,
    ),
]
