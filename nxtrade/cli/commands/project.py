"""`nxtrade project`: which nodes of a two-mode network are more alike than degrees explain?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

import nxtrade as nt
from nxtrade._utils.phrases import count
from nxtrade.cli import options, outputs, reading

if TYPE_CHECKING:
    from nxtrade.trade.loading import Loader

_SIDES = {"0": 0, "countries": 0, "1": 1, "products": 1}


@click.command("project")
@options.files()
@click.option(
    "--side",
    type=click.Choice(list(_SIDES)),
    default="0",
    show_default=True,
    help="The side to keep. 0 is the countries, or an edge list's first column.",
)
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.05,
    show_default=True,
    help="The highest false discovery rate q that makes a link.",
)
@reading.options
@outputs.graph
@outputs.picture("--plot", "the projection")
@outputs.picture("--matrix", "the two-mode network as a sorted matrix")
@options.jobs
def command(
    files: tuple[Path, ...],
    side: str,
    level: float,
    loader: Loader,
    output: outputs.Output,
    plot: Path | None,
    matrix: Path | None,
) -> None:
    """Link the nodes of one side that share more neighbours than their degrees explain.

    FILES are one two-mode graph, flows by product, or a table of country, product and value. A
    country is linked to the products in which it has a comparative advantage.
    """
    is_graph = loader.kind(files) == "graph"
    network = (loader if is_graph else loader.changed(two_mode=True)).network(files)
    if not network.two_mode:
        raise nt.errors.GraphKindError(
            f"{files[0]} is read as one kind of node, and a projection needs two. If its sources "
            "and targets, or rows and columns, are the two kinds, add --two-mode."
        )
    projection = nt.validated_projection(network, _SIDES[side], level)
    links, nodes = count(projection.size(), "link"), count(len(projection), "node")
    loader.tell([f"Validated {links} among {nodes}, at q ≤ {level:g}."])
    output.graph(projection)
    output.picture(plot, lambda: nt.plot.projection(projection))
    names = ("Side 0", "Side 1") if is_graph else ("Countries", "Products")
    output.picture(matrix, lambda: nt.plot.sorted_matrix(network, names=names))
