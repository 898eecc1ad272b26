"""Verdicts on whole networks."""

from functools import cache

import numpy as np
import real
from harness import LEVEL, Row

import nxtrade as nt
from nxtrade.errors import collect_cautions
from nxtrade.studies.evaluation import perturb

LABELS = [0] * 6 + [1] * 9


def network(rng, model="geo", n=30):
    return nt.generate(model, n, 3 * n, rng, as_network=True)


def collection(rng, planted):
    noise = 0.3 if planted else 0
    return [perturb(network(rng), "noise", noise * label, rng) for label in LABELS]


def groups(rng, planted):
    return nt.compare_groups(collection(rng, planted), LABELS, None, 99, rng)["p"] <= LEVEL


def paired_groups(rng, planted):
    subjects = [network(rng, model) for model in ("geo", "geo_gd") * 4]
    levels = 0.1, 0.4 if planted else 0.1
    graphs = [perturb(each, "noise", level, rng) for level in levels for each in subjects]
    found = nt.compare_groups(graphs, [0] * 8 + [1] * 8, None, 99, rng, strata=[*range(8)] * 2)
    return found["p"] <= LEVEL


def beats_chance(rng, planted):
    scores = nt.evaluate(collection(rng, planted), LABELS, "dgcd13", seed=rng).iloc[0]
    return [scores[name] > scores[f"{name}_shuffled"] for name in ("aupr", "auc")]


def resembles_not(rng, planted):
    G = perturb(network(rng), "noise", 0.5 if planted else 0, rng)
    return not nt.resemblance(G, models="geo", seed=rng)["passes"].item()


@cache
def real_network(name):
    return nt.Network.from_graph(real.network(name), None)


def part(rng, nodes, name="email"):
    whole = real_network(name)
    return whole.among(rng.choice(whole.n_nodes, nodes, replace=False))


def unequal_spread(rng, planted):
    """The logarithm of the share of arcs that is kept has one mean in both groups."""
    labels = np.repeat([0, 1], [20, 6])
    logs = rng.normal(-1 + 0.2 * planted * labels, 0.1 * (1 + labels))
    graphs = [
        perturb(real_network("celegans"), "deletion", 1 - np.exp(min(x, 0)), rng) for x in logs
    ]
    return nt.compare_groups(graphs, labels, LogLinks(), 99, rng)["p"] <= LEVEL


class LogLinks:
    def signature(self, network):
        return np.log(network.n_links)

    def compare(self, first, second):
        return abs(first - second)


def unequal_sizes(rng, planted):
    graphs = [part(rng, nodes) for nodes in [200] * 6 + [300] * 6]
    if planted:
        graphs[6:] = [perturb(each, "noise", 0.3, rng) for each in graphs[6:]]
    found = nt.compare_groups(graphs, [0] * 6 + [1] * 6, None, 99, rng, adjust_for_size=True)
    return found["p"] <= LEVEL


def overlapping_sizes(rng, planted):
    labels = np.repeat([0, 1], 6)
    graphs = [
        perturb(part(rng, rng.integers(120, 200) + 30 * label), "noise", 0.3 * planted * label, rng)
        for label in labels
    ]
    return nt.compare_groups(graphs, labels, None, 99, rng, adjust_for_size=True)["p"] <= LEVEL


def real_parts_beat_chance(rng, planted):
    names = ["email", "polblogs"] * 6
    labels = names if planted else rng.permutation(names).tolist()
    graphs = [part(rng, 150, name) for name in names]
    scores = nt.evaluate(graphs, labels, "dgcd13", seed=rng).iloc[0]
    return [scores[name] > scores[f"{name}_shuffled"] for name in ("aupr", "auc")]


def real_resembles_not(rng, planted):
    """Noise moves arcs to absent places only, so it takes several rounds to leave no trace."""
    G = real_network("celegans")
    for level in [0.7] if planted else [1, 1, 1]:
        G = perturb(G, "noise", level, rng)
    return not nt.resemblance(G, models="er", seed=rng)["passes"].item()


@cache
def steady_trade():
    """The flows of 1965 among every fourth country by exports, repeated for 21 years."""
    flows = real.flows(1965)
    countries = flows.groupby("exporter")["value"].sum().sort_values().index[::-4]
    flows = flows[flows["exporter"].isin(countries) & flows["importer"].isin(countries)]
    years = np.repeat(np.arange(2000, 2021), len(flows))
    return flows.iloc[np.tile(np.arange(len(flows)), 21)].assign(year=years).reset_index(drop=True)


def year_stands_out(rng, planted):
    flows = steady_trade()
    values = flows["value"] * rng.lognormal(0, 0.3, len(flows))
    if planted:
        shock = rng.lognormal(0, 0.7, len(flows) // 21)
        values *= np.where(flows["year"] >= 2010, np.tile(shock, 21), 1)
    reported = flows.assign(value=values)[values >= flows["value"].quantile(0.2)]
    with collect_cautions():
        return nt.changes(reported)["stands_out"].any()


ROWS = [
    Row("Two groups differ", "6 and 9 geometric networks", "30% of arcs moved", groups, 200),
    Row(
        "Paired groups differ", "8 networks, each seen twice", "30% more moved", paired_groups, 200
    ),
    Row("A distance beats chance", "15 networks, labelled at will", "30% moved", beats_chance, 300),
    Row(
        "Does not resemble a model",
        "one of its networks",
        "half moved",
        resembles_not,
        200,
        may_be_low=True,
    ),
    Row(
        "Two groups differ",
        "20 and 6 thinned copies of C. elegans, the 6 twice as spread",
        "the 6 have a fifth more arcs",
        unequal_spread,
        300,
        placebo=True,
    ),
    Row(
        "Two groups differ, adjusted for size",
        "parts of email-Eu-core, of 200 and of 300 nodes",
        "30% of arcs moved in the larger",
        unequal_sizes,
        100,
        placebo=True,
        no_power=True,
        size_only=True,  # the size tells the group
    ),
    Row(
        "Two groups differ, adjusted for size",
        "parts of email-Eu-core, of 120–200 and of 150–230 nodes",
        "30% of arcs moved in the larger",
        overlapping_sizes,
        100,
        placebo=True,
    ),
    Row(
        "A distance beats chance",
        "parts of two real networks, labelled at will",
        "the true labels",
        real_parts_beat_chance,
        500,
        placebo=True,
    ),
    Row(
        "Does not resemble a model",
        "C. elegans with all arcs moved, against er",
        "only 70% moved",
        real_resembles_not,
        500,
        placebo=True,
    ),
    Row(
        "Any year stands out",
        "real flows of 1965, with 30% noise and a threshold, for 21 years",
        "a lasting shock of 70% to each flow",
        year_stands_out,
        100,
        placebo=True,
    ),
]
