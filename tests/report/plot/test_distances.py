import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.errors import UnknownNameError
from nxtrade.studies import evaluation

PLACES = pd.Series({"a": 0, "$x^$": 10, "b": 1, "y": 11.5, "twin": 0})
MATRIX = pd.DataFrame(abs(np.subtract.outer(*[PLACES.to_numpy()] * 2)), PLACES.index, PLACES.index)
SMALL = evaluation.Benchmark(("er", "sf_gd"), [30], [0.1], 3)


@pytest.fixture
def ax():
    ax = Figure(layout="constrained").add_subplot()
    yield ax
    ax.figure.draw_without_rendering()


def texts(artists):
    return [each.get_text().replace("\\", "") for each in artists]


def test_the_heat_map_puts_close_networks_together_under_their_names(ax):
    names = texts(nt.plot.distance_heatmap(MATRIX, ax=ax).get_yticklabels())
    assert {"$x^$", "y"} in ({*names[:2]}, {*names[-2:]})
    assert np.array_equal(ax.images[0].get_array(), MATRIX.loc[names, names])


def test_the_embedding_names_points_where_there_is_room(ax):
    assert texts(nt.plot.distance_embedding(MATRIX, ax=ax).texts) == list(PLACES.index)
    assert "100%" in ax.get_xlabel()


def test_the_embedding_marks_classes(ax):
    labels = {"y": "far", "$x^$": "far", "a": "_near", "b": "_near", "twin": "_near"}
    nt.plot.distance_embedding(MATRIX, labels, ax=ax)
    assert texts(ax.get_legend().texts) == ["_near", "far"]
    assert [np.ptp(line.get_xdata()) for line in ax.lines] == pytest.approx([1, 1.5])


def test_precision_recall(ax):
    found = evaluation.run(SMALL, distances=["degree", "dgcd13"])
    nt.plot.precision_recall(found, "dgcd13", ax=ax)
    aupr = found.scores.loc["dgcd13", "aupr"]
    assert texts(ax.get_legend().texts) == [f"dgcd13 {aupr:.3f}", "chance 0.400"]
    assert ax.lines[0].get_ydata().mean() == pytest.approx(aupr, abs=0.01)
    with pytest.raises(UnknownNameError, match="computed distance"):
        nt.plot.precision_recall(found, "drgf", ax=ax)


def test_robustness_bands(ax):
    bands = evaluation.robustness(SMALL, distances="degree", levels=[0.5], kinds="deletion")
    nt.plot.robustness_bands(bands, "deletion", ax=ax)
    assert list(ax.lines[0].get_ydata()) == list(bands["mean"])
    assert {*ax.collections[0].get_paths()[0].vertices[:, 1]} == {*bands["min"], *bands["max"]}
    with pytest.raises(UnknownNameError, match="Choose from: deletion"):
        nt.plot.robustness_bands(bands, "noise", ax=ax)


def test_model_resemblance(ax):
    ranking = nt.resemblance(nt.generate("geo", 40, 120, seed=1), copies=2)
    nt.plot.model_resemblance(ranking, ax=ax)
    assert texts(ax.get_yticklabels()) == list(ranking.index)
    assert [bar.get_width() for bar in ax.patches] == list(ranking["spread"])
