"""A tenth of each row of the calibration table, with the margin that so few runs need."""

import math

import pytest
from harness import LEVEL, rows

ROWS = [row for found in rows().values() for row in found]


@pytest.mark.slow
@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.verdict}, {row.null}")
def test_size_holds_and_the_planted_is_found(row):
    runs = max(10, row.runs // 10)
    size, power = row.rate(False, runs), row.rate(True, max(5, runs // 3))
    widest_error = math.sqrt(LEVEL * (1 - LEVEL) / runs)  # if a run's verdicts all agree
    assert size.share <= row.bounds[1] + 2.5 * min(size.error, widest_error)
    assert power.share > max(size.share, LEVEL)
