"""`nxtrade generate`: a random network of a given size."""

from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import options, tables

# The networkx function that writes each format.
_WITH_ALL_NODES = {".graphml": "generate_graphml", ".gml": "generate_gml", ".net": "generate_pajek"}
_EDGE_LISTS = ".csv", ".txt", ".edges", ""


@click.command("generate")
@click.argument("model")
@click.argument("n", type=int)
@click.argument("m", type=int)
@options.seed
@options.output_file
@options.overwrite
def command(model: str, n: int, m: int, seed: int, output: Path | None, overwrite: bool) -> None:
    """Generate a directed network of N nodes and M arcs.

    MODEL is er, sfba_sink, sfba_source, sf_gd, geo, geo_gd or a plugin's. The result is a CSV list
    of arcs. To keep isolated nodes too, give -o a name that ends in .graphml, .gml or .net.
    """
    import networkx as nx
    import pandas as pd

    from nxtrade.io.output import check_free, write_files

    ending = output.suffix.lower() if output else ""
    if ending not in (*_WITH_ALL_NODES, *_EDGE_LISTS):
        raise click.UsageError(f"Cannot write {ending}. Use .csv, {', '.join(_WITH_ALL_NODES)}.")
    check_free([output] if output else [], overwrite)
    network = nt.generate(model, n, m, seed, as_network=True)
    if output and ending in _WITH_ALL_NODES:
        lines = getattr(nx, _WITH_ALL_NODES[ending])(network.to_graph())
        write_files(output.parent, {output.name: "\n".join([*lines, ""])}, overwrite)
        click.echo(f"Wrote {output}", err=True)
        return
    sources, targets = (network.index[ends] for ends in network.arcs())
    tables.show(pd.DataFrame({"source": sources, "target": targets}), output, overwrite)
    if isolated := int((network.out_degrees + network.in_degrees == 0).sum()):
        click.echo(
            f"Nodes without an arc ({isolated:,}) are not in this list. -o FILE.net keeps them.",
            err=True,
        )
