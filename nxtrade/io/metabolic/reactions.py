"""Reactions from SBML, KGML or a table."""

from collections.abc import Iterator
from xml.etree import ElementTree

import pandas as pd

from nxtrade.errors import InputError, LimitError
from nxtrade.io.metabolic import Reaction
from nxtrade.io.metabolic.kgml import kgml_reactions
from nxtrade.io.metabolic.reaction_table import table_reactions
from nxtrade.io.metabolic.sbml import sbml_reactions
from nxtrade.io.text.files import FilePath, read_stream, read_text, reading

MAX_DEPTH = 1000  # libsbml recurses, and ends the process when its stack runs out


def read_reactions(*paths: FilePath, encoding: str | None = None) -> pd.DataFrame:
    """Read SBML models, KEGG maps (KGML) or tables of substrates and products, gzipped or not.

    The content tells the format. A table has the columns substrates and products, one of enzyme,
    gene, ko, ec or reaction, and optionally reversible. Its compounds are parted by semicolons,
    bars or " + ", and by commas if most of its lists use those.

    Args:
        paths: The files.
        encoding: That of the text, such as "cp1251". By default UTF-8, UTF-16 or cp1252.

    Returns:
        A row for each enzyme and reaction: enzyme, reaction, substrates, products and reversible.
        The enzyme is missing where the file names none.

    Examples:
        >>> path = getfixture("tmp_path") / "reactions.csv"
        >>> _ = path.write_text("enzyme,substrates,products\\nHXK1,glucose,G6P\\n")
        >>> read_reactions(path)["enzyme"].tolist()
        ['HXK1']
    """
    if not paths:
        raise InputError("Name at least one file of reactions.")
    rows: list[Reaction] = []
    for path in paths:
        read = _from_xml if _is_xml(path) else table_reactions
        if not (found := list(read(path, encoding))):
            raise InputError(f"{path} has no reactions. Use a metabolic model, map or table.")
        rows += found
    return pd.DataFrame(dict.fromkeys(rows).keys(), columns=Reaction._fields)


def _is_xml(path: FilePath) -> bool:
    with read_stream(path) as stream:
        # Past the byte-order marks of UTF-8 and UTF-16.
        return stream.read(1024).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def _from_xml(path: FilePath, encoding: str | None) -> Iterator[Reaction]:
    text = read_text(path, encoding).lstrip()
    with reading(path, "XML"):
        root = ElementTree.fromstring(text)
    kind = root.tag.rpartition("}")[2]
    if kind not in ("sbml", "pathway"):
        raise InputError(f"{path} starts with <{kind}>. Use SBML (<sbml>) or KGML (<pathway>).")
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise LimitError(f"{path} nests over {MAX_DEPTH:,} elements deep, the limit. Flatten it.")
    return sbml_reactions(text, path) if kind == "sbml" else kgml_reactions(root)
