"""Which links are surprising? Tests of single pairs, and the backbone that they leave."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.checks import check_count, check_number
from nxtrade._utils.phrases import count
from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.errors import LimitError, UnsupportedError
from nxtrade.kit import Array, Expectation, TwoPartLaw, WeightLaw
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble, find_model
from nxtrade.nulls.missing_links import likeliest_missing
from nxtrade.registry import defaults

MOST_NODES_FOR_ALL_PAIRS = 1500
DEFAULT_MISSING = 10_000
MOST_MISSING = 10_000_000


def compare_links(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    *,
    missing: int | None = None,
    weight: str | None = "weight",
    **given: Any,
) -> pd.DataFrame:
    """Each pair as observed and as a null model expects it, the most surprising first.

    Args:
        G: The graph.
        model: A null model's name, or an `Ensemble` on the same nodes. By default "lognormal" if
            `G` has weights, and else the model that keeps degrees.
        missing: How many pairs without a link to list, the most probable first. By default all,
            or 10,000 in a graph of more than 1,500 nodes. Closed pairs are never listed.
        weight: The edge attribute that holds weights, or None to ignore them.
        **given: The model's own keywords, as in `fit`.

    Returns:
        A table indexed by (source, target). `observed` is the weight, `probability` that of a
        link, and `expected` the mean weight, which under a binary model is the probability. `p`
        is two-sided, and `q` is Benjamini–Hochberg's over all open pairs, listed or not.
        `direction` is "present" or "missing"; a weighted model calls a link "heavier" or
        "lighter", by the tail in which it lies. lognormal and gravity test a weight given that
        there is a link, so its `q` is over the links. Where no other link says anything about a
        weight, it is "present" and has no `p`.

    Examples:
        >>> compare_links(nx.karate_club_graph(), weight=None).head(2).round(3)
                       observed  probability  expected      p    q direction
        source target
        5      16           1.0        0.039     0.039  0.039  1.0   present
        6      16           1.0        0.039     0.039  0.039  1.0   present
    """
    network, ensemble = _prepare(Network.from_graph(G, weight), model, given)
    law = ensemble.law
    pairs = Expectation(law.links if isinstance(law, TwoPartLaw) else law, ensemble.network)
    sources, targets, weights = _links(network)
    wanted = _how_many(missing, network)
    ends = np.hstack([[sources, targets], likeliest_missing(network, pairs, wanted)])
    observed = np.pad(weights, (0, ends.shape[1] - len(weights)))
    linked = observed > 0

    probability = expected = pairs.at(ends[0], ends[1])
    tail = np.where(linked, probability, 1 - probability)
    direction, kinds = linked.astype(int), ["missing", "present"]
    if ensemble.entry.weighted:
        at_most, at_least = _tails(ensemble, sources, targets, weights)
        tail[linked] = np.minimum(at_most, at_least)
        p = np.minimum(2 * tail, 1)
        direction[linked] = np.select([at_least <= at_most, at_most < at_least], [2, 3], 1)
        kinds += ["heavier", "lighter"]
    else:
        p = np.where(tail < 0.5 - 1e-8, tail, 1)  # the chance of an outcome that is no likelier

    q = q_values(p, ensemble.n_pairs)
    if isinstance(law, TwoPartLaw):
        expected = probability * law.link_mean(ends[0], ends[1])
        q[linked], q[~linked] = q_values(p[linked]), q_values(p[~linked], ensemble.n_pairs)
    elif ensemble.entry.weighted:
        expected = pairs.at(ends[0], ends[1], "weight")

    columns = {"observed": observed, "probability": probability, "expected": expected, "p": p}
    table = pd.DataFrame(columns, _by_pair(network, ends)).assign(
        q=q, direction=pd.Categorical.from_codes(direction, kinds)
    )
    table = table.iloc[np.argsort(tail, kind="stable")]
    table.attrs = {"model": ensemble.model, "pairs": ensemble.n_pairs}
    return table


def significant_backbone(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    level: float = LEVEL,
    *,
    corrected: bool = False,
    weight: str | None = "weight",
    **given: Any,
) -> nx.Graph:
    """The links that are heaviest for their two ends, on all the nodes.

    Unlike a cut by value, it judges each link by the size of its own ends, so small nodes keep
    links too. By default it is a filter, and no verdict on any one link: chance alone lets about
    the share `level` of the links through.

    Args:
        G: The graph.
        model: As in `compare_links`. Under a binary model, the improbable links remain.
        level: A link stays if the chance of at least its weight is no more than this.
        corrected: Apply `level` to q in place of p. That is a verdict, and often no link stays.
        weight: The edge attribute that holds weights, or None to ignore them.
        **given: The model's own keywords, as in `fit`.

    Returns:
        A graph whose edges have their `weight` and the one-sided `p` and `q`. Its attribute
        `by_chance` is the number of links with so small a p that the model itself would give, and
        `discoveries` is the number whose q is within `level`.

    Examples:
        >>> backbone = significant_backbone(nx.les_miserables_graph())
        >>> backbone.number_of_nodes(), backbone.graph["discoveries"]
        (77, 0)
    """
    network = Network.from_graph(G, weight)
    table = backbone_table(network, model, level, corrected=corrected, **given)
    backbone = network.keeping(np.zeros(len(network.indices), bool)).to_graph()
    backbone.graph.update({name: each for name, each in table.attrs.items() if name != "notes"})
    facts = table.rename(columns={"weight": weight or "weight"}).to_dict("records")
    backbone.add_edges_from((*pair, each) for pair, each in zip(table.index, facts, strict=True))
    return backbone


def backbone_table(
    G: GraphLike, model: ModelLike | Ensemble | None, level: float, *, corrected: bool, **given: Any
) -> pd.DataFrame:
    """The links of `significant_backbone` by rising `p`, with `weight` and `q`."""
    check_number(level, "level", above=0, most=1)
    network, ensemble = _prepare(Network.from_graph(G), model, given)
    sources, targets, weights = _links(network)
    if ensemble.entry.weighted:
        p = _tails(ensemble, sources, targets, weights)[1]
    else:
        p = ensemble.expectation().at(sources, targets)
    if isinstance(ensemble.law, TwoPartLaw):
        q, by_chance = q_values(p), level * np.isfinite(p).sum()
    else:
        q, by_chance = q_values(p, ensemble.n_pairs), _by_chance(ensemble, level)

    index = _by_pair(network, np.array([sources, targets]))
    table = pd.DataFrame({"weight": weights, "p": p, "q": q}, index)
    stays = np.nan_to_num(q if corrected else p, nan=1) <= level  # level 1 keeps the untested too
    table = table[stays].sort_values("p", kind="stable")
    discoveries = int(np.sum(q <= level))
    note = (
        f"Of {count(np.isfinite(p).sum(), 'tested link')}, {np.sum(p <= level):,} pass "
        f"p ≤ {level:g}, where chance alone would let up to {by_chance:,.0f} through; "
        f"{discoveries:,} pass q ≤ {level:g}."
    )
    if untested := np.isnan(p).sum():
        note += f" No other link bears on the weight of {untested:,} more, so they have no p."
    table.attrs = {"model": ensemble.model, "level": level, "corrected": corrected}
    table.attrs |= {"by_chance": float(by_chance), "discoveries": discoveries, "notes": [note]}
    return table


def _by_chance(ensemble: Ensemble, level: float) -> float:
    """The mean number of links whose p is within `level`, if each pair is tested as a whole."""
    pairs, total = ensemble.expectation(), 0.0
    for rows, p in pairs.blocks():
        passing = np.minimum(p, level) if ensemble.entry.weighted else p * (p <= level)
        by_class = passing @ pairs.sizes - passing.diagonal(rows.start)
        total += float(pairs.sizes[rows] @ by_class)
    return total / (1 if pairs.directed else 2)


def _by_pair(network: Network, ends: Array) -> pd.MultiIndex:
    return pd.MultiIndex([network.index] * 2, ends, names=["source", "target"])


def _default_model(network: Network, given: dict[str, Any]) -> str:
    """That for weights, unless there are none or a keyword such as `degrees` asks for another."""
    name = defaults.method("weights", network)
    if network.weighted and set(given) <= set(find_model(name, network).keywords):
        return name
    return defaults.method("degrees", network)


def _prepare(
    network: Network, model: ModelLike | Ensemble | None, given: dict[str, Any]
) -> tuple[Network, Ensemble]:
    model = _default_model(network, given) if model is None else model
    ensemble = as_ensemble(network, model, **given)
    if ensemble.sample_only:
        entries = registry.null_models.entries(network)
        others = ", ".join(entry.name for entry in entries if not entry.sample_only)
        raise UnsupportedError(
            f"The model {ensemble.model!r} has no link probabilities. These do: {others}."
        )
    return ensemble.observed_part(network.reordered(ensemble.nodes)), ensemble


def _links(network: Network) -> tuple[Array, Array, Array]:
    """Each link once: sources, targets and weights."""
    sources, targets = network.arcs()
    weights = np.ones(len(sources)) if network.weights is None else network.weights
    once = network.directed | (sources < targets)
    return sources[once], targets[once], weights[once]


def _how_many(missing: int | None, network: Network) -> int:
    everything = network.n_pairs - network.n_links
    if missing is None:
        missing = everything if network.n_nodes <= MOST_NODES_FOR_ALL_PAIRS else DEFAULT_MISSING
    wanted = min(check_count(missing, "missing"), everything)
    if wanted > MOST_MISSING:
        raise LimitError(f"At most {MOST_MISSING:,} missing links can be listed. Ask for fewer.")
    return wanted


def _tails(ensemble: Ensemble, sources: Array, targets: Array, weights: Array) -> tuple[Array, ...]:
    if not isinstance(law := ensemble.law, WeightLaw):
        raise UnsupportedError(f"The model {ensemble.model!r} has no `tails` to test weights with.")
    return law.tails(sources, targets, weights)
