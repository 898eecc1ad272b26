"""`nxtrade report`: the main job."""

from pathlib import Path
from typing import Any

import click

import nxtrade as nt
from nxtrade.cli import model_options, options, outputs, reading


@click.command("report")
@options.files(required=False)
@outputs.folder
@click.option(
    "--samples",
    type=click.IntRange(2),
    metavar="N",
    help="Random networks for each test.  [default: enough for q-values, where that is quick]",
)
@options.seed
@model_options.keywords
@reading.keywords
@options.batches
def command(files: tuple[Path, ...], output: outputs.Output, **keywords: Any) -> None:
    """Write a report on a table of trade flows, or on any graph.

    The folder gets report.html, which opens with the findings in plain words, and each of its
    tables as CSV. With no FILES, it runs on a simulated world.
    """
    page = nt.report.write(files or None, output.folder, overwrite=output.overwrite, **keywords)
    click.echo(f"Wrote {page}", err=True)
