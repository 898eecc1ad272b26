from hypothesis import given
from hypothesis import strategies as st

from nxtrade.io.escaping import escape, unescape


@given(st.text("'\"=+-@;\t\r\n 1.a#", max_size=8))
def test_unescape_undoes_escape(text):
    assert unescape(escape(text)) == text
