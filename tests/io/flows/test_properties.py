"""The ledger balances, what is written reads back, and an interruption leaves nothing."""

import os
import signal
import tempfile
import threading
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import AmbiguousError
from nxtrade.io.flows.layouts import VALUES
from nxtrade.io.output.tables import TABLE_FORMATS
from nxtrade.io.text.sources import escape, unescape

CHAPTERS = {"0901": "09", "0902": "09", "2701": "27"}
TRADE = st.dictionaries(
    st.tuples(st.permutations([152, 604, 32]).map(lambda ends: ends[:2]).map(tuple),
              st.sampled_from(list(CHAPTERS))),
    st.integers(1, 999).map(lambda value: 4 * value),
    min_size=1,
    max_size=5,
)  # fmt: skip
EXTRAS = "chapters", "total", "world", "modes", "months", "mirror", "re-exports", "older", "again"


def download(trade, extras):
    """Comtrade's rows for this trade, with the extras that say the same again."""
    keys = ["reporterCode", "partnerCode", "cmdCode"]
    rows = pd.DataFrame([(*ends, code, x) for (ends, code), x in trade.items()])
    rows = finest = rows.set_axis([*keys, "primaryValue"], axis=1)
    for extra, code in ("chapters", finest["cmdCode"].map(CHAPTERS)), ("total", "TOTAL"):
        if extra in extras:
            rows = pd.concat([rows, finest.assign(cmdCode=code).groupby(keys).sum().reset_index()])
    rows = rows.assign(flowCode="X", period=2022, motCode=0, classificationCode="H6")
    if "mirror" in extras:
        turned = rows.rename(columns={keys[0]: keys[1], keys[1]: keys[0]})
        rows = pd.concat([rows, turned.assign(flowCode="M")])
    if "world" in extras:
        world = rows.assign(partnerCode=0).groupby(list(rows.columns.drop("primaryValue")))
        rows = pd.concat([rows, world.sum().reset_index()])
    for extra, changes in {
        "modes": [{"motCode": 1000}, {"motCode": 2100}],
        "months": [{"period": 202201}, {"period": 202202}],
        "older": [{"classificationCode": "H3"}],
    }.items():
        if extra in extras:
            share = rows["primaryValue"] // len(changes)
            rows = pd.concat([rows, *(rows.assign(primaryValue=share, **c) for c in changes)])
    if "re-exports" in extras:
        rows = pd.concat([rows, rows.head(1).assign(flowCode="RX")])
    return pd.concat([rows, rows[::2]] if "again" in extras else [rows], ignore_index=True)


def assert_balanced(flows, figures):
    ledger = flows.attrs["ledger"]
    assert ledger["read"] == figures.sum()
    assert ledger["kept"] == flows["value"].sum()
    assert ledger["kept"] + sum(ledger["dropped"].values()) == ledger["read"]
    assert all(amount >= 0 for amount in ledger["dropped"].values())


@pytest.mark.slow
@settings(max_examples=15)
@given(TRADE, st.sets(st.sampled_from(EXTRAS)))
def test_redundant_rows_change_only_the_ledger(trade, extras):
    rows = download(trade, extras)
    flows = nt.read_flows(rows)
    assert flows.set_index(["exporter", "importer", "product"])["value"].to_dict() == {
        (*map(nt.io.iso3, ends), code): value for (ends, code), value in trade.items()
    }
    assert_balanced(flows, rows["primaryValue"])


ANY_ROWS = st.lists(
    st.tuples(
        st.sampled_from(["CHL", "PER"]),
        st.sampled_from(["PER", "CHL", "World"]),
        st.sampled_from(["import", "export"]),
        st.sampled_from(["2002", "2002-Q1", "2002-01"]),
        st.sampled_from(["Total", "09", "0901", "27"]),
        st.sampled_from([0, 10, 20, 500]),
    ),
    max_size=12,
)


@pytest.mark.slow
@settings(max_examples=25)
@given(ANY_ROWS)
def test_any_table_balances_and_reads_again_or_asks(rows):
    rows = [("CHL", "ARG", "export", "2002", "27", 1), *rows]
    table = pd.DataFrame(rows, columns=["reporter", "partner", "flow", "period", "hs", "value"])
    try:
        flows = nt.read_flows(table, duplicates="add")
    except AmbiguousError as error:
        assert "but their total is given as" in str(error)  # noqa: PT017
        return
    assert_balanced(flows, table["value"])
    pd.testing.assert_frame_equal(nt.read_flows(flows), flows)


@given(st.text("'=+-@;\t\n\" a1."))
def test_escaping_is_undone(text):
    assert unescape(escape(text)) == text


NAMES = "@ann", "#cy", "# cy", "=1+1", "'@ann", "-5", "NA", "007", 'a "b", c', "é;-x", "x\ny", "%"
FIGURE = st.sampled_from([1.234, 0.1, 5.0, 575_688_091_172.0, 5e-5])
FLOWS = st.dictionaries(
    st.tuples(st.permutations(NAMES).map(lambda names: tuple(names[:2])),
              st.sampled_from(["09", "2701", "@tea"])),
    st.tuples(FIGURE, st.none() | FIGURE),
    min_size=1,
    max_size=6,
)  # fmt: skip


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".dta"])
@pytest.mark.slow
@settings(max_examples=8)
@given(FLOWS, st.sampled_from([2002, None]))
def test_written_flows_read_back(suffix, rows, year):
    table = pd.DataFrame(
        [(year, *ends, code, x, x, y) for (ends, code), (x, y) in rows.items()],
        columns=["year", "exporter", "importer", "product", *VALUES],
    )
    flows = nt.read_flows(table)
    assert set(flows["exporter"]) == set(table["exporter"])
    content = TABLE_FORMATS[suffix](flows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"flows{suffix}")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        assert nt.io.is_flow_table(path)
        pd.testing.assert_frame_equal(nt.read_flows(path), flows, check_exact=True)


def test_ctrl_c_in_a_query_leaves_nothing(save, tmp_path, monkeypatch, request):
    # A background job ignores the signal, and the query would never end.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def endless(staged, *_):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        staged.database.execute("SELECT sum(hash(range)) FROM range(1e13::BIGINT)").fetchall()

    path = save("from,to,value\nCHL,PER,1")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr("nxtrade.io.flows.copy_in", endless)
    with pytest.raises(KeyboardInterrupt):
        nt.read_flows(path)
    assert not list(scratch.iterdir())
