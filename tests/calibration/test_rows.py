"""A tenth of each row of the calibration table, with the margin that so few runs need."""

import math
from dataclasses import replace

import numpy as np
import pytest
import real
import table
from harness import CONTROL, LEVEL, Rate, Row, departs, has_power, rows, subjects

ROWS = [
    pytest.param(row, id=f"{subject}: {row.verdict}, {row.null}")
    for subject in subjects()
    for row in rows(subject)
]


def passes_in_short(row):
    runs = min(row.runs, 3 if row.withheld else max(8, row.runs // 10))
    size = Rate.of(row.verdicts(0, runs))
    if row.withheld:
        assert size.withheld == 1, "A p was given."
        return
    assert size.withheld < 1, "No p was given."
    widest_error = math.sqrt(LEVEL * (1 - LEVEL) / runs)  # if a run's verdicts all agree
    assert size.share <= row.bounds[1] + 2.5 * min(size.error, widest_error), "Too many departures."
    if row.no_power:
        assert row.finds_control(), "Even a gross effect is missed."
    elif row.planted:
        assert has_power(row.verdicts(1, row.planted_runs)), "The planted effect is missed."


@pytest.mark.slow
@pytest.mark.parametrize("row", ROWS)
def test_size_holds_and_the_planted_is_found(row):
    if row.placebo and not real.available():
        pytest.skip("NXTRADE_SHARED is not set")
    passes_in_short(row)


def test_each_row_has_a_name_of_its_own():
    assert len({row.id for row in ROWS}) == len(ROWS)


@pytest.mark.parametrize("no_power", [False, True])
@pytest.mark.parametrize("verdicts", [1, 13, 200])
def test_a_coin_that_ignores_the_data_fails(verdicts, no_power):
    coin = np.random.default_rng(verdicts)
    row = Row("A coin", "any", "any", lambda *_: departs(coin.random(verdicts)), 100)
    row = replace(row, no_power=no_power)
    passed = 0
    for _ in range(200):
        try:
            passes_in_short(row)
            passed += 1
        except AssertionError:
            pass
    assert passed <= 2


SOUND = Row("Sound", "noise", "a shift", lambda rng, planted: rng.random() < LEVEL + planted, 2000)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"trial": lambda rng, _: rng.random() < 0.3}, "Too many"),
        ({"trial": lambda *_: departs(np.nan)}, "No p"),
        ({"trial": lambda *_: False}, "missed"),
        ({"trial": lambda rng, _: rng.random() < LEVEL, "no_power": True}, "gross"),
        ({"withheld": True}, "A p was"),
    ],
)
def test_an_unsound_row_fails(change, message):
    passes_in_short(SOUND)
    with pytest.raises(AssertionError, match=message):
        passes_in_short(replace(SOUND, **change))
    assert not table.measure(replace(SOUND, **change))["passes"]


def test_the_table_is_assembled_from_stored_rows(tmp_path, monkeypatch, capsys):
    blind = replace(SOUND, verdict="Blind", may_be_low=True, no_power=True)
    blind = replace(blind, trial=lambda _, planted: planted == CONTROL)
    silent = Row("Silent", "noise", None, lambda *_: departs(np.nan), 5, withheld=True)
    monkeypatch.setattr(table, "rows", lambda _: [SOUND, blind, silent])
    arguments = ["made", "--store", str(tmp_path / "rows")]
    assert table.main([*arguments, "-k", "Blind"]) == table.main([*arguments, "-k", "Silent"]) == 0
    capsys.readouterr()
    assert table.main([*arguments, "--stored"]) == 0
    assert capsys.readouterr().out.splitlines()[3:] == [
        "| Blind | noise | 2000 | 0.0 ± 0.0 † | a shift | no power (0) |",
        "| Silent | noise | 5 | no p |  |  |",
    ]
