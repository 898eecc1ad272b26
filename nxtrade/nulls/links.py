"""Which links are surprising? Tests of single pairs, and the backbone that they leave."""

from collections.abc import Collection, Hashable, Iterator
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nxtrade import registry
from nxtrade._utils.checks import check_count, check_number
from nxtrade._utils.phrases import count
from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.errors import LimitError, UnsupportedError, caution, collect_cautions, with_cautions
from nxtrade.kit import (
    Array,
    Expectation,
    HasTypicalWeight,
    TwoPartLaw,
    WeightLaw,
    implements,
    ratio,
)
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble, find_model
from nxtrade.registry import defaults

MOST_NODES_FOR_ALL_PAIRS = 1500
DEFAULT_MISSING = 10_000
MOST_MISSING = 10_000_000
_LARGEST_SMALL_COUNT = 20


@with_cautions
def compare_links(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    *,
    missing: int | None = None,
    weight: str | None = "weight",
    **options: Any,
) -> pd.DataFrame:
    """Test each pair of nodes against a null model, and list the most surprising first.

    Under a binary model, p is the probability of an outcome that is no likelier than the observed
    one. Under a weighted model, it is twice the smaller tail probability of the weight; lognormal
    and gravity take the tails given that there is a link. q is the false discovery rate (FDR) over
    all pairs that can be linked, listed or not, or under those two models over the tested links.

    Where the test of weights cannot hold its level, p and q are NaN, a caution says why, and the
    order of the rows still ranks the links. That is so if most weights tie, or if they vary more
    than the model allows. A link with the attribute `disputed`, which `trade_network` sets where
    the two reports of a flow differ a hundredfold, is neither tested nor ranked.

    Args:
        G: The graph.
        model: A null model's name, or an `Ensemble` on the same nodes. By default "lognormal" if
            `G` has weights, and else the model that keeps degrees.
        missing: How many pairs without a link to list, the most probable first. By default all,
            or 10,000 in a graph of more than 1,500 nodes. Structural zeros are never listed.
        weight: The edge attribute that holds weights, or None to ignore them.
        **options: The model's own keywords, as in `fit`.

    Returns:
        A table indexed by (source, target). `observed` is the weight, `probability` that of a
        link, and `expected` the mean weight, zeros included; under a binary model it is the
        probability. lognormal and gravity add `typical`, the median weight that the other links
        predict for a link. `ratio`, the effect size, is `observed` over `typical`, or else over
        `expected`. `direction` is "missing" without a link. Under a weighted model it is "heavier"
        in the upper tail and above both figures, and "lighter" in the lower tail with a ratio
        below 1. Any other link is "present". If a link is disputed, the column `disputed` has the
        other report.

    See Also:
        `significant_backbone`: the heavy links, as a graph.
        `compare`: tests of statistics.

    References:
        Benjamini and Hochberg, J. R. Stat. Soc. B 57, 289 (1995).

    Examples:
        >>> compare_links(nx.karate_club_graph(), weight=None).head(2).round(3)
                       observed  probability  expected      p    q direction   ratio
        source target
        5      16           1.0        0.039     0.039  0.039  1.0   present  25.665
        6      16           1.0        0.039     0.039  0.039  1.0   present  25.665
    """
    network, ensemble = _prepare(Network.from_graph(G, weight), model, options)
    fitted = ensemble.law
    two_part = fitted if implements(fitted, TwoPartLaw) else None
    pairs = Expectation(two_part.links if two_part else fitted, ensemble.network)
    sources, targets, weights = network.links()
    wanted = _how_many(missing, network)
    ends = np.hstack([[sources, targets], _likeliest_missing(network, pairs, wanted)])
    observed = np.pad(weights, (0, ends.shape[1] - len(weights)))
    linked = observed > 0

    probability = expected = pairs.at(*ends)
    tail = np.where(linked, probability, 1 - probability)
    direction, kinds = linked.astype(int), ["missing", "present"]
    if not ensemble.entry.weighted:
        p = np.where(tail < 0.5 - 1e-8, tail, 1)  # the chance of an outcome that is no likelier
        more = {"ratio": ratio(linked, expected)}
    else:
        test = _test_weights(network, ensemble)
        if two_part:
            expected = probability * two_part.link_mean(*ends)
            typical = _typical_weight(two_part, *ends)
            more = {"typical": typical, "ratio": ratio(observed, typical)}
        else:
            expected = pairs.at(ends[0], ends[1], "weight")
            more = {"ratio": ratio(observed, expected)}
        tail[linked] = np.minimum(test.at_most, test.at_least)
        p = np.minimum(2 * tail, 1)
        if not test.valid:  # in a model of one part, a missing link is a weight of 0
            p[linked if two_part else slice(None)] = np.nan
        times, above_mean = more["ratio"][linked], weights > expected[linked]
        heavier = (test.at_least <= test.at_most) & (times > 1) & above_mean
        lighter = (test.at_most < test.at_least) & (times < 1)
        direction[linked] = np.select([heavier, lighter], [2, 3], 1)
        kinds += ["heavier", "lighter"]
        if not np.isnan(test.other_report).all():
            more["disputed"] = np.pad(test.other_report, (0, wanted), constant_values=np.nan)

    q = q_values(p, ensemble.n_pairs)
    if two_part:
        q[linked], q[~linked] = q_values(p[linked]), q_values(p[~linked], ensemble.n_pairs)
    columns = {"observed": observed, "probability": probability, "expected": expected, "p": p}
    table = pd.DataFrame(columns, _by_pair(network, ends)).assign(
        q=q, direction=pd.Categorical.from_codes(direction, kinds), **more
    )
    table = table.iloc[np.argsort(tail, kind="stable")]
    table.attrs = {"model": ensemble.model, "pairs": ensemble.n_pairs}
    return table


