"""`nxtrade compare`: what does a null model explain?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

import nxtrade as nt
from nxtrade.cli import model_options, options, outputs, reading

if TYPE_CHECKING:
    import pandas as pd

    from nxtrade.trade.loading import Loaded, Loader
    from nxtrade.trade.model_inputs import ModelInputs


@click.command("compare")
@options.files()
@click.option(
    "--model", metavar="NAME", help=f"The null model.  [default: {options.default('degrees')}]"
)
@options.listing(
    "--statistic",
    "statistics",
    metavar="NAMES",
    help="The statistics.  [default: all of single nodes that fit the model]",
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
@outputs.table
@options.batches
def command(
    files: tuple[Path, ...],
    model: str | None,
    statistics: list[str] | None,
    samples: int,
    seed: int,
    extras: ModelInputs,
    loader: Loader,
    output: outputs.Output,
) -> None:
    """Give each node's statistics as observed, and as a null model expects them.

    FILES are flow tables, or one graph file. With several years, each is tested by itself.
    `nxtrade plugins` lists the models and statistics.
    """

    def table_of(loaded: Loaded) -> pd.DataFrame:
        network, given = extras.join(loaded, loader)
        return nt.compare(network, extras.model(model), statistics, samples, seed, **given)

    output.table(loader.tabulate(files, table_of))
