import networkx as nx
import pytest
from sklearn.metrics import r2_score

import nxtrade as nt
from nxtrade import catalogue
from nxtrade.studies.null_study import against_degree
from nxtrade.studies.overview import nodes, patterns
from nxtrade.studies.overview.sensitivity import sensitivity
from nxtrade.studies.overview.subject import Subject


def test_explained_is_the_coefficient_of_determination():
    table = against_degree(nx.karate_club_graph())
    for name, explained in nodes.agreement(table)["explained"].items():
        rows = table.loc[name].dropna()
        assert explained == pytest.approx(r2_score(rows.observed, rows.expected))


def test_one_outlier_in_forty_is_trimmed():
    table = against_degree(nx.gnp_random_graph(40, 0.3, seed=1))
    table["observed"] = table["expected"]
    table.loc[("annd", 0), "observed"] += 100
    row = nodes.agreement(table).loc["annd"]
    assert row["explained"] < 0.1
    assert row["explained_trimmed"] == pytest.approx(1)


def test_nothing_is_explained_where_nothing_varies():
    assert nodes.agreement(against_degree(nx.cycle_graph(6)))["explained"].isna().all()


@pytest.mark.parametrize("model", ["dbcm", "rcm"])
def test_brokerage_is_the_count_at_broker_orbits(model):
    G = nx.gnp_random_graph(12, 0.25, seed=2, directed=True)
    subject = Subject(nt.Network.from_graph(G).remembering(), {}, samples=5)
    table = patterns.graphlets_and_brokers(subject).xs(model).xs("brokerage")
    assert list(table.index) == [node for node, k in nx.Graph(G).degree if k >= 3]
    counts = {
        "observed": nt.graphlet_degrees(G, counter="enumeration"),
        "expected": nt.expected_graphlet_degrees(nt.fit(G, model)),
    }
    for column, each in counts.items():
        wanted = each.loc[table.index, list(catalogue.BROKER)].sum(axis=1)
        assert table[column].tolist() == pytest.approx(wanted.tolist())


def test_expected_triads_of_a_large_network_are_sample_means(monkeypatch):
    subject = Subject(nt.generate("er", 20, 80, 0, as_network=True).remembering(), {}, samples=20)
    exact = patterns.whole_network(subject).xs("triads", level="statistic")
    monkeypatch.setattr(patterns, "_MOST_CLASSES_FOR_EXACT_TRIADS", 3)
    sampled = patterns.whole_network(subject).xs("triads", level="statistic")
    assert sampled.expected.tolist() == exact["mean"].tolist() != exact.expected.tolist()


def test_each_data_choice_is_that_of_trade_network():
    flows = nt.simulated_world().flows.query("year == 2005")
    table = sensitivity(flows)
    for label, choice in {
        "as in this report": {},
        "importers' reports alone": {"mirror": "importer"},
        "flows of at least 100,000,000": {"min_value": 1e8},
        "reporters alone": {"reporters_only": True},
    }.items():
        G = nt.trade_network(flows, **choice)
        found = table.loc[label, ["links", "reciprocity"]].tolist()
        assert found == pytest.approx([G.size(), nx.reciprocity(G)])
