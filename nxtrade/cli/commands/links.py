"""`nxtrade links`: which links are surprising?"""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import model_options, options, outputs, reading
from nxtrade.registry import defaults

if TYPE_CHECKING:
    import pandas as pd

    from nxtrade.network import Network
    from nxtrade.trade.loading import Loader
    from nxtrade.trade.model_inputs import ModelInputs


@click.command("links")
@options.files()
@click.option(
    "--model",
    metavar="NAME",
    help=f"The null model.  [default: {options.default('weights')}; without weights, "
    f"{options.default('degrees')}]",
)
@click.option(
    "--only",
    type=click.Choice(["present", "missing", "heavier", "lighter"]),
    help="Give one kind of surprise. The last two need weights.",
)
@options.focus("Give only the pairs of this node")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Give the first N rows.")
@click.option(
    "--missing",
    type=click.IntRange(0),
    metavar="N",
    help="Test the N likeliest pairs without a link.  [default: all; 10,000 above 1,500 nodes]",
)
@click.option(
    "--backbone",
    is_flag=True,
    help="Give the graph of the links that are heavier than expected instead.",
)
@click.option(
    "--level", type=float, metavar="P", help="The backbone's largest p-value.  [default: 0.05]"
)
@click.option("--corrected", is_flag=True, help="Apply the backbone's level to q, and not to p.")
@model_options.options
@reading.options
@outputs.graph
@options.jobs
def command(
    files: tuple[Path, ...],
    model: str | None,
    only: str | None,
    focus: tuple[str, ...],
    top: int | None,
    missing: int | None,
    backbone: bool,
    level: float | None,
    corrected: bool,
    extras: ModelInputs,
    loader: Loader,
    output: outputs.Output,
) -> None:
    """Test each pair against a null model, and list the most surprising first.

    FILES are flow tables, or one graph file. With several years, each is tested by itself.
    `nxtrade plugins` lists the models.
    """
    from nxtrade._utils.significance import LEVEL
    from nxtrade.nulls.links import backbone_table
    from nxtrade.trade.focus import find_nodes

    if backbone and (only or missing is not None):
        raise click.UsageError("--only and --missing have no use with --backbone.")
    if not backbone and (corrected or level is not None):
        raise click.UsageError("--level and --corrected need --backbone.")
    if not backbone or loader.several_years:
        output.check_table()
    years, tables = loader.chosen_years(files), {}
    networks = [each.network for each in years.values()]
    left_out = {name: why for each in years.values() for name, why in each.left_out.items()}
    nodes = find_nodes(focus, *networks, left_out=left_out) if focus else []
    model, level = extras.model(model), LEVEL if level is None else level
    for year, loaded in years.items():
        network, given = extras.join(loaded, loader)
        if backbone:
            table = backbone_table(network, model, level, corrected=corrected, **given)
        else:
            table = _surprises(network, model, only, missing, given)
        loader.tell([f"Tested against {table.attrs['model']}.", *table.attrs.get("notes", [])])
        tables[year] = _of_nodes(table, nodes).iloc[:top]
    table = loader.stacked(tables)
    if backbone and not loader.several_years:
        output.links(table.reset_index(), network)
    else:
        output.table(table)


def _surprises(
    network: Network,
    model: str | None,
    only: str | None,
    missing: int | None,
    given: dict[str, Any],
) -> pd.DataFrame:
    if model is None and only == "present":
        model = defaults.method("degrees", network)
    table = nt.compare_links(network, model, missing=missing, **given)
    if only is None:
        return table
    if only not in (kinds := table["direction"].cat.categories):
        raise click.UsageError(
            f"The model {table.attrs['model']} tells {', '.join(kinds)}, and not {only}."
        )
    return table[table["direction"] == only]


def _of_nodes(table: pd.DataFrame, nodes: list[Hashable]) -> pd.DataFrame:
    if not nodes:
        return table
    return table[table.index.isin(nodes, "source") | table.index.isin(nodes, "target")]
