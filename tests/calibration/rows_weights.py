"""Tests of links, weighted statistics, and the coefficients of the weighted models."""

import warnings
from functools import partial

import numpy as np
from harness import LEVEL, Row
from rows_significance import FOUR, communities, departs
from scipy.special import expit

import nxtrade as nt

THETA = -1.0


def links(rng, n, density, spread=1):
    """Link probabilities from unequal sizes, the links, and the nodes' log sizes."""
    size = rng.normal(0, spread, n)
    p = expit(size[:, None] + size + density) * (1 - np.eye(n))
    linked = rng.random((n, n)) < p
    return p, linked, size


def correlated(rng, n):
    """Standard normal noise, with correlation 0.5 between the two directions of a pair."""
    shared = np.triu(rng.normal(size=(n, n)), 1)
    return (shared + shared.T + rng.normal(size=(n, n))) / np.sqrt(2)


def lognormal(rng, n=60, density=0.5):
    """Like trade: small nodes have the wider spread."""
    _, linked, size = links(rng, n, density)
    spread = np.exp(-0.15 * size + rng.normal(0, 0.15, (2, n)))
    noise = 2 * np.outer(*spread) * correlated(rng, n)
    return linked * np.exp(1.5 * (size[:, None] + size) + noise)


def sparse(rng):
    return lognormal(rng, 250, -4.5)


def gamma(rng, n=60, shape=0.2):
    """The gravity model."""
    p, linked, size = links(rng, n, 0.5)
    mean = np.exp(1.5 * (size[:, None] + size))
    return linked * mean / np.where(linked, p, 1) * rng.gamma(shape, 1 / shape, (n, n))


def skewed(rng, n=30, shape=0.3):
    """The means of lognormal, with errors so skewed that some networks get no p."""
    _, linked, size = links(rng, n, 0.5)
    return linked * np.exp(1.5 * (size[:, None] + size)) * rng.gamma(shape, 1 / shape, (n, n))


def counts(rng, n=150):
    """Like synapses: sparse, and about four in ten are 1."""
    _, linked, size = links(rng, n, -3.5)
    return linked * rng.geometric(1 / (1 + np.exp(0.3 * (size[:, None] + size))))


def by_rates(model, rng, n=60):
    """The law of uwcm, dwcm, uecm or decm."""
    directed = model.startswith("d")
    ends = [0, int(directed)]
    rate = np.add.outer(*rng.lognormal(-2, 1, (2, n))[ends])
    weights = rng.exponential(1 / rate) * (1 - np.eye(n))
    odds = np.outer(*rng.lognormal(-0.5, 1, (2, n))[ends]) / rate
    if model.endswith("wcm"):
        weights = np.floor(weights)
    else:
        weights *= rng.random((n, n)) < odds / (1 + odds)
    return weights if directed else np.triu(weights) + np.triu(weights).T


def one_link(model, simulate, factor, column, rng, planted):
    """Each link's test or, for q, whether there is any discovery. The plant is one heavy link."""
    weights = simulate(rng)
    degrees = np.minimum.outer((weights > 0).sum(axis=1), (weights > 0).sum(axis=0))
    link = tuple(rng.choice(np.argwhere((weights > 0) & (degrees >= 5))))
    if undirected := np.array_equal(weights, weights.T):
        link = tuple(sorted(link))
    if planted:
        weights[link] *= factor
        if undirected:
            weights[link[::-1]] *= factor
    table = nt.compare_links(weights, model, missing=100)
    if planted:
        return table.loc[link, column] <= LEVEL
    if column == "q":
        return table.q.min() <= LEVEL
    return table.p[table.observed > 0].dropna() <= LEVEL


def one_pair(column, rng, planted):
    """The same without weights. The plant is a link between the two smallest nodes.

    One link can be a discovery only where degrees are very unequal.
    """
    _, linked, size = links(rng, 60, -0.5, spread=3 if column == "q" else 1)
    link = tuple(np.argsort(size)[:2])
    linked[link] |= planted
    values = nt.compare_links(linked)[column] <= LEVEL
    if planted:
        return values[link]
    return values.any() if column == "q" else values


