"""Containers, encodings and limits."""

import bz2
import gzip
import zipfile

import duckdb
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError, LimitError
from nxtrade.io.text import files

TABLE = pd.DataFrame(
    {
        "year": 2002,
        "exporter": ["Côte d'Ivoire", "NA"],
        "importer": ["Curaçao", "Réunion"],
        "product": ["09", "27"],
        "value": [1.234, 575_688_091_172.0],
    }
)
TEXT = TABLE.to_csv(index=False, lineterminator="\n")
EXPECTED = {"Côte d'Ivoire Curaçao 09": 1.234, "NA Réunion 27": 575_688_091_172}
WRITERS = {
    "a.csv.gz": lambda path: TABLE.to_csv(path),
    "a.zip": lambda path: TABLE.to_csv(path, sep="\t"),
    "a.xz": lambda path: TABLE.to_csv(path, sep="|"),
    "a.bz2": lambda path: path.write_bytes(bz2.compress(TEXT.encode(), 1)),
    "gzip.csv": lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
    "a.xlsx": lambda path: TABLE.to_excel(path, startrow=2, startcol=1, index=False),
    "a.dta": lambda path: TABLE.astype({"importer": "category"}).to_stata(path),
    "new.dta": lambda path: TABLE.to_stata(path, version=118, write_index=False),
    "a.parquet": lambda path: duckdb.from_df(TABLE).to_parquet(str(path)),
    "it's [a].csv": lambda path: path.write_text(TEXT, "utf-8"),
    "bom.csv": lambda path: path.write_text(TEXT, "utf-8-sig", newline="\r\n"),
    "mac.csv": lambda path: path.write_text(TEXT, "utf-8", newline="\r"),
    "unicode.txt": lambda path: path.write_text(TEXT.replace(",", "\t"), "utf-16"),
    "excel.csv": lambda path: TABLE.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_one_table_in_many_files(tmp_path, values, name):
    WRITERS[name](tmp_path / name)
    assert values(tmp_path / name) == EXPECTED


@pytest.mark.slow
def test_dataframes(values):
    before = TABLE.copy()
    assert values(TABLE) == values(TABLE.set_index(["exporter", "importer"])) == EXPECTED
    assert values(TABLE.assign(year=pd.Timestamp("2002-01-01"))) == EXPECTED
    pd.testing.assert_frame_equal(TABLE, before)
    matrix = pd.DataFrame([[None, 1], [2, None]], [*"AB"], [*"AB"])
    assert values(matrix) == values(matrix.T.rename_axis("importer")) == {"A B": 1, "B A": 2}
    assert values(matrix.T.rename_axis(columns="exporter")) == values(matrix)


def test_a_sheet_a_year(tmp_path, values):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"about": ["Made up"]}).to_excel(book, sheet_name="Notes")
        for year in 2001, 2002:
            TABLE[1:].drop(columns="year").to_excel(book, sheet_name=str(year))
    assert list(values(path)) == ["NA Réunion 2001 27", "NA Réunion 2002 27"]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(save, encoding):
    text = "name,size\n" + "plain,1\n" * 140_000 + "Curaçao,2\n"
    assert nt.io.read_table(save(text.encode(encoding)))["name"].iloc[-1] == "Curaçao"


@pytest.mark.slow
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=12))
@example("name\nβ-lactose")
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert text.encode().decode(files.encoding_of(text.encode(), "it")) == text


READERS = [nt.read_flows, nt.read_graph, nt.read_indicators]


@pytest.mark.parametrize("read", READERS)
def test_files_that_cannot_be_read(save, tmp_path, read):
    causes = {
        tmp_path / "absent.csv": "does not exist",
        tmp_path: "is a folder",
        save(gzip.compress(TEXT.encode())[:-12], "cut.gz"): "cut off",
        save(b"PK\3\4 and no more", "cut.zip"): "zip archive",
        save(b"\xd0\xcf\x11\xe0\0\0", "old.xls"): "Save it as .xlsx",
        save(bytes(range(256)), "noise"): "not text",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read(path)


@pytest.mark.parametrize("read", [*READERS, nt.io.read_bytes])
def test_a_file_that_swells_is_refused_before_its_end(save, read):
    # Its end is cut off, so reading that far would give another error.
    member = gzip.compress(b"0" * files.CHUNK)
    with pytest.raises(LimitError, match="200 times its size"):
        read(save(member * 64 + member[:20], "swollen.gz"))


def test_an_archive_is_refused_by_the_size_it_declares(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", b"0" * (files.SMALL + 1))
    with pytest.raises(LimitError):
        nt.read_flows(path)


@pytest.mark.parametrize(
    ("read", "most"), [(nt.read_flows, files.MOST_ON_DISK), (nt.read_graph, files.MOST_IN_MEMORY)]
)
def test_a_file_past_the_limit(tmp_path, read, most):
    with (path := tmp_path / "sparse.csv").open("wb") as stream:
        stream.truncate(most + 1)
    with pytest.raises(LimitError, match=f"limit of {most >> 30} GB"):
        read(path)
    path.unlink()
