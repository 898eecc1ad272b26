"""The families of graphlets with their orbits, and the ids and names of motifs."""

from nxtrade.catalogue.families import FAMILIES, Family, graphlets, n_orbits, rooted
from nxtrade.catalogue.motif_ids import MOTIF_NAMES, motif_id
from nxtrade.catalogue.published import (
    BROKER,
    CORE,
    DIRECTED,
    EXPORT_BROKER,
    EXPORT_PERIPHERY,
    IMPORT_BROKER,
    IMPORT_PERIPHERY,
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
    "MOTIF_NAMES",
    "PERIPHERY",
    "UNDIRECTED",
    "Family",
    "Graphlet",
    "automorphisms",
    "graphlets",
    "motif_id",
    "n_orbits",
    "rooted",
    "symmetries",
]
