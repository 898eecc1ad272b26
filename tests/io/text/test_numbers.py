import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.io.text.numbers import parse


@pytest.mark.slow
@settings(max_examples=10)
@given(
    st.lists(st.integers(0, 10**13), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
)
def test_python_and_sql_read_numbers_as_they_were_written(cents, marks):
    numbers = [each / 100 for each in cents]
    texts = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    assert nt.io.to_numbers(pd.Series(texts), "here").tolist() == numbers
    table = pd.DataFrame(
        {"from": "A", "to": [f"B{n:02}" for n in range(len(texts))], "value": texts}
    )
    assert nt.read_flows(table)["value"].tolist() == numbers


@pytest.mark.parametrize("text", ["1,5", "1,23,4", "0,123", "1_000", "0x10", "inf", "1e999", "--1"])
def test_what_is_no_number_under_a_point(text):
    assert parse(text, ".") is None
