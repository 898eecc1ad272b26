"""`nxtrade models`: which null model describes a network best?"""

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


@click.command("models")
@options.files()
@options.listing(
    "--model", "models", metavar="NAMES", help="The models.  [default: all binary ones that fit]"
)
@click.option(
    "--coefficients", is_flag=True, help="Give each covariate's effect and its error instead."
)
@model_options.options
@reading.options
@outputs.table
@options.jobs
def command(
    files: tuple[Path, ...],
    models: list[str] | None,
    coefficients: bool,
    extras: ModelInputs,
    loader: Loader,
    output: outputs.Output,
) -> None:
    """Rank null models by AIC and BIC, the best first.

    FILES are flow tables, or one graph file. Binary and weighted models are ranked apart, and so
    are several years.
    """
    if coefficients and (not extras.covariates or len(models or ()) > 1):
        raise click.UsageError("--coefficients needs --covariates, and takes one model.")

    def table_of(loaded: Loaded) -> pd.DataFrame:
        network, given = extras.join(loaded, loader)
        if not coefficients:
            return nt.rank_models(network, models, **given)
        ensemble = nt.fit(network, models[0] if models else None, **given)
        loader.tell([f"The covariates lower the AIC by {ensemble.aic_gain:,.1f}."])
        return ensemble.coefficients

    output.table(loader.tabulate(files, table_of))
