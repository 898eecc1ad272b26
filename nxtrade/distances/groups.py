"""Do two sets of networks differ? A permutation test on their distances (PERMANOVA)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from nxtrade._utils.checks import check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL
from nxtrade.distances.collection import Graphs, Labels, labelled
from nxtrade.distances.found import DistanceLike, FoundDistances
from nxtrade.errors import InputError, caution
from nxtrade.kit import Array, Rng, ratio
from nxtrade.network.arrays import codes_of

_NAMED_ENTRIES = 5


def compare_groups(
    graphs: Graphs,
    labels: Labels,
    distance: DistanceLike | None = None,
    permutations: int = 999,
    seed: Seed = None,
    *,
    strata: Labels | None = None,
    weight: str | None = "weight",
    n_jobs: int | None = None,
    **options: Any,
) -> pd.Series:
    """Do networks with different labels lie further apart than shuffled labels would put them?

    The networks must be independent, as those of different people or species are. Successive
    years of one network are not, and any two periods will differ.

    Args:
        graphs: A list or a mapping of graphs.
        labels: Each graph's group, as a list or as a mapping with the graphs' keys.
        distance: As in `distance`.
        permutations: The number of shuffles of the labels.
        seed: An int or a numpy Generator.
        strata: For a paired design, each graph's subject. Labels are shuffled only within one.
        weight: The edge attribute that holds weights, or None to ignore them.
        n_jobs: The number of cores; by default all.
        **options: The distance's own options.

    Returns:
        The pseudo-`F`; `r2`, the share of squared distance that lies between groups; and `p`. A
        group that only varies more can give a small p too, so each has its `spread`: the root
        mean square distance from its centre. `differ_most` names the entries of the signature
        that separate the groups best, as a description, if the distance has such entries.

    Examples:
        >>> from nxtrade import generate
        >>> labels = ["er", "geo"] * 6
        >>> graphs = [generate(model, 60, 240, seed) for seed, model in enumerate(labels)]
        >>> compare_groups(graphs, labels, seed=1)["p"] < 0.01
        True

    References:
        Anderson, Austral Ecology 26, 32 (2001).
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

    found = FoundDistances.one(distance, networks, **options)
    ((name, method),) = found.methods.items()
    signatures = [each[name] for each in found.signatures(networks, n_jobs)]
    squares = squareform(method.between(signatures)) ** 2
    by_group = _within(squares, groups)
    within, total = by_group.sum(), squares.sum() / (2 * len(groups))
    between = max(total - within, 0)
    with np.errstate(divide="ignore", invalid="ignore"):  # groups of equal networks
        f = between / (len(names) - 1) / (within / (len(groups) - len(names)))
    spreads = np.sqrt(by_group / np.bincount(groups))
    return pd.Series(
        {
            "F": float(f),
            "r2": float(ratio(between, total)),
            "p": _p_value(squares, groups, blocks, permutations, rng),
            "permutations": permutations,
            "distance": name,
            **{
                f"spread {label}": each for label, each in zip(names, spreads.tolist(), strict=True)
            },
            "differ_most": _differ_most(method.features, signatures, groups, blocks),
        }
    )


def _within(squares: Array, groups: Array) -> Array:
    """Each group's sum of squared distances from its centre."""
    members = np.equal.outer(groups, np.arange(groups.max() + 1)).astype(float)
    return (members * (squares @ members)).sum(axis=0) / (2 * members.sum(axis=0))


def _p_value(squares: Array, groups: Array, blocks: Array, permutations: int, rng: Rng) -> float:
    """The total is fixed, so a larger F is a smaller sum within the groups."""
    places, shuffled = np.argsort(blocks, kind="stable"), np.empty_like(groups)
    excess = np.empty(permutations)
    for number in range(permutations):
        shuffled[places] = groups[np.lexsort((rng.random(len(groups)), blocks))]
        excess[number] = _within(squares, shuffled).sum()
    excess -= _within(squares, groups).sum()
    rounding = 1e-12 * squares.sum()
    p = float(1 + np.sum(excess <= rounding)) / (1 + permutations)
    if p >= LEVEL and squares.any() and not np.any(excess < -rounding):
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
