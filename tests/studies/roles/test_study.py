import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import nxtrade as nt
from nxtrade import catalogue
from nxtrade.canonical_correlation import moran_surrogates
from nxtrade.errors import GraphKindError, InputError, UnknownNameError
from nxtrade.studies.roles import prediction

G = nx.gnm_random_graph(80, 500, seed=0, directed=True)
NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["a", "b"])


@pytest.fixture(scope="module")
def world():
    flows, indicators = nt.simulated_world()
    return flows[flows["year"] > 2016], indicators


@pytest.fixture(scope="module")
def study(world):
    return nt.trade_roles(*world, fit_years=[2018, 2019, 2020], years_ahead=1, ridge=0)


def test_rows_are_the_countries_of_each_backbone(world, study):
    counts = nt.graphlet_degrees(nt.trade_network(world[0], 2019, share=0.9))
    np.testing.assert_array_equal(study.analysis.x.xs(2019, level="year").loc[counts.index], counts)
    assert study.analysis.y.equals(world[1].loc[study.analysis.y.index, study.analysis.y.columns])
    assert study.analysis.x.index.unique("year").tolist() == [2018, 2019, 2020]
    assert "Simulated data" in repr(study)


def test_scores_of_other_years_are_on_the_fitted_scale(world, study):
    counts = nt.graphlet_degrees(nt.trade_network(world[0], 2017, share=0.9))
    x, scores = study.analysis.x, study.scores.xs(2017, level="year")
    z = (counts - x.mean()) / x.std()
    weights = study.analysis.x_weights[0] * np.sign(study.analysis.y_loadings.at["gdp", 0])
    for name, factors, orbits in [
        ("brokerage", weights, catalogue.BROKER),
        ("export_brokerage", weights, (51, 59, 67, 75)),
        ("import_peripheral", study.orbit_loadings[0].abs(), (52, 60, 68, 76)),
    ]:
        np.testing.assert_allclose(scores[name], z[list(orbits)] @ factors[list(orbits)])
    assert scores["broker_count"].tolist() == counts[list(catalogue.BROKER)].sum(axis=1).tolist()


def test_position_matrices_are_the_graphlet_correlations(world, study):
    whole = nt.graphlet_correlations(nt.trade_network(world[0], 2020, share=0.9))
    part = study.position_matrices.loc[2020].loc["observed"]
    assert sorted(part.index) == list(range(49, 81))
    np.testing.assert_allclose(part, whole.loc[part.index, part.columns])


def test_the_order_of_rows_the_spelling_of_countries_and_the_cores_change_nothing(world, study):
    indicators = world[1].rename(index=str.upper, level="country").swaplevel()[::-1]
    with nt.batches(n_jobs=1):
        again = nt.trade_roles(
            world[0][::-1], indicators, fit_years=range(2018, 2030), years_ahead=1, ridge=0
        )
    for name in "variates", "prediction", "scores", "positions":
        pd.testing.assert_frame_equal(getattr(again, name), getattr(study, name))


def test_chosen_indicators_in_logarithms_with_gaps(world):
    indicators = world[1].assign(balance=lambda table: table.exports - table.imports)
    indicators = indicators.drop(gone := world[0]["exporter"].mode()[0])
    study = nt.trade_roles(world[0], indicators, ["balance", "gdp"], years_ahead=0, log=True)
    rows = indicators.loc[study.analysis.y.index]
    np.testing.assert_allclose(study.analysis.y, np.c_[rows["balance"], np.log(rows["gdp"])])
    assert study.target == "gdp"
    assert f"Countries with no such year: {gone}." in study.notes
    assert "Not always positive, so not in logarithms: balance." in study.notes


def test_the_marks_of_unknown_pairs_are_no_attribute(world):
    H = nt.trade_network(reported_by(world[0], 40)[0], 2020, reporters_only=False)
    nx.set_node_attributes(H, world[1].xs(2020, level="year")["gdp"].to_dict(), "gdp")
    assert nt.graph_roles(H).analysis.y.columns.tolist() == ["gdp"]


def test_a_state_does_not_meet_the_indicators_of_its_heir(world):
    flows, indicators = world
    hub = flows.groupby("exporter")["value"].sum().idxmax()
    flows = flows.assign(year=flows["year"] - 27)  # 1990 to 1993
    for end in "exporter", "importer":
        state = np.where(flows["year"] < 1992, "SUN", "RUS")
        flows[end] = flows[end].astype(object).mask(flows[end] == hub, state)
    indicators = indicators.rename({hub: "RUS"}).rename(lambda year: year - 27, level="year")
    study = nt.trade_roles(flows, indicators, "gdp", years_ahead=0)
    assert study.analysis.y.loc["RUS"].index.tolist() == [1992, 1993]
    assert study.scores.loc["SUN"].index.tolist() == [1990, 1991]


def reported_by(flows, count):
    chosen = flows.groupby("importer")["value"].sum().nlargest(count).index
    flows = flows.assign(
        **{
            f"{end}_reported": flows["value"].where(flows[end].isin(chosen))
            for end in flows.columns[1:3]
        }
    )
    return flows.dropna(subset=["exporter_reported", "importer_reported"], how="all"), set(chosen)


