"""A table for a paper."""

import math
import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import pandas as pd

from nxtrade.io.output.cells import typed

_DIGITS = 4
_SPECIAL = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # at the start of a row, these two would be arguments of the \\ before it
        "*": "{*}",
    }
)


def to_latex(table: pd.DataFrame) -> str:
    r"""The table as a `tabular` for the package booktabs, with four significant digits.

    Examples:
        >>> print(to_latex(pd.DataFrame({"node": ["R&D"], "z": [-2.34567], "p": [1.5e-7]})))
        \begin{tabular}{lrr}
        \toprule
        node & z & p \\
        \midrule
        R\&D & $-2.346$ & $1.5 \times 10^{-7}$ \\
        \bottomrule
        \end{tabular}
        <BLANKLINE>
    """
    table = typed(table)
    alignment = "".join("r" if kind.kind in "iuf" else "l" for kind in table.dtypes)
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row(table.columns),
        r"\midrule",
        *map(_row, table.itertuples(False, None)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[Any]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"${_number(value)}$"
    return re.sub(r"[\s\x00-\x1f]+", " ", str(value)).translate(_SPECIAL)


def _number(value: Any) -> str:
    if math.isinf(value):
        return r"\infty" if value > 0 else r"-\infty"
    if isinstance(value, Integral):
        return f"{value:,}".replace(",", "{,}")
    if 1000 <= abs(value) < 1e15:
        return _number(round(value))
    digits, _, power = f"{value:.{_DIGITS}g}".partition("e")
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits
