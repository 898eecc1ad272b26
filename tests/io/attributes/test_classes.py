import pytest

from nxtrade.errors import InputError
from nxtrade.studies.evaluation import read_labels


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "labels.csv").write_text(text)
        return read_labels(tmp_path / "labels.csv", ["a", "b.1", "2002"])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a,x\nb.1,x\n2002,y",
        "My networks\n\nkind;file\nY;2002\nx;nets/A.txt.gz\nX;nets\\b.1.net\nz;other",
        ",name,nodes,Label\n0,a,5,x\n1,b.1,6,x\n2,2002,7,y",
        "name,,kind\na,,x\nb.1,,x\n2002,,y\na,,x",
    ],
)
def test_as_users_save_it(read, text):
    assert read(text) == {"a": "x", "b.1": "x", "2002": "y"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,nodes,kind\na,5,x\nb.1,6,x\n2002,7,y", "one column of labels"),
        ("a\nb.1\n2002", "one column of labels"),
        ("a,x\nb.1,x\n2002,y\na,y", "a two labels: x and y"),
        ("a,x\nb.1,\n2002,y", "no label for b.1"),
        ("c,x\nd,y", "names none"),
    ],
)
def test_mistakes(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
