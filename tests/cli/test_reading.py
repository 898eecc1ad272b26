import click
import pytest
from click.testing import CliRunner

from nxtrade.cli import reading
from nxtrade.errors import InputError
from nxtrade.trade.collection import collect
from nxtrade.trade.loading import Loader


@pytest.fixture
def flows(tmp_path):
    rows = "2001,A,B,0901,1\n2002,A,B,0901,2\n2002,A,B,2701,4\n2002,B,C,2701,8\n"
    (tmp_path / "flows.csv").write_text("year,from,to,product,value\n" + rows)
    return tmp_path / "flows.csv"


def parse(*arguments):
    found = []
    command = click.command("any")(reading.options(lambda loader: found.append(loader)))
    done = CliRunner().invoke(command, arguments)
    return found[0] if found else done.stderr


def test_lists_ranges_and_columns():
    loader = parse("--year=1992-1994,2002", "--year=1980", "--columns=exporter=a, b,value=3")
    assert loader.options["year"] == [1980, 1992, 1993, 1994, 2002]
    assert loader.options["columns"] == {"exporter": "a, b", "value": "3"}
    assert "like 2002" in parse("--year=2002-1992")
    assert "exporter=from" in parse("--columns=a,b")


@pytest.mark.parametrize(
    ("options", "links"),
    [
        ([], [("A", "B", 6), ("B", "C", 8)]),
        (["--product=9"], [("A", "B", 2)]),
        (["--product=0901", "--digits=2"], [("A", "B", 2)]),
        (["--min-value=7"], [("B", "C", 8)]),
        (["--countries=A,B", "--undirected"], [("A", "B", 3)]),
        (["--share=0.5", "--unweighted"], [("B", "C", None)]),
    ],
)
def test_choices_reach_the_network(flows, options, links):
    network = parse("--year=2002", *options).network(flows)
    assert list(network.to_graph().edges(data="weight")) == links


def test_notes_are_of_one_year(flows, caplog):
    with caplog.at_level("INFO", "nxtrade"):
        Loader.of(min_value=1).each_year(flows)
    assert caplog.messages[2:] == ["In 2002: Left out 0 flows below 1."]


def test_a_network_for_each_file_and_year(flows, tmp_path):
    (graph := tmp_path / "votes.txt").write_text("1 2\n")
    assert list(collect(Loader.of(), [graph, flows]).networks) == ["votes", "2001", "2002"]
    with pytest.raises(InputError, match="one kind"):
        Loader.of().network([graph, flows])
