"""`nxtrade count`: what role does each node play?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading

if TYPE_CHECKING:
    import pandas as pd

    from nxtrade.trade.loading import Loaded, Loader


@click.command("count")
@options.files()
@click.option("--edges", is_flag=True, help="Give each link's count at each edge orbit instead.")
@click.option("--graphlets", is_flag=True, help="Give each graphlet's count instead.")
@click.option("--correlations", is_flag=True, help="Give the correlations between orbits instead.")
@click.option(
    "--signatures",
    metavar="NAME",
    help="Write the graphlet authors' files instead: NAME.signatures.txt, NAME.dictionary.txt "
    "and NAME.graphletcounts.txt.",
)
@click.option(
    "--size",
    type=click.IntRange(2, 5),
    default=4,
    show_default=True,
    help="Nodes in the largest graphlets; 5 is for undirected networks.",
)
@click.option("--mutual", is_flag=True, help="Keep mutual pairs apart: 730 directed orbits.")
@click.option("--counter", metavar="NAME", help="The graphlet counter.")
@options.method_options
@reading.options
@outputs.table
@options.jobs
def command(
    files: tuple[Path, ...],
    edges: bool,
    graphlets: bool,
    correlations: bool,
    signatures: str | None,
    size: int,
    mutual: bool,
    counter: str | None,
    given: dict[str, Any],
    loader: Loader,
    output: outputs.Output,
) -> None:
    """Count how often each node is at each graphlet orbit.

    FILES are flow tables, or one graph file. A directed network has 129 orbits. An undirected one
    has 15, or 73 with --size 5.
    """
    from nxtrade.io.output import check_free
    from nxtrade.io.signatures import signature_paths

    if sum([edges, graphlets, correlations, bool(signatures)]) > 1 or (signatures and output.path):
        raise click.UsageError(
            "Choose one of --edges, --graphlets, --correlations and --signatures; the last takes "
            "no -o."
        )
    if mutual and (edges or signatures):
        raise click.UsageError("--mutual does not go with --edges or --signatures.")

    def table_of(loaded: Loaded) -> pd.DataFrame:
        arguments = loaded.network, size, counter
        if edges:
            return nt.edge_graphlet_degrees(*arguments, **given)
        if graphlets:
            return nt.graphlet_counts(*arguments, mutual=mutual, **given).to_frame()
        if correlations:
            return nt.graphlet_correlations(*arguments, mutual=mutual, **given)
        return nt.graphlet_degrees(*arguments, mutual=mutual, **given)

    if signatures:
        check_free(signature_paths(signatures), output.overwrite)
        written = nt.io.write_signatures(table_of(loader.load(files)), signatures, output.overwrite)
        click.echo(f"Wrote {', '.join(map(str, written))}", err=True)
    else:
        output.table(loader.tabulate(files, table_of))
