"""The built-in graphlet counters."""

from nxtrade.kit import Entry, hookimpl


@hookimpl
def nxtrade_graphlet_counters() -> list[Entry]:
    """The first counter that declares a family is its default, so the oracle stays last."""
    return [
        Entry(
            "equations",
            "nxtrade_graphlets.equations:Equations",
            summary="Solves for the counts from sums over links and triangles; compiled, parallel",
        ),
        Entry(
            "enumeration",
            "nxtrade_graphlets.enumeration:Enumeration",
            summary="Follows the definition literally; slow, for checking other counters",
        ),
    ]
