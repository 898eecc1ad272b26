"""Where a command's results go. Every path is checked before the command starts its work."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nxtrade.cli.options import INPUT, Decorator, bundle, for_the_command, together

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from nxtrade.network import GraphLike, Network

_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
_PICTURE = click.Path(dir_okay=False, readable=False, path_type=Path)
_PICTURE_SUFFIXES = ".png", ".pdf", ".svg"
_AS_CSV = "", ".txt", ".edges"  # these promise no format
_ROWS_ON_SCREEN = 60


@dataclass(frozen=True)
class Output:
    """The user's `-o`, or None for standard output, and `--overwrite`."""

    path: Path | None
    overwrite: bool

    @property
    def suffix(self) -> str:
        """The format to write."""
        suffix = self.path.suffix.lower() if self.path else ""
        return ".csv" if suffix in _AS_CSV else suffix

    @property
    def folder(self) -> Path:
        """The path, for a command that writes a folder."""
        assert self.path is not None
        return self.path

    def table(self, table: pd.DataFrame) -> None:
        """Write a table: to the file, to a pipe as CSV, or to a terminal in columns."""
        from nxtrade.io.output.tables import TABLE_FORMATS

        self.check_table()
        if self.path is None and sys.stdout.isatty():
            _show(table)
        else:
            self._write(self.path, TABLE_FORMATS[self.suffix](table))

    def graph(self, G: GraphLike) -> None:
        """Write a graph, with its links' attributes, so that it reads back the same."""
        from nxtrade.io.graphs.writing import graph_content, graph_table
        from nxtrade.io.output.tables import TABLE_FORMATS

        if self.suffix in TABLE_FORMATS:
            self.table(graph_table(G))
        else:
            self._write(self.path, graph_content(G, self.suffix))

    def links(self, table: pd.DataFrame, network: Network) -> None:
        """`graph`, for some links of a network, in a table that starts with their two ends."""
        import numpy as np

        from nxtrade.io.graphs.writing import links_table
        from nxtrade.io.output.tables import TABLE_FORMATS

        if self.suffix in TABLE_FORMATS:
            self.table(links_table(table, network))
            return
        G = network.keeping(np.zeros(len(network.indices), bool)).to_graph()
        facts = table.iloc[:, 2:].to_dict("records")
        G.add_edges_from(zip(table.iloc[:, 0], table.iloc[:, 1], facts, strict=True))
        self.graph(G)

    def picture(self, path: Path | None, draw: Callable[[], Axes]) -> None:
        """Draw into the file of a `picture` option, if the user has named one."""
        if path is None:
            return
        from matplotlib import pyplot

        pyplot.switch_backend("agg")
        draw()
        pyplot.savefig(buffer := io.BytesIO(), format=path.suffix[1:].lower(), dpi=150)
        pyplot.close()
        self._write(path, buffer.getvalue())

    def check_table(self) -> None:
        """Refuse a name that is not a table's."""
        from nxtrade.io.output.tables import TABLE_FORMATS

        _check_suffix(self.suffix, TABLE_FORMATS, "a table")

    def _write(self, path: Path | None, content: str | bytes) -> None:
        from nxtrade.io.output.files import as_bytes, write_files

        if path is None:
            click.echo(as_bytes(content), nl=False)
        else:
            write_files(path.parent, {path.name: content}, self.overwrite)
            click.echo(f"Wrote {path}", err=True)


def _show(table: pd.DataFrame) -> None:
    import pandas as pd

    rows = "display.max_rows", _ROWS_ON_SCREEN, "display.min_rows", _ROWS_ON_SCREEN // 2
    with pd.option_context(*rows, "display.precision", 4):
        click.echo(text := repr(table))
    if "..." in text:
        click.echo("For the whole table, add -o FILE or pipe it.", err=True)


def _check_suffix(suffix: str, known: Collection[str], what: str) -> None:
    if suffix not in known:
        raise click.UsageError(
            f"Cannot write {what} as {suffix or 'a file without a suffix'}. "
            f"End the name in one of {', '.join(known)}."
        )


def _paths(kind: click.Path) -> list[Path]:
    """The values of all the running command's parameters that have this type."""
    context = click.get_current_context()
    given = [
        context.params[each.name or ""] for each in context.command.params if each.type is kind
    ]
    listed = (each if isinstance(each, tuple | list) else [each] for each in given)
    return [path for paths in listed for path in paths if path]


def _checked(kind: str, output: Path | None, overwrite: bool) -> Output:
    from nxtrade.io.output import check_free, protecting
    from nxtrade.io.output.tables import TABLE_FORMATS

    chosen, paths = Output(output, overwrite), _paths(_FILE) + _paths(_PICTURE)
    if kind == "table":
        chosen.check_table()
    elif kind == "graph" and chosen.suffix not in TABLE_FORMATS:
        from nxtrade.io.graphs.writing import GRAPH_SUFFIXES

        _check_suffix(chosen.suffix, dict.fromkeys([*GRAPH_SUFFIXES, *TABLE_FORMATS]), "a graph")
    elif kind == "folder":
        from nxtrade.report.page import PAGE_NAME

        paths.append(chosen.folder / PAGE_NAME)
    for path in _paths(_PICTURE):
        _check_suffix(path.suffix.lower(), _PICTURE_SUFFIXES, "a picture")
    own = click.get_current_context().params.get("given", {}).values()  # a plugin may read these
    named = [Path(each) for each in own if isinstance(each, str | Path) and os.path.isfile(each)]  # noqa: PTH113
    for_the_command(protecting(_paths(INPUT) + named))
    check_free(paths, overwrite)
    return chosen


def _options(kind: str, **settings: Any) -> Decorator:
    both = together(
        click.option("-o", "--output", **settings),
        click.option("--overwrite", is_flag=True, help="Replace files that already exist."),
    )
    return bundle(partial(_checked, kind), both, "output")


# Each of these three adds -o and --overwrite, and hands the command an `Output` named `output`.
table = _options(
    "table", type=_FILE, help="Write to this .csv, .tsv, .xlsx, .parquet, .dta or .tex file."
)
graph = _options(
    "graph",
    type=_FILE,
    help="Write to this file: a table such as .csv or .xlsx; a graph also as .graphml, .gexf, "
    ".gml or .net.",
)
folder = _options(
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for report.html and the files beside it.",
)


def picture(name: str, what: str) -> Decorator:
    """An option that names the file for one picture."""
    formats = ", ".join(_PICTURE_SUFFIXES)
    return click.option(name, type=_PICTURE, help=f"Draw {what} in this file: {formats}.")
