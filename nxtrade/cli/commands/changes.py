"""`nxtrade changes`: when did the structure of trade change?"""

from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import inputs as reading
from nxtrade.cli import options, tables


@click.command("changes")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--distance",
    "distances",
    multiple=True,
    metavar="NAME",
    help="Repeat it for several.  [default: flow_share, jaccard and dgcd13]",
)
@click.option("--drivers", is_flag=True, help="Give each year's ten driving flows instead.")
@reading.options
@options.output_file
@options.overwrite
@options.batches
def command(
    files: tuple[Path, ...],
    distances: tuple[str, ...],
    drivers: bool,
    inputs: reading.Inputs,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Compare each year of trade with the year before.

    Gives the distances, the flows that drove them, and the countries that began or stopped
    reporting. NAME_common leaves those countries out. With no FILES, it runs on a simulated world.
    """
    from nxtrade.io.output import check_free
    from nxtrade.studies import yearly_change

    check_free([output] if output else [], overwrite)
    flows = inputs.flows(files) if files else nt.simulated_world().flows
    if inputs.years:
        flows = flows[flows["year"].isin(inputs.years)]
    inputs.tell(flows.attrs["notes"])
    found = yearly_change.study(flows, distances or None, **inputs.choices)
    tables.show(found.drivers if drivers else found.years, output, overwrite)
