"""The families of graphlets with their orbits, and the ids and names of motifs."""

from nxtrade.catalogue.families import FAMILIES, Family, graphlets, n_orbits, rooted
from nxtrade.catalogue.motif_ids import motif_id
from nxtrade.catalogue.names import motif_name, named_motifs
from nxtrade.catalogue.published import (
    BROKER,
    CORE,
    DIRECTED,
    EXPORT_BROKER,
    EXPORT_PERIPHERY,
    IMPORT_BROKER,
    IMPORT_PERIPHERY,
    LETTERS,
    PERIPHERY,
    UNDIRECTED,
    Graphlet,
)
from nxtrade.catalogue.symmetry import automorphisms, symmetries

__all__ = [
    "BROKER",
    "CORE",
    "DIRECTED",
    "EXPORT_BROKER",
    "EXPORT_PERIPHERY",
    "FAMILIES",
    "IMPORT_BROKER",
    "IMPORT_PERIPHERY",
    "LETTERS",
    "PERIPHERY",
    "UNDIRECTED",
    "Family",
    "Graphlet",
    "automorphisms",
    "graphlets",
    "motif_id",
    "motif_name",
    "n_orbits",
    "named_motifs",
    "rooted",
    "symmetries",
]
