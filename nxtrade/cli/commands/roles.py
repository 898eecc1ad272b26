"""`nxtrade roles`: what does a node's wiring say about its attributes?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading
from nxtrade.cli.commands.report import paper_options

if TYPE_CHECKING:
    from nxtrade.report.page import Format
    from nxtrade.studies.roles import RoleStudy
    from nxtrade.trade.loading import Loader


@click.command("roles")
@click.argument("files", nargs=-1, type=options.INPUT, metavar="[FLOWS INDICATORS]")
@outputs.folder
@click.option(
    "--indicator",
    "--attribute",
    "use",
    multiple=True,
    metavar="NAME",
    help="Such as gdp,capital.  [default: all, or seven from the Penn World Table]",
)
@click.option("--target", metavar="NAME", help="The indicator to feature.  [default: GDP]")
@options.listing("--show", metavar="CODES", help="Draw these countries' scores, such as CHN,USA.")
@options.listing(
    "--fit-years",
    callback=options.years,
    metavar="YEARS",
    help="Fit on these, such as 1980-2011, and score all.",
)
@click.option("--years-ahead", type=int, metavar="N", help="How far to predict.  [default: 10]")
@click.option(
    "--random-folds",
    is_flag=True,
    help="Predict in the paper's random folds, and not with whole countries held out.",
)
@click.option("--log", is_flag=True, help="Use logarithms of counts and indicators.")
@click.option("--ridge", type=float, help="Steadies the fit.  [default: 0, or 0.1 on few data]")
@options.listing(
    "--category", "categories", metavar="NAMES", help="A graph's attributes that are codes."
)
@paper_options
@reading.options
@options.seed
@options.batches
def command(
    files: tuple[Path, ...],
    output: outputs.Output,
    use: tuple[str, ...],
    show: list[str] | None,
    figures: Format,
    all_rows: bool,
    loader: Loader,
    **settings: Any,
) -> None:
    """Relate each country's place in trade to its economic indicators.

    Give tables of flows and of indicators; each year's network is its 90% backbone, or that of
    --share. Or give any directed graph, with its own attributes or a table of them by node.
    With no files, it runs on a simulated world.
    """
    from nxtrade.report.roles import roles_page

    study = _study(files, loader, use=use or None, **settings)
    loader.tell(study.notes)
    page = roles_page(study, show)
    path = page.write(output.folder, output.overwrite, figures=figures, all_rows=all_rows)
    for finding in page.findings:
        click.echo(f"- {finding}")
    click.echo(f"Wrote {path}", err=True)


def _study(
    files: tuple[Path, ...],
    loader: Loader,
    categories: list[str] | None,
    fit_years: list[int] | None,
    years_ahead: int | None,
    **settings: Any,
) -> RoleStudy:
    given: dict[str, Any] = {"fit_years": fit_years, "years_ahead": years_ahead}
    over_years = {name: value for name, value in given.items() if value is not None}
    trade = [path for path in files if loader.kind(path) == "flows"]
    others = [path for path in files if path not in trade]
    if not files:
        flows, indicators = nt.simulated_world()
        flows = loader.flows(flows)
    elif trade and not others:
        raise click.UsageError("Give a table of indicators too, such as the Penn World Table.")
    elif trade and (flows := loader.flows(trade))["year"].notna().any():
        indicators = nt.read_indicators(*others, **loader.text)
    elif over_years:
        raise click.UsageError("--fit-years and --years-ahead need a table of flows with years.")
    else:
        graph, tables = (trade, others) if trade else (others[:1], others[1:])
        return _of_graph(graph, tables, loader, categories or [], **settings)
    if categories:
        raise click.UsageError("--category is for the attributes of a graph. Leave it out.")
    settings |= {
        name: value for name, value in loader.choices.keywords.items() if value is not None
    }
    return nt.trade_roles(flows, indicators, **over_years, **settings)


def _of_graph(
    graph: list[Path],
    tables: list[Path],
    loader: Loader,
    categories: list[str],
    **settings: Any,
) -> RoleStudy:
    from nxtrade.studies.roles import read_attributes

    if len(tables) > 1:
        raise click.UsageError(f"A graph takes one table of attributes, not {len(tables)}.")
    G = loader.network(graph).to_graph()
    attributes = read_attributes(tables[0], G, categories, **loader.text) if tables else None
    return nt.graph_roles(G, attributes, categories=categories, **settings)
