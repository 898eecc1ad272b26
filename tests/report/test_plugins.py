"""What is registered shows in the report by itself, and what fails does not lose the page."""

from contextlib import ExitStack
from pathlib import Path

import networkx as nx
import pytest

import nxtrade as nt
from nxtrade import registry
from nxtrade.errors import NxtradeWarning

EXAMPLE = Path(__file__).parents[2] / "docs/example-plugin"


@pytest.fixture
def register():
    with ExitStack() as stack:

        def register(methods, name, target, **facts):
            methods.register(name, **facts)(target)
            stack.callback(methods.unregister, name)

        yield register


def fail(*args, **keywords):
    raise ValueError("out of order")


class Failing:
    fit = observed = signature = compare = generate = fail


@pytest.mark.slow
def test_installed_plugins_show_up_and_a_broken_one_is_named(tmp_path, run_python):
    for name in "nxtrade_example", "absent":
        (info := tmp_path / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[nxtrade]\n{name} = {name}\n")
    script = f"""
        import sys
        sys.path.append({str(EXAMPLE)!r})
        import nxtrade as nt

        page = nt.report.build(year=[2019, 2020], samples=10, product="food")
        assert "export_share" in page.tables["statistics_summary"].index
        assert "random_targets" in page.tables["models"].index
        assert "degree_mover" in page.tables["changes"]
        assert "ring" in page.tables["generators"].index
        html = page.html()
        assert all(name in html for name in ["export_share", "degree_mover", ">ring<"])
        left_out, methods = page.sections[-2:]
        assert "No module named 'absent'" in left_out.blocks[0].items[0]
        assert "nxtrade_example 1.0" in methods.blocks[1].text
    """
    run_python(script)


@pytest.mark.slow
def test_plain_functions_of_nodes_and_of_the_network(register):
    register(registry.statistics, "core_number", nx.core_number)
    register(registry.statistics, "transitivity", nx.transitivity)
    G = nx.karate_club_graph()
    with nt.batches(n_jobs=1):
        tables = nt.report.build(G, samples=10).tables
    assert tables["significance"].observed["core_number"].to_dict() == nx.core_number(G)
    assert tables["whole_network"].observed["transitivity"].item() == nx.transitivity(G)


@pytest.mark.slow
def test_methods_that_fail_are_named_and_the_rest_stands(register):
    kinds = registry.statistics, registry.null_models, registry.distances, registry.generators
    for methods in kinds:
        register(methods, "failing", Failing)
    with pytest.warns(NxtradeWarning, match="'failing' was left out"):
        page = nt.report.build(year=[2019, 2020], samples=10, product="food")
    assert sorted(page.sections[-2].blocks[0].items) == sorted(
        f"The {methods.kind} 'failing' was left out. ValueError: out of order" for methods in kinds
    )
    for name in "statistics_summary", "models", "generators":
        assert len(page.tables[name]) >= 5
    assert "blend" in page.tables["changes"]


class Blocks:
    def fit(self, network, /, attribute):
        return registry.null_models["ubcm"].fit(network, blocks=attribute)


@pytest.mark.slow
def test_a_model_gets_the_option_that_it_needs(register):
    register(registry.null_models, "in_blocks", Blocks, directed=False, needs=("attribute",))
    G = nx.karate_club_graph()
    assert "models" not in nt.report.build(G, samples=10).tables
    ranking = nt.report.build(G, samples=10, given={"attribute": "club"}).tables["models"]
    assert ranking.aic["in_blocks"] == pytest.approx(nt.fit(G, blocks="club").aic)
