"""Finds the motif that a user means by an id or a name."""

import re
from functools import cache

import networkx as nx

from nxtrade.catalogue.families import motif_id, named_motifs
from nxtrade.catalogue.published import Graphlet
from nxtrade.errors import InputError, UnknownNameError


@cache
def look_up_motif(motif: int | str, directed: bool = True, size: int | None = None) -> Graphlet:
    """The motif with this id, this `motif_name`, or this name in the triad census, such as "030T".

    The ids 14, 74 and 78 mean the directed motifs of three nodes, unless `size` is 4. "102" is an
    id, since the triad of that name is not connected.

    Returns:
        The motif, whose nodes 0, 1, ... are the roles a, b, ...

    See Also:
        `named_motifs`: all motifs by name.

    Examples:
        >>> look_up_motif("030T") == look_up_motif("feed-forward loop") == look_up_motif(38)
        True
    """
    named = {
        name: each for name, each in named_motifs(directed).items() if size in (None, each.size)
    }
    for name, graphlet in named.items():
        names = [name, str(motif_id(graphlet.arcs, directed))]
        if directed and graphlet.size == 3 and isinstance(motif, str):
            names.append(nx.triad_type(nx.DiGraph(graphlet.arcs)))
        if _plain(str(motif)) in map(_plain, names):
            return graphlet
    kind = "directed" if directed else "undirected"
    if isinstance(motif, str) and not motif.isdecimal():
        raise UnknownNameError.among(named, motif, f"{kind} motif")
    raise InputError(
        f"No {kind} motif{f' of {size} nodes' if size else ''} has the id {motif}. "
        "motif_counts(G, size) lists the ids."
    )


def _plain(name: str) -> str:
    """Without case, spaces and hyphens."""
    return re.sub("[-_ ]", "", name.lower())
