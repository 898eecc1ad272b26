"""What motifs are called."""

from functools import cache

from nxtrade.catalogue.families import FAMILIES
from nxtrade.catalogue.motif_ids import motif_id
from nxtrade.catalogue.published import LETTERS, Graphlet

# By size and id: ids of different sizes can be equal.
_DIRECTED = {
    (2, 2): "one-way link",
    (2, 6): "mutual pair",
    (3, 6): "fan-out",
    (3, 12): "chain",
    (3, 14): "mutual pair with an output",
    (3, 36): "fan-in",
    (3, 38): "feed-forward loop",
    (3, 46): "regulating mutual pair",
    (3, 74): "mutual pair with an input",
    (3, 78): "mutual chain",
    (3, 98): "cycle",
    (3, 102): "cycle with a mutual pair",
    (3, 108): "regulated mutual pair",
    (3, 110): "semi-clique",
    (3, 238): "clique",
    (4, 14): "four-node fan-out",
    (4, 204): "bi-fan",
    (4, 328): "four-node chain",
    (4, 904): "bi-parallel",
    (4, 2184): "four-node fan-in",
    (4, 4740): "four-node cycle",
    (4, 31710): "four-node mutual clique",
}
_UNDIRECTED = {
    (2, 6): "link",
    (3, 78): "path",
    (3, 238): "triangle",
    (4, 4382): "star",
    (4, 4698): "four-node path",
    (4, 4958): "paw",
    (4, 13260): "square",
    (4, 13278): "diamond",
    (4, 31710): "four-node clique",
}


@cache
def motif_name(graphlet: Graphlet, directed: bool = True) -> str:
    """The usual name or, where there is none, the links among the nodes a, b, c, ...

    Examples:
        >>> from nxtrade.catalogue import Family
        >>> motifs = Family(mutual=True).motifs
        >>> motif_name(motifs[204]), motif_name(motifs[30])
        ('bi-fan', 'a<->b a->c a->d')
    """
    key = graphlet.size, motif_id(graphlet.arcs, directed)
    if name := (_DIRECTED if directed else _UNDIRECTED).get(key):
        return name
    links = []
    for tail, head in graphlet.arcs:
        if (head, tail) not in graphlet.arcs:
            links.append(f"{LETTERS[tail]}{'->' if directed else '-'}{LETTERS[head]}")
        elif tail < head:
            links.append(f"{LETTERS[tail]}<->{LETTERS[head]}")
    return " ".join(links)


@cache
def named_motifs(directed: bool = True) -> dict[str, Graphlet]:
    """Every motif by its `motif_name`, in order of size and id."""
    return {
        motif_name(graphlet, directed): graphlet
        for family in FAMILIES
        if family.directed == directed and family.mutual == directed and not family.edges
        for graphlet in family.motifs.values()
    }
