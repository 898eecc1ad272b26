"""`nxtrade resemble`: which model does my network resemble?"""

from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import figures, options, tables
from nxtrade.cli import inputs as reading


@click.command("resemble")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--distance",
    metavar="NAME",
    help="One that `nxtrade plugins` lists.  [default: dgcd13, or gcd11 if undirected]",
)
@reading.listing("--model", "models", metavar="NAMES", help="Generators to try.  [default: all]")
@click.option("--copies", default=10, show_default=True, help="Networks drawn from each model.")
@figures.option("--plot", "the ranking")
@reading.options
@options.seed
@options.output_file
@options.overwrite
@options.batches
def command(
    files: tuple[Path, ...],
    distance: str | None,
    models: list[str] | None,
    copies: int,
    plot: Path | None,
    inputs: reading.Inputs,
    seed: int,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Rank the generators by how much a network resembles theirs.

    FILES are flow tables, or one graph file. The network is compared with generated ones of its
    own size and density. `spread` is the distance between those, and a `ratio` near 1 means that
    the network could pass for one of them.
    """
    figures.check(output, plot, overwrite=overwrite)
    ranking = nt.resemblance(inputs.graph(files), distance, models, copies=copies, seed=seed)
    tables.show(ranking, output, overwrite)
    figures.save({plot: lambda: nt.plot.model_resemblance(ranking)}, overwrite)
