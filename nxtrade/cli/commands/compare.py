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
    help="Draw N random networks, to add ratio, z, p and q.",
)
@click.option(
    "--exact/--no-exact",
    default=True,
    help="Whether samples keep the model's constraints exactly, or on average as in the papers.  "
    "[default: exactly]",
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
    exact: bool,
    seed: int,
    extras: ModelInputs,
    loader: Loader,
    output: outputs.Output,
) -> None:
    """Give each node's statistics as observed, and as a null model expects them.

    FILES are flow tables, or one graph file. With several years, each is tested by itself.
    `nxtrade plugins` lists the models and statistics.

    With --share and --samples, each sample gets new weights and is cut like the network, since
    cutting alone makes structure. A model without weights can only be fitted to what is left.
    """
    model, share = extras.model(model), None
    draws_weights = model is None or nt.registry.null_models.entry(model).weighted
    if samples and loader.choices.share is not None:
        if draws_weights:
            share, loader = loader.choices.share, loader.changed(share=None)
        else:
            loader.tell(
                [f"{model} draws no weights, so it mistakes the effect of the cut for structure."]
            )

    def table_of(loaded: Loaded) -> pd.DataFrame:
        network, keywords = extras.join(loaded, loader)
        table = nt.compare(network, model, statistics, samples, seed, exact, share, **keywords)
        loader.tell([_what_was_done(**table.attrs)])
        return table

    output.table(loader.tabulate(files, table_of))


def _what_was_done(model: str, samples: int, exact: bool = False, **_: object) -> str:
    if not samples:
        return f"Compared with {model}."
    how = "exactly" if exact else "on average"
    return f"Tested against {samples:,} samples of {model}, which keep its constraints {how}."
