"""Edge lists and matrices in delimited text: what is just read, and what is asked."""

import csv
import io
import zipfile
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io.graphs import delimited
from nxtrade.io.text.sources import Sheet

RING = "0>1 1>2 2>3 3>0"
READ = {
    "a b": "a>b",
    "a b\nc d": "a>b c>d",
    "u v\nv w": "u>v v>w",
    "1 2\n2 1": "1>2 2>1",
    "1 2 3\n2 3 1\n3 1 2": "1>2:3 2>3:1 3>1:2",
    "1 2\n2 3 5\n3 1 2": "1>2 2>3:5 3>1:2",
    "a b\nb c 5\nc a 2": "a>b b>c:5 c>a:2",
    "ann 1 5\nbob 2 3\ncy 1 4": "ann>1:5 bob>2:3 cy>1:4",
    "  1 \t 2\n\n 2   3 # why\n#3 4\n": "1>2 2>3",
    "#my friends\nann bob\nbob cy": "ann>bob bob>cy",
    "YAL1 YBR2\nYCL3 YDR4\nYCL3 YER5": "YAL1>YBR2 YCL3>YDR4 YCL3>YER5",
    "#source,target\nann,bob": "ann>bob",
    "# u v time\n1 2 7\n2 3 9": "1>2 2>3",
    "# my nice network\n1 2 7": "1>2:7",
    "sep=;\na;b\nb;c": "a>b b>c",
    'a,5" disk\n5" disk,"b, c"': '5" disk>b, c a>5" disk',
    '# a "quote\na b\n# another " one\nb c': "a>b b>c",
    "from,to\na,b\nfrom,to\nb,c": "a>b b>c",
    "from,to\nfrom,to\nto,be": "from>to to>be",
    "from,to,source\na,b,web": "a>b",
    "Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,2": "a-b:2",
    "source,target,type\na,b,friend": "a>b",
    "protein1 protein2 combined_score\np q 900": "p>q",
    "node1,relation,node2\na,likes,b": "a>b",
    "time,who,whom\n5,1,2\n6,2,3": "1>2 2>3",
    "user,item,count\nann,7,2\nbob,8,3": "ann>7:2 bob>8:3",
    ",a,b\n0,5,6\n1,6,7": "5>6 6>7",
    "year,from,to\n2001,a,b\n2002,b,c": "a>b b>c",
    "# Undirected\na b 2\nb a 2": "a-b:2",
    "# Nodes: 3 Edges: 2\n1 2\n2 3": "1>2 2>3",
    "a b\nc d\nd e": "a>b c>d d>e",
    "1: 2 3\n2: 3": "1>2 1>3 2>3",
    "a b x\nb c x": "a>b b>c",
    "3\n1 2\n2 3": "1>2 2>3",
    "a b {}\nb c {'weight': 3}": "a>b b>c:3",
    "source,interaction,target\na,pp,b\nc,pp,d": "a>b c>d",
    "bodyId_post,bodyId_pre,roi,weight\n1,2,AL,3": "2>1:3",
    "Buyer firm,Firm,tonnes\nann,bob,3\nbob,cy,4": "bob>ann cy>bob",
    "gene1,gene2,r,p\nx,y,0.5,0.1\ny,z,0.6,0.2": "x>y y>z",
    # Matrices
    ",a,b\na,0,2\n  \nb,0,0": "a>b:2",
    "4\n0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0": RING,
    ",a,b\na,FALSE,TRUE\nb,FALSE,FALSE": "a>b",
    ",a,b,Total\na,0,1,1\nb,2,0,2\nTotal,2,1,3": "a>b:1 b>a:2",
    ",a,b,all\na,0,1,5\nb,0,0,0\nall,0,0,0": "a>all:5 a>b:1",
    "0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0": RING,
    "0,1,2,3\n0,1,0,0\n0,0,1,0\n0,0,0,1\n1,0,0,0": RING,
    "a,b,c,d\n0,1,0,0\n1,0,0,0\n0,0,0,0\n0,0,0,0": "a-b c d",
    "a,0,1,0\nb,0,0,2\nc,0,0,0": "a>b:1 b>c:2",
    ",a,b\na,0,1\nb,1,0": "a-b",
    ",b,a\na,3,0\nb,0,0": "a>b:3",
    "name;a;b;c\na;-;1,5;\nb;;NA;2\nc;;;": "a>b:1.5 b>c:2",
    'Advice\n\n"a" "b"\n"a" 0 2\n"b" 0 0': "a>b:2",
    '"","X1","X2"\n"1",0,2\n"2",0,0': "1>2:2",
    '"","New.York","Rome"\n"New York",0,2\n"Rome",0,0': "New York>Rome:2",
    "id,1,2,3\n1,0,1,0\n2,0,0,1\n3,0,0,0": "1>2 2>3",
    ",x,y,z\nann,1,0,2\nbob,0,0,3": "ann-x:1 ann-z:2 bob-z:3 y | x y z",
    "site,x,y,z\nann,5,0,2\nbob,0,0,3": "ann-x:5 ann-z:2 bob-z:3 y | x y z",
    "to\\from,a,b\na,0,2\nb,0,0": "b>a:2",
    ",Num. of hosts sampled,x,y\nann,NA,1,0\nbob,9,2,3": "ann-x:1 bob-x:2 bob-y:3 | x y",
    ",x,y\nAbundance,9,8\nann,1,2\nTotal,10,10": "ann-x:1 ann-y:2 | x y",
    ",a,Abundance\na,0,2\nAbundance,0,0": "a>Abundance:2",
    "woman,x,y\nann,1,0\nbob,1,1": "ann-x bob-x bob-y | x y",
    ",1,2,3\nann,1,0,2\nbob,0,0,3": "1-ann:1 2 3-ann:2 3-bob:3 | 1 2 3",
}


