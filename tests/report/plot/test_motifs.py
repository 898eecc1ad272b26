import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.catalogue import Family
from nxtrade.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*too few")


def new_axes():
    return Figure().add_subplot()


def table_of(seed, size=3, directed=True):
    return nt.motifs(nx.gnp_random_graph(20, 0.3, seed, directed), size, samples=20, seed=1)


@pytest.mark.parametrize(("size", "directed"), [(3, True), (4, True), (4, False)])
def test_each_leading_motif_is_drawn_under_its_z(size, directed):
    table = table_of(1, size, directed)
    ax = nt.plot.leading_motifs(table, new_axes(), top=3)
    leading = table.loc[table["z"].abs().nlargest(3).index].sort_values("z", ascending=False)
    bars = sorted(ax.patches, key=lambda bar: bar.get_x())
    assert np.allclose([bar.get_height() for bar in bars], leading["z"])
    shapes = Family(directed, size, mutual=True).motifs
    for below, motif in zip(ax.child_axes, leading.index, strict=True):
        assert below.get_xlabel().startswith(f"id {motif}\n")
        assert len(below.patches) == size + len(shapes[motif].arcs)


def test_profiles_follow_their_drawings():
    tables = {"one": table_of(1), "$two$": table_of(2)[::-1]}
    ax = nt.plot.motif_profiles(tables, new_axes())
    ids = [int(below.get_xlabel()) for below in ax.child_axes]
    for line, table in zip(ax.lines, tables.values(), strict=False):
        assert np.allclose(line.get_ydata(), table["profile"][ids], equal_nan=True)
    with pytest.raises(InputError, match="same motifs"):
        nt.plot.motif_profiles({3: table_of(1), 4: table_of(1, 4)}, new_axes())


@pytest.mark.slow
@pytest.mark.parametrize(
    "family",
    [Family(size=3, mutual=True), Family(False, 5), Family(edges=True), Family(False, edges=True)],
    ids=str,
)
def test_the_atlas_shows_every_orbit(family):
    ax = nt.plot.graphlet_atlas(family.directed, new_axes(), size=family.size, **family.keywords)
    numbers = {int(text.get_text()) for text in ax.texts if text.get_text().isdigit()}
    assert numbers == set(range(family.n_orbits))


def test_only_the_published_numbering_has_positions():
    G = nx.gnp_random_graph(12, 0.3, 1, directed=True)

    def marked(correlations, **kind):
        ax = nt.plot.orbit_correlations(correlations, new_axes(), **kind)
        return "core" in [label.get_text() for label in ax.get_yticklabels()]

    assert marked(nt.graphlet_correlations(G))
    assert marked(nt.graphlet_correlations(nx.Graph(G)))
    assert marked(nt.graphlet_correlations(nx.Graph(G)).iloc[5:, 5:], directed=False)
    assert not marked(nt.graphlet_correlations(G, mutual=True))
    assert not marked(nt.graphlet_correlations(G, size=3))
