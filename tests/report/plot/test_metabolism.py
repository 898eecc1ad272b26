import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.errors import UnknownNameError
from nxtrade.studies import metabolism

G = nx.stochastic_block_model(
    [30, 20, 10], [[0, 0.6, 0], [0, 0, 0.6], [0, 0, 0]], seed=0, directed=True
)
NAMES = ["source", "middle", r"$\no formula$"]
ANNOTATIONS = pd.DataFrame(
    [(node, NAMES[block]) for node, block in G.nodes(data="block")], columns=["node", "term"]
)


@pytest.fixture
def ax():
    ax = Figure().add_subplot()
    yield ax
    ax.figure.draw_without_rendering()  # raises if a user's label was taken for a formula


def ticks(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_the_baseline_is_marked_by_name_whatever_the_order_of_rows(ax):
    index = pd.MultiIndex.from_product(
        [["genus"], ["size alone", "drgf"]], names=["rank", "distance"]
    )
    nt.plot.taxonomy_scores(pd.DataFrame({"auc": [0.6, 0.7]}, index), ax=ax)
    dots, baseline = ax.lines
    assert list(dots.get_xdata()) == [0.6, 0.7]
    assert baseline.get_xdata()[0] == 0.6


@pytest.mark.parametrize(
    ("n_clusters", "leaves"), [(3, ["1 (30)", "2 (20)", "3 (10)"]), (1, ["1 (60)"])]
)
def test_the_leaves_of_the_tree_are_the_clusters(ax, n_clusters, leaves):
    assert (
        sorted(ticks(nt.plot.node_tree(metabolism.cluster_nodes(G), n_clusters, ax=ax))) == leaves
    )


def test_the_proposed_cuts_are_marked(ax):
    tree = metabolism.cluster_nodes(G)
    assert list(nt.plot.tree_cuts(tree, ax=ax).lines[1].get_xdata()) == tree.cuts.index.tolist()


def test_enriched_terms_show_counts_beside_chance(ax):
    result = metabolism.enrichment(dict(G.nodes(data="block")), ANNOTATIONS, robust=False)
    chance, observed = nt.plot.enriched_terms(result, ax=ax).lines
    assert list(observed.get_xdata()) == [30, 20, 10]
    assert list(chance.get_xdata()) == pytest.approx([15, 20 / 3, 10 / 6])


def test_no_enrichment_is_said_in_words(ax):
    result = metabolism.enrichment(dict.fromkeys(G, 1), ANNOTATIONS, graph=G)
    assert nt.plot.enriched_terms(result, ax=ax).texts[0].get_text() == "No term is enriched"


def test_a_term_has_a_profile_for_each_species(ax):
    result = metabolism.orthologous_functions({"a": G, "b": G}, ANNOTATIONS, size=3, shuffles=9)
    _, first, _ = nt.plot.term_profiles(result, NAMES[2], ax=ax).lines
    np.testing.assert_array_equal(first.get_ydata(), result.profiles.loc["a"].loc[NAMES[2]])
    with pytest.raises(UnknownNameError, match="Did you mean middle"):
        nt.plot.term_profiles(result, "midle", ax=ax)
