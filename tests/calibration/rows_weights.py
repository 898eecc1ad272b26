"""Tests of links, weighted statistics, and the coefficients of the weighted models."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import real
from harness import LEVEL, Row, departs
from scipy.special import expit

import nxtrade as nt
from nxtrade.errors import collect_cautions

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
    """A draw from uwcm, dwcm, uecm or decm."""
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


@cache
def real_fit(name, model):
    if name == "bitcoin":  # positive ratings among the first 300 users
        ratings = real.table("networks/soc-sign-bitcoinalpha.csv.gz").to_numpy()[:, :3].astype(int)
        sources, targets, weights = ratings[(ratings[:, 2] > 0) & (ratings[:, :2] < 300).all(1)].T
        return nt.fit(nt.Network.from_arcs(sources, targets, 300, weights), model)
    return nt.fit(real.trade(2002) if name == "trade" else real.network(name), model)


def real_links(name, draw, rng):
    """Independent weights on a real network's links. `draw` gets the real weights."""
    network = real_fit(name, "random_graph").network
    return replace(network, weights=draw(rng, network.weights)).to_matrix(True).toarray()


def shuffled(rng, weights):
    return rng.permutation(weights)


def like_trade(rng):
    return real_fit("trade", "lognormal").draw(rng).to_matrix(True).toarray()


def communities(n, log_factor):
    labels = np.arange(n) % 4
    return log_factor * (labels[:, None] == labels)


def tested(weights, model, names, rng, **options):
    with collect_cautions():  # few samples, or p withheld
        table = nt.compare(weights, model, names, samples=39, seed=rng, n_jobs=1, **options)
    return departs(table.p[table["std"] > 0])


def one_link(model, simulate, column, rng, planted):
    """Each link's test or, for q, whether there is any discovery. The plant is one heavy link."""
    weights = simulate(rng)
    degrees = np.minimum.outer((weights > 0).sum(axis=1), (weights > 0).sum(axis=0))
    link = tuple(rng.choice(np.argwhere((weights > 0) & (degrees >= 5))))
    if undirected := np.array_equal(weights, weights.T):
        link = tuple(sorted(link))
    if planted:
        weights[link] *= 100**planted
        if undirected:
            weights[link[::-1]] *= 100**planted
    with collect_cautions():  # p withheld
        table = nt.compare_links(weights, model, missing=0)
    if planted:
        return departs(table.loc[link, column])
    return departs(table.q.min() if column == "q" else table.p)


def one_pair(column, rng, planted):
    """The same without weights. The plant is a link between the two smallest nodes.

    One link can be a discovery only where degrees are very unequal.
    """
    _, linked, size = links(rng, 60, -0.5, spread=3 if column == "q" else 1)
    link = tuple(np.argsort(size)[:2])
    linked[link] |= bool(planted)
    values = nt.compare_links(linked)[column] <= LEVEL
    if planted:
        return values[link]
    return values.any() if column == "q" else values


