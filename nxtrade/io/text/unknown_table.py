"""The one question about a table whose headers are unknown. Its columns are never guessed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from nxtrade._utils.phrases import some
from nxtrade.errors import AmbiguousError
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import Columns, name_or_number
from nxtrade.io.text.countries import are_countries
from nxtrade.io.text.numbers import MISSING, is_number

_MAX_COLUMNS = 30
_ROLES_IN_WORDS = {
    "any flows": "name the columns, as in --columns exporter=...,importer=...,value=... (columns= "
    "in Python), or reporter=...,partner=...,flow=...,value=... if a column says import or export",
    "countries and their products": "name the country, product and value likewise",
    "any graph": "name the source, target and any weight",
}


def which_columns(
    where: str,
    names: Sequence[str],
    rows: Sequence[Sequence[str]],
    named: Columns | None = None,
    ends: Sequence[int] = (),
    graphs: bool = True,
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
        graphs: Whether to offer readings as a graph.
        formats: Offers of other formats that the file may be in.
    """
    names = names[:_MAX_COLUMNS]
    columns = [[row[at] if at < len(row) else "" for row in rows] for at in range(len(names))]
    titles = [name[:30] or f"column {at + 1}" for at, name in enumerate(names)]
    offers: dict[str, Any] = {}
    for words, roles in _likely_readings(names, columns, ends, graphs):
        chosen = {role: name_or_number(names, at) for role, at in roles.items()}
        reading = words.format_map({role: titles[at] for role, at in roles.items()})
        offers[reading] = {"columns": chosen | dict(named or {})}
    roles_in_words = dict(list(_ROLES_IN_WORDS.items())[: 3 if graphs else 2])
    offers |= formats or {}
    return ask(
        f"{where} does not say what its columns hold. They are {with_examples(names, rows)}.",
        offers | roles_in_words,
    )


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
    if not graphs:
        return
    yield "links from {source} to {target}", {"source": first, "target": second}
    for weight in figures[:1]:
        yield (
            "links from {source} to {target} that weigh {weight}",
            {"source": first, "target": second, "weight": weight},
        )
