import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit

import nxtrade as nt
from nxtrade.errors import InputError, LimitError, NxtradeWarning

N = 30
RNG = np.random.default_rng(1)
Z = RNG.normal(size=(N, N))
Z = Z + Z.T
LINKED = (RNG.random((N, N)) < expit(RNG.normal(size=N) / 2 - 0.7 * Z)) & ~np.eye(N, dtype=bool)
G = nx.DiGraph(LINKED)


def logistic_regression(columns, y):
    """Plain Newton steps on a design matrix: coefficients, standard errors and log-likelihood."""
    X, beta = sparse.csr_array(sparse.hstack([sparse.csr_array(each) for each in columns])), 0
    p = np.full(len(y), 0.5)
    for _ in range(30):
        covariance = np.linalg.pinv((X.T @ (X * (p * (1 - p))[:, None])).toarray(), hermitian=True)
        beta = beta + covariance @ (X.T @ (y - p))
        p = expit(X @ beta)
    return beta, np.sqrt(covariance.diagonal()), np.log(np.where(y, p, 1 - p)).sum()


@pytest.mark.slow
def test_the_gravity_data_equal_a_regression_with_exporter_and_importer_effects(shared):
    table = pd.read_csv(shared / "data/trade/gravity_2006.csv.gz", keep_default_na=False)
    table["log_distance"] = np.log(table.distance_km)
    table["near"] = table.distance_km < 1000
    trade = nx.from_pandas_edgelist(table, "exporter", "importer", "value", nx.DiGraph)
    pairs = table[["exporter", "importer", "log_distance", "near"]]
    ensemble = nt.fit(trade, covariates=pairs, unobserved="missing", weight="value")

    effects = [pd.get_dummies(table[end]).to_numpy(float) for end in ("exporter", "importer")]
    y = (table.value > 0).to_numpy()
    beta, _, full = logistic_regression([pairs.iloc[:, 2:].to_numpy(float), *effects], y)
    assert np.allclose(ensemble.coefficients.plain, beta[:2], rtol=1e-6)
    assert ensemble.log_likelihood == pytest.approx(full, abs=1e-4)
    gain = 2 * (full - logistic_regression(effects, y)[2] - 2)
    assert ensemble.aic_gain == pytest.approx(gain, abs=1e-3)
    assert ensemble.n_pairs == len(table)


def test_an_undirected_fit_counts_each_pair_once():
    i, j = np.triu_indices(N, 1)
    columns = Z[i, j, None], np.eye(N)[i] + np.eye(N)[j]
    beta, _, log_likelihood = logistic_regression(columns, LINKED[i, j])
    ensemble = nt.fit(nx.Graph(np.triu(LINKED)), covariates=Z)
    assert ensemble.coefficients.plain.item() == pytest.approx(beta[0])
    assert ensemble.log_likelihood == pytest.approx(log_likelihood)


@pytest.mark.parametrize("directed", [True, False])
def test_corrected_coefficients_equal_the_formulas_on_a_design_matrix(directed):
    i, j = np.nonzero(1 - np.eye(N)) if directed else np.triu_indices(N, 1)
    covariates = {"z": Z, "square": Z**2 + Z}
    z, y = np.column_stack([each[i, j] for each in covariates.values()]), LINKED[i, j]
    effects = np.hstack([np.eye(N)[i], np.eye(N)[j]]) if directed else np.eye(N)[i] + np.eye(N)[j]
    beta = logistic_regression([z, effects], y)[0]
    p = expit(np.hstack([z, effects]) @ beta)
    w = p * (1 - p)
    hat = effects @ np.linalg.pinv(effects.T @ (w[:, None] * effects)) @ effects.T * w
    rest, h = z - hat @ z, hat.diagonal()
    influence = rest @ np.linalg.inv(rest.T @ (w[:, None] * rest))
    scores = np.zeros((N, N, 2))
    scores[i, j] = influence * ((y - p) / np.sqrt(1 - h))[:, None]
    both = scores + scores.transpose(1, 0, 2)
    of_pairs = np.sum(both**2, axis=(0, 1)) / 2
    variance = np.maximum(of_pairs, np.sum(both.sum(axis=1) ** 2, axis=0) - of_pairs)

    table = nt.fit(G if directed else nx.Graph(np.triu(LINKED)), covariates=covariates).coefficients
    assert np.allclose(table.coefficient, beta[:2] + (h * (1 - 2 * p)) @ influence / 2)
    assert np.allclose(table.std_error, np.sqrt(variance))

    by_node = (np.eye(N)[i] + np.eye(N)[j]).T @ (w[:, None] * influence**2)
    student = stats.t(by_node.sum(axis=0) ** 2 / np.sum(by_node**2, axis=0) - 1)
    assert np.allclose(table.p, 2 * student.sf(table.z.abs()))
    assert np.allclose(table.high, table.coefficient + student.isf(0.025) * table.std_error)