@pytest.mark.parametrize("text", READ)
def test_read(tmp_path, sketch, text):
    (path := tmp_path / "links.txt").write_text(text)
    assert sketch(path) == READ[text]


ASKED = {
    "Boss,Aide\nann,bob": ["ann>bob", "Boss>Aide ann>bob"],
    "boss aide\nann bob\nbob cy": ["ann>bob bob>cy", "ann>bob bob>cy boss>aide"],
    "go on\nfrom to\non to": ["on>to", "from>to go>on on>to"],
    "a pp b\nb pp c": ["a>b b>c", "a>b b>c"],
    "a pp b c\nb pd c\nd": ["a>b a>c b>c d"],
    "a b c d\nb c": ["a>b a>c a>d b>c"],
    "drug,target,source\nx,a,db\ny,b,db": ["x>a y>b", "db>a db>b"],
    "Source\tGene\tTarget\ndb\ta\tb\ndb\tb\ta": ["a>b b>a", "db>a db>b"],
    "1 2 5 99\n2 3 6 98\n3 1 7 99": ["1>2 2>3 3>1", "1>2:5 2>3:6 3>1:7", None],
    "1 2 1999\n2 3 2005": ["1>2:1999 2>3:2005", "1>2 2>3"],
    "1 2 1082040961\n2 3 1082155839": ["1>2:1.08204e+09 2>3:1.08216e+09", "1>2 2>3"],
    "5 2\n0 1\n1 2": ["0>1 1>2 3 4", "0>1 1>2 5>2"],
    "3 3 2\n1 2 5\n2 3 6": ["1>2:5 2>3:6", "1>2:5 2>3:6"],
    "1 2 3\n2 3\n3 1": ["1>2:3 2>3 3>1", "1>2 1>3 2>3 3>1"],
    ",0,1\n0,5,6\n1,8,7": ["0>1:6 1>0:8", None, "5>6 8>7"],
    "#x ann\nann bob": ["#x>ann ann>bob", "ann>bob"],
    "year,from,to\n2001,a,b\n2002,a,b\n2002,b,c": ["a>b", "a>b b>c", "a>b b>c"],
    "from,to,count,value\na,b,1,2": ["a>b:2", "a>b:1"],
    "0 2 0\n0 0 3\n4 0 0": ["0>1:2 1>2:3 2>0:4", None, "0 2 4"],
    ",b,c\na,1,0\nb,0,1": ["a>b b>c", None],
    "site,x,y\nann,5,2\nbob,0,3": ["ann-x:5 ann-y:2 bob-y:3 | x y", "ann>5 bob>0"],
    "id1,id2,year,flow1,flow2\na,b,2005,3,4\nb,c,2005,5,6": ["a>b b>c", None],
}


@pytest.mark.parametrize("text", ASKED)
def test_advice_leads_to_each_reading(save, sketch, text):
    """None stands for a reading that is too long to spell out, or that the file contradicts."""
    with pytest.raises(AmbiguousError) as asked:
        nt.read_graph(path := save(text))
    cures = [cure for cure in asked.value.readings.values() if isinstance(cure, dict)]
    for cure, expected in zip(cures, ASKED[text], strict=True):
        assert expected is None or sketch(path, **cure) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a,b\n"c,d\ne,f', "line 2.*quote"),
        ('from,to,note,weight\na,b,"x\ny",1\nb,c,,-1', "line 4.*negative"),
        ("from,to\na,b\nb,", "line 3.*two nodes"),
        ("from,to\na,b\nb,c,d", "line 3.*more cells"),
        (",a,b\na,0,NA\nb,1,0", "line 2.*'NA'"),
        (",a,b\na,0,-1\nb,1,0", "'a' to 'b'.*-1"),
        (",a,b,c\na,0,1,0\nb,1,0,0", "share some labels"),
        ("4 6\n1 2\n2 3\n3 4", "could count the nodes"),
        (",a,b\na,0,#DIV/0!\nb,1,0", "line 2.*not a number"),
        ("a b 1\nb c two\nc a 3", "line 2.*not a number"),
        ("# 5 nodes, 9 edges\n1 2", "cut off"),
        ("% vertices = 5, arcs = 9\n1 2", "cut off"),
        ("#a #b", "comments=False"),
    ],
)
def test_mistakes_are_named(save, text, cause):
    with pytest.raises(InputError, match=cause):
        nt.read_graph(save(text), as_network=True)


