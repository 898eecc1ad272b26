"""Numbers, lists and table cells as a reader would write them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from nxtrade._utils.phrases import count as count

_SCALES = (1e12, "trillion"), (1e9, "billion"), (1e6, "million")


def number(value: float, decimals: int | None = None) -> str:
    """Three significant digits, or `decimals` places where those do not hide the value.

    Examples:
        >>> [number(value) for value in (-0.90912, 25727, 5.757e11, 1.2e-9)]
        ['−0.909', '25,727', '576 billion', '1.2e−09']
    """
    size = abs(value)
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        text = "∞"
    elif size >= 1e15 or 0 < size < 10 ** -(4 if decimals is None else decimals):
        text = f"{size:.2g}"
    elif decimals is not None:
        text = f"{size:,.{decimals}f}"
    elif size >= 1e6:
        size = float(f"{size:.3g}")
        text = next(f"{size / scale:.3g} {name}" for scale, name in _SCALES if size >= scale)
    else:
        text = f"{size:,.0f}" if size >= 99.95 or size % 1 == 0 else f"{size:#.3g}"
    return (f"-{text}" if value < 0 else text).replace("-", "−")


def fixed(value: float) -> str:
    """Two decimals, as correlations are quoted.

    Examples:
        >>> fixed(-0.909), fixed(-1e-9)
        ('−0.91', '0.00')
    """
    return number(round(value, 2), 2)


def percent(share: float) -> str:
    """A share in percent, which reads 0% or 100% only if it is.

    Examples:
        >>> percent(0.586), percent(0.0312), percent(0.9996)
        ('59%', '3.1%', '99.96%')
    """
    gap = min(abs(share), abs(1 - share))
    if not gap > 0:
        return number(100 * share) + "%"
    decimals = max(math.ceil(-math.log10(gap)) - 2, int(abs(share) < 0.1))
    return number(100 * share, decimals) + "%"


def listing(items: Iterable[object], most: int = 12) -> str:
    """Items in a sentence.

    Examples:
        >>> listing("abc"), listing("abcd", most=2)
        ('a, b and c', 'a, b and 2 more')
    """
    names = [str(item) for item in items]
    if len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capital(text: str) -> str:
    """The text as the start of a sentence. Names inside it keep their capitals."""
    return text[:1].upper() + text[1:]


def ordinal(rank: int) -> str:
    """A place in a ranking.

    Examples:
        >>> [ordinal(rank) for rank in (1, 12, 23)]
        ['1st', '12th', '23rd']
    """
    endings = {} if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{rank:,}{endings.get(rank % 10, 'th')}"


def apart(first: float, second: float) -> tuple[str, str]:
    """Two shares in percent, with as many decimals as it takes to tell them apart.

    Examples:
        >>> apart(0.88, 0.81), apart(0.8812, 0.8791)
        (('88%', '81%'), ('88.1%', '87.9%'))
    """
    if percent(first) != percent(second) or abs(first - second) < 1e-4:
        return percent(first), percent(second)
    decimals = 1 if abs(first - second) >= 1e-3 else 2
    return f"{first:.{decimals}%}", f"{second:.{decimals}%}"


class Column(NamedTuple):
    """A heading over cells. Numbers come with the `values` by which they sort."""

    heading: str
    texts: list[str]
    values: list[float] | None = None


def columns(table: pd.DataFrame) -> list[Column]:
    """The named levels of the index, then the columns."""
    levels = enumerate(table.index.names)
    labels = [(name, pd.Series(table.index.get_level_values(n))) for n, name in levels if name]
    return [_column(name, cells, True) for name, cells in labels] + [
        _column(name, cells, name == "year") for name, cells in table.items()
    ]


def _column(name: object, cells: pd.Series, is_label: bool) -> Column:
    heading = " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
    if is_label or is_bool_dtype(cells) or not is_numeric_dtype(cells):
        return Column(heading, [_text(cell) for cell in cells.tolist()])
    values = cells.astype(float)
    decimals = _decimals(values[values.abs() < math.inf])
    return Column(heading, [number(value, decimals) for value in values], values.tolist())


def _decimals(values: pd.Series) -> int | None:
    """The same places down a column, so that digits line up; None where sizes differ too much."""
    sizes = values.abs()
    if sizes.max() >= 1e8:
        return None
    if (values % 1 == 0).all():
        return 0
    decimals = 3 - sum(int(sizes.max() >= step) for step in (3, 100, 10_000))
    coarse = sizes[sizes > 0] < 10.0 ** (2 - decimals)
    return None if decimals < 3 and coarse.mean() > 0.3 else decimals


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "–" if pd.isna(cell) is True else str(cell)