def test_a_few_reporters_are_not_taken_for_brokers(world):
    flows, reporters = reported_by(world[0], 15)
    study = nt.trade_roles(flows, world[1], years_ahead=0)
    assert set(study.scores.index.unique("country")) <= reporters
    with pytest.raises(InputError, match="only 3 reporters"):
        nt.trade_roles(reported_by(world[0], 3)[0], world[1])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"fit_years": 1990}, InputError, "No year to fit"),
        ({"years_ahead": -1}, InputError, "whole number"),
        ({"use": ["gdp"], "target": "capital"}, UnknownNameError, "in use"),
        ({"share": 90}, InputError, "at most 1"),
        ({"directed": False}, GraphKindError, "directed"),
    ],
)
def test_bad_choices(world, options, error, message):
    with pytest.raises(error, match=message):
        nt.trade_roles(*world, **options)


def test_direction_is_found_where_it_matters_and_nothing_in_noise():
    counts = nt.graphlet_degrees(G)
    study = nt.graph_roles(
        G, NOISE.assign(cycles=counts[9], same=1, rare=NOISE.index < 4), ridge=0.01
    )
    assert study.target == "cycles"
    assert study.prediction.loc[0, "beats_it"].to_dict() == {"a": False, "b": False, "cycles": True}
    assert (study.variates["p"] < 0.05).tolist() == [True, False, False]
    assert "Left out same, rare, with the same value in all but under 5 rows." in study.notes


def test_what_communities_share_is_not_taken_for_a_role():
    chances = np.diag(np.linspace(0.1, 0.6, 8)) + 0.003
    # networkx's block model draws differently in different versions.
    linked = np.random.default_rng(0).random((200, 200)) < np.kron(chances, np.ones((25, 25)))
    H = nx.from_numpy_array(linked, create_using=nx.DiGraph)
    y = pd.Series(np.repeat([1, -1, 0, 2, 0, -2, 2, -1], 25), name="creed")
    assert nt.cca(nt.graphlet_degrees(H), y, ridge=0.1).p_values[0] < 0.01
    study = nt.graph_roles(H, y)
    assert not study.variates.loc[0, "p"] < 0.05
    assert not study.prediction["beats_it"].any()


def test_a_graph_past_the_limit_is_described_and_not_tested(monkeypatch):
    monkeypatch.setattr(moran_surrogates, "MOST_NODES", 79)
    study = nt.graph_roles(G, nt.graphlet_degrees(G)[9], ridge=0.01)
    assert study.variates.loc[0, "held_out"] > 0.9
    assert study.variates["p"].isna().all()
    assert study.prediction["q"].isna().all()
    assert not study.prediction["beats_it"].any()


def test_the_degree_baseline_is_a_regression_without_the_node():
    x = np.array([[G.in_degree(node), G.out_degree(node)] for node in G])
    y = x[:, 0] + NOISE["a"]
    fits = (LinearRegression().fit(np.delete(x, node, 0), y.drop(node)) for node in G)
    predicted = [fit.predict(x[[node]])[0] for node, fit in enumerate(fits)]
    row = nt.graph_roles(G, y, ridge=1e-9).prediction.iloc[0]
    assert row["degrees"] == pytest.approx(np.corrcoef(predicted, y)[0, 1])
    assert not row["beats_it"]


@pytest.mark.slow
@pytest.mark.parametrize("label", [str, lambda n: (n, "x"), lambda n: n if n % 2 else f"n{n}"])
def test_any_labels_and_the_graphs_own_attributes(label):
    H = G.copy()
    nx.set_node_attributes(H, NOISE.to_dict("index"))
    H = nx.relabel_nodes(H, label)
    study = nt.graph_roles(H)
    assert study.scores.index.tolist() == list(H)
    pd.testing.assert_frame_equal(study.prediction, nt.graph_roles(G, NOISE[::-1]).prediction)


@pytest.mark.parametrize(
    ("graph", "attributes", "message"),
    [
        (G, None, "no attributes"),
        (G, NOISE.to_numpy(), "DataFrame"),
        (G, NOISE.rename(index=str), "Label both alike"),
        (G, NOISE.assign(b=NOISE.b[:5]), "scarcest is 'b'"),
        (G, pd.concat([NOISE, NOISE]), "two rows for 0"),
        (G, NOISE * 0, "same value"),
        (G.to_undirected(), NOISE, "directed"),
        (nx.empty_graph(80, nx.DiGraph), NOISE, "no links"),
        (nx.cycle_graph(80, nx.DiGraph), NOISE, "wired alike"),
    ],
)
def test_bad_graphs_and_tables(graph, attributes, message):
    with pytest.raises(InputError, match=message):
        nt.graph_roles(graph, attributes)


def test_noise_rarely_beats_the_baselines(monkeypatch):
    monkeypatch.setattr(prediction, "q_values", lambda p: p)  # judge each attribute on its own
    rng = np.random.default_rng(0)
    predictors = prediction.describe(nt.registry.generators["er"], nt.Network.from_graph(G), rng)[0]
    noise = pd.DataFrame(rng.normal(size=(80, 200)))
    assert prediction.predict_ahead(predictors, noise, 0, False, 0.1, 0)["beats_it"].mean() <= 0.05
