import numpy as np
import pandas as pd
import pytest

from nxtrade.report.words import columns


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([25727, 3], ["25,727", "3"]),
        ([-0.9091, 0.5, np.nan], ["−0.909", "0.500", "–"]),
        ([161.52, 0.8184, 0.8179], ["162", "0.818", "0.818"]),
        ([0.3, 2e-9], ["0.300", "2e−09"]),
        ([5.757e11, 12.0, np.inf], ["576 billion", "12", "∞"]),
        ([True, False], ["yes", "no"]),
    ],
)
def test_a_column_reads_well_and_hides_no_value(values, texts):
    assert columns(pd.DataFrame({"x": values}))[0].texts == texts


def test_labels_are_not_amounts():
    table = pd.DataFrame({"year": [2002]}, pd.Index([12345], name="node"))
    assert [column.texts for column in columns(table)] == [["12345"], ["2002"]]
