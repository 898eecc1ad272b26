"""Terms on simulated enzyme networks, and distances against a taxonomy."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import real
from harness import LEVEL, Row, departs

import nxtrade as nt
from nxtrade.errors import collect_cautions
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


@cache
def real_species(code):
    """An organism's enzyme network from KEGG, its clusters, and each enzyme's first substrate."""
    reactions = metabolism.read_reactions(real.path(f"metabolic/kgml/{code}01100.xml.gz"))
    G = nt.Network.from_graph(metabolism.enzyme_network(reactions)).remembering()
    first = reactions.drop_duplicates("enzyme").set_index("enzyme").reindex(G.index)
    return (
        G,
        metabolism.cluster_nodes(G).clusters(),
        first["substrates"].map(lambda each: min(each, default="")),
    )


def made_up_terms(rng, codes, planted):
    """Enzymes with one substrate share their terms. If planted, one is more common on hubs."""
    compounds = sorted({compound for code in codes for compound in real_species(code)[2]})
    luck = pd.DataFrame(rng.random((len(compounds), 6)), compounds)
    for code in codes:
        G, _, substrates = real_species(code)
        chance = np.tile([0.15] * 5 + [1], (G.n_nodes, 1))
        if planted:
            chance[G.out_degrees > np.median(G.out_degrees), 0] = 0.6 * planted
        nodes, terms = np.nonzero(luck.loc[substrates].to_numpy() < chance)
        yield pd.DataFrame({"node": G.index[nodes], "term": terms})


def any_enriched_in_yeast(rng, planted):
    (terms,) = made_up_terms(rng, ["sce"], planted)
    return metabolism.enrichment(real_species("sce")[1], terms).tests["enriched"].any()


def clusters_without_a_graph(rng, _):
    (terms,) = made_up_terms(rng, ["sce"], False)
    with collect_cautions():
        return departs(metabolism.enrichment(real_species("sce")[1].to_dict(), terms).tests["q"])


def any_orthologous_in_two_species(rng, planted):
    codes = "sce", "bsu"
    networks = {code: real_species(code)[0] for code in codes}
    terms = dict(zip(codes, made_up_terms(rng, codes, planted), strict=True))
    found = metabolism.orthologous_functions(networks, terms, shuffles=299, size=3, seed=rng)
    return not found.orthologous.empty


@cache
def real_microbes():
    """The enzyme networks of every eighth gut microbe, and their phyla."""
    phyla = real.table("metabolic/taxonomy.csv").set_index("organism")["phylum"].sort_values()[::8]
    enzymes = real.table("metabolic/species_ko.tsv.gz")
    reactions = metabolism.read_reactions(real.path("metabolic/ko_compounds.tsv.gz"))
    networks = metabolism.enzyme_networks(reactions, enzymes[enzymes.iloc[:, 0].isin(phyla.index)])
    return {name: nt.Network.from_graph(G).remembering() for name, G in networks.items()}, phyla


def real_microbes_beat_shuffled_taxa(rng, planted):
    networks, phyla = real_microbes()
    taxa = phyla if planted else phyla.set_axis(rng.permutation(phyla.index))
    scores = metabolism.score_taxonomy(networks, taxa, "degree", seed=rng)
    return (scores["auc"] > scores["auc_shuffled"]).to_numpy()


MADE_UP = "made-up terms, shared by the enzymes of one substrate"
ON_HUBS = "one term is four times as common above the median degree"
NULL = "isozymes with equal links and terms; terms shared within 12 pathways"
PLANTED = "terms on the enzymes that feed many"
ROWS = [
    Row("A cluster has a term, by p", NULL, PLANTED, enriched, 60),
    Row("Any term is enriched", "the same", PLANTED, any_enriched, 150, may_be_low=True),
    Row("Orbits predict a term, by p", "two such species, from one map", PLANTED, predicted, 50),
    Row("Any term is orthologous", "the same", PLANTED, any_orthologous, 100, may_be_low=True),
    Row(
        "A distance beats shuffled taxa",
        "15 random networks in 3 genera",
        "the genera differ in density",
        beats_shuffled_taxa,
        200,
    ),
    Row(
        "Any term is enriched",
        f"yeast; {MADE_UP}",
        ON_HUBS,
        any_enriched_in_yeast,
        150,
        placebo=True,
    ),
    Row(
        "A term is enriched",
        "the same, with clusters that come without their graph",
        None,
        clusters_without_a_graph,
        10,
        placebo=True,
        withheld=True,
    ),
    Row(
        "Any term is orthologous",
        f"yeast and B. subtilis; {MADE_UP}",
        ON_HUBS,
        any_orthologous_in_two_species,
        100,
        placebo=True,
        no_power=True,
    ),
    Row(
        "A distance beats shuffled taxa",
        "15 gut microbes, in made-up phyla",
        "their real phyla",
        real_microbes_beat_shuffled_taxa,
        500,
        placebo=True,
    ),
]
