"""Tables, figures and sentences for counts of patterns under one or two null models."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from nxtrade.report import plot
from nxtrade.report.overview.part import too_few
from nxtrade.report.page import Figure
from nxtrade.report.words import number

_GIVEN = {"ubcm": "degrees", "dbcm": "degrees", "rcm": "degrees and reciprocity"}
_WIDE = 9.5, 3.0


def by_model(table: pd.DataFrame, statistic: str) -> dict[str, pd.DataFrame]:
    """One statistic's rows under each model, the strictest last."""
    rows = table.xs(statistic, level="statistic")
    tables = {model: rows.loc[model] for model in rows.index.unique("model")}
    for model, each in tables.items():
        each.attrs = {"model": model}
    return tables


def whole(tables: dict[str, pd.DataFrame], label: str) -> pd.DataFrame:
    """The table to save."""
    return pd.concat(tables, names=["model", label])


def side_by_side(tables: dict[str, pd.DataFrame], label: str) -> pd.DataFrame:
    """The table to show: one row a label, with each model's columns in turn."""
    columns = {"observed": next(iter(tables.values()))["observed"]}
    for model, table in tables.items():
        columns |= {f"{name}, {model}": table[name] for name in ("expected", "z", "q")}
    return pd.DataFrame(columns).rename_axis(label)


def z_figure(tables: dict[str, pd.DataFrame], label: str) -> Figure:
    """Each pattern's z-score under each model."""
    scores = pd.DataFrame({model: table["z"] for model, table in tables.items()})
    caption = (
        f"Each {label} is more common (above 0) or rarer than in {samples(tables):,} random "
        "networks of the model. The band is |z| < 1.96; beyond it, the axis is logarithmic."
    )
    return Figure(caption, [partial(plot.z_scores, scores.rename_axis(label))], _WIDE)


def samples(tables: dict[str, pd.DataFrame]) -> int:
    """The number of random networks behind them."""
    return min(table["samples"].min() for table in tables.values())


def over_and_under(tables: dict[str, pd.DataFrame], what: str, name: Callable[[Any], str]) -> str:
    """What departs from the strictest model or, if the samples cannot tell, what lies past them."""
    model, table = list(tables.items())[-1]
    given, of_all = f"Given {_GIVEN[model]},", f" of the {len(table)} {what}"
    marked, sides = table[table["departs"]], ("too common", "too rare")
    nothing = "clearly too common or too rare"
    if marked.empty and too_few(table):
        marked = table[table["outside"]]
        sides = "more common than in any random network", "rarer than in any random network"
        nothing = "outside the range of the random networks"
    if marked.empty:
        return f"{given} none{of_all} is {nothing}."
    marked = marked.sort_values("z", key=abs, ascending=False)
    excess, said = marked["observed"] - marked["mean"], list[str]()
    for how, rows in zip(sides, (marked[excess > 0], marked[excess < 0]), strict=True):
        if len(rows):
            verb, lead = ("is", "") if len(rows) == 1 else ("are", "led by ")
            example = f"{name(rows.index[0])}, {_against_expected(rows.iloc[0])}"
            said.append(f"{len(rows)}{of_all * (not said)} {verb} {how} ({lead}{example})")
    return f"{given} {' and '.join(said)}."


def _against_expected(row: pd.Series) -> str:
    if row["ratio"] > 0:
        return f"at {number(row['ratio'])} times the expected number"
    return f"with {number(row['observed'])} where {number(row['expected'])} are expected"