@with_cautions
def significant_backbone(
    G: GraphLike,
    model: ModelLike | Ensemble | None = None,
    level: float = LEVEL,
    *,
    corrected: bool = False,
    weight: str | None = "weight",
    **options: Any,
) -> nx.Graph:
    """Keep the links that are heaviest for their two ends.

    A link stays if the model's probability of at least its weight is within `level`. Unlike a cut
    by value, this leaves links to small nodes too. By default it is a filter, and no verdict on
    any one link: chance alone lets about the share `level` of the links through.

    Where `compare_links` gives no p, the filter keeps the same links, with NaN for p and q. No
    link is then a discovery.

    Args:
        G: The graph.
        model: As in `compare_links`. Under a binary model, the improbable links remain.
        level: The largest one-sided p of a link that stays.
        corrected: Apply `level` to the false discovery rate q in place of p. That is a verdict,
            and often no link stays.
        weight: The edge attribute that holds weights, or None to ignore them.
        **options: The model's own keywords, as in `fit`.

    Returns:
        A graph on all the nodes. Its edges have their `weight`, the one-sided `p` and `q`, and the
        `ratio` of `compare_links`. Its attribute `by_chance` is the number of links with so small
        a p that the model itself would give, and `discoveries` is the number with q within `level`.

    See Also:
        `compare_links`: the two-sided test of every pair.

    Examples:
        >>> backbone = significant_backbone(nx.les_miserables_graph())
        >>> backbone.number_of_nodes(), backbone.graph["discoveries"]
        (77, 0)
    """
    network = Network.from_graph(G, weight)
    table = backbone_table(network, model, level, corrected=corrected, **options)
    backbone = network.keeping(np.zeros(len(network.indices), bool)).to_graph()
    backbone.graph.update({name: each for name, each in table.attrs.items() if name != "notes"})
    facts = table.rename(columns={"weight": weight or "weight"}).to_dict("records")
    backbone.add_edges_from((*pair, each) for pair, each in zip(table.index, facts, strict=True))
    return backbone


