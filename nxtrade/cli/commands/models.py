"""`nxtrade models`: which null model describes a network best?"""

from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import inputs as reading
from nxtrade.cli import model_options, options, tables


@click.command("models")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@reading.listing(
    "--model",
    "models",
    metavar="NAMES",
    help="Such as dbcm,rcm or dwcm,decm.  [default: all binary models that fit]",
)
@click.option(
    "--coefficients", is_flag=True, help="Give each covariate's effect and its error instead."
)
@model_options.options
@reading.options
@options.output_file
@options.overwrite
def command(
    files: tuple[Path, ...],
    models: list[str] | None,
    coefficients: bool,
    extras: model_options.Extras,
    inputs: reading.Inputs,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Rank null models by AIC and BIC, the best first.

    FILES are flow tables, or one graph file. Binary and weighted models are ranked apart.
    """
    from nxtrade.io.output import check_free

    if coefficients and (not extras.covariates or len(models or ()) > 1):
        raise click.UsageError("--coefficients needs --covariates, and takes one model.")
    check_free([output] if output else [], overwrite)
    G, given = extras.join(inputs.graph(files), inputs)
    if coefficients:
        ensemble = nt.fit(G, models[0] if models else None, **given)
        inputs.tell([f"The covariates lower the AIC by {ensemble.aic_gain:,.1f}."])
        table = ensemble.coefficients
    else:
        table = nt.rank_models(G, models, **given)
    tables.show(table, output, overwrite)
