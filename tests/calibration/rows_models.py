"""p1, bicm, blocks, the coefficients of covariates, the ranking and the validated projection."""

import warnings
from functools import partial

import numpy as np
from harness import LEVEL, Row
from scipy.special import expit

import nxtrade as nt
from nxtrade.errors import NxtradeWarning
from nxtrade.kit import Groups, Network

N, THETA = 60, np.array([-1.0, 0.5])
BLOCKS, HIDDEN = np.arange(N) % 3, np.arange(N) // 3 % 4


def effects(rng, mean, shape=(N, N)):
    return mean + rng.normal(0, 0.8, (shape[0], 1)) + rng.normal(0, 0.8, shape[1])


def alike(labels):
    return labels[:, None] == labels


def coins(rng, log_odds):
    return rng.random(log_odds.shape) < expit(log_odds)


def with_mutual_pairs(rng, log_odds, mutual):
    """A draw from p1, in which a mutual pair's log-odds rise by `mutual`."""
    weights = np.array([0 * log_odds, log_odds, log_odds.T, log_odds + log_odds.T + mutual])
    state = np.triu((weights + rng.gumbel(size=weights.shape)).argmax(axis=0), 1)
    return Network.from_matrix((state % 2 == 1) | (state >= 2).T)


def two_mode(rng, log_odds):
    (rows, columns), shape = np.nonzero(coins(rng, log_odds)), log_odds.shape
    network = Network.from_arcs(rows, shape[0] + columns, sum(shape), directed=False)
    return network.closing(Groups.of_sides(np.repeat([0, 1], shape)))


def rejected(network, model, statistics, rng, **given):
    with warnings.catch_warnings(action="ignore", category=NxtradeWarning):  # few samples, for q
        table = nt.compare(network, model, statistics, 79, rng, n_jobs=1, **given)
    return table["p"].dropna() <= LEVEL


def p1(rng, planted):
    log_odds = effects(rng, -2.2 - planted) + 2.5 * planted * alike(HIDDEN)
    network = with_mutual_pairs(rng, log_odds, 2)
    return rejected(network, "p1", ["clustering_tot", "reciprocated_degree"], rng)


def blocks(rng, planted):
    log_odds = effects(rng, -2 - planted) + 1.5 * alike(BLOCKS) + 3.5 * planted * alike(HIDDEN)
    network = Network.from_matrix(coins(rng, log_odds))
    return rejected(network, "dbcm", "clustering_tot", rng, blocks=BLOCKS)


def bicm(rng, planted):
    rows, columns = rng.normal(0, 0.8, (20, 1)), rng.normal(0, 0.8, 40)
    network = two_mode(rng, -1.5 + rows + columns + 1.5 * planted * rows * columns)
    return rejected(network, "bicm", ["nestedness", "assortativity"], rng)


def projection(rng, planted):
    kinds = np.arange(40)[:, None] % 4 == np.arange(300) % 4
    network = two_mode(rng, effects(rng, -2, (40, 300)) + 3 * planted * kinds)
    return nt.validated_projection(network, n_jobs=1).size() > 0


def intervals(directed, dependent, rng, planted):
    """Log distance and a shared language. With `dependent`, each node has its own slope."""
    places = rng.random((N, 2))
    distance = np.log(np.linalg.norm(places[:, None] - places, axis=2) + 0.02)
    covariates = {"distance": distance, "language": alike(rng.integers(3, size=N))}
    log_odds = effects(rng, -1.5) + THETA[0] * distance + THETA[1] * covariates["language"]
    if dependent:
        own = rng.normal(0, 0.25, N)
        log_odds += (own[:, None] + own) * (distance - distance.mean())
    if directed:
        noise = rng.logistic(size=(N, N))
        if dependent:  # half of the pairs toss one coin for both directions
            noise = np.where(np.triu(rng.random((N, N)) < 0.5), noise.T, noise)
        links = noise < log_odds
    else:
        links = np.triu(coins(rng, (log_odds + log_odds.T) / 2))
        links |= links.T
    table = nt.fit(Network.from_matrix(links, directed), covariates=covariates).coefficients
    return np.abs(table["coefficient"] - (0 if planted else THETA)) > 1.96 * table["std_error"]


def ranking(rng, planted):
    network = with_mutual_pairs(rng, effects(rng, -2.5), 0.7 * planted)
    aic = nt.rank_models(network, ["dbcm", "p1"])["aic"]
    return aic["dbcm"] - aic["p1"] > 2


ROWS = [
    Row("`compare` under p1, by node", "p1, 60 nodes", "Four communities", p1, 60),
    Row("`compare` with `blocks=`, by node", "Three blocks", "Four other communities", blocks, 60),
    Row("`compare` under bicm, whole network", "bicm, 20 × 40", "Like links to like", bicm, 400),
    Row(
        "`validated_projection` has any link",
        "bicm, 40 × 300",
        "Four communities",
        projection,
        400,
        may_be_low=True,
    ),
    *(
        Row(
            "95% interval of a covariate of links",
            null,
            "The same; excludes 0",
            partial(intervals, directed, dependent),
            400,
            interval=True,
        )
        for null, directed, dependent in [
            ("dbcm with two covariates", True, False),
            ("ubcm with two covariates", False, False),
            ("Slopes that vary by node, and mutual pairs", True, True),
        ]
    ),
    Row("`rank_models`: p1 leads dbcm by over 2", "dbcm, 60 nodes", "Mutual pairs", ranking, 1000),
]
