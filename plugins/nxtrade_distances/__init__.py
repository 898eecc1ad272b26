"""The built-in distances between networks."""

from typing import Any

from nxtrade.kit import Entry, hookimpl

_AGREEMENT = "One minus the agreement of the orbits' distributions"


@hookimpl
def nxtrade_distances() -> list[Entry]:
    return [
        _directed("blend", "profile:Blend", "profile and dgcd13 together"),
        _directed(
            "profile",
            "profile:profile",
            "How orbits and reciprocity depart from what size and degrees predict",
        ),
        _directed(
            "dgcd13", "vectors:dgcd13", "Correlations between the 13 orbits of two and three nodes"
        ),
        _directed("dgcd129", "vectors:dgcd129", "Correlations between all 129 orbits"),
        _directed("drgf", "vectors:drgf", "Relative frequencies of the graphlets"),
        _directed("dgdda", "distributions:dgdda", _AGREEMENT),
        _directed("in_degree", "distributions:in_degree", "Distribution of in-degrees"),
        _directed("out_degree", "distributions:out_degree", "Distribution of out-degrees"),
        _directed(
            "directed_spectral",
            "vectors:directed_spectral",
            "Singular values of the forward and backward random walks",
        ),
        _entry("netemd", "distributions:NetEmd", "Shapes of the orbits' distributions"),
        _entry("portrait", "portrait:PortraitDivergence", "How many nodes lie how many steps away"),
        _undirected(
            "gcd4", "vectors:gcd4", "Correlations between the 4 orbits of two and three nodes"
        ),
        _undirected("gcd11", "vectors:gcd11", "Correlations between the 11 non-redundant orbits"),
        _undirected(
            "gcd15", "vectors:gcd15", "Correlations between the 15 orbits of up to four nodes"
        ),
        _undirected(
            "gcd73", "vectors:gcd73", "Correlations between the 73 orbits of up to five nodes"
        ),
        _undirected("rgf", "vectors:rgf", "Relative frequencies of the graphlets"),
        _undirected("gdda", "distributions:gdda", _AGREEMENT),
        _undirected("degree", "distributions:degree", "Distribution of degrees"),
        _undirected("spectral", "vectors:spectral", "Eigenvalues of the normalised Laplacian"),
        _entry(
            "jaccard",
            "overlap:Jaccard",
            "One minus the share of links in common",
            matches_nodes=True,
        ),
        _entry(
            "flow_share",
            "overlap:FlowShare",
            "Share of the total weight that lies on other links",
            weighted=True,
            matches_nodes=True,
        ),
    ]


def _entry(name: str, target: str, summary: str, **facts: Any) -> Entry:
    return Entry(name, f"nxtrade_distances.{target}", summary=summary, **facts)


def _directed(name: str, target: str, summary: str, **facts: Any) -> Entry:
    return _entry(name, target, summary, directed=True, **facts)


def _undirected(name: str, target: str, summary: str, **facts: Any) -> Entry:
    """It takes directed graphs too, and drops the direction."""
    return _entry(name, target, f"{summary}, undirected", **facts)
