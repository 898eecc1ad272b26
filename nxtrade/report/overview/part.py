"""What each section of the main report hands in, and the words that they share."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import pandas as pd

from nxtrade.report.page import Block, Table
from nxtrade.report.words import listing
from nxtrade.studies.overview.subject import Subject

PANEL = 3.6, 2.9  # inches; three fit in a row


class Part(NamedTuple):
    """A section's evidence, its findings, and its sentences for the methods paragraph."""

    blocks: Sequence[Block]
    findings: Sequence[str] = ()
    methods: str = ""


class Nouns(NamedTuple):
    """What the nodes are called."""

    node: str
    nodes: str
    partners: str


def nouns(subject: Subject) -> Nouns:
    """Countries and partners for trade; nodes and neighbours for any other network."""
    if subject.trade:
        return Nouns("country", "countries", "partners")
    return Nouns("node", "nodes", "neighbours")


def named(labels: Sequence[Hashable], subject: Subject, most: int = 5) -> str:
    """Nodes in a sentence. A bare number would not read as a name."""
    bare = all(str(label).isdigit() for label in labels)
    words = nouns(subject)
    return f"{words.node if len(labels) == 1 else words.nodes} " * bare + listing(labels, most)


def too_few(tests: pd.DataFrame) -> list[str]:
    """A caution, if these rows of `sampling.significance` could not show a lone departure."""
    drawn, needed = tests["samples"].min(), tests["needed"].max()
    caution = f"It takes {needed:,} random networks, not {drawn:,}, to prove a lone departure."
    return [caution] * bool(drawn < needed)


def download(name: str, caption: str, data: pd.DataFrame) -> Table:
    """A table that the page only links to."""
    return Table(name, caption, data, data.head(0))


def renamed(table: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
    """Those of the columns that the table has, under headings for a reader."""
    return table[[name for name in headings if name in table]].rename(columns=headings)
