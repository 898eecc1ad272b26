"""The built-in null models."""

from functools import partial
from json import loads
from operator import attrgetter
from typing import Any

from nxtrade.kit import Entry, hookimpl
from nxtrade_nulls import weights


@hookimpl
def nxtrade_null_models() -> list[Entry]:
    degree, degrees = ("degree",), ("out_degree", "in_degree")
    configuration = partial(
        _entry,
        target="configuration:ConfigurationModel",
        options={"degrees": loads, "covariates": str, "blocks": str},
    )
    return [
        configuration("ubcm", kept="each node's degree on average", keeps=degree, directed=False),
        configuration(
            "dbcm", kept="each node's out- and in-degree on average", keeps=degrees, directed=True
        ),
        configuration(
            "bicm",
            kept="each node's degree on average, in a two-mode graph",
            keeps=degree + degrees,
            accepts=attrgetter("two_mode"),
        ),
        _entry(
            "p1",
            "reciprocal:P1Model",
            "each node's out- and in-degree and the number of mutual pairs on average",
            degrees,
            directed=True,
        ),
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
            options={"fitness": str, "links": float},
            needs=("fitness",),
        ),
        _entry(
            "chung_lu",
            "chung_lu:ChungLuModel",
            "degrees roughly, in sparse graphs",
            (),
            options={"degrees": loads},
        ),
        _entry(
            "random_graph",
            "fitness:RandomGraph",
            "the number of links on average",
            ("links",),
            options={"links": float},
        ),
        _entry(
            "rewiring",
            "mcmc.rewiring:Rewiring",
            "each node's degrees exactly",
            degree + degrees,
            options={"swaps": int},
            sample_only=True,
        ),
    ]


def _entry(name: str, target: str, kept: str, keeps: tuple[str, ...], **facts: Any) -> Entry:
    return Entry(name, f"nxtrade_nulls.{target}", summary=f"Keeps {kept}", keeps=keeps, **facts)
