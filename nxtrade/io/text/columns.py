"""Finds the role of each column by its header, and asks where the headers are unknown.

A kind of table gives, for each role, the names that its column may have:

    {"source/target": "from/to|source/target src/dst", "weight": "weight value|amount"}

Names are spelled as `key` spells them, and the best come first. Those joined by | are equally
good, so a table with two of them is ambiguous. Roles joined by / are found together or not at
all, so that a column "source" beside "from" and "to" is no end of a link.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import combinations, product
from typing import Any, TypeAlias

from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import some
from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io.text.asking import ask
from nxtrade.io.text.countries import are_countries
from nxtrade.io.text.numbers import MISSING, is_number

Columns: TypeAlias = Mapping[str, str | int]  # a user's choice: a name or a number from 1, by role
Roles: TypeAlias = Mapping[str, str]
DIRECTIONS = {"directed", "undirected", "mutual"}  # Gephi's column Type, which marks a graph
# Either of these shows the direction, whatever the other end is called.
SENDER = re.compile("supplier|sender|export(er|ing)|origin|seller|donor|lender|from$")
RECEIVER = re.compile("recipient|receiver|import(er|ing)|destination|buyer|borrower|(to|target)$")

_MAX_COLUMNS = 30
_ROLES_IN_WORDS = {
    "any flows": "name the columns, as in --columns exporter=...,importer=...,value=... (columns= "
    "in Python), or reporter=...,partner=...,flow=...,value=... if a column says import or export",
    "countries and their products": "name the country, product and value likewise",
}
_GRAPH_IN_WORDS = {"any graph": "name the source, target and any weight"}


def find_columns(
    names: Sequence[str], roles: Roles, named: Columns | None = None, where: str = "The table"
) -> dict[str, int]:
    """The position of each role's column in the header `names`. No column has two roles.

    The columns that the user `named` come first. Two equally good columns are an error that asks.
    A reader that has no keyword for columns passes None, and the error says to remove one.

    Examples:
        >>> find_columns(["From", "To", "Source"], {"tail/head": "from/to source/target"})
        {'tail': 0, 'head': 1}
    """
    for column in (named or {}).values():
        if position(names, column) is None:
            held = some(names, 10) if any(names) else f"{len(names)} columns and no header"
            raise InputError(f"{where} has no column {column!r}. It has {held}.")
    found, ties = _search(names, roles, named or {})
    if not ties:
        return found
    readings = {}
    for tie in ties:
        chosen = {role: name_or_number(names, at) for role, at in tie.items()}
        words = (repr(x) if isinstance(x, str) else f"column {x}" for x in chosen.values())
        readings[" and ".join(words)] = {"columns": {**(named or {}), **chosen}}
    ambiguity = f"{where} has two columns that could be the {' and '.join(ties[0])}"
    if named is None:
        raise InputError(f"{ambiguity}: {' or '.join(readings)}. Remove one.")
    raise ask(f"{ambiguity}.", readings)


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


def rows_receive(corner: str) -> bool:
    r"""Whether the corner of a matrix says that links run from its columns to its rows.

    Examples:
        >>> list(map(rows_receive, ["Recipient", r"country \ origin", r"from\to", ""]))
        [True, True, False, False]
    """
    rows, columns, *_ = map(key, re.split(r"[\\/]", f"{corner}/"))
    receive = RECEIVER.match(rows) or re.match("dest|target|iso3?d$|to(country|node)", rows)
    return bool(receive or SENDER.match(columns) or re.match("source|from", columns))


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
    positions: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        positions.setdefault(key(name), []).append(at)
    ties: list[dict[str, int]] = []
    for group, ranks in roles.items():
        if _names_in(ranks).isdisjoint(positions):  # as for most lines, which are no header
            continue
        for rank in ranks.split():
            if choices := _choices(group, rank, positions, found):
                found |= choices[0]
                if len(choices) > 1 and not ties:
                    ties = choices
                break
    return found, ties


@cache
def _names_in(ranks: str) -> frozenset[str]:
    return frozenset(re.split("[ |/]", ranks))


def _choices(group: str, rank: str, positions: Mapping, found: Mapping) -> list[dict[str, int]]:
    """The ways to give free columns to those roles of a group that have none yet."""
    choices, taken = [], found.values()
    for alias in rank.split("|"):
        pairs = zip(group.split("/"), alias.split("/"), strict=True)
        wanted = {role: name for role, name in pairs if role not in found}
        free = [[at for at in positions.get(x, [])[:3] if at not in taken] for x in wanted.values()]
        for chosen in product(*free):
            if chosen and (choice := dict(zip(wanted, chosen, strict=True))) not in choices:
                choices.append(choice)
    return choices


def name_or_number(names: Sequence[str], at: int) -> str | int:
    """How a user can name a column: by its name, if that is its own and --columns can carry it."""
    is_usable = re.fullmatch(r"[^,=]+", names[at]) and names.count(names[at]) == 1
    return names[at] if is_usable else at + 1


def which_columns(
    where: str,
    names: Sequence[str],
    rows: Sequence[Sequence[str]],
    named: Columns | None = None,
    ends: Sequence[int] = (),
    formats: Mapping[str, Any] | None = None,
) -> AmbiguousError:
    """The error that lists the columns with an example each, and the roles that they can take.

    It offers the likeliest readings as flows, as exports and as a graph. `with_tried_offers`
    leaves those that the reader at hand can follow.

    Args:
        where: The file's name.
        names: The header. Without one, an empty name for each column.
        rows: The first rows below it.
        named: The columns that the user has named so far.
        ends: The two columns of nodes, if their headers are known.
        formats: Offers of other formats of graphs. None leaves out all readings as a graph.
    """
    names, graphs = names[:_MAX_COLUMNS], formats is not None
    columns = [[row[at] if at < len(row) else "" for row in rows] for at in range(len(names))]
    titles = [name[:30] or f"column {at + 1}" for at, name in enumerate(names)]
    offers: dict[str, Any] = {}
    for words, roles in _likely_readings(names, columns, ends, graphs):
        chosen = {role: name_or_number(names, at) for role, at in roles.items()}
        reading = words.format_map({role: titles[at] for role, at in roles.items()})
        offers[reading] = {"columns": chosen | dict(named or {})}
    offers |= dict(formats or {}) | _ROLES_IN_WORDS | (_GRAPH_IN_WORDS if graphs else {})
    listed = with_examples(names, rows)
    return ask(f"{where} does not say what its columns hold. They are {listed}.", offers)


def with_examples(names: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The columns in words, each with its first value."""
    described = []
    for at, name in enumerate(names):
        example = next((row[at] for row in rows if at < len(row) and row[at]), "empty")
        described.append(f"{name[:30] or f'column {at + 1}'} ({example[:20]})")
    return some(described, 15)


