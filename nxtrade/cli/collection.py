"""Many networks from a command's files, each with a name and perhaps a label."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import nxtrade as nt
from nxtrade.cli.inputs import Inputs, stem

if TYPE_CHECKING:
    import networkx as nx

by = click.option(
    "--by",
    type=click.Choice(["year", "product", "file"]),
    help="Flow tables give a network for each year, or for each product or file in each year.  "
    "[default: year]",
)


class Collection(NamedTuple):
    """Networks by name, and the labels that come with them: a product, or a file's folder."""

    graphs: dict[str, nx.Graph]
    labels: dict[str, str]


def read(inputs: Inputs, files: Sequence[Path], by: str | None) -> Collection:
    """The networks in the files, of which there must be at least two."""
    if len({path.resolve() for path in files}) < len(files):
        raise click.UsageError("A file is named twice. Give each once.")
    tables = [path for path in files if inputs.is_flow_table(path)]
    if by in ("year", "product") and len(tables) < len(files):
        raise click.UsageError(f"--by {by} is for flow tables, and not for graph files.")
    if by == "file" or not tables:
        found = _by_file(inputs, files)
    else:
        # Left to each network, this choice could flip, and the networks would seem to differ.
        inputs.reporters_only = bool(inputs.reporters_only)
        found = (
            _by_product(inputs, files) if by == "product" else Collection(inputs.graphs(files), {})
        )
    if len(found.graphs) < 2:
        raise click.UsageError(
            "The files make only one network. Give more files or years, or split flow tables "
            "with --by product or --by file."
        )
    return found


def _by_file(inputs: Inputs, files: Sequence[Path]) -> Collection:
    found, stems = Collection({}, {}), [stem(path) for path in files]
    for path, short in zip(files, stems, strict=True):
        graphs = inputs.graphs(path)
        own = short if stems.count(short) == 1 else str(path)
        for year, G in graphs.items():
            name = f"{own} {year}" if len(graphs) > 1 else own
            found.graphs[name], found.labels[name] = G, path.absolute().parent.name
    return found


def _by_product(inputs: Inputs, files: Sequence[Path]) -> Collection:
    from nxtrade.trade.networks import years_of

    flows = inputs.flows(files)
    if "product" not in flows or flows["product"].isna().all():
        raise click.UsageError("--by product needs flows with products, and these have none.")
    found, several_years = Collection({}, {}), len(years_of(flows)) > 1
    for code in inputs.product or sorted(flows["product"].dropna().unique()):
        choices: dict[str, Any] = inputs.choices | {"product": code}
        for year in years_of(flows if inputs.product else flows[flows["product"] == code]):
            name = f"{code} {year}" if several_years else code
            found.graphs[name] = nt.trade_network(flows, year, **choices)
            found.labels[name] = code
    name, first = next(iter(found.graphs.items()))
    own = (note for note in first.graph["notes"] if note not in flows.attrs["notes"])
    inputs.tell(f"In network {name}, for example: {note}" for note in own)
    return found
