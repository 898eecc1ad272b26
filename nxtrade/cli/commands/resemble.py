"""`nxtrade resemble`: which model does my network resemble?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading

if TYPE_CHECKING:
    from nxtrade.trade.loading import Loader


@click.command("resemble")
@options.files()
@click.option(
    "--distance",
    metavar="NAME",
    help=f"One that `nxtrade plugins` lists.  [default: {options.default('distance')}]",
)
@options.listing("--model", "models", metavar="NAMES", help="Generators to try.  [default: all]")
@click.option("--copies", default=20, show_default=True, help="Networks drawn from each model.")
@outputs.picture("--plot", "the ranking")
@options.method_options
@reading.options
@options.seed
@outputs.table
@options.batches
def command(
    files: tuple[Path, ...],
    distance: str | None,
    models: list[str] | None,
    copies: int,
    plot: Path | None,
    given: dict[str, Any],
    loader: Loader,
    seed: int,
    output: outputs.Output,
) -> None:
    """Rank the generators by how much a network resembles theirs.

    FILES are flow tables, or one graph file. The network is compared with generated ones of its
    own size and density. `passes` tells whether it could pass for one of them.
    """
    network = loader.network(files)
    ranking = nt.resemblance(network, distance, models, copies=copies, seed=seed, **given)
    output.table(ranking)
    output.picture(plot, lambda: nt.plot.model_resemblance(ranking))
