import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, fisher_exact

from nxtrade.errors import InputError, NxtradeWarning
from nxtrade.studies import metabolism


def test_each_branch_is_fishers_test_over_its_own_annotated_nodes():
    rng = np.random.default_rng(0)
    clusters = pd.Series(rng.integers(5, size=60))
    annotations = pd.DataFrame(
        {"node": rng.integers(70, size=90), "term": rng.integers(8, size=90)}
    )
    annotations["branch"] = annotations["term"] % 2
    found = metabolism.enrichment(clusters, annotations, robust=False)
    tests = found.tests.set_index(["cluster", "term"])
    expected = {}
    for _, rows in annotations[annotations["node"] < 60].groupby("branch"):
        annotated, p = set(rows["node"]), {}
        for cluster in set(clusters[list(annotated)]):
            inside = annotated & set(clusters.index[clusters == cluster])
            for term, nodes in rows.groupby("term")["node"].agg(set).items():
                counts = [[len(s & nodes), len(s - nodes)] for s in (inside, annotated - inside)]
                p[cluster, term] = fisher_exact(counts, "greater").pvalue
        q = false_discovery_control(list(p.values()))
        expected |= {key: (p[key], value) for key, value in zip(p, q, strict=True)}
    assert len(tests) > 20
    np.testing.assert_allclose(tests[["p", "q"]], [expected[key] for key in tests.index])
    assert all(p == pytest.approx(1) for key, (p, _) in expected.items() if key not in tests.index)


def test_labels_of_any_kind_and_clusters_without_annotations():
    clusters = {(0, node): "x" for node in range(6)} | dict.fromkeys(range(6), "y") | {"z": "bare"}
    annotations = pd.DataFrame({"node": list(clusters)[:12], "term": [*"aaaaaabbbbcd"]})
    with pytest.warns(NxtradeWarning, match="graph="):
        untested = metabolism.enrichment(clusters, annotations)
    assert untested.tests[["p", "q"]].isna().all(axis=None)
    assert untested.enriched.empty
    assert untested.tests.loc[0, "ratio"] == 2
    result = metabolism.enrichment(clusters, annotations, robust=False)
    assert result.clusters.to_dict("index") == {
        "bare": {"size": 1, "terms": []},
        "x": {"size": 6, "terms": ["a"]},
        "y": {"size": 6, "terms": []},
    }
    loose = metabolism.enrichment(clusters, annotations, corrected=False, robust=False)
    assert loose.enriched["term"].tolist() == ["a", "b"]


def test_names_that_do_not_match_are_shown():
    annotations = pd.DataFrame({"node": ["CDC19"], "term": ["t"]})
    with pytest.raises(InputError, match=r"\['YAL038W'\].*\['CDC19'\]"):
        metabolism.enrichment({"YAL038W": 1}, annotations, robust=False)
    with pytest.raises(InputError, match="'CDC19' is no node"):
        metabolism.enrichment({"CDC19": 1}, annotations, graph=nx.DiGraph(["ab"]))


@pytest.mark.parametrize("linked", [False, True])
def test_the_subunits_of_a_complex_count_once(linked):
    G = nx.relabel_nodes(nx.gnm_random_graph(60, 200, seed=0, directed=True), lambda n: (n, "x"))
    others, subunits = list(G), list(range(12))
    G.add_edges_from((unit, other) for unit in subunits for other in others[:20])
    if linked:
        G.add_edges_from(nx.complete_graph(subunits, nx.DiGraph).edges)
    terms = dict.fromkeys(others, "other") | dict.fromkeys(subunits, "polymerase")
    annotations = pd.DataFrame(terms.items(), columns=["node", "term"])
    clusters = metabolism.cluster_nodes(G).clusters(4)
    plain = metabolism.enrichment(clusters, annotations, robust=False)
    assert "polymerase" in plain.enriched["term"].tolist()
    result = metabolism.enrichment(clusters, annotations)
    assert result.enriched.empty
    assert result.tests.set_index("term").loc["polymerase", "observed"] == 1
    again = metabolism.enrichment(clusters.to_dict(), annotations, graph=G)
    pd.testing.assert_frame_equal(again.tests, result.tests)


@pytest.mark.slow
def test_yeast_is_enriched_the_papers_way_and_its_shuffles_are_not(shared):
    folder = shared / "data/metabolic"
    G = metabolism.enzyme_network(metabolism.read_reactions(folder / "kgml/sce01100.xml.gz"))
    annotations = metabolism.read_annotations(folder / "sgd_go_slim_mapping.tab.gz")
    clusters = metabolism.cluster_nodes(G).clusters()
    controls = [metabolism.shuffled(annotations, G, seed) for seed in range(20)]
    real, *chance = (
        len(metabolism.enrichment(clusters, each, robust=False).enriched)
        for each in (annotations, *controls)
    )
    assert np.mean(chance) < 0.5
    assert real > 5 * max(1, *chance)
