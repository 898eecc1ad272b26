"""Models that combine reciprocity, blocks, covariates and weights."""

from functools import cache, partial

import numpy as np
import real
from harness import Row, departs
from rows_models import (
    BLOCKS,
    FOUR,
    HIDDEN,
    THETA,
    N,
    alike,
    coins,
    effects,
    made_up_covariate,
    rejected,
    trade_2006,
    treaty,
    with_mutual_pairs,
)

import nxtrade as nt
from nxtrade.errors import collect_cautions
from nxtrade.kit import Network

# The blocks differ in reciprocity too.
IN_BLOCKS, MUTUAL = 1.5 * alike(BLOCKS), 2.5 - alike(BLOCKS)


def log_distances(rng):
    places = rng.random((N, 2))
    return np.log(np.linalg.norm(places[:, None] - places, axis=2) + 0.02)


def motif_p(network, model, rng, samples=79, **given):
    with collect_cautions():  # few samples, for q
        return nt.motifs(network, 3, model, samples, rng, n_jobs=1, **given)


def common_motifs(model, slope, rng, planted):
    """Rare ones tie too often for their p to reach the level."""
    distance = log_distances(rng)
    log_odds = effects(rng, -3.7 - planted / 2 + 0.8 * slope) + IN_BLOCKS + slope * distance
    network = with_mutual_pairs(rng, log_odds + 1.5 * planted * alike(HIDDEN), MUTUAL)
    given = {"samples": 39, "covariates": distance} if slope else {}
    table = motif_p(network, model, rng, blocks=BLOCKS, **given)
    return departs(table.query("mean >= 20")["p"])


def any_motif(rng, planted):
    log_odds = effects(rng, -3.7 - planted / 2) + IN_BLOCKS + 1.5 * planted * alike(HIDDEN)
    table = motif_p(with_mutual_pairs(rng, log_odds, MUTUAL), None, rng, 300, blocks=BLOCKS)
    return departs(table["q"]).any()


@cache
def worm():
    return Network.from_graph(real.network("celegans"), weight=None)


def made_up_blocks(rng, planted):
    """The real graph is full of motifs, so only its degrees and its blocks' totals are taken."""
    blocks = rng.integers(4, size=worm().n_nodes)
    rewired = worm() if planted else nt.fit(worm(), "rcm", blocks=blocks).draw(rng)
    return departs(motif_p(rewired, None, rng, blocks=blocks).query("mean >= 20")["p"])


def intervals(model, rng, planted):
    covariates = {"distance": log_distances(rng), "language": alike(rng.integers(3, size=N))}
    log_odds = effects(rng, -3.5) + IN_BLOCKS + np.tensordot(THETA, [*covariates.values()], 1)
    network = with_mutual_pairs(rng, log_odds, MUTUAL)
    table = nt.fit(network, model, covariates=covariates, blocks=BLOCKS).coefficients
    truth = 0 if planted else THETA
    return (table["low"] > truth) | (table["high"] < truth)


def made_up_treaty(model, rng, planted):
    """The plant doubles the links among the members."""
    a, n = worm().to_matrix().toarray(), worm().n_nodes
    pairs = treaty(n // 4, rng, n)
    a = a + planted * pairs * (rng.random(a.shape) < a.mean())
    ensemble = nt.fit(a > 0, model, covariates=pairs, blocks=rng.integers(3, size=n))
    return departs(ensemble.coefficients.p)


def weights(model, rng, planted):
    links = coins(rng, effects(rng, -1) + IN_BLOCKS)
    logs = effects(rng, 0) + IN_BLOCKS + planted * alike(HIDDEN) + rng.normal(size=(N, N))
    network = Network.from_matrix(links * np.exp(logs))
    return rejected(network, model, "weighted_clustering_tot", rng, blocks=BLOCKS)


def heavy_links(rng, planted):
    links = coins(rng, effects(rng, -1) + IN_BLOCKS)
    logs = effects(rng, 0) + IN_BLOCKS + rng.normal(size=(N, N))
    logs += planted * np.log(100) * (rng.random((N, N)) < 0.01)
    table = nt.compare_links(Network.from_matrix(links * np.exp(logs)), "lognormal", blocks=BLOCKS)
    return departs(table["q"]).any()


def treaty_beside_made_up_blocks(model, rng, planted):
    blocks = rng.integers(5, size=len(trade_2006()[0]))
    return made_up_covariate(model, partial(treaty, 15), rng, planted, blocks=blocks)


BOTH, ALL = "three blocks and reciprocity", "three blocks, reciprocity and distance"
ROWS = [
    Row("A common motif, `blocks=`", BOTH, FOUR, partial(common_motifs, None, 0), 100),
    Row(
        "Any of 13 motifs at q < 0.05, `blocks=`",
        BOTH,
        FOUR,
        any_motif,
        50,
        may_be_low=True,
        no_power=True,
    ),
    *(
        Row(
            f"A common motif under {model}, `blocks=` and `covariates=`",
            ALL,
            FOUR,
            partial(common_motifs, model, -1),
            24,
            may_be_low=True,
            no_power=True,
        )
        for model in ("p1", "rcm")
    ),
    Row(
        "A common motif, `blocks=`",
        "the neurons of C. elegans in four random blocks, redrawn under rcm",
        "the real links",
        made_up_blocks,
        100,
        placebo=True,
    ),
    *(
        Row(
            f"95% interval of a covariate under {model}",
            ALL,
            "the same; excludes 0",
            partial(intervals, model),
            200,
            interval=True,
        )
        for model in ("p1", "rcm")
    ),
    Row(
        "A coefficient, rcm with `blocks=`",
        "the neurons of C. elegans in three random blocks, a random quarter as one class",
        "its links double",
        partial(made_up_treaty, "rcm"),
        200,
        placebo=True,
    ),
    *(
        Row(
            f"Weighted clustering by node, {model} with `blocks=`",
            "lognormal weights, heavier within three blocks",
            "four hidden communities, weights × 2.7",
            partial(weights, model),
            30,
            no_power=True,
            size_only=model == "gravity",
        )
        for model in ("lognormal", "gravity")
    ),
    Row(
        "Any link at q < 0.05, lognormal with `blocks=`",
        "lognormal weights, heavier within three blocks",
        "1% of the weights × 100",
        heavy_links,
        200,
        may_be_low=True,
        no_power=True,
    ),
    *(
        Row(
            f"A coefficient, {model} with `blocks=`",
            "trade in 2006 with five random blocks, a treaty among 15 random countries",
            "their flows double",
            partial(treaty_beside_made_up_blocks, model),
            100,
            placebo=True,
        )
        for model in ("lognormal", "gravity")
    ),
]
