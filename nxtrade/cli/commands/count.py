"""`nxtrade count`: what role does each node play?"""

from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import inputs as reading
from nxtrade.cli import options, tables


@click.command("count")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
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
@click.option("--jobs", type=int, metavar="N", help="Number of cores.  [default: all]")
@reading.options
@options.output_file
@options.overwrite
def command(
    files: tuple[Path, ...],
    edges: bool,
    graphlets: bool,
    correlations: bool,
    signatures: str | None,
    size: int,
    mutual: bool,
    counter: str | None,
    jobs: int | None,
    inputs: reading.Inputs,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Count how often each node is at each graphlet orbit.

    FILES are flow tables, or one graph file. A directed network has 129 orbits, and an undirected
    one 15.
    """
    from nxtrade.io.output import check_free
    from nxtrade.io.signatures import signature_paths

    if edges + graphlets + correlations + bool(signatures) > 1 or (signatures and output):
        raise click.UsageError(
            "Choose one of --edges, --graphlets, --correlations and --signatures; the last takes "
            "no -o."
        )
    if mutual and (edges or signatures):
        raise click.UsageError("--mutual does not go with --edges or --signatures.")
    check_free(signature_paths(signatures) if signatures else [output] if output else [], overwrite)
    arguments = inputs.graph(files), size, counter
    if edges:
        table = nt.edge_graphlet_degrees(*arguments, n_jobs=jobs)
    elif graphlets:
        table = nt.graphlet_counts(*arguments, mutual=mutual, n_jobs=jobs).to_frame()
    elif correlations:
        table = nt.graphlet_correlations(*arguments, mutual=mutual, n_jobs=jobs)
    else:
        table = nt.graphlet_degrees(*arguments, mutual=mutual, n_jobs=jobs)
    if signatures:
        written = nt.io.write_signatures(table, signatures, overwrite)
        click.echo(f"Wrote {', '.join(map(str, written))}", err=True)
    else:
        tables.show(table, output, overwrite)
