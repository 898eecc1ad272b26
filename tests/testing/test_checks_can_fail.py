"""Deliberately broken plugins: each rule of each check catches its own."""

import random
import threading
from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import Phase, find, settings

import nxtrade as nt
from nxtrade import testing
from nxtrade.errors import InputError
from nxtrade.kit import Score


def broken(check, method, rule, **facts):
    with pytest.raises(testing.ContractError, match=rule) as raised:
        check(method, **facts)
    return str(raised.value)


def statistic(observed, **more):
    return SimpleNamespace(observed=observed, **more)


def degrees(network):
    return network.out_degrees


@pytest.mark.parametrize(
    ("method", "rule"),
    [
        (statistic(lambda network: np.zeros(3)), "one value for each"),
        (statistic(lambda network: np.where(degrees(network), 1, np.inf)), "NaN"),
        (statistic(lambda network: np.arange(network.n_nodes)), "order"),
        (statistic(lambda network: network.to_matrix(True).sum(axis=1)), "ignore weights"),
        (statistic(lambda n: np.random.default_rng().random(n.n_nodes)), "same values"),
        (statistic(lambda n: degrees(n) + 0 * random.random()), "global random state"),
        (statistic(degrees, expected=lambda pairs: pairs.in_sum()), "expected must equal"),
        (statistic(degrees, lock=threading.Lock()), "pickling"),
        (lambda G: {node: 1 / G.degree(node) for node in G}, "ZeroDivisionError"),
    ],
)
def test_statistic(method, rule):
    broken(testing.check_statistic, method, rule)


def test_a_weighted_statistic_must_read_weights():
    broken(testing.check_statistic, statistic(degrees), "read weights", weighted=True, examples=5)


def test_the_smallest_graph_is_shown():
    message = broken(testing.check_statistic, lambda G: 1 / (G.size() == 0), "fail", directed=True)
    assert "DiGraph with nodes [0, 1] and edges [(" in message
    assert message.count("(") == 1


def counter(change):
    return SimpleNamespace(count=lambda network, size: change(nt.kit.count_orbits(network, size)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "rule"),
    [
        (counter(lambda counts: counts[:, :4]), "table of nodes by orbits"),
        (counter(lambda counts: counts.astype(np.int32)), "int64"),
        (counter(lambda counts: counts.clip(max=3)), "enumeration"),
    ],
)
def test_counter(method, rule):
    broken(testing.check_graphlet_counter, method, rule)


def consuming(first, second):
    return abs(first.pop() - second.pop())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "rule"),
    [
        (lambda G, H: len(G) - len(H), "not negative"),
        (lambda G, H: np.nan, "finite"),
        (lambda G, H: 1, "zero"),
        (lambda G, H: max(len(G) - len(H), 0), "symmetric"),
        (lambda G, H: abs(G.degree(next(iter(G))) - H.degree(next(iter(H)))), "order"),
        (lambda G, H: len(set(G) ^ set(H)), "matches_nodes"),
        (lambda G, H: abs(G.size("weight") - H.size("weight")), "ignore weights"),
        (SimpleNamespace(signature=lambda n: [0, n.n_nodes], compare=consuming), "reused"),
        (SimpleNamespace(signature=id, compare=lambda a, b: 0, compare_all=np.ones_like), "matrix"),
    ],
)
def test_distance(method, rule):
    broken(testing.check_distance, method, rule)


def refusing(n, m, rng):
    raise InputError("never")


def with_loops(n, m, rng):
    return nt.Network(range(n), np.arange(n + 1), np.arange(n))


def gnm(n, m, rng):
    return nx.gnm_random_graph(n, m, rng, directed=True)


@pytest.mark.parametrize(
    ("method", "rule"),
    [
        (lambda n, m, rng: gnm(n, m // 2, rng), "exactly m"),
        (lambda n, m, rng: gnm(n + 1, m, rng), "all the nodes"),
        (lambda n, m, rng: gnm(n, m, np.random.default_rng()), "equal seeds"),
        (lambda n, m, rng: nx.empty_graph(n), "right kind"),
        (SimpleNamespace(generate=gnm), "must make a Network"),
        (SimpleNamespace(generate=with_loops), "without loops"),
        (refusing, "take some input"),
    ],
)
def test_generator(method, rule):
    broken(testing.check_generator, method, rule)


def dbcm_with(**changes):
    """dbcm with some methods replaced. Each replacement gets the true law first."""

    def fit(network):
        law = nt.fit(network).law
        methods = {name: getattr(law, name) for name in ("classes", "mean", "draw", "score")}
        changed = {name: (lambda *args, f=f: f(law, *args)) for name, f in changes.items()}
        return SimpleNamespace(**methods | changed)

    return SimpleNamespace(fit=fit)


def first_node_only(network):
    degrees = np.arange(network.n_nodes) == 0, (np.arange(network.n_nodes) == 1)
    return nt.fit(network, degrees=degrees).law


def reverse(network):
    return nt.Network.from_arcs(*network.arcs()[::-1], network.n_nodes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "rule", "facts"),
    [
        (dbcm_with(), "keep reciprocated_degree", {"keeps": ("reciprocated_degree",)}),
        (lambda G, rng: G.reverse(), "keep out_degree", {"keeps": ("out_degree",)}),
        (lambda G, rng: nx.create_empty_copy(G), "keep links", {"keeps": ("links",)}),
        (dbcm_with(), "PairLaw", {"sample_only": True}),
        (dbcm_with(), "draw weights", {"weighted": True}),
        (dbcm_with(mean=lambda law, of, rows: 2 * law.mean(of, rows)), "between 0 and 1", {}),
        (dbcm_with(mean=lambda law, of, rows: law.mean("arc", rows)), "'mutual'", {}),
        (dbcm_with(mean=lambda law, of, rows: law.mean(of, slice(None))), "just the rows", {}),
        (dbcm_with(draw=lambda law, rng: reverse(law.draw(rng))), "'arc'", {}),
        (dbcm_with(draw=lambda law, rng: replace(law.draw(rng), directed=False)), "kind", {}),
        (dbcm_with(classes=lambda law: law.classes() + 1), "without gaps", {}),
        (dbcm_with(score=lambda law: Score(np.nan, 0, 0)), "log-likelihood", {}),
        (dbcm_with(step=lambda law, network, rng: network), "step must change", {"examples": 3}),
        (SimpleNamespace(fit=first_node_only), "order of the nodes", {}),
    ],
)
def test_null_model(method, rule, facts):
    broken(testing.check_null_model, method, rule, directed=True, **facts)


def test_a_rule_that_is_broken_only_once_is_named(tmp_path):
    used = tmp_path / "used"  # a file, because the check pickles the method

    def at_first_wrong(n, m, rng):
        with used.open("a") as calls:
            calls.write("x")
        return gnm(n + (used.stat().st_size <= 3), m, rng)

    broken(testing.check_generator, at_first_wrong, "all the nodes")


@pytest.mark.parametrize(
    "trait",
    [
        lambda G: G.size() and nx.number_of_isolates(G),
        lambda G: G.size() and 0 < nx.overall_reciprocity(G) < 1,
        lambda G: nx.density(G) < 0.5 and max(dict(G.out_degree).values()) == len(G) - 1,
        lambda G: nx.density(G) == 1,
        lambda G: G.size() == 0,
        lambda G: len(set(map(type, G))) > 2,
    ],
)
def test_the_strategy_reaches_awkward_graphs(trait):
    quick = settings(max_examples=200, phases=[Phase.generate])
    assert trait(find(testing.graphs(directed=True, min_nodes=5), trait, settings=quick))
