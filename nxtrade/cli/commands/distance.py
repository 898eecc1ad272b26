"""`nxtrade distance`: how far apart are these networks?"""

import logging
from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import collection, figures, options, tables
from nxtrade.cli import inputs as reading


@click.command("distance")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--distance",
    "name",
    metavar="NAME",
    help="One that `nxtrade plugins` lists.  [default: dgcd13, or gcd11 if undirected]",
)
@figures.option("--heatmap", "the matrix, clustered,")
@figures.option("--embedding", "the networks as points in a plane")
@collection.by
@reading.options
@options.output_file
@options.overwrite
@options.batches
def command(
    files: tuple[Path, ...],
    name: str | None,
    heatmap: Path | None,
    embedding: Path | None,
    by: str | None,
    inputs: reading.Inputs,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Give the distances between all pairs of networks.

    Each graph file is one network, and so is each year of the flow tables.
    """
    figures.check(output, heatmap, embedding, overwrite=overwrite)
    if name:
        nt.registry.distances.entry(name)  # a misspelling shows before the files are read
    graphs, labels = collection.read(inputs, files, by)
    matrix = nt.distance_matrix(graphs, name)
    logging.getLogger("nxtrade").info(f"{matrix.attrs['distance']} of {len(graphs)} networks.")
    tables.show(matrix, output, overwrite)
    groups = labels if 1 < len(set(labels.values())) < len(graphs) else None
    drawings = {
        heatmap: lambda: nt.plot.distance_heatmap(matrix),
        embedding: lambda: nt.plot.distance_embedding(matrix, groups),
    }
    figures.save(drawings, overwrite)
