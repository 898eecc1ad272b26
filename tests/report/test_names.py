import pandas as pd
import pytest

from nxtrade.report.names import HS_CHAPTERS, SITC_SECTIONS, Names, ProductNames
from nxtrade.report.page import MOST_ROWS, Page, Section, Table
from nxtrade.report.plot.networks import places_of_countries


def test_every_chapter_and_section_has_a_short_name_of_its_own():
    assert set(HS_CHAPTERS) == {f"{number:02}" for number in range(1, 100)} - {"77"}
    assert set(SITC_SECTIONS) == set("0123456789")
    for names in HS_CHAPTERS, SITC_SECTIONS:
        assert len(set(names.values())) == len(names)
        assert max(map(len, names.values())) <= 25


@pytest.mark.parametrize(
    ("codes", "stated", "group"),
    [
        (["84", "10"], "", HS_CHAPTERS["84"]),
        (["841111", "090111"], "", HS_CHAPTERS["84"]),
        (["8411", "0011"], "", SITC_SECTIONS["8"]),
        (["8", "0"], "", SITC_SECTIONS["8"]),
        (["84", "27"], "SITC", SITC_SECTIONS["8"]),
        (["84", "27"], "", None),  # either has both
        (["1", "2", "3"], "", None),
        (["84", "10"], "none", None),
    ],
)
def test_a_code_is_named_only_if_its_classification_is_sure(codes, stated, group):
    assert ProductNames.of(codes, stated).group(codes[0]) == group


def test_labels_that_only_look_like_countries_keep_their_names():
    assert Names.of(["CA", "GA", "TX", "NY", "FL"])("CA") == "CA"
    assert Names.of([4, 8, 12])(4) == "4"
    assert Names.of([4, 8, 12], numbers_too=True)(4) == "Afghanistan"


@pytest.mark.slow
def test_every_country_of_the_imf_has_a_name_and_nearly_all_a_place(shared):
    codes = pd.read_csv(shared / "data/trade/dots_1960_2020.csv.gz", usecols=["exporter"])
    codes = codes.exporter.unique().tolist()
    assert [code for code in codes if Names.of(codes)(code) == code] == []
    assert places_of_countries(codes).lon.isna().sum() <= 3


def test_a_long_table_is_cut_unless_all_rows_are_asked_for(tmp_path):
    table = Table("long", "", pd.DataFrame({"n": range(MOST_ROWS + 1)}))
    page = Page("Title", "", [], [Section("Section", [table])])
    for all_rows, rows in (False, MOST_ROWS), (True, MOST_ROWS + 1):
        page.write(tmp_path, overwrite=True, all_rows=all_rows)
        assert len(pd.read_csv(tmp_path / "long.csv")) == rows
    assert set(page.paths(tmp_path)) == {path for path in tmp_path.rglob("*") if path.is_file()}
