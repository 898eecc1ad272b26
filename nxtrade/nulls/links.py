"""Which links are surprising? Exact tests of single pairs, and the backbone that they leave."""

from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade import registry
from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.errors import InputError, LimitError, UnsupportedError
from nxtrade.kit.contracts import Array, WeightLaw
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.ensemble import Ensemble, as_ensemble, keep_arcs
from nxtrade.nulls.missing_links import likeliest_missing

MOST_NODES_FOR_ALL_PAIRS = 1500
DEFAULT_MISSING = 10_000
MOST_MISSING = 10_000_000


def compare_links(
    G: GraphLike,
    model: str | Ensemble | None = None,
    *,
    missing: int | None = None,
    weight: str | None = "weight",
    **given: Any,
) -> pd.DataFrame:
    """Each pair as observed and as a null model expects it, the most surprising first.

    Args:
        G: The graph.
        model: A null model's name, or an `Ensemble` on the same nodes. The default keeps degrees;
            a weighted model such as "decm" tests the weights too.
        missing: How many pairs without a link to list, the most probable first. By default all,
            or 10,000 in a graph of more than 1,500 nodes.
        weight: The edge attribute that holds weights, or None to ignore them.
        **given: The model's own keywords, as in `fit`.

    Returns:
        A table indexed by (source, target). `observed` is the weight, `probability` that of a
        link, and `expected` the mean weight, which under a binary model is the probability. `p`
        is exact and two-sided, and `q` is Benjamini–Hochberg's over all pairs, listed or not.
        `direction` is "present" or "missing"; a weighted model calls a link "heavier" or
        "lighter", by the tail in which it lies.

    Examples:
        >>> compare_links(nx.karate_club_graph()).head(2).round(3)
                       observed  probability  expected      p    q direction
        source target
        5      16           3.0        0.039     0.039  0.039  1.0   present
        6      16           3.0        0.039     0.039  0.039  1.0   present
    """
    network, ensemble = _prepare(G, model, weight, given)
    sources, targets, weights = _links(network)
    more = likeliest_missing(network, ensemble, _how_many(missing, network, ensemble))
    ends = np.hstack([[sources, targets], more])
    observed = np.concatenate([weights, np.zeros(len(more[0]))])

    pairs = ensemble.expectation()
    probability = expected = pairs.at(ends[0], ends[1])
    direction, kinds = (observed > 0).astype(int), ["missing", "present"]
    if ensemble.entry.weighted:
        expected = pairs.at(ends[0], ends[1], "weight")
        at_most, at_least = _tails(ensemble, sources, targets, weights)
        tail = np.concatenate([np.minimum(at_most, at_least), 1 - probability[len(weights) :]])
        p = np.minimum(2 * tail, 1)
        direction[: len(weights)] += at_most < at_least
        kinds = ["missing", "heavier", "lighter"]
    else:
        # The chance of an outcome that is no likelier than the one seen.
        tail = np.where(observed > 0, probability, 1 - probability)
        p = np.where(tail < 0.5 - 1e-8, tail, 1)

    columns = {"observed": observed, "probability": probability, "expected": expected, "p": p}
    table = pd.DataFrame(columns, _by_pair(network, ends)).assign(
        q=q_values(p, ensemble.n_pairs), direction=pd.Categorical.from_codes(direction, kinds)
    )
    table = table.iloc[np.argsort(tail, kind="stable")]
    table.attrs = {"model": ensemble.model, "pairs": ensemble.n_pairs}
    return table


def significant_backbone(
    G: GraphLike,
    model: str | Ensemble | None = None,
    level: float = LEVEL,
    *,
    corrected: bool = False,
    weight: str | None = "weight",
    **given: Any,
) -> nx.Graph:
    """The links that are heavier than a null model expects, on all the nodes.

    Unlike a cut by value, it judges each link by the size of its own two ends, so small nodes
    keep links too.

    Args:
        G: The graph.
        model: As in `compare_links`. By default "decm" or "uecm" if `G` has weights, and else
            the model that keeps degrees, under which the improbable links remain.
        level: A link stays if the chance of at least its weight is no more than this.
        corrected: Apply `level` to q, over all pairs, in place of p. Far fewer links stay.
        weight: The edge attribute that holds weights, or None to ignore them.
        **given: The model's own keywords, as in `fit`.

    Returns:
        A graph whose edges have their `weight` and the one-sided `p` and `q`.

    Examples:
        >>> significant_backbone(nx.les_miserables_graph()).number_of_nodes()
        77
    """
    network = Network.from_graph(G, weight)
    table = backbone_table(network, model, level, corrected=corrected, **given)
    backbone = keep_arcs(network, np.zeros(len(network.indices), bool)).to_graph()
    backbone.graph.update(table.attrs)
    facts = table.rename(columns={"weight": weight or "weight"}).to_dict("records")
    backbone.add_edges_from((*pair, each) for pair, each in zip(table.index, facts, strict=True))
    return backbone


def backbone_table(
    G: GraphLike, model: str | Ensemble | None, level: float, *, corrected: bool, **given: Any
) -> pd.DataFrame:
    """The links of `significant_backbone` by rising `p`, with `weight` and `q`."""
    if not (isinstance(level, Real) and 0 < level <= 1):
        raise InputError(f"level is a probability above 0, such as 0.05, not {level!r}.")
    network = Network.from_graph(G)
    if model is None and network.weighted and not given:
        model = weighted_model(network.directed)
    network, ensemble = _prepare(network, model, "weight", given)
    sources, targets, weights = _links(network)
    if ensemble.entry.weighted:
        p = _tails(ensemble, sources, targets, weights)[1]
    else:
        p = ensemble.expectation().at(sources, targets)
    q = q_values(p, ensemble.n_pairs)
    index = _by_pair(network, np.array([sources, targets]))
    table = pd.DataFrame({"weight": weights, "p": p, "q": q}, index)
    table = table[(q if corrected else p) <= level].sort_values("p", kind="stable")
    table.attrs = {"model": ensemble.model, "level": level, "corrected": corrected}
    return table


def weighted_model(directed: bool) -> str:
    """The name of the default model for weights."""
    return "decm" if directed else "uecm"


def _by_pair(network: Network, ends: Array) -> pd.MultiIndex:
    return pd.MultiIndex([network.index] * 2, ends, names=["source", "target"])


def _prepare(
    G: GraphLike, model: str | Ensemble | None, weight: str | None, given: dict[str, Any]
) -> tuple[Network, Ensemble]:
    network = Network.from_graph(G, weight)
    ensemble = as_ensemble(network, model, **given)
    if ensemble.sample_only:
        entries = registry.null_models.entries(network.directed)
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


def _how_many(missing: int | None, network: Network, ensemble: Ensemble) -> int:
    everything = ensemble.n_pairs - network.n_links
    if missing is None:
        missing = everything if network.n_nodes <= MOST_NODES_FOR_ALL_PAIRS else DEFAULT_MISSING
    if not isinstance(missing, Integral) or missing < 0:
        raise InputError(f"missing is a whole number from 0 up, not {missing!r}.")
    if min(missing, everything) > MOST_MISSING:
        raise LimitError(f"At most {MOST_MISSING:,} missing links can be listed. Ask for fewer.")
    return min(missing, everything)


def _tails(ensemble: Ensemble, sources: Array, targets: Array, weights: Array) -> tuple[Array, ...]:
    if not isinstance(law := ensemble.law, WeightLaw):
        raise UnsupportedError(f"The model {ensemble.model!r} has no `tails` to test weights with.")
    return law.tails(sources, targets, weights)