@pytest.mark.slow
def test_distance_on_coffee(shared):
    flows = nt.read_flows(shared / "data/downloads/comtrade_express_2003_hs09.csv")
    coffee = nt.trade_network(flows, as_reported=True)
    distances = nt.io.read_covariates(shared / "data/trade/gravity_2006.csv.gz", coffee)
    row = nt.fit(coffee, covariates=distances, unobserved="missing").coefficients.iloc[0]
    found = row.coefficient, row.std_error, row.plain
    assert np.allclose(found, [-1.424, 0.106, -1.460], rtol=0, atol=0.0006)


def test_degrees_and_the_covariates_sum_are_kept_in_any_unit():
    ensemble, scaled = nt.fit(G, covariates=Z), nt.fit(G, covariates=1e9 * Z + 1e10)
    miss = ensemble.probabilities().to_numpy() - LINKED
    assert np.allclose([*miss.sum(axis=0), *miss.sum(axis=1), np.sum(miss * Z)], 0, atol=1e-8)
    assert np.allclose(scaled.probabilities(), ensemble.probabilities())
    assert np.allclose(scaled.coefficients.z, ensemble.coefficients.z)
    assert ensemble.aic_gain == pytest.approx(nt.fit(G).aic - ensemble.aic)


def test_every_form_of_a_covariate_gives_one_fit():
    frame = pd.DataFrame(Z).iloc[::-1, ::-1]
    pairs = frame.stack().rename_axis(["iso_o", "iso_d"]).rename("z")
    expected = nt.fit(G, covariates=Z).probabilities()
    for form in frame, pairs, pairs.reset_index(), pairs.to_dict(), {"z": Z}, sparse.csr_array(Z):
        assert np.allclose(nt.fit(G, covariates=form).probabilities(), expected)


def test_coordinates_give_the_log_of_the_great_circle_distance():
    rng = np.random.default_rng(2)
    places = pd.DataFrame({"lat": rng.uniform(-80, 80, N), "lon": rng.uniform(-180, 180, N)})
    lat, lon = np.radians(places.to_numpy().T)
    points = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    angles = np.arccos((points.T @ points).clip(-1, 1)) + np.eye(N)
    expected = nt.fit(G, covariates={"log_distance": np.log(angles)}).coefficients
    H = G.copy()
    nx.set_node_attributes(H, places.to_dict("index"))
    for ensemble in nt.fit(H, covariates="distance"), nt.fit(G, covariates=places):
        pd.testing.assert_frame_equal(ensemble.coefficients, expected)


