"""The rules of reading hold for generated tables whose labels no list of words knows."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import AmbiguousError
from nxtrade.trade.loading import Loader

SEEDS = st.integers(0, 2**32)
pytestmark = pytest.mark.slow


def invented(rng, n):
    return [f"Zq{at}" + "".join(rng.choice(list("bdgklmnpr"), 4)) for at in range(n)]


def random_links(rng, nodes, density=1.0, most=10**5):
    """A weighted edge list that goes one way only, and has a link at every node."""
    pairs = [(a, b) for at, a in enumerate(nodes) for b in nodes[at + 1 :]]
    pairs = [pair for pair in pairs if pair[0] == nodes[0] or rng.random() < density]
    links = pd.DataFrame(pairs, columns=["source", "target"])
    return links.assign(weight=rng.integers(1, most, len(links)))


def saved(folder, table, index=False):
    table.to_csv(path := folder.getbasetemp() / "generated.csv", index=index)
    return path


def weights(G):
    return {(a, b): weight for a, b, weight in G.edges(data="weight")}


def weights_of(links):
    return links.groupby(["source", "target"])["weight"].sum().to_dict()


@given(SEEDS, st.sampled_from(["source", "target", "kind"]))
def test_a_total_in_any_column_of_an_edge_list_counts_once(tmp_path_factory, seed, column):
    rng = np.random.default_rng(seed)
    total, *labels = invented(rng, 12)
    links = pd.concat(random_links(rng, labels[:6]).assign(kind=kind) for kind in labels[6:])
    others = [name for name in ("source", "target", "kind") if name != column]
    sums = links.groupby(others, as_index=False)["weight"].sum().assign(**{column: total})
    both = pd.concat([links, sums]).sample(frac=1, random_state=rng)
    G = nt.read_graph(path := saved(tmp_path_factory, both))
    assert weights(G) == weights_of(links)
    assert any(total in note for note in G.graph["notes"])
    assert weights(nt.read_graph(path, drop=[])) == weights_of(both)


@given(SEEDS, st.sampled_from([[0], [1], [0, 1]]), st.booleans())
def test_the_totals_of_a_matrix_are_no_nodes(tmp_path_factory, seed, axes, square):
    rng = np.random.default_rng(seed)
    labels = invented(rng, 12)
    cells = rng.integers(1, 10**4, (5, 5)) * (1 - np.eye(5, dtype=int))
    matrix = pd.DataFrame(cells, labels[:5], labels[:5] if square else labels[5:10])
    for axis in axes:
        matrix = (matrix.T if axis else matrix).copy()
        matrix.insert(rng.integers(5), labels[10 + axis], matrix.sum(axis=1))
        matrix = matrix.T if axis else matrix
    G = nt.read_graph(saved(tmp_path_factory, matrix, index=True))
    assert (len(G), G.size("weight")) == (5 if square else 10, cells.sum())


@given(SEEDS)
def test_small_counts_that_add_up_by_accident_are_never_dropped(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    links = random_links(rng, invented(rng, 5), 0.6, most=4)
    try:
        G = nt.read_graph(path := saved(tmp_path_factory, links))
    except AmbiguousError:
        G = nt.read_graph(path, drop=[])
    assert weights(G) == weights_of(links)


@settings(max_examples=20)
@given(SEEDS, st.integers(2, 3), st.booleans())
def test_a_column_that_repeats_or_mirrors_the_pairs_asks(tmp_path_factory, seed, n, mirrored):
    rng = np.random.default_rng(seed)
    column, *labels = invented(rng, 10)
    parts = {label: random_links(rng, labels[3:]).assign(**{column: label}) for label in labels[:n]}
    if mirrored:
        parts[labels[0]] = parts[labels[0]].rename(columns={"source": "target", "target": "source"})
    path = saved(tmp_path_factory, whole := pd.concat(parts.values()))
    with pytest.raises(AmbiguousError, match=column) as asked:
        nt.read_graph(path)
    answers = [weights(nt.read_graph(path, **offer)) for offer in asked.value.readings.values()]
    assert answers == list(map(weights_of, [*parts.values(), whole]))


@given(SEEDS, st.booleans())
def test_other_repeats_merge_with_a_note_and_lose_no_value(tmp_path_factory, seed, directed):
    rng = np.random.default_rng(seed)
    column, *labels = invented(rng, 14)
    links = pd.concat(random_links(rng, labels[:6], 0.5) for _ in range(2))
    links[column] = np.resize(labels[6:], len(links))
    links.iloc[0, -1] = "once"
    G = nt.read_graph(saved(tmp_path_factory, links), directed=directed)
    assert any(note.startswith("Merged") and column in note for note in G.graph["notes"])
    for pair, rows in links.groupby(["source", "target"]):
        assert G.edges[pair][column].split("|") == sorted(set(rows[column]))


@settings(max_examples=12)
@given(SEEDS, st.booleans(), st.booleans())
def test_a_wide_unknown_table_asks_and_every_offer_leads_on(tmp_path_factory, seed, years, layers):
    rng = np.random.default_rng(seed)
    table = random_links(rng, invented(rng, 5))
    table = table.assign(size=rng.random(len(table)).round(4) + 0.1, flag=1)
    table.columns = invented(rng, 5)
    if layers:
        table = pd.concat(table.assign(Zlayer=label) for label in invented(rng, 2))
    if years:
        table = pd.concat(table.assign(year=year) for year in (2001, 2002))
    path = saved(tmp_path_factory, table)
    readers = nt.read_graph, lambda path, **offer: Loader.of(**offer).network(path).to_graph()
    for read in readers[: 1 if years else 2]:  # beside years, the loader takes links for flows
        options, questions = {}, []
        for _ in range(4):
            try:
                G = read(path, **options)
                break
            except AmbiguousError as asked:
                questions.append(str(asked))
                offers = [offer for offer in asked.readings.values() if isinstance(offer, dict)]
                options |= offers[rng.integers(len(offers))]
        assert len(questions) == len(set(questions)) == 1 + years + layers
        assert nx.is_isomorphic(G.to_undirected(), nx.complete_graph(5))
