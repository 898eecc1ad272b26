"""The built-in null models."""

from functools import partial
from json import loads
from operator import attrgetter
from typing import Any

from nxtrade.kit import Entry, hookimpl


@hookimpl
def nxtrade_null_models() -> list[Entry]:
    degree, degrees = ("degree",), ("out_degree", "in_degree")
    additions = {"covariates": str, "blocks": str}
    configuration = partial(
        _entry,
        target="configuration:ConfigurationModel",
        options={"degrees": loads, **additions},
    )
    strength, strengths = ("strength",), ("out_strength", "in_strength")
    weighted, of_counts = partial(_entry, weighted=True), "on average; whole-number weights"
    whole = partial(weighted, target="weights.weighted:WeightedModel")
    enhanced = partial(weighted, target="weights.weighted:EnhancedModel")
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
            options=additions,
        ),
        _entry(
            "rcm",
            "reciprocal:ReciprocalModel",
            "each node's one-way and mutual degrees on average",
            (*degrees, "reciprocated_degree"),
            directed=True,
            options=additions,
        ),
        weighted(
            "lognormal",
            "weights.lognormal:LognormalModel",
            "each node's degrees and strengths on average, and its spread of weights",
            degree + degrees,  # its chain does not keep the strengths
            options=additions,
        ),
        weighted(
            "gravity",
            "weights.gravity:GravityModel",
            "each node's degrees and strengths on average; multiplicative weights",
            degree + degrees + strength + strengths,
            options={**additions, "shape": float},
        ),
        whole("uwcm", kept=f"each node's strength {of_counts}", keeps=strength, directed=False),
        whole("dwcm", kept=f"each node's strengths {of_counts}", keeps=strengths, directed=True),
        enhanced(
            "uecm",
            kept="each node's degree and strength on average",
            keeps=degree + strength,
            directed=False,
        ),
        enhanced(
            "decm",
            kept="each node's degrees and strengths on average",
            keeps=degrees + strengths,
            directed=True,
        ),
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
            "configuration:ChungLuModel",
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
        _entry(
            "shuffle",
            "shuffle:Shuffle",
            "the links, and permutes the types that edge_attr= or node_attr= gives",
            (*degree, *degrees, "links"),
            accepts=_has_types,
            options={"within": str, "attribute": str},
            sample_only=True,
        ),
    ]


def _has_types(network: Any) -> bool:
    return bool(network.node_types or network.link_types)


def _entry(name: str, target: str, kept: str, keeps: tuple[str, ...], **facts: Any) -> Entry:
    return Entry(name, f"nxtrade_nulls.{target}", summary=f"Keeps {kept}", keeps=keeps, **facts)
