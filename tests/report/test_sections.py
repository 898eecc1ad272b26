import pkgutil
from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import pandas as pd
import pytest

from nxtrade.network import Network
from nxtrade.report import overview, picture, sections
from nxtrade.report.data import ReportData
from nxtrade.report.sections import degrees, motifs, roles


def data_of(G, **facts):
    return ReportData(Network.from_graph(G).remembering(), **facts)


def firm(**tests):
    return overview.confirmed({name: SimpleNamespace(p=p) for name, p in tests.items()})


def test_every_section_is_in_the_table():
    modules = {each.name for each in pkgutil.iter_modules(sections.__path__)}
    assert modules == {row.name for row in sections.SECTIONS}


def test_a_first_screen_asks_more_of_a_test_the_more_it_looks_at():
    assert firm(degrees=0.02) == {"degrees"}
    assert firm(degrees=0.045) == set()
    assert firm(degrees=0.02, motifs=0.5, covariates=0.9) == set()
    assert firm(degrees=0.02, motifs=0.001, covariates=0.9) == {"degrees", "motifs"}


def test_a_finding_must_survive_the_choices_of_data():
    positions = pd.DataFrame({"broker": [90, 80, 51, 50], "role": "broker"}, [*"abcd"])
    table = pd.DataFrame({"reciprocity": [0.9, 0.7], "expected_reciprocity": 0.8})
    choices = SimpleNamespace(table=table, brokers=[[*"abcd"], [*"acd"]])
    assert roles.leading_brokers(positions) == ["a", "b"]  # c is too close to d
    assert roles.leading_brokers(positions, choices) == ["a"]
    assert degrees.keeps_its_sign(None)
    assert not degrees.keeps_its_sign(choices)


def test_the_roles_in_a_triangle_with_a_tail():
    G = nx.Graph(["ab", "bc", "ca", "cd"])
    G.add_node("e")
    found = roles.positions_in(Network.from_graph(G))["role"].dropna().to_dict()
    assert found == {"a": "core", "b": "core", "c": "broker", "d": "periphery"}


@pytest.mark.slow
def test_a_planted_motif_leads_and_makes_the_first_screen():
    G = nx.DiGraph(list(nx.powerlaw_cluster_graph(40, 2, 0.9, seed=1).edges))
    result = motifs.compute(data_of(G, samples=299))
    assert result.leading.index[0] == 38
    assert overview.confirmed({"motifs": result}) == {"motifs"}


def test_the_picture_of_a_large_network_hangs_together_and_has_the_focus():
    G = nx.barabasi_albert_graph(2000, 2, seed=0)
    found = picture.select(data_of(G))
    assert len(found.nodes) == picture.MOST_NODES
    assert nx.is_connected(G.subgraph(found.nodes.index))
    assert 1999 not in found.nodes.index
    assert {1999, *G[1999]} <= set(picture.select(data_of(G, focus=[1999])).nodes.index)


def test_a_larger_network_gets_fewer_samples_unless_the_user_says():
    small, large = (data_of(nx.path_graph(n)) for n in (100, 50_000))
    assert small.n_samples > large.n_samples >= 119
    assert replace(large, samples=1000).n_samples == 1000


def test_too_few_samples_are_never_taken_for_no_departure():
    G = nx.DiGraph(list(nx.powerlaw_cluster_graph(60, 2, 0.9, seed=1).edges))
    data = data_of(G, samples=20)
    found = motifs.compute(data)
    assert not found.conclusive
    assert not data.enough_samples
    assert found.leading.empty
    assert list(found.far_out.index) == [38]
