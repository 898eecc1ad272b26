"""The families of graphlets with their orbits, and the ids and names of motifs."""

from nxtrade.catalogue.families import (
    FAMILIES,
    Family,
    graphlets,
    motif_id,
    motif_name,
    n_orbits,
    named_motifs,
    rooted,
)
from nxtrade.catalogue.lookup import look_up_motif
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
    automorphisms,
    symmetries,
)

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
    "look_up_motif",
    "motif_id",
    "motif_name",
    "n_orbits",
    "named_motifs",
    "rooted",
    "symmetries",
]