def statistics(model, simulate, names, rng, planted):
    """The plant makes the links among the third of highest degree ten times as heavy."""
    weights = simulate(rng)
    club = np.argsort((weights > 0).sum(axis=1))[-len(weights) // 3 :]
    if planted:
        weights[np.ix_(club, club)] *= 10**planted
    return tested(weights, model, names, rng)


def skewed_backbone(rng, planted):
    weights = skewed(rng)
    weights *= np.exp(communities(len(weights), np.log(10) * planted))
    return tested(weights, "lognormal", "triads", rng, share=0.9)


def corrected_backbone(simulate, rng, planted):
    weights = simulate(rng)
    weights[tuple(rng.choice(np.argwhere(weights > 0)))] *= 100**planted
    return nt.significant_backbone(weights, corrected=True).size() > 0


def rewired_pair(rng, planted):
    ensemble = real_fit("celegans", "dbcm")
    return departs(nt.compare_links(ensemble.chain()(ensemble.network, rng), weight=None).q.min())


def reconstructed(rng, planted, n=40):
    """The totals are taken from the drawn network, which is then set beside their ensemble."""
    out, into = rng.lognormal(0, 1.2, (2, n))
    odds = 0.8 * np.outer(out, into) * (1 - np.eye(n))
    odds *= np.exp(communities(n, 1.5 * planted))
    p = odds / (1 + odds)
    linked = rng.random((n, n)) < p
    weights = linked * rng.exponential(np.outer(out, into) / np.where(linked, p, 1))
    totals = (dict(enumerate(weights.sum(axis=axis))) for axis in (1, 0))
    return tested(weights, nt.reconstruct(*totals, links=linked.sum()), "clustering_tot", rng)


def coefficient(model, simulate, rng, planted):
    """The covariate is a log distance, with the coefficient THETA."""
    weights = simulate(rng)
    places = rng.normal(size=(len(weights), 2))
    z = np.log(0.1 + np.linalg.norm(places[:, None] - places, axis=2))
    found = nt.fit(weights * np.exp(THETA * z), model, covariates=z).coefficients.iloc[0]
    return not found.low <= (0 if planted else THETA) <= found.high


LOGNORMAL = "lognormal weights, 60 nodes"
GAMMA = "gamma weights of shape 0.2, 60 nodes"
EXPONENTIAL = "exponential weights, 60 nodes"
SKEWED = "gamma weights of shape 0.3, 30 nodes; those that get a p"
COUNTS = "counts, four in ten of them 1, 150 nodes"
SPARSE = "lognormal weights, sparse, 250 nodes"
OWN = "its own distribution, 60 nodes"
CLUB = "links among the hubs × 10"
HEAVY = "one link × 100"
UNLIKELY = "a link between the two smallest nodes"
OF_NODES = ["out_strength", "anns_out_in", "weighted_clustering_tot"]
TIED = {
    "1 + Poisson(0.02)": lambda rng, weights: 1 + rng.poisson(0.02, len(weights)),
    "Zipf(4)": lambda rng, weights: rng.zipf(4, len(weights)),
    "capped lognormal": lambda rng, weights: rng.lognormal(size=len(weights)).clip(max=2),
}


def each_link(model, null, simulate, **facts):
    trial = partial(one_link, model, simulate, "p")
    return Row(f"A link's weight, {model}: p", null, HEAVY, trial, 50, **facts)


def any_link(model, null, simulate, runs=300, planted=HEAVY, **facts):
    trial = partial(one_link, model, simulate, "q")
    verdict = f"Any link's weight, {model}: q"
    return Row(verdict, null, planted, trial, runs, may_be_low=True, **facts)


def statistic_rows(model, null, simulate, runs, names=OF_NODES, with_power=()):
    return [
        Row(
            f"`{name}`, {model}",
            null,
            CLUB,
            partial(statistics, model, simulate, name),
            3 * runs if name.startswith("anns") else runs,  # its tests of one network agree more
            may_be_low=null == COUNTS and "clustering" not in name,  # sums of a few small counts
            no_power=name not in with_power,  # the fixed effects absorb most of the plant
            size_only=null == SPARSE and name.startswith("anns"),
        )
        for name in names
    ]


def coefficient_row(model, null, simulate):
    trial = partial(coefficient, model, simulate)
    return Row(f"A coefficient, {model}", null, "a coefficient of −1", trial, 300, interval=True)


WEIGHTS = [
    ("lognormal", LOGNORMAL, lognormal),
    ("lognormal", SPARSE, sparse),
    ("lognormal", GAMMA, gamma),
    ("lognormal", COUNTS, counts),
    ("gravity", GAMMA, gamma),
]
LIKE_TRADE = "links and spreads like those of trade in 2002, from lognormal"
WITHHELD = {"runs": 20, "planted": None, "placebo": True, "withheld": True}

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
    Row("Any pair, dbcm: q", "C. elegans, rewired", None, rewired_pair, 100, placebo=True),
    *(
        each_link(*case, may_be_low=case[1] == COUNTS, no_power=case[1] == GAMMA)
        for case in WEIGHTS
    ),
    *(any_link(*case, no_power=True, size_only=case[1] == GAMMA) for case in WEIGHTS),
    *(any_link(model, OWN, partial(by_rates, model)) for model in ("decm", "dwcm", "uecm", "uwcm")),
    *(
        any_link(
            "lognormal",
            f"links of polblogs, {name} weights",
            partial(real_links, "polblogs", draw),
            **WITHHELD,
        )
        for name, draw in {**TIED, "its shuffled": shuffled}.items()
    ),
    any_link(
        "lognormal",
        "Bitcoin Alpha, its ratings shuffled",
        partial(real_links, "bitcoin", shuffled),
        100,
        placebo=True,
        no_power=True,
    ),
    any_link("decm", "trade in 2002, shuffled", partial(real_links, "trade", shuffled), **WITHHELD),
    any_link(
        "dwcm", "Bitcoin Alpha, shuffled", partial(real_links, "bitcoin", shuffled), **WITHHELD
    ),
    *(
        Row(
            "Any link in a backbone with `corrected=True`",
            null,
            HEAVY,
            partial(corrected_backbone, simulate),
            runs,
            may_be_low=True,
            placebo=simulate is like_trade,
            no_power=True,
        )
        for null, simulate, runs in [(LOGNORMAL, lognormal, 300), (LIKE_TRADE, like_trade, 100)]
    ),
    Row(
        "A node's clustering under `reconstruct`",
        "its own distribution, 40 nodes",
        "four communities, odds × 4.5",
        reconstructed,
        100,
        no_power=True,
    ),
    *statistic_rows("lognormal", LOGNORMAL, lognormal, 50, with_power=OF_NODES[2:]),
    *statistic_rows("lognormal", SPARSE, sparse, 20, OF_NODES[1:]),
    *statistic_rows("lognormal", COUNTS, counts, 20),
    *statistic_rows(
        "lognormal", EXPONENTIAL, partial(gamma, shape=1), 50, OF_NODES[1:], OF_NODES[2:]
    ),
    *statistic_rows("lognormal", SKEWED, skewed, 50, OF_NODES[1:2]),
    Row(
        "A triad of a backbone",
        SKEWED,
        "four communities, flows × 10",
        skewed_backbone,
        300,
        no_power=True,
        size_only=True,
    ),
    *statistic_rows("gravity", GAMMA, gamma, 40, OF_NODES[2:]),
    *statistic_rows("gravity", LOGNORMAL, lognormal, 40, OF_NODES[2:]),
    coefficient_row("lognormal", LOGNORMAL, lognormal),
    coefficient_row("gravity", GAMMA, gamma),
]
