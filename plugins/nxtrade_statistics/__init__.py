"""The built-in statistics."""

from collections.abc import Iterator
from operator import attrgetter

from nxtrade import catalogue
from nxtrade.kit import Entry, hookimpl

_DIRECTIONS = {"in": "in", "out": "out", "tot": "total"}
_NEIGHBOURS = {"in": "sources", "out": "targets", "tot": "neighbours"}
_CLOSINGS = {
    "in": ("between its sources", "in_degree"),
    "out": ("between its targets", "out_degree"),
    "cyc": ("from its targets to its sources", "in_degree", "out_degree"),
    "mid": ("from its sources to its targets", "in_degree", "out_degree"),
    "tot": ("between its neighbours", "total_degree"),
}

# The connected triads, under networkx's names.
TRIADS = tuple("021D 021U 021C 111D 111U 030T 030C 201 120D 120U 120C 210 300".split())  # noqa: SIM905


def _graphlet_numbers(directed: bool) -> list[int]:
    return [graphlet.number for graphlet in catalogue.graphlets(directed)]


_WHOLE_NETWORK = (
    Entry(
        "assortativity",
        "nxtrade_statistics.formulas:assortativity",
        summary="Correlation between the degrees at the two ends of a link",
        labels=("assortativity",),
    ),
    Entry(
        "transitivity",
        "nxtrade_statistics.formulas:transitivity",
        summary="Share of all possible links between a node's neighbours, or targets",
        labels=("transitivity",),
    ),
    Entry(
        "rich_club",
        "nxtrade_statistics.whole_network:RichClub",
        summary="Density among the nodes of a degree above each k",
        labels=(),  # they depend on the network
    ),
    *(
        Entry(
            name,
            f"nxtrade_statistics.modularity:{name}",
            weighted=weighted,
            summary=f"Modularity of the {of}",
            needs=("partition",) * weighted,
            options={"partition": str},
            labels=(name,),
        )
        for name, weighted, of in [
            ("modularity", False, "links, for a given partition or the best one found"),
            ("weighted_modularity", True, "weights, for a given partition"),
        ]
    ),
    Entry(
        "nestedness",
        "nxtrade_statistics.whole_network:Nestedness",
        directed=False,
        summary="NODF of a two-mode graph: how far smaller neighbourhoods lie within larger ones",
        accepts=attrgetter("two_mode"),
        labels=("nestedness",),
    ),
    Entry(
        "reciprocity",
        "nxtrade_statistics.formulas:reciprocity",
        directed=True,
        summary="Share of arcs that are returned",
        labels=("reciprocity",),
    ),
    Entry(
        "triads",
        "nxtrade_statistics.whole_network:Triads",
        directed=True,
        summary="Number of each of the 13 connected triads",
        labels=TRIADS,
    ),
    Entry(
        "graphlets",
        "nxtrade_statistics.whole_network:Graphlets",
        summary="Number of each graphlet of up to four nodes",
        labels=_graphlet_numbers,
    ),
)


@hookimpl
def nxtrade_statistics() -> list[Entry]:
    mutual = Entry(
        "reciprocated_degree",
        "nxtrade_statistics.formulas:reciprocated_degree",
        directed=True,
        summary="Number of a node's mutual partners",
        against=("total_degree",),
    )
    return [*_of_nodes(weighted=False), mutual, *_of_nodes(weighted=True), *_WHOLE_NETWORK]


def _of_nodes(weighted: bool) -> Iterator[Entry]:
    """The statistics that come in a binary and a weighted form."""
    size, amount = ("strength", "Weight") if weighted else ("degree", "Number")
    average = "anns" if weighted else "annd"
    clustering = "weighted_clustering" if weighted else "clustering"
    share = "Weighted share" if weighted else "Share"

    def entry(name: str, directed: bool, summary: str, *against: str) -> Entry:
        target = f"nxtrade_statistics.formulas:{name}"
        return Entry(name, target, directed, weighted, summary=summary, against=against)

    yield entry(size, False, f"{amount} of a node's links")
    yield entry(average, False, f"Mean {size} of a node's neighbours", "degree")
    summary = f"{share} of a node's possible links between its neighbours"
    yield entry(clustering, False, summary, "degree")

    for direction, arcs in ("in", "incoming arcs"), ("out", "outgoing arcs"), ("total", "arcs"):
        yield entry(f"{direction}_{size}", True, f"{amount} of a node's {arcs}")
    for own, theirs in ("in", "in"), ("in", "out"), ("out", "in"), ("out", "out"), ("tot", "tot"):
        summary = f"Mean {_DIRECTIONS[theirs]}-{size} of a node's {_NEIGHBOURS[own]}"
        name = f"{average}_{own}_{theirs}"
        yield entry(name, True, summary, f"{_DIRECTIONS[own]}_degree")
    for kind, (closing, *against) in _CLOSINGS.items():
        summary = f"{share} of a node's possible arcs {closing}"
        yield entry(f"{clustering}_{kind}", True, summary, *against)
