"""The built-in null models."""

from typing import Any

from nxtrade.kit import Entry, hookimpl
from nxtrade_nulls import weights


@hookimpl
def nxtrade_null_models() -> list[Entry]:
    degree, degrees = ("degree",), ("out_degree", "in_degree")
    binary = "configuration:ConfigurationModel"
    return [
        _entry("ubcm", binary, "each node's degree on average", degree, directed=False),
        _entry("dbcm", binary, "each node's out- and in-degree on average", degrees, directed=True),
        _entry(
            "rcm",
            "reciprocal:ReciprocalModel",
            "each node's one-way and mutual degrees on average",
            (*degrees, "reciprocated_degree"),
            directed=True,
        ),
        *weights.ENTRIES,
        _entry(
            "fitness",
            "fitness:FitnessModel",
            "the number of links on average, and spreads them by a node attribute such as GDP",
            ("links",),
            needs=("fitness",),
        ),
        _entry("chung_lu", "chung_lu:ChungLuModel", "degrees roughly, in sparse graphs", ()),
        _entry("random_graph", "fitness:RandomGraph", "the number of links on average", ("links",)),
        _entry(
            "rewiring",
            "chains.rewiring:Rewiring",
            "each node's degrees exactly",
            degree + degrees,
            sample_only=True,
        ),
    ]


def _entry(name: str, target: str, kept: str, keeps: tuple[str, ...], **facts: Any) -> Entry:
    return Entry(name, f"nxtrade_nulls.{target}", summary=f"Keeps {kept}", keeps=keeps, **facts)
