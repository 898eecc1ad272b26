import pickle

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import nxtrade as nt
from nxtrade.errors import GraphKindError, UnsupportedError

LABELS = ["er", "geo", "sfba_sink"] * 4
GRAPHS = [nt.generate(model, 60 + 5 * at, 300, seed=at) for at, model in enumerate(LABELS)]


def test_a_pipeline_classifies_networks():
    pipeline = make_pipeline(nt.GraphFeatures(), LogisticRegression())
    search = GridSearchCV(pipeline, {"graphfeatures__distances": ["dgcd13", "profile"]}, cv=2)
    assert search.fit(GRAPHS, LABELS).best_score_ == 1
    assert search.predict([nt.generate("geo", 200, 900, seed=0)]).tolist() == ["geo"]


def test_rows_are_the_signatures_under_their_names():
    features = nt.GraphFeatures(["gcd4", "dgcd13"]).set_output(transform="pandas")
    table = features.fit_transform(GRAPHS[:2])
    assert table.shape == (2, 6 + 78)
    correlations = nt.graphlet_correlations(GRAPHS[1])
    assert table.loc[1, "dgcd13_orbits_2_9"] == pytest.approx(correlations.loc[2, 9])
    rows = table.filter(like="dgcd13").to_numpy()
    assert np.linalg.norm(rows[0] - rows[1]) == pytest.approx(nt.distance(*GRAPHS[:2], "dgcd13"))


def test_a_row_depends_on_its_graph_alone():
    fitted = clone(nt.GraphFeatures("profile", n_jobs=2)).fit(GRAPHS[5:])
    copy = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(copy.transform({"one": GRAPHS[2]})[0], fitted.transform(GRAPHS)[2])


def test_the_default_is_fixed_by_fit():
    assert nt.GraphFeatures().fit([nx.path_graph(4)]).distances_ == ["gcd11"]
    with pytest.raises(GraphKindError):
        nt.GraphFeatures().fit(GRAPHS).transform([nx.path_graph(4)])
    with pytest.raises(NotFittedError):
        nt.GraphFeatures().transform(GRAPHS)


@pytest.mark.parametrize("name", ["spectral", "dgdda", "jaccard"])
def test_a_signature_without_fixed_length_is_refused(name):
    with pytest.raises(UnsupportedError, match="These have: blend, profile, dgcd13"):
        nt.GraphFeatures(name).fit(GRAPHS)
