"""Years and their parts. Each part has a path, and covers those whose paths start with its own."""

import re
from collections.abc import Collection

from nxtrade.io.text.columns import key
from nxtrade.io.text.tables import year_in_header

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WHOLE_YEAR = {"", "a", "a1", "total", "all", "year", "annual", "jandec"}


def period_of(text: str) -> tuple[int, str] | None:
    """The year, and the text for any part of it.

    Examples:
        >>> [period_of(text) for text in ("2002", "200203", "2002-Q1", "31.03.2002", "soon")]
        [(2002, ''), (2002, '3'), (2002, 'Q1'), (2002, '31.03'), None]
    """
    if found := re.fullmatch(r"([12])[,.' \u00a0]?([0-9]{3})([.,]0+)?", text):
        return int(found[1] + found[2]), ""
    if re.fullmatch(r"[0-9]{4}\W+[0-9]{4}", text):
        return None
    found = re.fullmatch(r"(?P<year>[12][0-9]{3})(?P<part>[0-9]{2}|[0-9]{4}|[-/. MQSHW].*)", text)
    found = found or re.fullmatch(r"(?P<part>.*[-/. ]|[A-Z]+)(?P<year>[12][0-9]{3})", text)
    if found is None:
        return None
    return int(found["year"]), re.sub(r"^[-/. ]*(M(?=\d))?0*|[-/. ]+$", "", found["part"])


def period_in_header(name: str) -> str | None:
    """The period that a column is named after: 2002, X2002, 2002-Q1 or 2002-M03."""
    if year := year_in_header(name):
        return str(year)
    return name if re.fullmatch(r"(19|20)\d\d(-?[QS]\d|(-|-?M)\d\d?)", name) else None


def paths(parts: Collection[str], whole_year: str = "") -> dict[str, str]:
    """The path of each part of a year in one table: its half, its quarter and its month.

    Any other part, such as a week or a day, lies in the year alone.

    Examples:
        >>> paths(["Annual", "Q3", "8", "Aug", "W07"])
        {'Annual': '', 'Q3': '10', '8': '101', 'Aug': '101', 'W07': '?W07?'}
    """
    numbers = {int(part) for part in parts if re.fullmatch("[0-9]{1,2}", part)}
    beyond = numbers - set(range(13))
    if beyond == {52} and 51 not in numbers:  # Comtrade's and Eurostat's month for a whole year
        whole_year = "52"
    are_weeks = bool(beyond) and not whole_year
    return {part: _path(part, whole_year, are_weeks) for part in parts}


def months_in(path: str) -> int:
    """How many months a part covers. Weeks and days may cover the year."""
    return 12 if path.startswith("?") else (12, 6, 3, 1)[len(path)]


def _path(part: str, whole_year: str, are_weeks: bool) -> str:
    if key(part) in _WHOLE_YEAR or part == whole_year:
        return ""
    month, depth = None, 3
    if re.fullmatch("[1-9]|1[0-2]", part) and not are_weeks:
        month = int(part) - 1
    elif part.isalpha() and part[:3].lower() in _MONTHS:
        month = _MONTHS.index(part[:3].lower())
    elif re.fullmatch("q[1-4]", key(part)):
        month, depth = 3 * (int(key(part)[1]) - 1), 2
    elif re.fullmatch("[sh][12]", key(part)):
        month, depth = 6 * (int(key(part)[1]) - 1), 1
    return f"?{part}?" if month is None else f"{month // 6}{month // 3 % 2}{month % 3}"[:depth]
