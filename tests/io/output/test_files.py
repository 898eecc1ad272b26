import os
import stat
from pathlib import Path

import pytest

from nxtrade.errors import InputError, NxtradeWarning
from nxtrade.io.output import check_free, protecting, write_files, write_page


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()}


def test_nothing_is_written_unless_all_can_be():
    Path("b").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        write_files(".", {"a": "1", "b": "2"})
    assert contents() == {"b": "mine"}
    write_files(".", {"a": "1", "b": b"2"}, overwrite=True)
    assert contents() == {"a": "1", "b": "2"}


def test_a_failure_halfway_leaves_no_file_and_no_folder():
    with pytest.raises(TypeError):
        write_files("new/deep", {"a": "1", "b": None})
    assert not list(Path().iterdir())


def test_overwriting_keeps_the_mode_and_follows_a_link():
    Path("elsewhere").mkdir()
    (real := Path("elsewhere/real")).write_text("old")
    real.chmod(0o640)
    Path("link").symlink_to(real)
    write_files(".", {"link": "new"}, overwrite=True)
    assert Path("link").is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


def test_a_device_is_written_to_and_not_replaced():
    write_files(Path(os.devnull).parent, {Path(os.devnull).name: "gone"})
    assert Path(os.devnull).is_char_device()


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_protected_under_any_name(link):
    Path("input").write_text("mine")
    link(Path("other"), "input")
    for given, written in ("input", "other"), ("other", "input"):
        with protecting([Path(given)]), pytest.raises(InputError, match="is an input"):
            write_files(".", {written: "result"}, overwrite=True)
    assert set(contents().values()) == {"mine"}


@pytest.mark.parametrize("name", ["file/inside.csv", "x" * 300, "loop", "."])
def test_a_path_that_cannot_be_written_is_refused(name):
    Path("file").touch()
    Path("loop").symlink_to("loop")
    with pytest.raises(InputError):
        check_free([Path(name)], overwrite=True)


def test_a_new_page_removes_the_old_files_but_never_the_users():
    old = dict.fromkeys(["both.csv", "old.csv", "figures/a b.svg", "edited.csv", "read.csv"], "1")
    write_page(Path("page.html"), "<p>", old, False)
    Path("edited.csv").write_text("mine")
    Path("own.csv").write_text("1")
    with protecting([Path("read.csv")]), pytest.warns(NxtradeWarning, match="edited.csv, read.csv"):
        write_page(Path("page.html"), "<p>", {"both.csv": "2"}, True)
    left = contents()
    del left["page.html"]
    assert left == {"both.csv": "2", "edited.csv": "mine", "own.csv": "1", "read.csv": "1"}
    assert not Path("figures").exists()


def test_a_new_page_never_replaces_an_edited_table():
    write_page(Path("page.html"), "<p>", {"links.csv": "1"}, False)
    Path("links.csv").write_text("mine")
    link = '<a href="links.csv">links.csv</a>'
    for result in "23":
        with pytest.warns(NxtradeWarning, match="Kept links.csv.*links.new.csv"):
            write_page(Path("page.html"), link, {"links.csv": result}, True)
        assert Path("page.html").read_text().startswith(link.replace(".csv", ".new.csv"))
        assert {**contents(), "page.html": ""} == {
            "links.csv": "mine",
            "links.new.csv": result,
            "page.html": "",
        }
