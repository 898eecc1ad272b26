"""`nxtrade motifs`: which small patterns occur more often than the degrees explain?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

import nxtrade as nt
from nxtrade.cli import model_options, options, outputs, reading

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from nxtrade.trade.loading import Loaded, Loader
    from nxtrade.trade.model_inputs import ModelInputs


@click.command("motifs")
@options.files()
@click.option(
    "--size",
    type=click.IntRange(3, 5),
    help="Nodes in a motif; 5 is for undirected networks.  [default: 3]",
)
@click.option(
    "--model", metavar="NAME", help=f"The null model.  [default: {options.default('motifs')}]"
)
@click.option(
    "--samples",
    type=click.IntRange(0),
    default=1000,
    show_default=True,
    metavar="N",
    help="Random networks to draw; 0 gives the counts alone.",
)
@click.option("--find", metavar="MOTIF", help="List the instances of this id or name instead.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="List at most N instances.")
@click.option("--links", is_flag=True, help="List each instance's links, a row for each.")
@options.seed
@model_options.options
@reading.options
@outputs.table
@outputs.picture("--plot", "the leading motifs, or the profiles of several years,")
@options.batches
def command(
    files: tuple[Path, ...],
    size: int | None,
    model: str | None,
    samples: int,
    find: str | None,
    limit: int | None,
    links: bool,
    seed: int,
    extras: ModelInputs,
    loader: Loader,
    output: outputs.Output,
    plot: Path | None,
) -> None:
    """Test each motif against random networks with the same degrees and mutual pairs.

    FILES are flow tables, or one graph file. With several years, each is tested by itself.
    """
    if find is None and (links or limit is not None):
        raise click.UsageError("--limit and --links go with --find.")
    if plot and (find is not None or not samples):
        raise click.UsageError("--plot draws a test, so it takes neither --find nor --samples 0.")

    def table_of(loaded: Loaded) -> pd.DataFrame:
        if find is not None:
            found = nt.find_motif(loaded.network, find, limit, size=size, links=links)
            return found.set_index("instance") if links else found
        if not samples:
            return nt.motif_counts(loaded.network, size or 3).to_frame()
        network, keywords = extras.join(loaded, loader)
        return nt.motifs(network, size or 3, extras.model(model), samples, seed, **keywords)

    table = loader.tabulate(files, table_of)
    output.table(table)
    output.picture(plot, lambda: _draw(table))


def _draw(table: pd.DataFrame) -> Axes:
    if "year" not in table.index.names:
        return nt.plot.leading_motifs(table)
    years = table.index.unique("year")
    return nt.plot.motif_profiles({year: table.loc[year] for year in years})
