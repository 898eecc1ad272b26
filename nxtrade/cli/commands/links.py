"""`nxtrade links`: which links are surprising?"""

from pathlib import Path

import click

import nxtrade as nt
from nxtrade.cli import inputs as reading
from nxtrade.cli import model_options, options, tables


@click.command("links")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--model",
    metavar="NAME",
    help="The null model; decm and uecm test the weights too.  [default: dbcm, or ubcm]",
)
@click.option(
    "--only",
    type=click.Choice(["present", "missing", "heavier", "lighter"]),
    help="Give one kind of surprise. The last two need a weighted model, and imply decm or uecm.",
)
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
    help="Give the links that are heavier than expected, as an edge list, instead.",
)
@click.option(
    "--level", type=float, metavar="P", help="The backbone's largest p-value.  [default: 0.05]"
)
@click.option("--corrected", is_flag=True, help="Apply the backbone's level to q, and not to p.")
@model_options.options
@reading.options
@options.output_file
@options.overwrite
def command(
    files: tuple[Path, ...],
    model: str | None,
    only: str | None,
    top: int | None,
    missing: int | None,
    backbone: bool,
    level: float | None,
    corrected: bool,
    extras: model_options.Extras,
    inputs: reading.Inputs,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Test each pair against a null model, and list the most surprising first.

    FILES are flow tables, or one graph file. `nxtrade plugins` lists the models.
    """
    from nxtrade._utils.significance import LEVEL
    from nxtrade.io.output import check_free
    from nxtrade.nulls.links import backbone_table, weighted_model

    if backbone and (only or missing is not None):
        raise click.UsageError("--only and --missing have no use with --backbone.")
    if not backbone and (corrected or level is not None):
        raise click.UsageError("--level and --corrected need --backbone.")
    check_free([output] if output else [], overwrite)
    G, given = extras.join(inputs.graph(files), inputs)
    model = extras.model(model)
    if backbone:
        level = LEVEL if level is None else level
        table = backbone_table(G, model, level, corrected=corrected, **given)
    else:
        if model is None and not given and only in ("heavier", "lighter"):
            model = weighted_model(G.is_directed())
        table = nt.compare_links(G, model, missing=missing, **given)
    if only:
        kinds = table["direction"].cat.categories
        if only not in kinds:
            raise click.UsageError(
                f"The model {table.attrs['model']} tells {', '.join(kinds)}, and not {only}."
            )
        table = table[table["direction"] == only]
    inputs.tell([f"Tested against {table.attrs['model']}."])
    tables.show(table.iloc[:top], output, overwrite)
