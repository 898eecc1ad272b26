import csv

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

from nxtrade.errors import NxtradeError
from nxtrade.io.output import to_csv, to_latex, write_files
from nxtrade.io.output.tables import TABLE_FORMATS


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "a;=1", 'a\n"=1']
)
@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_text_is_never_a_formula(text, kind):
    table = pd.DataFrame({text: pd.Series([text], dtype=kind), "z": -2.0})
    table.index = pd.MultiIndex.from_tuples([(text, 1)], names=[text, "n"])
    written = to_csv(table)
    for delimiter in ",;\t":
        rows = csv.reader(written.splitlines(keepends=True), delimiter=delimiter)
        cells = [cell.strip() for row in rows for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) and cell != "-2.0"]
    assert written.endswith(",-2.0\n")
    assert table.iloc[0, 0] == text


TABLE = pd.DataFrame(
    {
        "node": ["=1+1", "#cy", "NA", "Côte d’Ivoire", "007"],
        "kind": pd.Categorical(["a", "b", "a", None, "b"]),
        0: [1, 2, 3, 4, 2**40],
        "p": [0.5, 1e-300, np.nan, 1 / 3, -2.0],
        "fitted": [True, False, True, False, True],
    }
).set_index("node")
READERS = {
    ".xlsx": lambda path: pd.read_excel(
        path, dtype={"node": str}, keep_default_na=False, na_values=[""]
    ),
    ".parquet": lambda path: duckdb.read_parquet(str(path)).df(),
    ".dta": lambda path: pd.read_stata(path).rename(columns={"_0": "0"}),
}


def written(table, suffix, folder):
    return write_files(folder, {f"table{suffix}": TABLE_FORMATS[suffix](table)})[0]


@pytest.mark.parametrize("suffix", READERS)
def test_other_programs_read_the_same_table(suffix, tmp_path):
    read = READERS[suffix](written(TABLE, suffix, tmp_path))
    assert list(read) == ["node", "kind", "0", "p", "fitted"]
    assert read["node"].tolist() == TABLE.index.tolist()
    assert read["kind"].fillna("").tolist() == ["a", "b", "a", "", "b"]
    assert read["0"].tolist() == TABLE[0].tolist()
    assert read["fitted"].tolist() == TABLE["fitted"].tolist()
    np.testing.assert_allclose(read["p"], TABLE["p"], rtol=1e-15)


@pytest.mark.parametrize("suffix", TABLE_FORMATS)
def test_a_table_without_rows_and_one_of_mixed_nodes(suffix):
    assert TABLE_FORMATS[suffix](TABLE.iloc[:0])
    mixed = pd.DataFrame({"node": [1, "a", (2, 3)], "n": pd.array([1, None, 3], "Int64")})
    assert TABLE_FORMATS[suffix](mixed)


def test_excel_gets_no_formula_and_loses_no_digit(tmp_path):
    table = pd.DataFrame({"=a": ["=1+1", "#N/A"], "n": [2**60 + 1, 1], "z": [-np.inf, 1.5]})
    sheet = openpyxl.load_workbook(written(table, ".xlsx", tmp_path)).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert [cell.value for cell in sheet[2]] == ["=1+1", str(2**60 + 1), "-inf"]


@pytest.mark.parametrize(
    ("suffix", "table"),
    [
        (".xlsx", pd.DataFrame({"a": range(2**20)})),
        (".xlsx", pd.DataFrame({"a": ["bell\a"]})),
        (".parquet", pd.DataFrame({"a": [1], "A": [2]})),
    ],
)
def test_what_a_format_cannot_hold_is_refused(suffix, table):
    with pytest.raises(NxtradeError, match=r"Write \.csv"):
        TABLE_FORMATS[suffix](table)


def test_text_is_never_latex():
    table = pd.DataFrame({"a_b": [r"[x] \input{f} 5% & $#^~"], "n": [1234567], "z": [-np.inf]})
    assert to_latex(table).splitlines()[2:5:2] == [
        r"a\_b & n & z \\",
        r"{[}x] \textbackslash{}input\{f\} 5\% \& \$\#\textasciicircum{}\textasciitilde{}"
        r" & $1{,}234{,}567$ & $-\infty$ \\",
    ]


def test_stata_takes_any_header(tmp_path):
    table = pd.DataFrame([range(6)], columns=["in", "a b", "a-b", "µ", "x" * 40, "x" * 41])
    with pd.read_stata(written(table, ".dta", tmp_path), iterator=True) as file:
        assert list(file.variable_labels().values()) == list(table)
        assert file.read().iloc[0].tolist() == list(range(6))
