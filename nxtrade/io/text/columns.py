"""The one finder of columns, for every kind of table.

A kind of table gives, for each role, the names that its column may have:

    {"source/target": "from/to|source/target src/dst", "weight": "weight value|amount"}

Names are spelled as `key` spells them, and the best come first. Those joined by | are equally
good, so a table with two of them is ambiguous. Roles joined by / are found together or not at
all, so that a column "source" beside "from" and "to" is no end of a link.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import TypeAlias

from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.text.asking import ask

Columns: TypeAlias = Mapping[str, str | int]  # a user's choice: a name or a number from 1, by role
Roles: TypeAlias = Mapping[str, str]
DIRECTIONS = {"directed", "undirected", "mutual"}  # Gephi's column Type, which marks a graph


def find_columns(
    names: Sequence[str], roles: Roles, named: Columns | None = None, where: str = "The table"
) -> dict[str, int]:
    """The place of each role that has a column in the header `names`. No column has two roles.

    The columns that the user `named` come first. Two equally good columns are an error that asks.

    Examples:
        >>> find_columns(["From", "To", "Source"], {"tail/head": "from/to source/target"})
        {'tail': 0, 'head': 1}
    """
    named = named or {}
    for column in named.values():
        if position(names, column) is None:
            held = some(names, 10) if any(names) else f"{len(names)} columns and no header"
            raise InputError(f"{where} has no column {column!r}. It has {held}.")
    found, rivals = _search(names, roles, named)
    if rivals:
        readings = {
            " and ".join(repr(names[at]) for at in rival.values()): {
                "columns": {
                    **named,
                    **{role: name_or_number(names, at) for role, at in rival.items()},
                }
            }
            for rival in rivals
        }
        if len(readings) < len(rivals):  # the columns have one name
            readings = {
                f"column {some(at + 1 for at in rival.values())}": {
                    "columns": {**named, **{role: at + 1 for role, at in rival.items()}}
                }
                for rival in rivals
            }
        raise ask(f"{where} has two columns that could be the {' and '.join(rivals[0])}.", readings)
    return found


def roles_in(names: Sequence[str], roles: Roles, named: Columns | None = None) -> set[str]:
    """The roles that `find_columns` would find, or none if a named column is missing.

    It never asks, so it can tell a header from the lines above it.
    """
    if any(position(names, column) is None for column in (named or {}).values()):
        return set()
    return set(_search(names, roles, named or {})[0])


def check_roles(named: Columns | None, roles: Collection[str]) -> None:
    """Refuse a user's role that this kind of table does not have."""
    if not isinstance(named or {}, Mapping):
        raise InputError(f"columns gives a column for each role, as a dict, not {named!r}.")
    for role in named or {}:
        check_choice(role, "column role", [each for group in roles for each in group.split("/")])


def key(name: object) -> str:
    """A column's name without case, accents, punctuation or a unit in brackets."""
    return _key(str(name)[:200])


@lru_cache(2**12)
def _key(name: str) -> str:
    bare = re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]", "", name)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare).casefold()))


def position(names: Sequence[str], column: str | int) -> int | None:
    """Where the column is that a user gave by its name, or by its number from 1."""
    for spelled in str, key:
        if spelled(column) and spelled(column) in (known := list(map(spelled, names))):
            return known.index(spelled(column))
    return int(column) - 1 if str(column) in map(str, range(1, len(names) + 1)) else None


def _search(
    names: Sequence[str], roles: Roles, named: Columns
) -> tuple[dict[str, int], list[dict[str, int]]]:
    """A column for each role, and the first set of equally good choices."""
    found = {role: at for role in named if (at := position(names, named[role])) is not None}
    places: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        places.setdefault(key(name), []).append(at)
    rivals: list[dict[str, int]] = []
    for group, ranks in roles.items():
        if _names_in(ranks).isdisjoint(places):  # as for most lines, which are no header
            continue
        for rank in ranks.split():
            if choices := _choices(group.split("/"), rank.split("|"), places, found):
                found |= choices[0]
                if len(choices) > 1 and not rivals:
                    rivals = choices
                break
    return found, rivals


@cache
def _names_in(ranks: str) -> frozenset[str]:
    return frozenset(re.split("[ |/]", ranks))


def _choices(
    group: list[str], aliases: list[str], places: Mapping[str, list[int]], found: Mapping[str, int]
) -> list[dict[str, int]]:
    """The ways to give free columns to those roles of a group that have none yet."""
    choices = []
    for alias in aliases:
        pairs = zip(group, alias.split("/"), strict=True)
        wanted = {role: name for role, name in pairs if role not in found}
        free = [
            [at for at in places.get(name, [])[:3] if at not in found.values()]
            for name in wanted.values()
        ]
        for chosen in product(*free):
            if chosen and (choice := dict(zip(wanted, chosen, strict=True))) not in choices:
                choices.append(choice)
    return choices


def name_or_number(names: Sequence[str], at: int) -> str | int:
    """How a user can name a column: by its name, if --columns can carry that."""
    return names[at] if re.fullmatch(r"[^,=]+", names[at]) else at + 1
