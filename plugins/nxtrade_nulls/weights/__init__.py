"""The null models of weights."""

from nxtrade.kit import Entry

_WHOLE = "nxtrade_nulls.weights.weighted:WeightedModel"
_ENHANCED = "nxtrade_nulls.weights.weighted:EnhancedModel"
_DEGREES = "degree", "out_degree", "in_degree"

ENTRIES = [
    Entry(
        "lognormal",
        "nxtrade_nulls.weights.lognormal:LognormalModel",
        weighted=True,
        summary="Keeps each node's degrees and strengths on average, and its spread of weights",
        options={"covariates": str},
        keeps=_DEGREES,
    ),
    Entry(
        "gravity",
        "nxtrade_nulls.weights.gravity:GravityModel",
        weighted=True,
        summary="Keeps each node's degrees and strengths on average; multiplicative weights",
        options={"covariates": str, "shape": float},
        keeps=(*_DEGREES, "strength", "out_strength", "in_strength"),
    ),
    Entry(
        "uwcm",
        _WHOLE,
        directed=False,
        weighted=True,
        summary="Keeps each node's strength on average; whole-number weights",
        keeps=("strength",),
    ),
    Entry(
        "dwcm",
        _WHOLE,
        directed=True,
        weighted=True,
        summary="Keeps each node's strengths on average; whole-number weights",
        keeps=("out_strength", "in_strength"),
    ),
    Entry(
        "uecm",
        _ENHANCED,
        directed=False,
        weighted=True,
        summary="Keeps each node's degree and strength on average",
        keeps=("degree", "strength"),
    ),
    Entry(
        "decm",
        _ENHANCED,
        directed=True,
        weighted=True,
        summary="Keeps each node's degrees and strengths on average",
        keeps=("out_degree", "in_degree", "out_strength", "in_strength"),
    ),
]
