import textwrap

import networkx as nx
import numpy as np
import pytest

import nxtrade as nt
from nxtrade.errors import UnknownNameError

G = nx.gnp_random_graph(12, 0.3, seed=1, directed=True)


@pytest.fixture
def install(tmp_path):
    """Puts a plugin where a script that `run_python` starts will find it as installed."""

    def write(name, source):
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(source))
        (info := tmp_path / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[nxtrade]\n{name} = {name}\n")

    return write


def offering(entry, hook="nxtrade_statistics"):
    return f"from nxtrade.kit import *\n@hookimpl\ndef {hook}(): return [{entry}]"


@pytest.mark.slow
def test_broken_plugins_are_named_and_the_others_work(install, run_python):
    install("on_import", "raise RuntimeError('no luck')")
    install("in_hook", offering("1 / 0"))
    install("misspelt", offering("", hook="nxtrade_statistic"))
    install("on_use", offering("Entry('absent', 'nowhere:nothing')"))
    install("good", offering("Entry('order', len)"))
    done = run_python("""
        import networkx as nx, nxtrade as nt
        G = nx.path_graph(3)
        assert nt.statistic(G, "order") == {"order": 3}
        assert "annd" in nt.compare(G).index
        print(nt.plugins().query("error != ''")[["name", "error"]].to_csv())
    """)
    for name in "on_import", "in_hook", "misspelt", "absent":
        assert name in done.stderr
        assert name in done.stdout
    assert "no luck" in done.stdout


def test_a_contested_name_is_an_error_only_when_asked_for(install, run_python):
    install("rival", offering("Entry('order', len)"))
    install("other", offering("Entry('order', len)"))
    run_python("""
        import networkx as nx, pytest, nxtrade as nt
        assert nt.statistic(nx.path_graph(2), "degree") == {0: 1, 1: 1}
        with pytest.raises(nt.errors.PluginError, match="(?=.*rival)(?=.*other)"):
            nt.statistic(nx.path_graph(2), "order")
    """)


def test_registries_are_mappings():
    assert "dbcm" in nt.registry.null_models
    assert nt.registry.null_models.get("nothing") is None
    with pytest.raises(UnknownNameError, match="Did you mean dbcm"):
        nt.registry.null_models["DBCM"]


def test_every_built_in_gives_way_and_stays_the_default():
    models, statistics = nt.registry.null_models, nt.registry.statistics
    before = nt.fit(G).log_likelihood
    models.register("dbcm")(lambda G, rng: G)
    statistics.register("out_degree")(len)
    statistics.register("reciprocity")(len)
    try:
        assert nt.fit(G, "dbcm").sample_only
        assert nt.statistic(G, "reciprocity") == {"reciprocity": len(G)}
        default = nt.fit(G)
        assert (default.model, default.log_likelihood) == ("nxtrade.dbcm", before)
        assert "nxtrade.out_degree" in default.entry.keeps
        [value] = nt.statistic(G, nt.registry.defaults.RECIPROCITY).values()
        assert value == pytest.approx(nx.reciprocity(G))
    finally:
        models.unregister("dbcm")
        statistics.unregister("out_degree")
        statistics.unregister("reciprocity")
    assert nt.fit(G).model == "dbcm"


def test_a_registered_function_joins_the_defaults_and_can_be_replaced():
    for factor in 1, 2:

        @nt.registry.statistics.register(directed=True)
        def scaled(graph, factor=factor):
            """A multiple of the out-degree."""
            return {node: factor * degree for node, degree in graph.out_degree}

    try:
        with pytest.warns(nt.errors.NxtradeWarning, match="scaled"):
            observed = nt.compare(G).observed
        assert np.array_equal(observed["scaled"], 2 * observed["out_degree"])
        assert nt.registry.statistics.entry("scaled").summary == "A multiple of the out-degree."
    finally:
        nt.registry.statistics.unregister("scaled")
    assert "scaled" not in nt.registry.statistics


@pytest.mark.slow
def test_notebook_functions_of_every_kind_work_in_other_processes(run_python):
    run_python("""
        import joblib, networkx as nx, nxtrade as nt
        from nxtrade import registry

        @registry.statistics.register
        def pagerank(G):
            return nx.pagerank(G)

        @registry.null_models.register
        def relabelled(G, rng):
            return nx.relabel_nodes(G, dict(zip(G, rng.permutation(list(G)).tolist())))

        @registry.distances.register
        def size_gap(G, H):
            return abs(G.size() - H.size())

        @registry.generators.register
        def gnm(n, m, rng):
            return nx.gnm_random_graph(n, m, rng, directed=True)

        @registry.graphlet_counters.register
        def borrowed(G, size):
            return nt.graphlet_degrees(G, size)

        graphs = [nt.generate("gnm", 10, m, seed=1) for m in (20, 25, 35)]
        G = graphs[0]
        assert nt.graphlet_degrees(G, counter="borrowed").equals(nt.graphlet_degrees(G))
        assert nt.fit(G, "relabelled").sample_only
        serial = nt.compare(G, "relabelled", "pagerank", samples=10, seed=1, n_jobs=1)
        with joblib.parallel_config("loky"):
            parallel = nt.compare(G, "relabelled", "pagerank", samples=10, seed=1, n_jobs=2)
            assert parallel.equals(serial)
            assert nt.distance_matrix(graphs, "size_gap", n_jobs=2).iloc[0].tolist() == [0, 5, 15]
    """)
