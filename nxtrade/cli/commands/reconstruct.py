"""`nxtrade reconstruct`: what network could lie behind each node's totals?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading

if TYPE_CHECKING:
    import pandas as pd

_ROLES = {
    "node": "node|id|name|label iso3|country|bank|firm|sector",
    "out/in": "out/in|outtotal/intotal|outtotals/intotals|outstrength/instrength "
    "exports/imports|assets/liabilities|lending/borrowing|sales/purchases",
}


@click.command("reconstruct")
@click.argument("totals", type=options.INPUT)
@click.option("--links", type=float, required=True, metavar="N", help="The number of links.")
@options.listing(
    "--columns",
    metavar="ROLE=NAME",
    help="The columns for the roles node, out and in, as in out=loans,in=debts.",
)
@click.option(
    "--shape",
    type=float,
    default=1.0,
    show_default=True,
    help="The shape of the gamma law of a sample's weights; about 0.2 for world trade.",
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
    if sample and top:
        raise click.UsageError("--top has no use with --sample.")
    if not sample:
        output.check_table()
    named = dict(each.partition("=")[::2] for each in columns or ())
    out, into = _read_totals(totals, named, **text)
    ensemble = nt.reconstruct(out, into, links, shape=shape)
    if sample:
        output.graph(ensemble.sample(seed))
        return
    # The ensemble's own network has no links, so these are its likeliest pairs.
    pairs = nt.compare_links(ensemble.network, ensemble, missing=top)
    if top is None and len(pairs) < ensemble.n_pairs:
        click.echo(f"These are the {len(pairs):,} likeliest pairs. --top gives more.", err=True)
    pairs = pairs.sort_values(["probability", "expected"], ascending=False)
    output.table(pairs[["probability", "expected"]])


def _read_totals(
    path: Path, named: dict[str, str], decimal: str | None = None, encoding: str | None = None
) -> list[pd.Series]:
    from nxtrade.errors import InputError
    from nxtrade.io.text.columns import check_roles, find_columns

    check_roles(named, _ROLES)
    table = nt.io.read_table(path, encoding=encoding)
    found = find_columns(list(table.columns), _ROLES, named, str(path))
    if not {"out", "in"} <= set(found):
        raise InputError(
            f"Which columns of {path} hold what a node sends and what it receives? It has "
            f"{', '.join(table.columns)}. Add --columns out=NAME,in=NAME."
        )
    others = [at for at in range(table.shape[1]) if at not in found.values()]
    if "node" not in found and len(others) != 1:
        raise InputError(f"Which column of {path} names the nodes? Add --columns node=NAME.")
    nodes = table.iloc[:, found["node"] if "node" in found else others[0]]
    sides = (table.iloc[:, found[role]] for role in ("out", "in"))
    return [nt.io.to_numbers(side, str(path), decimal).set_axis(nodes) for side in sides]
