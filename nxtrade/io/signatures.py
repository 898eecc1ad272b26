"""Orbit counts in the three files of the graphlet authors' counter."""

import re
from pathlib import Path

import pandas as pd

from nxtrade import catalogue
from nxtrade.errors import InputError
from nxtrade.io.output import write_files
from nxtrade.io.text.files import FilePath
from nxtrade.kit import count_graphlets


def signature_paths(name: FilePath) -> list[Path]:
    return [Path(f"{name}.{kind}.txt") for kind in ("signatures", "dictionary", "graphletcounts")]


def write_signatures(degrees: pd.DataFrame, name: FilePath, overwrite: bool = False) -> list[Path]:
    """Write NAME.signatures.txt, NAME.dictionary.txt and NAME.graphletcounts.txt.

    They hold a node's 129 counts a line; each line's number, from 0, with its node; and each
    graphlet's number with its count. Scripts split these lines at spaces, so a space in a node's
    name becomes an underscore.

    Args:
        degrees: The result of `graphlet_degrees` for a directed graph.
        name: The path that the three files start with.
        overwrite: Whether to replace files that exist.

    Returns:
        The paths of the three files.

    See Also:
        `graphlet_degrees` counts the orbits.
    """
    if degrees.shape[1] != catalogue.n_orbits(True, 4):
        raise InputError("The authors' files hold 129 orbits: count a directed graph at size 4.")
    counts = degrees.to_numpy()
    nodes = (re.sub(r"\s", "_", str(node)) for node in degrees.index)
    tables = counts.tolist(), enumerate(nodes), enumerate(count_graphlets(counts, True))
    paths = signature_paths(name)
    texts = ("".join(" ".join(map(str, row)) + "\n" for row in rows) for rows in tables)
    files = {path.name: text for path, text in zip(paths, texts, strict=True)}
    return write_files(paths[0].parent, files, overwrite)
