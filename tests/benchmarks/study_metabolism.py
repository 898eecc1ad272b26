"""The tables and figures of the manual's page on metabolism.

Run: NXTRADE_SHARED=FOLDER python tests/benchmarks/study_metabolism.py IMAGES [MODEL...]
Pictures go to the folder IMAGES. Each MODEL is an SBML file, such as those in the cobra package.
"""

import os
import sys
from pathlib import Path

import networkx as nx
import numpy as np
from harness import header, row
from matplotlib import pyplot

import nxtrade as nt
from nxtrade.studies import metabolism

DATA = Path(os.environ["NXTRADE_SHARED"], "data/metabolic")
SPECIES = {"hsa": "human", "sce": "yeast", "eco": "E. coli", "bsu": "B. subtilis"}
WAYS = True, False  # robust, and the paper's


def save(ax, name):
    ax.figure.savefig(Path(sys.argv[1], f"metabolism-{name}.png"), dpi=100)


def taxonomy():
    networks = metabolism.enzyme_networks(
        metabolism.read_reactions(DATA / "ko_compounds.tsv.gz"),
        nt.io.read_table(DATA / "species_ko.tsv.gz"),
    )
    ranks = nt.io.read_table(DATA / "taxonomy.csv").set_index("organism")
    scores = metabolism.score_taxonomy(networks, ranks[["phylum", "class", "genus"]])
    print(scores.round(3).to_string())
    print("Mean reciprocity", np.mean([nx.reciprocity(G) for G in networks.values()]).round(2))
    save(nt.plot.taxonomy_scores(scores), "taxonomy")


def enrichment_row(label, G, annotations, linkage="likelihood"):
    clusters = metabolism.cluster_nodes(G, linkage).clusters()
    robust, plain = (metabolism.enrichment(clusters, annotations, robust=way) for way in WAYS)
    uncorrected = (plain.tests["p"] <= 0.05).sum()
    row(label, clusters.max(), len(robust.enriched), len(plain.enriched), uncorrected)
    return robust, plain


def enrichment(G):
    slim = metabolism.read_annotations(DATA / "sgd_go_slim_mapping.tab.gz")
    header("Yeast", "Clusters", "Default", "Plain", "Plain, uncorrected")
    robust, plain = enrichment_row("likelihood", G, slim)
    for linkage in "average", "ward":
        enrichment_row(linkage, G, slim, linkage)
    print(robust.tests.head().to_string())
    save(nt.plot.enriched_terms(plain, top=12), "enriched")

    tree = metabolism.cluster_nodes(G)
    _, (left, right) = pyplot.subplots(1, 2, figsize=(8, 3), layout="constrained")
    nt.plot.tree_cuts(tree, ax=left)
    save(nt.plot.node_tree(tree, ax=right), "tree")


def orthology(networks, annotations):
    result = metabolism.orthologous_functions(networks, annotations, seed=0)
    print(result, result.predictions.groupby("species").size(), sep="\n")
    print(result.predictions.nsmallest(5, "p").to_string())
    save(nt.plot.term_profiles(result, "GO:0016746"), "profiles")
    for seed in range(5):
        way = {"shuffles": 1000, "robust": False, "seed": seed}
        print(metabolism.orthologous_functions(networks, annotations, **way))


def models(paths):
    for path in paths:
        reactions = metabolism.read_reactions(path)
        header("Model", "Reactions", "Enzymes", "Arcs", "Without currency", "Reciprocity")
        whole, G = (metabolism.enzyme_network(reactions, currency=c) for c in (False, True))
        sizes = len(whole), whole.number_of_edges(), G.number_of_edges()
        row(Path(path).name, reactions["reaction"].nunique(), *sizes, f"{nx.reciprocity(G):.2f}")


if __name__ == "__main__":
    numbers = metabolism.read_reactions(DATA / "kgml/ec01100.xml.gz")
    ec2go = metabolism.read_annotations(DATA / "ec2go.gz")
    networks, annotations = {}, {}
    for code, name in SPECIES.items():
        reactions = metabolism.read_reactions(DATA / f"kgml/{code}01100.xml.gz")
        networks[name] = metabolism.enzyme_network(reactions)
        annotations[name] = metabolism.annotate_by_reaction(reactions, numbers, ec2go)
    enrichment(networks["yeast"])
    orthology(networks, annotations)
    taxonomy()
    models(sys.argv[2:])
