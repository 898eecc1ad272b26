"""Plugins as an author would write them from the manual, tried wherever their kind is taken."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import xlogy

import nxtrade as nt
from nxtrade import testing
from nxtrade.cli import main
from nxtrade.errors import GraphKindError, InputError
from nxtrade.kit import Network, Score, per_node
from nxtrade.studies import evaluation, null_study

pytestmark = pytest.mark.filterwarnings("ignore:.* samples are too few")

KARATE, WOMEN = nx.karate_club_graph(), nx.davis_southern_women_graph()
models, statistics, distances = (
    nt.registry.null_models,
    nt.registry.statistics,
    nt.registry.distances,
)


@pytest.fixture
def register():
    registered = []

    def add(methods, name, target, **facts):
        methods.register(name, **facts)(target)
        registered.append((methods, name))

    yield add
    for methods, name in registered:
        methods.unregister(name)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_graphml(KARATE, "karate.graphml")
    nx.write_graphml(nx.path_graph(4), "path.graphml")

    def run(line):
        done = CliRunner().invoke(main, line.split())
        assert done.exit_code == 0, done.stderr
        return pd.read_csv(io.StringIO(done.stdout))

    return run


class Densities:
    """A `PairLaw` of undirected graphs with one density for each pair of blocks."""

    def __init__(self, network, blocks):
        self.groups = network.pair_groups.split(blocks)
        member = np.eye(len(self.groups.open))[self.groups.of]
        self.pairs = np.outer(*[self.groups.sizes] * 2) - np.diag(self.groups.sizes)
        self.links = member.T @ network.to_matrix() @ member
        self.p = self.links / np.maximum(self.pairs, 1)

    def classes(self):
        return self.groups.of

    def mean(self, of, rows, /):
        return self.p[rows]

    def score(self):
        both_ways = xlogy(self.links, self.p) + xlogy(self.pairs - self.links, 1 - self.p)
        return Score(both_ways.sum() / 2, int(np.triu(self.groups.open).sum()), 0)

    def draw(self, rng, /):
        p = self.p[np.ix_(self.groups.of, self.groups.of)]
        return Network.from_arcs(
            *np.triu(rng.random(p.shape) < p, 1).nonzero(), len(p), None, False
        )


class OfSides:
    def fit(self, network, /):
        return Densities(network, network.sides)


class OfBlocks:
    def fit(self, network, /, attribute):
        values = per_node(network, attribute, "attribute", labels=True)
        return Densities(network, np.unique(values, return_inverse=True)[1])


class Reach:
    def observed(self, network, /, power=1):
        return network.out_degrees.astype(float) ** power


class Sizes:
    features = ("nodes",)

    def signature(self, network, /, power=1):
        return np.array([float(network.n_nodes) ** power])

    def compare(self, first, second, /):
        return abs(first - second).item()


@pytest.mark.parametrize("facts", [{}, {"accepts": lambda network: network.two_mode}])
def test_a_model_of_two_modes_is_passed_over_elsewhere(register, facts):
    register(models, "sides", OfSides, directed=False, **facts)
    assert "sides" not in nt.rank_models(KARATE).index
    assert "sides" in nt.rank_models(WOMEN).index
    with pytest.raises(GraphKindError):
        nt.rank_models(KARATE, ["sides", "ubcm"])
    testing.check_null_model("sides", examples=3)
    testing.check_null_model("sides", examples=3, graphs=testing.graphs(two_mode=True))


@pytest.fixture
def block_model(register):
    facts = {"directed": False, "options": {"attribute": str}, "needs": ("attribute",)}
    register(models, "clubs", OfBlocks, **facts)


@pytest.mark.parametrize(
    "call",
    [
        nt.fit,
        nt.compare,
        nt.compare_links,
        nt.significant_backbone,
        nt.rank_models,
        null_study.against_degree,
        lambda G, **given: null_study.of_graph(G, samples=39, **given),
        lambda G, **given: nt.motifs(G, samples=9, **given),
    ],
)
def test_a_models_option_arrives_from_every_function(block_model, call):
    model = {"models" if call is nt.rank_models else "model": "clubs"}
    call(KARATE, **model, attribute="club")
    with pytest.raises(InputError, match="needs attribute="):
        call(KARATE, **model)
    with pytest.raises(nt.errors.NxtradeError, match="clbu"):
        call(KARATE, **model, attribute="clbu")


def test_a_model_is_ranked_once_its_option_is_given(block_model, command):
    assert "clubs" not in nt.rank_models(KARATE).index
    aic = nt.fit(KARATE, "clubs", attribute="club").aic
    assert nt.rank_models(KARATE, attribute="club").loc["clubs", "aic"] == aic
    table = command("models karate.graphml --option attribute=club").set_index("model")
    assert table.loc["clubs", "aic"] == pytest.approx(aic)


@pytest.mark.parametrize("name", ["compare", "links", "motifs --samples 9"])
def test_a_models_option_arrives_from_every_command(block_model, command, name):
    assert len(command(f"{name} karate.graphml --model clubs --option attribute=club"))


def test_a_model_may_call_its_option_blocks(register, command):
    class Named:
        def fit(self, network, /, blocks):
            return OfBlocks().fit(network, blocks)

    register(models, "clubs", Named, directed=False, options={"blocks": str})
    assert "clubs" not in nt.rank_models(KARATE).index
    assert "clubs" in nt.rank_models(KARATE, blocks="club").index
    assert "clubs" in command("models karate.graphml --option blocks=club")["model"].tolist()


def test_a_model_that_takes_any_keyword_gets_those_that_it_declares(register):
    class Loose:
        def fit(self, network, /, **given):
            return OfBlocks().fit(network, given["attribute"])

    register(models, "clubs", Loose, directed=False, needs=("attribute",))
    assert "clubs" in nt.rank_models(KARATE, attribute="club").index


def test_a_statistics_option_arrives(register, command):
    register(statistics, "reach", Reach, options={"power": int})
    assert nt.statistic(KARATE, "reach", power=2)[0] == 256
    for chosen in "reach", None:
        table = nt.compare(KARATE, None, chosen, 9, power=2)
        assert table.loc[("reach", 0), "observed"] == 256
        table = null_study.against_degree(KARATE, None, chosen, power=2)
        assert table.loc[("reach", 0), "observed"] == 256
    table = command("compare karate.graphml --statistic reach --samples 9 --option power=2")
    assert table["observed"][0] == 256
    testing.check_statistic("reach", given=lambda network: {"power": 2}, examples=3)


def test_a_distances_option_arrives(register, command):
    register(distances, "sizes", Sizes, options={"power": int})
    graphs, labels = [nx.path_graph(n) for n in (2, 3, 5, 6)], list("aabb")
    assert nt.distance(*graphs[:2], "sizes", power=2) == 5
    assert nt.distance_matrix(graphs, "sizes", power=2).loc[0, 1] == 5
    assert nt.GraphFeatures("sizes", options={"power": 2}).fit_transform(graphs)[1, 0] == 9
    for call in nt.compare_groups, evaluation.evaluate:
        first, second = (call(graphs, labels, "sizes", seed=0, power=power) for power in (1, 6))
        assert not first.equals(second)
    table = command("distance karate.graphml path.graphml --distance sizes --option power=2")
    assert table.iloc[0, -1] == 34**2 - 4**2


def test_a_distance_that_needs_an_option_can_be_checked():
    def gap(G, H, power):
        return abs(len(G) ** power - len(H) ** power)

    testing.check_distance(gap, needs=("power",), given=lambda network: {"power": 2}, examples=3)
    assert nt.distance(nx.path_graph(2), nx.path_graph(3), gap, power=2) == 5


def test_plain_functions_stand_for_a_model_and_a_distance():
    def relabelled(G, rng):
        return nx.relabel_nodes(G, dict(zip(G, rng.permutation(list(G)).tolist(), strict=True)))

    table = nt.compare(KARATE, relabelled, "degree", 200, seed=0)
    assert table["mean"].to_numpy() == pytest.approx(2 * 78 / 34, abs=1.2)
    assert nt.distance(KARATE, WOMEN, lambda G, H: abs(len(G) - len(H))) == 2


def test_taking_a_built_in_name_changes_no_default(register):
    arcs = [nx.gnp_random_graph(9, 0.4, seed, directed=True) for seed in (1, 2)]
    totals = pd.Series({"a": 3.0, "b": 4.0, "c": 5.0, "d": 4.0})

    def defaults():
        ensembles = nt.fit(WOMEN), nt.reconstruct(totals, totals, 10)
        weights = nt.compare(KARATE, None, "anns")["expected"].sum()
        return [each.probabilities().iloc[0, -1] for each in ensembles], weights, nt.distance(*arcs)

    before = defaults()
    for name in "bicm", "gravity", "lognormal":
        register(models, name, lambda G, rng: G)
    register(distances, "blend", Sizes)
    register(statistics, "transitivity", len)
    assert defaults() == before
    assert nt.fit(WOMEN, "bicm").sample_only
    assert nt.statistic(KARATE, "transitivity") == {"transitivity": 34}
    (built_in,) = nt.statistic(KARATE, "nxtrade.transitivity").values()
    assert built_in == pytest.approx(nx.transitivity(KARATE))