def statistics(model, simulate, names, rng, planted, factor=100):
    """The plant makes the links among the third of highest degree `factor` times as heavy."""
    weights = simulate(rng)
    club = np.argsort((weights > 0).sum(axis=1))[-len(weights) // 3 :]
    if planted:
        weights[np.ix_(club, club)] *= factor
    with warnings.catch_warnings(action="ignore", category=nt.errors.NxtradeWarning):
        table = nt.compare(weights, model, names, samples=39, seed=rng, n_jobs=1)
    return table.p[table["std"] > 0].dropna() <= LEVEL


def skewed_backbone(rng, planted):
    weights = skewed(rng)
    weights *= np.exp(communities(len(weights), 32 * planted))
    return departs(weights, "lognormal", "triads", rng, share=0.9)


def corrected_backbone(rng, planted):
    weights = lognormal(rng)
    weights[tuple(rng.choice(np.argwhere(weights > 0)))] *= 1e6 if planted else 1
    return nt.significant_backbone(weights, corrected=True).size() > 0


def reconstructed(rng, planted, n=40):
    """The totals are taken from the drawn network, which is then set beside their ensemble."""
    out, into = rng.lognormal(0, 1.2, (2, n))
    odds = 0.8 * np.outer(out, into) * (1 - np.eye(n))
    odds *= np.exp(communities(n, 4 * planted))
    p = odds / (1 + odds)
    linked = rng.random((n, n)) < p
    weights = linked * rng.exponential(np.outer(out, into) / np.where(linked, p, 1))
    totals = (dict(enumerate(weights.sum(axis=axis))) for axis in (1, 0))
    return departs(weights, nt.reconstruct(*totals, links=linked.sum()), "clustering_tot", rng)


def coefficient(model, simulate, rng, planted):
    """The covariate is a log distance, with the coefficient THETA."""
    weights = simulate(rng)
    places = rng.normal(size=(len(weights), 2))
    z = np.log(0.1 + np.linalg.norm(places[:, None] - places, axis=2))
    found = nt.fit(weights * np.exp(THETA * z), model, covariates=z).coefficients.iloc[0]
    return abs(found.coefficient - (0 if planted else THETA)) > 1.96 * found.std_error


LOGNORMAL = "lognormal weights, 60 nodes"
GAMMA = "gamma weights of shape 0.2, 60 nodes"
EXPONENTIAL = "exponential weights, 60 nodes"
SKEWED = "gamma weights of shape 0.3, 30 nodes; those that get a p"
COUNTS = "counts, four in ten of them 1, 150 nodes"
SPARSE = "lognormal weights, sparse, 250 nodes"
OWN_LAW = "its own law, 60 nodes"
CLUB = "links among the hubs × 100"
UNLIKELY = "a link between the two smallest nodes"
FACTORS = {
    GAMMA: (1e12, "one link × 10¹²"),  # they span so many orders that 10,000 is never a discovery
    OWN_LAW: (30, "one link × 30"),  # a heavier one makes its ends' strengths, which are fitted
}
OF_NODES = ["out_strength", "anns_out_in", "weighted_clustering_tot"]


def weight_rows(model, null, simulate, may_be_low=False):
    factor, heavy = FACTORS.get(null, (1e4, "one link × 10,000"))
    trial = partial(one_link, model, simulate, factor)
    return [
        Row(
            f"A link's weight, {model}: p",
            null,
            heavy,
            partial(trial, "p"),
            50,
            may_be_low=may_be_low,
        ),
        Row(
            f"Any link's weight, {model}: q", null, heavy, partial(trial, "q"), 400, may_be_low=True
        ),
    ]


def statistic_rows(model, null, simulate, runs, names=OF_NODES):
    return [
        Row(
            f"`{name}`, {model}",
            null,
            CLUB,
            partial(statistics, model, simulate, name),
            3 * runs if name.startswith("anns") else runs,  # its tests of one network agree more
            may_be_low=null == COUNTS and "clustering" not in name,  # sums of a few small counts
        )
        for name in names
    ]


def coefficient_row(model, null, simulate):
    trial = partial(coefficient, model, simulate)
    return Row(f"A coefficient, {model}", null, "a coefficient of −1", trial, 500, interval=True)


ROWS = [
    Row(
        "A pair, dbcm: p", "unequal degrees", UNLIKELY, partial(one_pair, "p"), 50, may_be_low=True
    ),
    Row(
        "Any pair, dbcm: q",
        "very unequal degrees",
        UNLIKELY,
        partial(one_pair, "q"),
        200,
        may_be_low=True,
    ),
    *weight_rows("lognormal", LOGNORMAL, lognormal),
    *weight_rows("lognormal", SPARSE, sparse),
    *weight_rows("lognormal", GAMMA, gamma),
    *weight_rows("lognormal", COUNTS, counts, may_be_low=True),
    *weight_rows("gravity", GAMMA, gamma),
    *(
        row
        for model in ("decm", "dwcm", "uecm", "uwcm")
        for row in weight_rows(model, OWN_LAW, partial(by_rates, model), model.endswith("wcm"))
    ),
    Row(
        "Any link in a backbone with `corrected=True`",
        LOGNORMAL,
        "one link × 1,000,000",
        corrected_backbone,
        400,
        may_be_low=True,
    ),
    Row(
        "A node's clustering under `reconstruct`", "its own law, 40 nodes", FOUR, reconstructed, 100
    ),
    *statistic_rows("lognormal", LOGNORMAL, lognormal, 50),
    *statistic_rows("lognormal", SPARSE, sparse, 20),
    *statistic_rows("lognormal", COUNTS, counts, 20),
    *statistic_rows("lognormal", EXPONENTIAL, partial(gamma, shape=1), 50),
    # Such weights span so many orders that the usual plants vanish in them.
    Row(
        "`anns_out_in`, lognormal",
        SKEWED,
        "links among the hubs × 10⁸",
        partial(statistics, "lognormal", skewed, "anns_out_in", factor=1e8),
        150,
    ),
    Row(
        "A triad of a backbone", SKEWED, f"{FOUR}, 10¹⁴ times as heavy within", skewed_backbone, 300
    ),
    *statistic_rows("gravity", GAMMA, gamma, 40, OF_NODES[2:]),
    *statistic_rows("gravity", LOGNORMAL, lognormal, 40, OF_NODES[2:]),
    coefficient_row("lognormal", LOGNORMAL, lognormal),
    coefficient_row("gravity", GAMMA, gamma),
]
