"""Terms on simulated enzyme networks, and distances against a taxonomy."""

import networkx as nx
import numpy as np
import pandas as pd
from harness import LEVEL, Row

from nxtrade.studies import metabolism

REACTIONS, PATHWAYS, TERMS = 240, 12, 12
PATHWAY = np.arange(REACTIONS) % PATHWAYS


def reference_map(rng):
    """Which reaction feeds which: mostly within a pathway, and some are hubs."""
    weight = rng.lognormal(-0.2, 0.6, REACTIONS)
    inside = rng.uniform(0.08, 0.35, PATHWAYS)[PATHWAY]
    chance = np.where(PATHWAY[:, None] == PATHWAY, inside, 1 / REACTIONS) * np.outer(weight, weight)
    return (rng.random(chance.shape) < chance) & ~np.eye(REACTIONS, dtype=bool)


def terms_by_reaction(rng, feeds, planted):
    """Each term is common in a few pathways or, if planted, on reactions that feed many."""
    chance = np.where(rng.random((PATHWAYS, TERMS)) < 0.25, 0.6, 0.05)[PATHWAY]
    if planted:
        fed = feeds.sum(axis=1, keepdims=True)
        chance = np.where(fed > np.quantile(fed, 0.7), 0.7, 0.05)
    return rng.random((REACTIONS, TERMS)) < chance


def species(rng, feeds, terms):
    """Nine in ten reactions. A fifth have several enzymes, with the same links and terms."""
    copies = np.where(rng.random(REACTIONS) < 0.2, rng.integers(2, 7, REACTIONS), 1)
    reaction = np.repeat(np.arange(REACTIONS), copies * (rng.random(REACTIONS) < 0.9))
    nodes, own = np.nonzero(np.column_stack([terms[reaction], np.ones(len(reaction))]))
    G = nx.DiGraph(feeds[np.ix_(reaction, reaction)])
    return G, pd.DataFrame({"node": nodes, "term": own})


def enrichment(rng, planted):
    feeds = reference_map(rng)
    G, annotations = species(rng, feeds, terms_by_reaction(rng, feeds, planted))
    clusters = metabolism.cluster_nodes(G).clusters(4)
    return metabolism.enrichment(clusters, annotations, seed=rng).tests


def enriched(rng, planted):
    small = enrichment(rng, planted)["p"] <= LEVEL
    return np.arange(4 * TERMS) < small.sum()  # a term absent from a cluster is a test too


def any_enriched(rng, planted):
    return enrichment(rng, planted)["enriched"].any()


def orthology(rng, planted):
    feeds = reference_map(rng)
    terms = terms_by_reaction(rng, feeds, planted)
    networks, annotations = {}, {}
    for name in "AB":
        networks[name], annotations[name] = species(rng, feeds, terms)
    return metabolism.orthologous_functions(networks, annotations, shuffles=499, size=3, seed=rng)


def predicted(rng, planted):
    return orthology(rng, planted).predictions["p"].to_numpy() <= LEVEL


def any_orthologous(rng, planted):
    return not orthology(rng, planted).orthologous.empty


def beats_shuffled_taxa(rng, planted):
    genus = pd.Series(np.arange(15) % 3, name="genus")
    arcs = rng.integers(60, 90, 15) + (25 * genus if planted else 0)
    networks = {
        name: nx.gnm_random_graph(30, int(m), int(rng.integers(2**31)), directed=True)
        for name, m in enumerate(arcs)
    }
    scores = metabolism.score_taxonomy(networks, genus, "degree", seed=rng)
    return (scores["auc"] > scores["auc_shuffled"]).to_numpy()


NULL = "Isozymes with equal links and terms; terms shared within 12 pathways"
PLANTED = "Terms on the enzymes that feed many"
ROWS = [
    Row("A cluster has a term, by p", NULL, PLANTED, enriched, 60),
    Row("Any term is enriched", "The same", PLANTED, any_enriched, 150, may_be_low=True),
    Row("Orbits predict a term, by p", "Two such species, from one map", PLANTED, predicted, 50),
    Row("Any term is orthologous", "The same", PLANTED, any_orthologous, 100, may_be_low=True),
    Row(
        "A distance beats shuffled taxa",
        "15 random networks in 3 genera",
        "The genera differ in density",
        beats_shuffled_taxa,
        200,
    ),
]
