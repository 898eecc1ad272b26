"""The one table of default methods. No other part of the core names a plugin.

A default is always a built-in method. If a plugin has taken its name, `method` and the names in
capitals give "nxtrade.name", so read them when they are needed, as in `defaults.COUNTER`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from nxtrade import registry

if TYPE_CHECKING:
    from nxtrade.network import Network


class _ByKind(NamedTuple):
    directed: str
    undirected: str
    two_mode: str


Purpose = Literal["degrees", "motifs", "weights", "distance"]

_TABLE: dict[Purpose, _ByKind] = {
    "degrees": _ByKind("dbcm", "ubcm", "bicm"),
    "motifs": _ByKind("rcm", "ubcm", "bicm"),  # mutual pairs are kept too
    "weights": _ByKind("lognormal", "lognormal", "lognormal"),
    "distance": _ByKind("blend", "gcd11", "gcd11"),
}

# By registry. Each is read as an attribute of this module.
NAMES: dict[str, dict[str, Any]] = {
    "graphlet_counters": {"COUNTER": "equations"},
    "generators": {"RANDOM_GRAPHS": "er"},
    "null_models": {
        "RECONSTRUCTION": "gravity",  # takes totals=, links= and shape=
        "FITNESS_MODEL": "fitness",
        "DENSITY_MODEL": "random_graph",
        "RECIPROCITY_MODEL": "p1",  # takes covariates= and blocks=
    },
    "distances": {
        # Between two years: who trades how much with whom, and who trades with whom at all.
        "FLOW_DISTANCE": "flow_share",
        "LINK_DISTANCE": "jaccard",
        # Between species: the default, and those of Sarajlić and others (2016).
        "SPECIES_DISTANCES": ("blend", "dgcd13", "dgcd129", "drgf", "dgdda", "gcd11"),
    },
    "statistics": {
        # The report's statistics of nodes, by (directed, weighted): partners' size, and clustering.
        "NODE_STATISTICS": {
            (False, False): ("annd", "clustering"),
            (True, False): ("annd_tot_tot", "clustering_tot"),
            (False, True): ("anns", "weighted_clustering"),
            (True, True): ("anns_tot_tot", "weighted_clustering_tot"),
        },
        "RECIPROCITY": "reciprocity",
        "ASSORTATIVITY": "assortativity",
        "TRANSITIVITY": "transitivity",
        "NESTEDNESS": "nestedness",
        # By `directed`: the x axis of a statistic that names none.
        "DEGREE": {False: "degree", True: "total_degree"},
        "TOTAL_STRENGTH": "total_strength",  # a size that no study explains
    },
}

# How a page names the built-in methods. Any other goes by its own name.
IN_WORDS = {
    **dict.fromkeys(["annd", "annd_tot_tot"], "neighbours' mean degree"),
    **dict.fromkeys(["anns", "anns_tot_tot"], "neighbours' mean strength"),
    **dict.fromkeys(["clustering", "clustering_tot"], "clustering"),
    **dict.fromkeys(["weighted_clustering", "weighted_clustering_tot"], "weighted clustering"),
    **{name: name for name in ("reciprocity", "assortativity", "transitivity", "fitness")},
    "log_distance": "distance",
    **dict.fromkeys(["ubcm", "dbcm", "bicm"], "degrees"),
    "p1": "degrees and overall reciprocity",
    "rcm": "degrees and each node's reciprocity",
    "chung_lu": "degrees, roughly",
    "random_graph": "density alone",
    "er": "uniformly random",
    "sfba_sink": "preferential attachment, inward",
    "sfba_source": "preferential attachment, outward",
    "sf_gd": "node duplication",
    "geo": "geometric",
    "geo_gd": "clustered geometric",
    "flow_share": "share of value that moved",
    "jaccard": "share of links that came or went",
    **dict.fromkeys(["blend", "gcd11"], "change in local wiring"),
}


def __getattr__(name: str) -> Any:
    for kind, names in NAMES.items():
        if name in names:
            return _built_in(getattr(registry, kind), names[name])
    raise AttributeError(f"There is no default {name!r}.")


def _built_in(methods: registry.Registry[Any], names: Any) -> Any:
    if isinstance(names, dict):
        return {key: _built_in(methods, each) for key, each in names.items()}
    return (
        methods.built_in(names) if isinstance(names, str) else tuple(map(methods.built_in, names))
    )


def method(purpose: Purpose, graph: Network | bool) -> str:
    """The default for a network or, for True or False, for directed graphs or undirected ones.

    It is the built-in method even where a plugin has taken its name.

    Examples:
        >>> method("degrees", True), method("distance", False)
        ('dbcm', 'gcd11')
    """
    methods = registry.distances if purpose == "distance" else registry.null_models
    return methods.built_in(usual_name(purpose, graph))


def usual_name(purpose: Purpose, graph: Network | bool) -> str:
    """The default's name for a help text, which must load no plugin."""
    row = _TABLE[purpose]
    if isinstance(graph, bool):
        return row.directed if graph else row.undirected
    return row.two_mode if graph.two_mode else usual_name(purpose, bool(graph.directed))