def backbone_table(
    network: Network,
    model: ModelLike | Ensemble | None,
    level: float,
    *,
    corrected: bool,
    **options: Any,
) -> pd.DataFrame:
    """The links of `significant_backbone` as a table, the most surprising first."""
    check_number(level, "level", above=0, most=1)
    network, ensemble = _prepare(network, model, options)
    (sources, targets, weights), fitted, valid = network.links(), ensemble.law, True
    if not ensemble.entry.weighted:
        tail = ensemble.expectation().at(sources, targets)
        times = ratio(1, tail)
    else:
        _, tail, valid, _ = _test_weights(network, ensemble)
        if implements(fitted, TwoPartLaw):
            times = ratio(weights, _typical_weight(fitted, sources, targets))
        else:
            times = ratio(weights, ensemble.expectation().at(sources, targets, "weight"))
    p = tail if valid else np.full(len(tail), np.nan)
    if implements(fitted, TwoPartLaw):
        q, by_chance = q_values(p), level * np.isfinite(p).sum()
    else:
        q, by_chance = q_values(p, ensemble.n_pairs), _by_chance(ensemble, level)

    index = _by_pair(network, np.array([sources, targets]))
    table = pd.DataFrame({"weight": weights, "p": p, "q": q, "ratio": times}, index)
    stays = np.nan_to_num(q if corrected else tail, nan=1) <= level  # 1 keeps the untested too
    table = table[stays].iloc[np.argsort(tail[stays], kind="stable")]
    discoveries = int(np.sum(q <= level))
    note = (
        f"Of {count(np.isfinite(p).sum(), 'tested link')}, {np.sum(p <= level):,} pass "
        f"p ≤ {level:g}, where chance alone would let up to {by_chance:,.0f} through; "
        f"{discoveries:,} pass q ≤ {level:g}."
    )
    if not valid:
        note, by_chance = f"Kept {count(len(table), 'link')}, without a test.", np.nan
    elif untested := np.isnan(p).sum():
        note += f" {untested:,} more have no p: no other link bears on them, or they are disputed."
    table.attrs = {"model": ensemble.model, "level": level, "corrected": corrected}
    table.attrs |= {"by_chance": float(by_chance), "discoveries": discoveries, "notes": [note]}
    return table


def touching(tests: pd.DataFrame, nodes: Collection[Hashable]) -> pd.DataFrame:
    """The rows of `compare_links` that have one of these nodes at either end."""
    return tests[tests.index.isin(nodes, "source") | tests.index.isin(nodes, "target")]


class _WeightTest(NamedTuple):
    """Each link's tail probabilities. Unless they are `valid` as p-values, they only rank."""

    at_most: Array
    at_least: Array
    valid: bool
    other_report: Array  # NaN unless the weight is disputed


def _test_weights(network: Network, ensemble: Ensemble) -> _WeightTest:
    if not implements(fitted := ensemble.law, WeightLaw):
        raise UnsupportedError(f"The model {ensemble.model!r} has no `tails` to test weights with.")
    sources, targets, weights = network.links()
    with collect_cautions() as reasons:
        tails = fitted.tails(sources, targets, weights)
        _check_ties(weights)
    for reason in reasons:
        caution(f"{reason} The links are ranked, but get no p or q.")

    other = np.full(len(weights), np.nan)
    if disputed := network.disputed:
        reports = {} if network.directed else {(v, u): each for (u, v), each in disputed.items()}
        reports |= disputed
        pairs = _by_pair(network, np.array([sources, targets]))
        other[:] = [reports.get(pair, np.nan) for pair in pairs]
    agreed = np.isnan(other)
    if n_disputed := np.sum(~agreed):
        caution(
            f"For {count(n_disputed, 'link')}, the two reports of the flow differ at least a "
            "hundredfold. Such a weight is more likely an error than a surprise, and gets no p."
        )
    at_most, at_least = np.where(agreed, tails, np.nan)
    return _WeightTest(at_most, at_least, not reasons, other)


def _typical_weight(model: TwoPartLaw, sources: Array, targets: Array) -> Array:
    typical = model.typical_weight if implements(model, HasTypicalWeight) else model.link_mean
    return typical(sources, targets)


def _check_ties(weights: Array) -> None:
    """Tied weights shrink the fitted spread, so that any other value looks like an outlier."""
    if len(weights) < 2:
        return
    values, counts = np.unique(weights, return_counts=True)
    # The tests allow for rounding, so small counts may tie more than capped or default values.
    steps = values / np.diff(values, prepend=0).min()
    rounded = steps[counts.argmax()] <= _LARGEST_SMALL_COUNT and np.allclose(steps, steps.round())
    if counts.max() > max(len(weights) * (0.5 if rounded else 0.1), 1):
        caution(
            f"{counts.max() / len(weights):.0%} of the links have the same weight, "
            f"{values[counts.argmax()]:g}, and with so many ties a test finds false discoveries."
        )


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


def _default_model(network: Network, options: dict[str, Any]) -> str:
    """That for weights, unless there are none or a keyword such as `degrees` asks for another."""
    name = defaults.method("weights", network)
    if network.weighted and set(options) <= set(find_model(name, network).keywords):
        return name
    return defaults.method("degrees", network)


