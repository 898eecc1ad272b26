"""Do two sets of networks differ? A permutation test on their distances (PERMANOVA)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.distances.matrices import DistanceLike, Graphs, Labels, ResolvedDistances, labelled
from nxtrade.errors import InputError, caution, with_cautions
from nxtrade.kit import Array, Rng, ratio
from nxtrade.network.arrays import codes_of

_NAMED_ENTRIES = 5


@with_cautions
def compare_groups(
    graphs: Graphs,
    labels: Labels,
    distance: DistanceLike | None = None,
    permutations: int = 999,
    seed: Seed = None,
    *,
    strata: Labels | None = None,
    adjust_for_size: bool = False,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.Series:
    """Do networks with different labels lie further apart than shuffled labels would put them?

    This is PERMANOVA with Welch's form of F, so one group may vary more than another. Group j has
    nⱼ networks with variance sⱼ² about their centre mⱼ, and the weight wⱼ = nⱼ / sⱼ². With m the
    weighted mean of the k centres, F = Σ wⱼ |mⱼ − m|² / (k − 1), divided by Welch's correction.

    The networks must be independent, as those of different people or species are. Successive
    years of one network are not, and any two periods will differ.

    Args:
        graphs: A list or a mapping of graphs.
        labels: Each graph's group, as a list or as a mapping with the graphs' keys.
        distance: As in `distance`.
        permutations: The number of shuffles of the labels.
        seed: An int or a numpy Generator.
        strata: For a paired design, each graph's subject. Labels are shuffled only within one.
        adjust_for_size: First remove from the distances what ln(number of nodes) explains. Most
            distances respond to size, so a difference in size alone can give a small p.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        **options: The distance's own options.

    Returns:
        `F`; its `p`; and the effect size `r2`, the share of squared distance that lies between the
        groups. Each group has a `spread`, the root mean square distance from its centre. If the
        signature has named entries, `differ_most` lists those that separate the groups best. That
        list is a description, and is not adjusted for size.

    See Also:
        `evaluate`, which scores how well a distance separates the groups.

    Examples:
        >>> from nxtrade import generate
        >>> labels = ["er", "geo"] * 6
        >>> graphs = [generate(model, 60, 240, seed) for seed, model in enumerate(labels)]
        >>> compare_groups(graphs, labels, seed=1)["p"] < 0.01
        True

    References:
        Anderson, Austral Ecology 26, 32 (2001).
        Hamidi, Wallace, Vasu and Alekseyenko, Microbiome 7, 51 (2019).
    """
    check_count(permutations, "permutations", 1)
    rng = as_rng(seed)
    networks, columns = labelled(graphs, weight, labels, *([] if strata is None else [strata]))
    groups, names = codes_of(columns[0])
    blocks = np.zeros_like(groups) if strata is None else codes_of(columns[1])[0]
    if not 1 < len(names) < len(groups):
        raise InputError("The test needs at least two groups, and two graphs in one of them.")
    if len(set(zip(blocks, groups, strict=True))) == len(set(blocks)):
        raise InputError("No stratum holds graphs of two groups, so no label can be shuffled.")

    found = ResolvedDistances.one(distance, networks, **options)
    ((name, method),) = found.methods.items()
    signatures = [each[name] for each in found.signatures(networks, n_jobs)]
    squares = squareform(method.between(signatures)) ** 2
    log_nodes = np.log([max(each.n_nodes, 1) for each in networks.values()])
    if adjust_for_size:
        squares = _without_trend(squares, log_nodes)
    else:
        _caution_on_sizes(log_nodes, groups)
    within = _sums(squares, groups).diagonal() / (2 * np.bincount(groups))
    total = squares.sum() / (2 * len(groups))
    spreads = np.sqrt(within / np.bincount(groups))
    return pd.Series(
        {
            "F": _welch_f(squares, groups),
            "r2": float(ratio(max(total - within.sum(), 0), total)),
            "p": _p_value(squares, groups, blocks, permutations, rng),
            "permutations": permutations,
            "distance": name,
            **{
                f"spread {label}": each for label, each in zip(names, spreads.tolist(), strict=True)
            },
            "differ_most": _differ_most(method.features, signatures, groups, blocks),
        }
    )


def _without_trend(squares: Array, covariate: Array) -> Array:
    """The squared distances between the residuals of a regression on the covariate."""
    design = np.column_stack([np.ones(len(covariate)), covariate])
    residual = np.eye(len(design)) - design @ np.linalg.pinv(design, rcond=1e-10)
    products = residual @ squares @ residual / -2  # Gower's matrix of inner products
    left = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    return np.where(left > 1e-10 * squares.max(), left, 0)


def _caution_on_sizes(log_nodes: Array, groups: Array) -> None:
    typical = np.exp(np.bincount(groups, log_nodes) / np.bincount(groups))
    if is_substantial(typical.max(), typical.min()):
        caution(
            f"The groups differ in size: from about {typical.min():,.0f} to {typical.max():,.0f} "
            "nodes. That alone can give a small p. To rule it out, use --adjust-for-size "
            "(adjust_for_size=True in Python)."
        )


def _sums(squares: Array, groups: Array) -> Array:
    """The sums of the squared distances, from each group to each."""
    members = np.eye(groups.max() + 1)[groups]
    return members.T @ squares @ members


def _welch_f(squares: Array, groups: Array) -> float:
    n, sums = np.bincount(groups), _sums(squares, groups)
    if not sums.any():
        return np.nan
    k, freedom, within = len(n), np.maximum(n - 1, 1), sums.diagonal() / (2 * n)
    # A group of one has no variance of its own, and one of equal networks must not divide by 0.
    variances = np.where(n > 1, within / freedom, within.sum() / (n.sum() - k))
    weights = n / np.maximum(variances, 1e-12 * sums.max())
    shares = weights / weights.sum()
    between_centres = sums / np.outer(n, n) - np.add.outer(within / n, within / n)
    correction = 1 + 2 * (k - 2) / (k**2 - 1) * np.sum((1 - shares) ** 2 / freedom)
    return float(max(weights @ between_centres @ shares / 2, 0) / (k - 1) / correction)


def _p_value(squares: Array, groups: Array, blocks: Array, permutations: int, rng: Rng) -> float:
    if not squares.any():
        return 1.0
    places, shuffled = np.argsort(blocks, kind="stable"), np.empty_like(groups)
    observed, by_chance = _welch_f(squares, groups), np.empty(permutations)
    for number in range(permutations):
        shuffled[places] = groups[np.lexsort((rng.random(len(groups)), blocks))]
        by_chance[number] = _welch_f(squares, shuffled)
    rounding = 1e-9 * (1 + observed)
    p = float(1 + np.sum(by_chance >= observed - rounding)) / (1 + permutations)
    if p >= LEVEL and not np.any(by_chance > observed + rounding):
        caution(
            f"No shuffle separates the groups better than your labels, yet p is {p:.2f}: there are "
            "too few networks, or permutations, for a smaller one."
        )
    return p


def _differ_most(
    features: tuple[str, ...], signatures: list[Any], groups: Array, blocks: Array
) -> list[str]:
    """The entries with the largest share of their variance, net of strata, between groups."""
    if not features:
        return []
    table = pd.DataFrame(np.array(signatures), columns=features)
    net = table - table.groupby(blocks).transform("mean")
    net = net.loc[:, net.abs().max() > 1e-9]
    shares = (net.groupby(groups).transform("mean") ** 2).sum() / (net**2).sum()
    return shares.nlargest(_NAMED_ENTRIES).index.tolist()
