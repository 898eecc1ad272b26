"""Which columns of an edge list hold the ends of its links, and the rest."""

from itertools import combinations
from typing import Any

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.graphs.choices import Choices
from nxtrade.io.graphs.top import NO_ENDS, ROLES, Top, has_row_numbers, named_columns, numbered_pair
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import find_columns, key
from nxtrade.io.text.numbers import is_number

MORE_ROLES = {"type": "type", "side": "sourceside", "year": "year"}


def find_places(top: Top, choices: Choices) -> dict[str, int]:
    """The column of each role."""
    named = named_columns(choices)
    names = top.names or [""] * top.width
    roles = ROLES if choices.weight else {"source/target": ROLES["source/target"]}
    places = find_columns(names, roles | MORE_ROLES, named, top.name)
    if not places.keys() >= {"source", "target"}:
        places |= _unnamed_ends(top, places, named, weighted=choices.weight is not None)
    if "source" not in named:
        _check_source(top, places, named)
    if places["source"] == places["target"]:
        raise InputError("The source and the target are one column. Name two.")
    if choices.weight is None:
        places.pop("weight", None)
    return places


def _check_source(top: Top, places: dict[str, int], named: dict[str, Any]) -> None:
    """Ask if a column called source may name databases, as it does in gene, target, source."""
    source, target = places["source"], places["target"]
    if not top.names or key(top.names[source]) != "source" or _overlap(top, source, target):
        return
    for at, name in enumerate(top.names):
        if at in places.values() or key(name) in NO_ENDS | {"label"} or top.is_numeric(at):
            continue
        shares_nodes = 2 * _overlap(top, at, target) > len(set(top.column(at)))
        if at < target and (target < source or shares_nodes):
            raise ask(
                f"In {top.name}, the column source could hold nodes, or where links are from.",
                {
                    f"links from {top.names[each]}": {
                        "columns": named | {"source": each + 1, "target": target + 1}
                    }
                    for each in (at, source)
                },
            )


def _unnamed_ends(
    top: Top, places: dict[str, int], named: dict[str, Any], weighted: bool
) -> dict[str, int]:
    """The ends, if just two columns can be, or the third holds numbers. Otherwise it asks."""
    free = [at for at in range(max(top.width, 2)) if at not in places.values()]
    if top.names and top.width > 2:
        free = [at for at in free if key(top.names[at]) not in NO_ENDS or top.width - 1 == at]
        if top.names[0] == "" and not has_row_numbers(top, []):
            free = []
    missing = [role for role in ("source", "target") if role not in places]
    if len(free) == len(missing):
        return dict(zip(missing, free, strict=True))
    if len(missing) == 2:
        if top.names and (pair := numbered_pair(top.names)):
            return dict(zip(missing, pair, strict=True))
        if len(free) == 3 and not _has_kinds_of_link(top, free):
            ends = dict(zip(missing, free[:2], strict=True))
            if top.is_numeric(free[2]):
                return ends if top.names else {"weight": free[2]} | ends
            needs_no_weights = not weighted or _holds_remarks(top, free)
            if needs_no_weights and _overlap(top, *free[:2]) > _overlap(top, free[0], free[2]):
                return ends
    raise _which_columns(top, named)


def _which_columns(top: Top, named: dict[str, Any]) -> InputError:
    """Offers the pairs of columns that have most names in common, as the ends of links do."""
    pairs = [pair for pair in combinations(range(min(top.width, 20)), 2) if _overlap(top, *pair)]
    pairs.sort(key=lambda pair: -_overlap(top, *pair))
    if top.width == 3 and not pairs:
        pairs = [(0, 1), (0, 2)]
    readings: dict[str, Any] = {}
    narrowest = max(2, min(map(len, top.rows.values()), default=0))
    pairs = [pair for pair in pairs if pair[1] < narrowest]
    for source, target in pairs[:2] or [(0, 1)]:
        ends = {"source": source + 1, "target": target + 1}
        reading = f"links from column {source + 1} to column {target + 1}"
        readings[reading] = {"columns": named | ends}
        is_free = not any(target + 1 in pair for pair in pairs[:2]) and "weight" not in named
        if len(readings) == 1 and is_free and top.is_numeric(target + 1):
            weighed = named | ends | {"weight": target + 2}
            readings[f"those with weights in column {target + 2}"] = {"columns": weighed}
    is_ragged = not top.names and len(set(map(len, top.rows.values()))) > 1
    if not top.names and _has_kinds_of_link(top, [0, 1, 2]) and _may_be_kinds(top):
        if is_ragged:  # no two columns hold all its links
            readings.clear()
        readings["a node, a kind of link and its targets (SIF)"] = {"format": "sif"}
    elif is_ragged:
        readings = {"a node and its neighbours in each line": {"format": "adjlist"}} | readings
    if top.width > 2 and all(map(top.is_numeric, range(1, top.width))):
        readings["a table of two kinds of node"] = {"format": "matrix", "two_mode": True}
    start = some((name[:30] for name in list(top.names) or next(iter(top.rows.values()))), 6)
    return ask(
        f"{top.name} has {top.width} columns ({start}), and does not say which are the ends of a "
        "link. Any column can be named, or given by its number.",
        readings,
    )


def _overlap(top: Top, first: int, second: int) -> int:
    return len(set(top.column(first)) & set(top.column(second)))


def _holds_remarks(top: Top, columns: list[int]) -> bool:
    """Whether each row ends in a word that is no node, such as "inhibits"."""
    first, middle, last = map(top.column, columns)
    is_full = len(last) == len(top.rows)
    return is_full and not any(map(is_number, last)) and set(last).isdisjoint(first + middle)


def _has_kinds_of_link(top: Top, columns: list[int]) -> bool:
    """Whether the middle column could hold kinds of link between the others, as in Cytoscape's."""
    first, middle, last = (set(top.column(at)) for at in columns)
    if not middle.isdisjoint(first | last):
        return False
    if top.is_numeric(columns[1]):
        return not top.is_numeric(columns[2])
    return not top.is_numeric(columns[2]) or (top.is_numeric(columns[0]) and bool(first & last))


def _may_be_kinds(top: Top) -> bool:
    """SIF's kinds of link are words, or signs as in CellNOpt."""
    return not top.is_numeric(1) or set(top.column(1)) <= {"1", "-1"}
