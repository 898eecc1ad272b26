"""Numbers and lists as a reader would write them."""

import math
from collections.abc import Iterable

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
    return ("-" * bool(value < 0) + text).replace("-", "−")


def fixed(value: float) -> str:
    """Two decimals, as correlations are quoted.

    Examples:
        >>> fixed(-0.909), fixed(-1e-9)
        ('−0.91', '0.00')
    """
    return number(round(value, 2), 2)


def spread(values: Iterable[float]) -> str:
    """The range of the values that are defined.

    Examples:
        >>> spread([0.5, math.nan, 0.25]), spread([1, 0.999])
        ('between 0.25 and 0.50', 'of 1.00')
    """
    defined = [value for value in values if not math.isnan(value)]
    low, high = fixed(min(defined)), fixed(max(defined))
    return f"of {low}" if low == high else f"between {low} and {high}"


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
