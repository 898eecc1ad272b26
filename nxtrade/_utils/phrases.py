"""Pieces of the notes that tell a user what was done with their data."""

from collections.abc import Iterable
from typing import Any


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Iterable[Any], most: int = 5) -> str:
    """The first few items, and how many follow."""
    names = [str(item) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def span(years: Iterable[Any]) -> str:
    """'1992 to 2002' for a run of years, and otherwise a list."""
    ordered = sorted(years)
    if len(ordered) > 2 and [str(year) for year in ordered if not str(year).isdigit()] == []:
        first, last = int(ordered[0]), int(ordered[-1])
        if last - first + 1 == len(ordered):
            return f"{first} to {last}"
    return some(ordered, 8)
