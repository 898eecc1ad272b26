"""`nxtrade compare`: what does a null model explain?"""

from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import inputs as reading
from nxtrade.cli import model_options, options, tables


@click.command("compare")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--model", metavar="NAME", help="The null model.  [default: dbcm, or ubcm]")
@reading.listing(
    "--statistic",
    "statistics",
    metavar="NAMES",
    help="Such as annd_in_out,triads.  [default: all of single nodes that fit the model]",
)
@click.option(
    "--samples",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Draw N random networks, to add z, p and q.",
)
@options.seed
@model_options.options
@reading.options
@options.output_file
@options.overwrite
@options.batches
def command(
    files: tuple[Path, ...],
    model: str | None,
    statistics: list[str] | None,
    samples: int,
    seed: int,
    extras: model_options.Extras,
    inputs: reading.Inputs,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Give each node's statistics as observed, and as a null model expects them.

    FILES are flow tables, or one graph file. `nxtrade plugins` lists the models and statistics.
    """
    from nxtrade.io.output import check_free

    check_free([output] if output else [], overwrite)
    G, given = extras.join(inputs.graph(files), inputs)
    table = nt.compare(G, extras.model(model), statistics, samples, seed, **given)
    tables.show(table, output, overwrite)
