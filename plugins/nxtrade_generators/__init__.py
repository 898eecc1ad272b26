"""The built-in generators: the six directed models of Sarajlić and others (2016)."""

from nxtrade.kit import Entry, hookimpl

# Name, target and summary. The summaries give the settings, which evaluations quote.
_GENERATORS = (
    ("er", "Uniform", "Arcs chosen uniformly, mutual pairs allowed"),
    (
        "sfba_sink",
        "sink",
        "New nodes send equally many arcs to old ones, in proportion to in-degree + 1",
    ),
    (
        "sfba_source",
        "source",
        "New nodes get equally many arcs from old ones, in proportion to out-degree + 1",
    ),
    (
        "sf_gd",
        "Duplication",
        "Copies nodes, joins copy and parent with probability 0.5, and drops copied arcs "
        "at a rate that gives m within 2%",
    ),
    (
        "geo",
        "Geometric",
        "The m closest pairs of uniform points in the unit cube, in random directions",
    ),
    (
        "geo_gd",
        "GeometricDuplication",
        "As geo, but after 5 uniform points each lies within twice geo's threshold of an old one",
    ),
)


@hookimpl
def nxtrade_generators() -> list[Entry]:
    return [
        Entry(name, f"nxtrade_generators.models:{target}", directed=True, summary=summary)
        for name, target, summary in _GENERATORS
    ]
