"""Reactions, annotations and ontologies from the files that biologists use."""

from collections.abc import Sequence
from typing import NamedTuple

from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io.text.columns import Roles, find_columns


class Reaction(NamedTuple):
    """One enzyme's part in one reaction: a row of the table that `read_reactions` gives."""

    enzyme: str | None
    reaction: str | None
    substrates: tuple[str, ...]
    products: tuple[str, ...]
    reversible: bool


class Annotation(NamedTuple):
    """One node's term. The first four fields are a row of the table of `read_annotations`."""

    node: str
    term: str
    name: str | None = None
    branch: str | None = None
    evidence: str | None = None
    taxon: str | None = None
    qualifier: str = ""


def columns_of(names: Sequence[str], roles: Roles, path: object) -> dict[str, int]:
    """`find_columns`, for readers that have no keyword with which to choose a column."""
    try:
        return find_columns(names, roles)
    except AmbiguousError as asked:
        rivals = " or ".join(asked.readings)
        raise InputError(f"{path} has two columns for one thing: {rivals}. Remove one.") from None
