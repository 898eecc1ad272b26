"""p1, bicm, blocks, the coefficients of covariates, the ranking and the validated projection."""

from functools import cache, partial

import numpy as np
import real
from harness import Row, departs
from scipy.special import expit

import nxtrade as nt
from nxtrade.errors import collect_cautions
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
    with collect_cautions():  # few samples, for q
        return departs(nt.compare(network, model, statistics, 79, rng, n_jobs=1, **given)["p"])


def p1(rng, planted):
    log_odds = effects(rng, -2.2 - planted / 2) + 1.5 * planted * alike(HIDDEN)
    network = with_mutual_pairs(rng, log_odds, 2)
    return rejected(network, "p1", ["clustering_tot", "reciprocated_degree"], rng)


def blocks(rng, planted):
    log_odds = effects(rng, -2 - planted / 2) + 1.5 * alike(BLOCKS) + 1.5 * planted * alike(HIDDEN)
    network = Network.from_matrix(coins(rng, log_odds))
    return rejected(network, "dbcm", "clustering_tot", rng, blocks=BLOCKS)


def bicm(rng, planted):
    rows, columns = rng.normal(0, 0.8, (20, 1)), rng.normal(0, 0.8, 40)
    network = two_mode(rng, -1.5 + rows + columns + 1.5 * planted * rows * columns)
    return rejected(network, "bicm", ["nestedness", "assortativity"], rng)


def projection(rng, planted):
    kinds = np.arange(40)[:, None] % 4 == np.arange(300) % 4
    network = two_mode(rng, effects(rng, -2, (40, 300)) + planted * kinds)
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
    truth = 0 if planted else THETA
    return (table["low"] > truth) | (table["high"] < truth)


@cache
def trade_2006():
    """The flows and the log distances, as matrices. A pair without a row has no distance."""
    table = real.table("trade/gravity_2006.csv.gz")
    flows, km = (
        table.pivot(index="exporter", columns="importer", values=name).to_numpy()
        for name in ("value", "distance_km")
    )
    return np.nan_to_num(flows), np.log(km)


def treaty(n_members, rng, n):
    members = rng.permutation(n) < n_members
    return np.outer(members, members)


def sanctions(n_targets, rng, n):
    """One country against a few others, both ways."""
    order = rng.permutation(n)
    pairs = np.outer(order == n_targets, order < n_targets)
    return pairs | pairs.T


def made_up_covariate(model, make, rng, planted, **given):
    """The plant doubles the flows of its pairs or, without weights, opens half of their gaps."""
    flows, distance = trade_2006()
    pairs = make(rng, len(flows)) & np.isfinite(distance)
    if planted and model == "dbcm":
        flows = flows + pairs * (rng.random(flows.shape) > 0.5**planted)
    elif planted:
        flows = flows * 2 ** (planted * pairs)
    covariates = {"distance": distance, "made up": pairs}
    with collect_cautions():  # separation
        ensemble = nt.fit(flows, model, covariates=covariates, unobserved="missing", **given)
    return departs(ensemble.coefficients.p["made up"])


@cache
def two_mode_fit(name):
    if name == "exports":
        path = real.path("trade/exports_sitc4_1998_2000.csv.gz")
        return nt.fit(nt.export_network(nt.io.read_exports(path)), weight=None)
    path = real.path("networks/memmott1999.csv")
    return nt.fit(nt.read_graph(path, format="matrix", two_mode=True), weight=None)


def shuffled_projection(name, side, rng, planted):
    """In the plant, a node of high degree swaps half of its links for those of the next."""
    ensemble = two_mode_fit(name)
    network = ensemble.chain()(ensemble.network, rng)
    if planted:
        B = network.to_graph()
        own = sorted((v for v in B if B.nodes[v]["bipartite"] == side), key=B.degree, reverse=True)
        one, other = own[len(own) // 10 :][:2]
        theirs = [v for v in B[other] if v not in B[one]]
        ours = [v for v in B[one] if v not in B[other]]
        for old, new in zip(ours[::2], theirs[::2], strict=False):
            B.remove_edge(one, old)
            B.add_edge(one, new)
        return nt.validated_projection(B, side).has_edge(one, other)
    return nt.validated_projection(network, side).size() > 0


def ranking(rng, planted):
    network = with_mutual_pairs(rng, effects(rng, -2.5), 0.7 * planted)
    aic = nt.rank_models(network, ["dbcm", "p1"])["aic"]
    return aic["dbcm"] - aic["p1"] > 2


FOUR = "four hidden communities, odds × 4.5"

ROWS = [
    Row("`compare` under p1, by node", "p1, 60 nodes", FOUR, p1, 60),
    Row("`compare` with `blocks=`, by node", "three blocks", FOUR, blocks, 60),
    Row("`compare` under bicm, whole network", "bicm, 20 × 40", "like links to like", bicm, 400),
    Row(
        "`validated_projection` has any link",
        "bicm, 40 × 300",
        "four communities, odds × 2.7",
        projection,
        300,
        may_be_low=True,
        no_power=True,
    ),
    *(
        Row(
            "`validated_projection` has any link",
            f"{null}, shuffled with their degrees",
            "one node takes half of its links from another's",
            partial(shuffled_projection, name, side),
            runs,
            placebo=True,
        )
        for null, name, side, runs in [
            ("exports of 1998–2000", "exports", 0, 100),
            ("plants and pollinators", "pollinators", 0, 300),
        ]
    ),
    *(
        Row(
            f"A coefficient, {model}",
            f"trade in 2006, {null}",
            "half of their missing links appear" if model == "dbcm" else "their flows double",
            partial(made_up_covariate, model, make),
            200,
            placebo=True,
            no_power=not has_power,
        )
        for model, null, make, has_power in [
            ("gravity", "a treaty among 6 random countries", partial(treaty, 6), False),
            ("gravity", "a treaty among 15 random countries", partial(treaty, 15), True),
            ("gravity", "one country's sanctions on 20 random ones", partial(sanctions, 20), False),
            ("lognormal", "a treaty among 6 random countries", partial(treaty, 6), True),
            ("dbcm", "a treaty among 6 random countries", partial(treaty, 6), False),
        ]
    ),
    *(
        Row(
            "95% interval of a covariate of links",
            null,
            "the same; excludes 0",
            partial(intervals, directed, dependent),
            400,
            interval=True,
        )
        for null, directed, dependent in [
            ("dbcm with two covariates", True, False),
            ("ubcm with two covariates", False, False),
            ("slopes that vary by node, and mutual pairs", True, True),
        ]
    ),
    Row("`rank_models`: p1 leads dbcm by over 2", "dbcm, 60 nodes", "mutual pairs", ranking, 1000),
]
