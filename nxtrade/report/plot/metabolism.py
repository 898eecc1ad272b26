"""Figures of the metabolism studies."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from nxtrade._utils.checks import check_choice
from nxtrade.errors import UnknownNameError
from nxtrade.report.style import BLACK, BLUE, COLOURS, GREY, MARKERS, ORANGE, axes, legend, literal

if TYPE_CHECKING:
    from nxtrade.studies.metabolism import Enrichment, NodeTree, Orthology


def taxonomy_scores(scores: pd.DataFrame, measure: str = "auc", ax: Axes | None = None) -> Axes:
    """The "auc" or "aupr" of `score_taxonomy`, with a line through each rank's baseline.

    Args:
        scores: The result of `score_taxonomy`.
        measure: "auc" for the area under the ROC curve, or "aupr" for that of precision and recall.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.metabolism.score_taxonomy`.
    """
    from nxtrade.studies.metabolism.enzymes import BASELINE

    check_choice(measure, "measure", ["auc", "aupr"])
    table = scores[measure].unstack("rank", sort=False)
    ax = axes(ax, (5.5, 1.3 + 0.3 * len(table)))
    names = [literal(name) for name in table.index]
    for (rank, values), colour, marker in zip(table.items(), cycle(COLOURS), cycle(MARKERS)):
        ax.plot(values.to_numpy(), names, marker, color=colour, label=literal(rank))
        if BASELINE in values:
            ax.axvline(values[BASELINE], color=colour, linewidth=0.8, linestyle=":")
    ax.set(xlabel=f"{measure.upper()}; dotted lines mark size alone", ylim=(len(table) - 0.5, -0.5))
    ax.grid(axis="y", color=GREY, alpha=0.2)
    legend(ax, ncols=4)
    return ax


def tree_cuts(tree: NodeTree, ax: Axes | None = None) -> Axes:
    """Lerman's statistic at each level of a tree, with the proposed cuts.

    Args:
        tree: The result of `cluster_nodes`.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.metabolism.cluster_nodes`, `node_tree`.
    """
    ax = axes(ax)
    cuts = tree.cuts["statistic"]
    ax.plot(tree.levels["statistic"], color=BLUE)
    ax.plot(cuts, "o", color=ORANGE, label=f"proposed: {', '.join(map(str, cuts.index))}")
    ax.set(xscale="log", xlabel="Clusters", ylabel="Similarity within clusters (z)")
    ax.xaxis.set_major_formatter("{x:g}")
    legend(ax)
    return ax


def node_tree(tree: NodeTree, n_clusters: int | None = None, ax: Axes | None = None) -> Axes:
    """The tree above a cut, by default the best one. Leaves are clusters, with their sizes.

    Args:
        tree: The result of `cluster_nodes`.
        n_clusters: The number of clusters at which the tree is cut.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.metabolism.cluster_nodes`, `tree_cuts`.
    """
    from scipy.cluster import hierarchy

    clusters = tree.clusters(n_clusters)
    sizes = clusters.value_counts()
    ax = axes(ax, (5.0, min(1.2 + 0.2 * len(sizes), 12)))
    # Likelihood heights span many powers of ten, so merges are drawn in their order instead.
    n, ranked = len(clusters), tree.linkage.copy()
    ranked[:, 2] = np.maximum(np.arange(1, n) - (n - len(sizes)), 1e-6)  # scipy warns at 0

    def label(item: int) -> str:
        while item >= n:
            item = int(ranked[item - n, 0])
        return f"{clusters.iloc[item]} ({sizes[clusters.iloc[item]]})"

    hierarchy.dendrogram(
        ranked,
        len(sizes),
        "lastp",
        orientation="right",
        leaf_label_func=label,
        leaf_font_size=8,
        leaf_rotation=0,
        link_color_func=lambda _: BLUE,
        ax=ax,
    )
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    ax.set(xlabel="Merges above the cut", ylabel="Cluster (nodes)", xlim=(0, len(sizes)))
    return ax


def enriched_terms(result: Enrichment, top: int = 15, ax: Axes | None = None) -> Axes:
    """The strongest enrichments: how many of a cluster's nodes have the term, beside chance.

    Args:
        result: The result of `enrichment`.
        top: How many enrichments to show.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.metabolism.enrichment`.
    """
    rows = result.enriched.head(top)
    ax = axes(ax, (7.0, 1.4 + 0.25 * len(rows)))
    places = np.arange(len(rows))
    ax.hlines(places, rows["expected"], rows["observed"], color=GREY, linewidth=1)
    ax.plot(rows["expected"], places, "o", color=GREY, markerfacecolor="white", label="by chance")
    ax.plot(rows["observed"], places, "o", color=BLUE, label="observed")
    labels = [f"{_short(row.name)} · {literal(row.cluster)}" for row in rows.itertuples()]
    ax.set_yticks(places, labels, fontsize=8)
    ax.set(xlabel="Nodes with the term", ylabel="Term · cluster", xlim=(0, None))
    ax.invert_yaxis()
    if rows.empty:
        ax.text(0.5, 0.5, "No term is enriched", ha="center", transform=ax.transAxes)
    legend(ax)
    return ax


def term_profiles(result: Orthology, term: Hashable, ax: Axes | None = None) -> Axes:
    """One term's orbit profile in each species. Give its identifier or its name.

    Args:
        result: The result of `orthologous_functions`.
        term: One of the terms that were tested.
        ax: The axes to draw on; by default new ones.

    Returns:
        The axes.

    See Also:
        `studies.metabolism.orthologous_functions`.
    """
    known = result.predictions
    rows = known[(known["term"] == term) | (known["name"] == term)]
    if rows.empty:
        raise UnknownNameError.among([*known["name"], *known["term"]], term, "tested term")
    ax = axes(ax, (7.0, 3.2))
    ax.axhline(0, color=BLACK, linewidth=0.6)
    for row, colour, marker in zip(rows.itertuples(), cycle(COLOURS), cycle(MARKERS)):
        profile = result.profiles.iloc[row.Index]
        ax.plot(profile, marker, color=colour, markersize=3, label=literal(row.species))
    ax.set(xlabel="Orbit", ylabel="Correlation with the prediction")
    ax.set_title(_short(rows["name"].iloc[0]), loc="left", pad=18)
    legend(ax, ncols=5)
    return ax


def _short(name: object) -> str:
    text = str(name)
    return literal(text if len(text) <= 60 else f"{text[:29]}…{text[-30:]}")
