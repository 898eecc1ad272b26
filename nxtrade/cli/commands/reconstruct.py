"""`nxtrade reconstruct`: what network could lie behind each node's totals?"""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading


@click.command("reconstruct")
@click.argument("totals", type=options.INPUT)
@click.option("--links", type=float, required=True, metavar="N", help="The number of links.")
@options.listing(
    "--columns",
    metavar="ROLE=NAME",
    help="The columns for the roles node, out and in, as in out=loans,in=debts.",
)
@click.option("--drop", multiple=True, metavar="NODE", help="Leave out this row. May be repeated.")
@click.option(
    "--shape",
    type=float,
    default=1.0,
    show_default=True,
    help="The gamma shape of a sample's weights; about 0.2 for world trade.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="Give the N likeliest pairs.  [default: all; 10,000 above 1,500 nodes]",
)
@click.option("--sample", is_flag=True, help="Give one random network instead.")
@options.seed
@reading.text_options
@outputs.graph
@options.jobs
def command(
    totals: Path,
    links: float,
    columns: list[str] | None,
    drop: tuple[str, ...],
    shape: float,
    top: int | None,
    sample: bool,
    seed: int,
    text: dict[str, Any],
    output: outputs.Output,
) -> None:
    """Give each pair's probability and mean weight, from totals and the number of links.

    TOTALS is a table with a row for each node: its name, what it sends and what it receives, in
    columns such as out and in, exports and imports, or assets and liabilities.
    """
    from nxtrade.io.attributes.nodes import read_totals

    if sample and top:
        raise click.UsageError("--top has no use with --sample.")
    if not sample:
        output.check_table()
    named = dict(each.partition("=")[::2] for each in columns or ())
    table = read_totals(totals, named, drop or None, **text)
    for note in table.attrs["notes"]:
        logging.getLogger("nxtrade").info(note)
    ensemble = nt.reconstruct(table["out"], table["in"], links, shape=shape)
    if sample:
        output.graph(ensemble.sample(seed))
        return
    # The ensemble's own network has no links, so these are its likeliest pairs.
    pairs = nt.compare_links(ensemble.network, ensemble, missing=top)
    if top is None and len(pairs) < ensemble.n_pairs:
        click.echo(f"These are the {len(pairs):,} likeliest pairs. --top gives more.", err=True)
    pairs = pairs.sort_values(["probability", "expected"], ascending=False)
    output.table(pairs[["probability", "expected"]])
