"""Results as users get them: in every format, never over an input, and whole or with an error."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner

import nxtrade as nt
from nxtrade.cli import main

HANDLES = """source,target,weight
@ann,@bob,5
@bob,"#cy",7
"#cy",@ann,2
@ann,"#cy",9
"#cy",@bob,4
"""
WORDS = """source,target,weight,date
hello,world,3,2020-01-01
all,of,2,2020-01-02
sum,of,5,2020-02-02
of,hello,1,2020-03-01
"""
GRAPH_FILES = ["csv", "tsv", "xlsx", "parquet", "dta", "graphml", "gexf", "gml", "net"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("handles.csv").write_text(HANDLES)
    Path("words.csv").write_text(WORDS)


def run(line):
    return CliRunner().invoke(main, line.split())


def same(G, H):
    return G.is_directed() == H.is_directed() and (
        nx.to_dict_of_dicts(nt.Network.from_graph(G).to_graph())
        == nx.to_dict_of_dicts(nt.Network.from_graph(H).to_graph())
    )


@pytest.mark.slow
@pytest.mark.parametrize("suffix", GRAPH_FILES)
@pytest.mark.parametrize("directed", [True, False])
def test_a_backbone_reads_back_the_same(suffix, directed):
    kind = "--directed" if directed else "--undirected"
    done = run(f"links handles.csv {kind} --backbone --level 1 -o out.{suffix}")
    assert done.exit_code == 0, done.stderr
    original = nt.read_graph("handles.csv", directed=directed)
    assert set(original) == {"@ann", "@bob", "#cy"}
    assert same(nt.read_graph(f"out.{suffix}"), original)


def test_words_are_not_taken_for_trade():
    assert run("links words.csv --backbone --level 1 -o out.csv").exit_code == 0
    links = {("hello", "world"), ("all", "of"), ("sum", "of"), ("of", "hello")}
    assert set(nt.read_graph("out.csv").edges) == links


@pytest.mark.parametrize("suffix", GRAPH_FILES)
def test_a_generated_graph_keeps_its_isolated_nodes(suffix):
    assert run(f"generate er 12 4 -o out.{suffix}").exit_code == 0
    read = nx.relabel_nodes(nt.read_graph(f"out.{suffix}"), int)
    assert same(read, nt.generate("er", 12, 4, seed=0))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("compare handles.csv -o out.json", ".xlsx"),
        ("links handles.csv -o out.graphml", ".xlsx"),
        ("generate er 5 5 -o out.xls", ".graphml"),
        ("compare handles.csv -o words.csv/out.csv", "Cannot write"),
        ("compare handles.csv -o words.csv", "--overwrite"),
        ("compare handles.csv -o ./handles.csv --overwrite", "is an input"),
        ("compare handles.csv --covariates words.csv -o words.csv --overwrite", "is an input"),
        ("compare handles.csv --option table=words.csv -o words.csv --overwrite", "is an input"),
        ("distance handles.csv words.csv --heatmap a.png --embedding ./a.png", "of its own"),
        ("report handles.csv -o words.csv/out", "Cannot write"),
        ("compare handles.csv --option seed=1", "Use --seed"),
    ],
)
def test_a_bad_output_is_refused_before_anything_is_read(line, words):
    done = run(line)
    assert done.exit_code == 2
    [message] = done.stderr.splitlines()
    assert words in message
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "handles.csv": HANDLES,
        "words.csv": WORDS,
    }


@posix
@pytest.mark.slow
@pytest.mark.parametrize(
    ("unbuffered", "output"),
    [("1", ""), ("", ""), *(("", f"-o new/out.{each}") for each in ("csv", "xlsx", "parquet"))],
)
def test_a_full_disk_is_an_error(unbuffered, output):
    script = f"""if True:
        import resource
        from nxtrade.cli import main

        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        main("generate er 200 5000 {output}".split())
    """
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with Path("piped.csv").open("w") as piped:
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, stdout=piped, stderr=subprocess.PIPE, env=environment)
    assert done.returncode == 2
    [message] = done.stderr.splitlines()
    assert message.startswith(b"Error: ")
    assert len(list(Path().iterdir())) == 3


@posix
@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_reading_leaves_nothing_behind(number):
    Path("scratch").mkdir()
    Path("flows.csv").write_text("year,exporter,importer,value\n2002,CHL,PER,1\n")
    script = f"""if True:
        import os, signal, threading
        import nxtrade as nt
        from nxtrade.cli import main
        from nxtrade.io.text.database import connect
        from pathlib import Path
        from tempfile import TemporaryDirectory

        def read_for_ever(*_, **__):
            with TemporaryDirectory() as folder, connect(Path(folder)) as database:
                threading.Timer(0.3, os.kill, (os.getpid(), {int(number)})).start()
                database.execute("SELECT sum(hash(range)) FROM range(1_000_000_000_000)")

        signal.signal(signal.SIGINT, signal.default_int_handler)
        nt.read_flows = read_for_ever
        main(["compare", "flows.csv", "-o", "scratch/new/out.csv"])
    """
    environment = os.environ | {"TMPDIR": str(Path("scratch").absolute())}
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, capture_output=True, env=environment, timeout=60)
    assert (done.returncode, done.stderr.strip()) == (-number, b"Stopped.")
    assert not list(Path("scratch").iterdir())
