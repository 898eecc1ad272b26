"""`nxtrade report`: the main job."""

from pathlib import Path
from typing import Any

import click

import nxtrade as nt
from nxtrade.cli import inputs as reading
from nxtrade.cli import model_options, options


def _merges(_context: object, _option: object, given: tuple[str, ...]) -> dict[str, str]:
    merge: dict[str, str] = {}
    for new, _, parts in (each.partition("=") for each in given):
        if not all(names := [name.strip() for name in (new, *parts.split("+"))]):
            raise click.BadParameter("write it like BLX=BEL+LUX.")
        merge |= dict.fromkeys(names[1:], names[0])
    return merge


@click.command("report")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@options.output_folder()
@options.overwrite
@reading.options
@click.option(
    "--merge",
    multiple=True,
    callback=_merges,
    metavar="NEW=A+B",
    help="Count successor states as one, such as BLX=BEL+LUX. Repeat it for several.",
)
@click.option(
    "--samples",
    type=click.IntRange(2),
    metavar="N",
    help="Random networks for each test.  [default: enough for q-values, where that is quick]",
)
@options.seed
@model_options.options
@options.batches
def command(
    files: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    inputs: reading.Inputs,
    extras: model_options.Extras,
    **settings: Any,
) -> None:
    """Write a report on a table of trade flows, or on any graph.

    The folder gets report.html, which opens with the findings in plain words, and each of its
    tables as CSV. With no FILES, it runs on a simulated world.
    """
    from nxtrade.io.output import check_free
    from nxtrade.report.page import PAGE_NAME

    check_free([output / PAGE_NAME], overwrite)
    if files and not inputs.is_flow_table(files):
        data = inputs.graph(files)
    else:
        data = inputs.flows(files) if files else None
        settings |= {"year": inputs.years, **inputs.choices}
        settings |= {"weight": None} if inputs.unweighted else {}
    if extras.fitness or extras.covariates:
        settings |= _model_keywords(data, extras, inputs, settings["merge"])
    page = nt.report.write(data, output, overwrite=overwrite, source=files, **settings)
    click.echo(f"Wrote {page}", err=True)


def _model_keywords(
    data: Any, extras: model_options.Extras, inputs: reading.Inputs, merge: dict[str, str]
) -> dict[str, Any]:
    """The fitness goes by node, so that a node without one drops out of one section alone."""
    from nxtrade.studies.null_study import merge_countries
    from nxtrade.trade.networks import years_of

    if data is None:
        raise click.UsageError("The simulated world has its own places and GDP. Name your FILES.")
    if not hasattr(data, "graph"):
        data = nt.trade_network(merge_countries(data, merge), years_of(data)[-1], **inputs.choices)
        data.graph["notes"] = []  # the report tells them
    joined, given = extras.join(data, inputs)
    if extras.fitness:
        given["fitness"] = dict(joined.nodes(data=extras.fitness))
    return given