def test_two_kinds_of_node_on_request(save, sketch):
    assert sketch(save("ann x\nbob x"), two_mode=True) == "ann-x bob-x | x"
    assert sketch(save("1 1\n2 1"), two_mode=True) == "column 1-row 1 column 1-row 2 | column 1"


@pytest.mark.parametrize("n", [4, 150])
@pytest.mark.parametrize("directed", [True, False])
def test_matrices_as_numpy_and_pandas_write_them(tmp_path, n, directed):
    G, path = nx.gnm_random_graph(n, n, 1, directed), tmp_path / "matrix.csv"
    table = nx.to_pandas_adjacency(G)
    for write in (
        lambda: np.savetxt(path, table),
        lambda: table.to_csv(path),
        lambda: table.to_csv(path, index=False),
        lambda: table.to_csv(path, sep="\t", index_label=False),
    ):
        write()
        assert nx.utils.edges_equal(sorted(nt.read_graph(path).edges), sorted(G.edges))
        assert nt.read_graph(path).is_directed() == directed


def test_one_of_several_sheets_or_files(tmp_path, sketch):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        for name in "ab":
            pd.DataFrame({"from": ["#x"], "to": [name]}).to_excel(writer, sheet_name=name)
    with zipfile.ZipFile(archive := tmp_path / "all.zip", "w") as writer:
        writer.writestr("a.sif", "#x pp a")
        writer.writestr("b.csv", 'from,to\n"#x",b')
    for path in book, archive:
        with pytest.raises(AmbiguousError) as asked:
            nt.read_graph(path)
        assert [sketch(path, **cure) for cure in asked.value.readings.values()] == ["#x>a", "#x>b"]


CELLS = st.text('ab,"\n é', min_size=1, max_size=20).filter(lambda text: text == text.strip())


def text_table(folder, text, delimiter):
    (path := folder.getbasetemp() / "cells.csv").write_text(text, "utf-8")
    table = delimited.TextTable(Sheet("cells", path), delimiter)
    return replace(table, head=dict(table.rows()))


@given(st.lists(st.lists(CELLS, min_size=1, max_size=4), min_size=1))
def test_cells_are_those_of_the_csv_module(tmp_path_factory, rows):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    assert list(text_table(tmp_path_factory, text.getvalue(), ",").head.values()) == rows


PLAIN = ["a", "b", "1", "é", '"c"']
ODD = [
    "",
    " ",
    " a",
    "a ",
    "a\u00a0",
    '"a b"',
    '"a,b"',
    '5"',
    '"',
    "#",
    "#a",
    "%",
    "'=a",
    "\t",
    "\n",
]


@settings(max_examples=400)
@given(
    st.lists(
        st.lists(st.sampled_from(PLAIN * 6 + ODD), min_size=2, max_size=2), min_size=1, max_size=4
    ),
    st.sampled_from([",,", "  ", "\t\t", "\t "]),
    st.booleans(),
)
def test_pyarrow_and_the_csv_module_agree(tmp_path_factory, rows, delimiters, trailing):
    written, read = delimiters
    text = "".join(written.join(row) + written * trailing + "\n" for row in rows)
    try:
        table = text_table(tmp_path_factory, text, read)
    except InputError:
        assume(False)
    assume(table.head)
    columns = [column.to_pylist() for column in table.columns()]
    padded = [tuple(row + [""] * (len(columns) - len(row))) for row in table.head.values()]
    assert list(zip(*columns, strict=True)) == padded


@pytest.mark.parametrize("gap", [" ", "  "], ids=["regular", "padded"])
def test_many_batches_and_long_names(save, monkeypatch, gap):
    monkeypatch.setattr(delimited, "_BATCH", 200)
    names = ["n" * length + str(end) for length in range(1, 25) for end in (1, 10, 2)]
    G = nx.relabel_nodes(nx.gnm_random_graph(len(names), 400, 0, True), names.__getitem__)
    links = [(*link, at + 0.123456789) for at, link in enumerate(G.edges)]
    H = nt.read_graph(save("".join(f"{u}{gap}{v} {w}\n" for u, v, w in links)))
    assert sorted(H.edges(data="weight")) == sorted(links)
    assert list(H) == list(dict.fromkeys(end for link in links for end in link[:2]))


@pytest.mark.parametrize("header", ["Target,Kinase", "Customer,Vendor", "Debtor,Creditor"])
def test_the_receiving_end_may_come_first(save, header):
    assert list(nt.read_graph(save(f"{header},amount\nb,a,3\n")).edges) == [("a", "b")]


def test_comments_and_runs_of_spaces_need_no_loop_over_lines(save):
    text = "a   b\n# one\n  b \t c  \n% two\nc a\n"
    table = delimited.TextTable(Sheet("links", save(text)), " ", head={1: ["a", "b"]})
    columns = [column.to_pylist() for column in table._regular_columns(tidy=True)]
    assert columns == [["a", "b", "c"], ["b", "c", "a"]]
    assert table.comments == {2: "# one", 4: "% two"}
