"""`nxtrade changes`: when did the structure of trade change?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading
from nxtrade.registry import defaults

if TYPE_CHECKING:
    from nxtrade.trade.loading import Loader

_NAMES = defaults.NAMES["distances"]  # the help text must load no plugin
_DEFAULTS = _NAMES["FLOW_DISTANCE"], _NAMES["LINK_DISTANCE"], defaults.usual_name("distance", True)


@click.command("changes")
@options.files(required=False)
@options.listing(
    "--distance", "distances", metavar="NAMES", help=f"[default: {', '.join(_DEFAULTS)}]"
)
@click.option("--drivers", is_flag=True, help="Give each year's ten driving flows instead.")
@options.method_options
@reading.options
@outputs.table
@options.batches
def command(
    files: tuple[Path, ...],
    distances: list[str] | None,
    drivers: bool,
    given: dict[str, Any],
    loader: Loader,
    output: outputs.Output,
) -> None:
    """Compare each year of trade with the year before.

    Gives the distances, the flows that drove them, and the countries that began or stopped
    reporting. NAME_common leaves those countries out. With no FILES, it runs on a simulated world.
    """
    from nxtrade.studies import yearly_change

    if loader.weight is None:
        raise click.UsageError(
            f"--unweighted has no use. For links alone, give --distance {defaults.LINK_DISTANCE}."
        )
    flows = loader.flows(files or nt.simulated_world().flows)
    found = yearly_change.study(flows, distances, **loader.choices.keywords, **given)
    loader.tell(found.years.attrs["notes"])
    output.table(found.drivers if drivers else found.years)
