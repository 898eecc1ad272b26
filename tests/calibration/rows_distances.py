"""Verdicts on whole networks."""

from harness import LEVEL, Row

import nxtrade as nt
from nxtrade.studies.evaluation import perturb

LABELS = [0] * 6 + [1] * 9


def network(rng, model="geo", n=30):
    return nt.generate(model, n, 3 * n, rng, as_network=True)


def collection(rng, planted):
    noise = 0.3 if planted else 0
    return [perturb(network(rng), "noise", noise * label, rng) for label in LABELS]


def groups(rng, planted):
    return nt.compare_groups(collection(rng, planted), LABELS, None, 199, rng)["p"] <= LEVEL


def paired_groups(rng, planted):
    subjects = [network(rng, model) for model in ("geo", "geo_gd") * 4]
    levels = 0.1, 0.4 if planted else 0.1
    graphs = [perturb(each, "noise", level, rng) for level in levels for each in subjects]
    found = nt.compare_groups(graphs, [0] * 8 + [1] * 8, None, 199, rng, strata=[*range(8)] * 2)
    return found["p"] <= LEVEL


def beats_chance(rng, planted):
    scores = nt.evaluate(collection(rng, planted), LABELS, "dgcd13", seed=rng).iloc[0]
    return [scores[name] > scores[f"{name}_shuffled"] for name in ("aupr", "auc")]


def resembles_not(rng, planted):
    G = perturb(network(rng), "noise", 0.5 if planted else 0, rng)
    return not nt.resemblance(G, models="geo", seed=rng)["passes"].item()


ROWS = [
    Row("Two groups differ", "6 and 9 geometric networks", "30% of arcs moved", groups, 300),
    Row(
        "Paired groups differ", "8 networks, each seen twice", "30% more moved", paired_groups, 300
    ),
    Row("A distance beats chance", "15 networks, labelled at will", "30% moved", beats_chance, 300),
    Row("Does not resemble a model", "One of its networks", "Half moved", resembles_not, 300),
]
