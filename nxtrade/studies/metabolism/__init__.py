"""Enzyme networks, and what their wiring says about taxonomy and function."""

from nxtrade.io.metabolic.annotations import read_annotations, read_ontology
from nxtrade.io.metabolic.reactions import read_reactions
from nxtrade.studies.metabolism.clustering import Enrichment, NodeTree, cluster_nodes, enrichment
from nxtrade.studies.metabolism.enzymes import (
    CURRENCY,
    enzyme_network,
    enzyme_networks,
    score_taxonomy,
)
from nxtrade.studies.metabolism.isozymes import pool_isozymes
from nxtrade.studies.metabolism.orthology import Orthology, orthologous_functions
from nxtrade.studies.metabolism.terms import annotate_by_reaction, lift, shuffled

__all__ = [
    "CURRENCY",
    "Enrichment",
    "NodeTree",
    "Orthology",
    "annotate_by_reaction",
    "cluster_nodes",
    "enrichment",
    "enzyme_network",
    "enzyme_networks",
    "lift",
    "orthologous_functions",
    "pool_isozymes",
    "read_annotations",
    "read_ontology",
    "read_reactions",
    "score_taxonomy",
    "shuffled",
]
