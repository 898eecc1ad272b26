import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.studies import metabolism
from nxtrade.studies.metabolism import orthologous_functions, shuffled

GRAPHS = {
    name: nx.gnm_random_graph(200, 1200, seed=seed, directed=True) for seed, name in enumerate("AB")
}


def planted(G, flipped):
    """One term on the exporters, one on importers or exporters by species, and some noise."""
    surplus = pd.Series({node: G.out_degree(node) - G.in_degree(node) for node in G})
    rng = np.random.default_rng(flipped)
    terms = {
        "any": surplus.index,
        "kept": surplus.nlargest(40).index,
        "flipped": (-surplus if flipped else surplus).nlargest(30).index,
        **{f"noise {n}": rng.choice(200, 20, replace=False) for n in range(5)},
    }
    rows = [(node, term) for term, nodes in terms.items() for node in nodes]
    return pd.DataFrame(rows, columns=["node", "term"])


ANNOTATIONS = {name: planted(G, int(name == "B")) for name, G in GRAPHS.items()}


def study(annotations=ANNOTATIONS, **options):
    return orthologous_functions(
        GRAPHS, annotations, **{"size": 3, "seed": 0, "shuffles": 1000, **options}
    )


def test_only_a_term_with_the_same_wiring_in_both_is_orthologous():
    result = study()
    assert result.counts.to_numpy().tolist() == [[2, 1], [1, 2]]
    assert result.pairs["term"].tolist() == ["kept", "flipped"]
    assert result.orthologous["term"].tolist() == ["kept"]
    kept, flipped = result.pairs["orbits"]
    assert {0, 1} <= set(kept)  # the out-degree and the in-degree
    assert not {0, 1} & set(flipped)


@pytest.mark.parametrize("log", [False, True])
def test_predictions_and_profiles_are_those_of_the_association_matrix(log):
    result = study(shuffles=1, log=log)
    counts = nt.graphlet_degrees(GRAPHS["A"], size=3)
    counts = np.log1p(counts) if log else counts
    terms = pd.crosstab(ANNOTATIONS["A"]["node"], ANNOTATIONS["A"]["term"]).drop(columns="any")
    predicted = nt.cca(counts, terms).predict(counts)
    found = result.predictions.set_index(["species", "term"]).loc["A"]
    for term in terms:
        assert found.loc[term, "r"] == pytest.approx(predicted[term].corr(terms[term]))
        np.testing.assert_allclose(
            result.profiles.loc["A"].loc[term], counts.corrwith(predicted[term])
        )


def test_p_values_of_noise_are_uniform_and_nothing_passes():
    rng = np.random.default_rng(1)
    noise = pd.DataFrame({"node": rng.integers(200, size=3000), "term": np.arange(3000) % 200})
    result = study(noise, shuffles=199, robust=False)
    assert 0.02 < (result.predictions["p"] <= 0.05).mean() < 0.08
    assert result.predictions["p"].mean() == pytest.approx(0.5, abs=0.05)
    mixed = {name: shuffled(ANNOTATIONS[name], G, seed=0) for name, G in GRAPHS.items()}
    assert result.orthologous.empty
    assert study(mixed).orthologous.empty


def test_the_subunits_of_a_complex_count_once():
    graphs, subunits = {name: G.copy() for name, G in GRAPHS.items()}, range(200, 210)
    for G in graphs.values():
        G.add_edges_from((unit, other) for unit in subunits for other in range(30))
    terms = pd.DataFrame({"node": range(210), "term": ["other"] * 195 + ["complex"] * 15})
    plain, robust = (
        orthologous_functions(graphs, terms, size=3, robust=way, seed=0) for way in (False, True)
    )
    plain, robust = (each.predictions.query("term == 'complex'") for each in (plain, robust))
    assert (plain["nodes"].tolist(), robust["nodes"].tolist()) == ([15, 15], [6, 6])
    assert plain["p"].max() < 0.002 < robust["p"].min()


def test_equal_seeds_give_equal_results_on_any_number_of_cores():
    one, two = (study(shuffles=50, n_jobs=n_jobs).predictions for n_jobs in (1, 2))
    assert one.equals(two)
    assert not one.equals(study(shuffles=50, seed=1).predictions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"annotations": {"A": ANNOTATIONS["A"]}}, "no annotations for 'B'"),
        ({"annotations": ANNOTATIONS["A"].query("node < 60"), "size": 4}, "fit any term exactly"),
        ({"min_nodes": 150}, "Lower min_nodes"),
        ({"shuffles": 0}, "whole number"),
        ({"shuffles": 10**6}, "to 100,000"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        study(**options)


@pytest.mark.slow
def test_two_bacteria_share_functions_the_papers_way_and_their_shuffles_do_not(shared):
    folder = shared / "data/metabolic"
    numbers = metabolism.read_reactions(folder / "kgml/ec01100.xml.gz")
    ec2go = metabolism.read_annotations(folder / "ec2go.gz")
    networks, annotations = {}, {}
    for species in "eco", "bsu":
        reactions = metabolism.read_reactions(folder / f"kgml/{species}01100.xml.gz")
        networks[species] = metabolism.enzyme_network(reactions)
        annotations[species] = metabolism.annotate_by_reaction(reactions, numbers, ec2go)
    assert (
        len(
            orthologous_functions(
                networks, annotations, shuffles=1000, robust=False, seed=0
            ).orthologous
        )
        > 20
    )
    rng = np.random.default_rng(0)
    for _ in range(3):
        mixed = {name: shuffled(annotations[name], G, rng) for name, G in networks.items()}
        assert orthologous_functions(networks, mixed, shuffles=1000, seed=rng).orthologous.empty