def _prepare(
    network: Network, model: ModelLike | Ensemble | None, options: dict[str, Any]
) -> tuple[Network, Ensemble]:
    model = _default_model(network, options) if model is None else model
    ensemble = as_ensemble(network, model, **options)
    if ensemble.sample_only:
        entries = registry.null_models.entries(network)
        others = ", ".join(entry.name for entry in entries if not entry.sample_only)
        raise UnsupportedError(
            f"The model {ensemble.model!r} has no link probabilities. These do: {others}."
        )
    return ensemble.observed_part(network.reordered(ensemble.nodes)), ensemble


def _how_many(missing: int | None, network: Network) -> int:
    everything = network.n_pairs - network.n_links
    if missing is None:
        missing = everything if network.n_nodes <= MOST_NODES_FOR_ALL_PAIRS else DEFAULT_MISSING
    wanted = min(check_count(missing, "missing"), everything)
    if wanted > MOST_MISSING:
        raise LimitError(f"At most {MOST_MISSING:,} missing links can be listed. Ask for fewer.")
    return wanted


def _likeliest_missing(network: Network, pairs: Expectation, n_listed: int) -> Array:
    """The sources and targets of up to `n_listed` pairs that lack a link, as two rows.

    The search goes by classes of nodes, and makes no n × n table.
    """
    if not n_listed:
        return np.empty((2, 0), np.intp)
    taken = network.to_matrix()
    # A model's classes need not respect the groups, so each is split by them.
    keys = pairs.classes * len(network.pair_groups.open) + network.pair_groups.of
    _, member, classes, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    is_zero = ~network.pair_groups.open, network.pair_groups.of[member]
    blocks = _open_blocks(pairs, pairs.classes[member], *is_zero)
    first, second, n_taken, n_wanted = _likeliest_classes(
        blocks, classes, taken, n_listed, network.directed
    )

    # Going through this many pairs of two classes is sure to meet the wanted ones.
    n_first, n_second = sizes[first], sizes[second]
    enough = (n_taken + n_wanted) * np.where(first == second, 2, 1) + (first == second) * n_first
    lengths = np.minimum(enough, n_first * n_second)
    owner = np.repeat(np.arange(len(first)), lengths)
    offset = np.arange(len(owner)) - (np.cumsum(lengths) - lengths)[owner]
    row, column = np.divmod(offset, n_second[owner])
    members, starts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes
    i, j = members[starts[first[owner]] + row], members[starts[second[owner]] + column]

    valid = (i != j) if network.directed else (first != second)[owner] | (i < j)
    ends = np.array([i, j])[:, valid & (taken[i, j] == 0)][:, :n_listed]
    return ends if network.directed else np.sort(ends, axis=0)


def _open_blocks(
    pairs: Expectation, coarse: Array, is_zero: Array, group: Array
) -> Iterator[tuple[slice, Array]]:
    """Probabilities between the split classes, a few rows at a time; −1 for structural zeros."""
    for rows, block in pairs.blocks():
        finer = slice(*np.searchsorted(coarse, [rows.start, rows.stop]))
        block = block[coarse[finer] - rows.start][:, coarse]
        yield finer, np.where(is_zero[group[finer]][:, group], -1, block)


def _likeliest_classes(
    blocks: Iterator[tuple[slice, Array]],
    classes: Array,
    taken: sparse.csr_array,
    n_listed: int,
    directed: bool,
) -> Array:
    """Pairs of classes by falling probability, with their numbers of taken and wanted pairs."""
    sizes = np.bincount(classes)
    ends = tuple(classes[end] for end in taken.nonzero())
    taken = sparse.csr_array((np.ones(len(ends[0]), np.int64), ends), (len(sizes),) * 2)
    best, p, bar = np.empty((4, 0), np.int64), np.empty(0), -1.0
    for rows, block in blocks:
        within, second = np.nonzero(block > bar)
        first, n_taken = within + rows.start, taken[rows].toarray()[within, second]
        n_open = sizes[first] * (sizes[second] - (first == second)) - n_taken
        if not directed:
            n_open = np.where(first == second, n_open // 2, n_open * (first < second))
        best = np.hstack([best, np.array([first, second, n_taken, n_open])[:, n_open > 0]])
        p = np.concatenate([p, block[within, second][n_open > 0]])
        order = np.argsort(-p, kind="stable")
        order = order[: np.searchsorted(np.cumsum(best[3, order]), n_listed) + 1]
        best, p = best[:, order], p[order]
        if best[3].sum() >= n_listed:
            bar = p[-1]
    best[3] = np.minimum(best[3], n_listed)
    return best
