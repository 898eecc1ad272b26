import csv

import click
import pytest
from click.testing import CliRunner

from nxtrade import registry
from nxtrade.cli import main, options


def run(*args):
    return CliRunner().invoke(main, list(args))


def test_import_and_help_load_nothing_heavy(run_python):
    done = run_python("""
        import sys
        import nxtrade
        from nxtrade.cli import main

        for args in [[], *([name] for name in main.commands)]:
            main([*args, "--help"], standalone_mode=False)
        heavy = {"numba", "pandas", "sklearn", "numpy", "networkx", "matplotlib", "duckdb"}
        assert not heavy & set(sys.modules), heavy & set(sys.modules)
    """)
    assert all(name in done.stdout for name in main.commands)


def test_every_public_name_exists():
    import nxtrade as nt

    for package in nt, nt.io, nt.kit, nt.report, nt.studies, nt.plot, nt.testing:
        for name in getattr(package, "__all__", ()):
            assert getattr(package, name) is not None


@pytest.mark.slow
def test_the_first_run_says_that_it_compiles_and_the_second_compiles_nothing(run_python, tmp_path):
    (tmp_path / "edges.txt").write_text("a b\nb c\nc a\nc d\n")
    script = """
        from numba.core import event
        from nxtrade.cli import main

        with event.install_recorder("numba:compile") as compiled:
            main(["count", "edges.txt"], standalone_mode=False)
            main(["compare", "edges.txt", "--samples", "9"], standalone_mode=False)
        print("compiled", bool(compiled.buffer))
    """
    first, second = (run_python(script, NUMBA_CACHE_DIR="kernels") for _ in range(2))
    assert first.stderr.count("Compiling") == 1
    assert "compiled True" in first.stdout
    assert "Compiling" not in second.stderr
    assert "compiled False" in second.stdout


@pytest.mark.slow
def test_works_under_the_spawn_start_method(run_python):
    run_python("""
        import multiprocessing
        import networkx as nx, nxtrade as nt

        def study(seed):
            G = nx.gnm_random_graph(20, 60, seed, directed=True)
            return nt.compare(G, None, ["clustering_tot", nx.transitivity], samples=8, seed=seed)

        if __name__ == "__main__":
            multiprocessing.set_start_method("spawn")
            with multiprocessing.Pool(1) as pool:
                assert pool.apply(study, [1]).equals(study(1))
    """)


@pytest.mark.parametrize("args", [["cuont"], ["count", "missing.txt"], ["count", "--size", "x"]])
def test_a_mistake_is_one_line_and_status_2(args):
    result = run(*args)
    assert result.exit_code == 2
    assert len(result.stderr.splitlines()) == 1
    assert not result.stdout


def test_plugins_lists_every_method_as_csv():
    lines = run("plugins").stdout.splitlines()
    assert lines[0] == "kind,name,graphs,package,version,summary,error,options"
    assert len(lines) == 1 + sum(map(len, registry.ALL))
    assert not any(row["error"] for row in csv.DictReader(lines))
    assert "blocks" in next(line for line in lines if ",dbcm," in line)


@pytest.mark.parametrize("name", main.commands)
def test_options_are_distinct_and_every_command_guards_its_files(name):
    params = main.get_command(None, name).params
    flags = [flag for each in params for flag in (*each.opts, *each.secondary_opts)]
    assert len(set(flags)) == len(flags)
    assert len({each.name for each in params}) == len(params)
    assert {"--output", "--overwrite"} <= set(flags)
    without_methods = "plugins", "project", "reconstruct", "roles", "explain", "dependence"
    if name not in without_methods:
        assert "--option" in flags
    for each in params:
        if isinstance(each.type, click.Path) and each.name != "output":
            assert each.type is options.INPUT or each.help.startswith("Draw"), each.name