@pytest.mark.parametrize("axes", ["xy", "XYZ"])
def test_positions_give_the_log_of_the_euclidean_distance(axes):
    points = np.random.default_rng(2).random((N, len(axes))) / 1000
    points[1] = points[0]
    apart = squareform(pdist(points))
    expected = {"log_distance": np.log(np.maximum(apart, np.unique(apart)[1]))}
    expected, places = (
        nt.fit(G, covariates=expected).coefficients,
        pd.DataFrame(points, columns=[*axes]),
    )
    by_axis, by_pos = G.copy(), G.copy()
    nx.set_node_attributes(by_axis, places.to_dict("index"))
    nx.set_node_attributes(by_pos, dict(enumerate(points)), "pos")
    for graph, given in (by_axis, "distance"), (by_pos, "distance"), (G, places):
        pd.testing.assert_frame_equal(nt.fit(graph, covariates=given).coefficients, expected)
    del by_pos.nodes[3]["pos"]
    with pytest.raises(InputError, match="coordinate for 1 of the nodes: 3"):
        nt.fit(by_pos, covariates="distance")


def test_a_pair_without_a_value_is_named_unless_it_is_unobserved():
    u, v = next(iter(G.edges))
    z = Z.copy()
    z[u, v] = np.nan
    with pytest.raises(InputError, match=rf"pair \({u}, {v}\) has no finite value"):
        nt.fit(G, covariates=z)
    ensemble = nt.fit(G, covariates=z, unobserved="missing")
    assert ensemble.unobserved_pairs() == [(u, v)]
    assert ensemble.probabilities().loc[u, v] == 0
    assert (u, v) not in nt.compare_links(G, ensemble).index
    degrees = nt.compare(G, ensemble, "out_degree")
    assert np.allclose(degrees.observed, degrees.expected)
    without = nx.restricted_view(G, [], [(u, v)])
    assert nt.fit(without, covariates=Z, unobserved=[(u, v)]).aic == pytest.approx(ensemble.aic)


@pytest.mark.slow
def test_statistics_samples_and_graphlets_follow_the_covariates():
    ensemble, rng = nt.fit(G, covariates=Z), np.random.default_rng(3)
    counts = np.array([nt.graphlet_degrees(ensemble.draw(rng), 3).sum() for _ in range(200)])
    expected = nt.expected_graphlet_degrees(ensemble, 3).sum()
    assert np.all(np.abs(counts.mean(axis=0) - expected) < 5 * counts.std(axis=0) / 200**0.5)
    # A symmetric covariate makes mutual pairs, which degrees alone do not expect.
    misses = [
        nt.compare(G, each, "reciprocity").diff(axis=1).iloc[0, 1] for each in (ensemble, None)
    ]
    assert abs(misses[0]) < abs(misses[1]) / 2


def test_a_coefficient_that_the_data_cannot_give_is_not_a_number():
    size = np.arange(N)
    with pytest.warns(NxtradeWarning, match="'size'"):
        table = nt.fit(G, covariates={"z": Z, "size": size[:, None] + size}).coefficients
    assert table.loc["size"].isna().all()
    assert np.allclose(table.loc["z"], nt.fit(G, covariates=Z).coefficients.iloc[0])
    with pytest.warns(NxtradeWarning, match="without fail"):
        assert nt.fit(G, covariates=LINKED).coefficients.coefficient.item() == np.inf


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"covariates": np.ones((3, 3))}, "each of 30 nodes"),
        ({"covariates": "distance"}, "lat and lon"),
        ({"covariates": {(0, 1): "far"}}, "must be numbers"),
        ({"covariates": {("x", "y"): 1}, "unobserved": "missing"}, "No pair has covariates"),
        ({"covariates": pd.DataFrame([[0, 1, 1], [0, 1, 2]], columns=[*"abz"])}, "several values"),
        ({"covariates": Z, "unobserved": [(0, "x")]}, "list of pairs"),
        ({"covariates": Z, "degrees": [1] * N}, "leave out degrees"),
    ],
)
def test_mistakes_are_named(given, message):
    with pytest.raises(InputError, match=message):
        nt.fit(G, **given)


def test_a_large_graph_is_refused_before_any_table_is_made():
    with pytest.raises(LimitError, match="5,000"):
        nt.fit(nt.Network.from_arcs([0], [1], 10**6), covariates="distance")