def _likely_readings(
    names: Sequence[str], columns: list[list[str]], ends: Sequence[int], graphs: bool
) -> Iterator[tuple[str, dict[str, int]]]:
    """Each reading in words, with the column of each role."""
    distinct = [{text for text in column if text.lower() not in MISSING} for column in columns]
    numeric = [at for at, texts in enumerate(distinct) if texts and all(map(is_number, texts))]
    years = [at for at in numeric if all(len(x) == 4 and "1800" < x < "2100" for x in distinct[at])]
    words = [at for at, texts in enumerate(distinct) if texts and at not in numeric]
    countries = [at for at in words if are_countries(distinct[at])]
    # Whole numbers may name nodes, but not those that are only 0 or 1.
    codes = [at for at in numeric if all(map(str.isdigit, distinct[at])) and len(distinct[at]) > 2]

    def is_alias(first: int, second: int) -> bool:
        """Whether two columns say the same, as an ID and its name do."""
        n_pairs = len(set(zip(columns[first], columns[second], strict=True)))
        one_to_one = len(distinct[first]) == len(distinct[second]) == n_pairs < len(columns[first])
        return one_to_one and distinct[first].isdisjoint(distinct[second])

    def likelihood(pair: tuple[int, int]) -> tuple[int, float, bool]:
        first, second = (distinct[at] for at in pair)
        shared = len(first & second) / len(first | second)
        return sum(at in countries for at in pair), shared * (shared > 0.1), set(pair) <= set(words)

    labels = sorted({*words, *codes} - set(years))
    pairs = [pair for pair in combinations(labels, 2) if not is_alias(*pair)]
    are_known = len(ends) == 2
    if not (pairs or are_known):
        return
    first, second = ends = ends if are_known else max(pairs, key=likelihood)
    figures = [at for at in numeric if at not in (*years, *ends) and distinct[at] - {"0", "1"}]
    figures = [at for at in figures if not any(is_alias(at, end) for end in ends)]
    figures.sort(key=lambda at: -len(distinct[at]))
    if (first in countries) != (second in countries) and not are_known:
        country, product = ends if first in countries else (second, first)
        for value in figures[:2]:
            roles = {"country": country, "product": product, "value": value}
            yield "the {value} of each {country} by {product}", roles
    elif first in countries or not graphs:
        for value in figures[:3]:
            exporter, importer = ends[::-1] if names[value].lower().startswith("imp") else ends
            roles = {"exporter": exporter, "importer": importer, "value": value}
            yield "flows of {value} from {exporter} to {importer}", roles
    if graphs:
        links = {"source": first, "target": second}
        yield "links from {source} to {target}", links
        for weight in figures[:1]:
            yield "links from {source} to {target} that weigh {weight}", links | {"weight": weight}
