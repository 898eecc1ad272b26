"""The commands that write a page, report and roles, and the list of plugins."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading
from nxtrade.cli.group import main
from nxtrade.cli.job import model_options

if TYPE_CHECKING:
    from nxtrade.report.page import Format
    from nxtrade.studies.roles import RoleStudy
    from nxtrade.trade.loading import Loader

_LAST_KERNELS = """
import gc, nxtrade as nt
gc.disable()
G = nt.trade_network(nt.simulated_world().flows, 2020)
nt.graphlet_degrees(G, n_jobs=1)
nt.motifs(G, samples=2, n_jobs=1)
"""

paper_options = options.together(
    click.option(
        "--figures",
        type=click.Choice(["svg", "pdf"]),
        default="svg",
        show_default=True,
        help="The format of the figures beside the page.",
    ),
    click.option("--all-rows", is_flag=True, help="Write tables of over 10,000 rows whole."),
)


@main.command()
@options.files(required=False)
@outputs.folder
@options.focus("Give this node a section, and mark it in the figures")
@paper_options
@click.option(
    "--samples",
    type=click.IntRange(2),
    metavar="N",
    help="Random networks for each test.  [default: about 500, fewer for a large network]",
)
@options.seed
@model_options
@reading.types
@reading.keywords
@options.batches
def report(files: tuple[Path, ...], output: outputs.Output, **keywords: Any) -> None:
    """Write a report on a table of trade flows or exports, or on any graph.

    The folder gets report.html, which opens with the findings in plain words, its tables as CSV
    and LaTeX, and its figures. With no FILES, it runs on a simulated world.
    """
    from nxtrade.kit.threads import thread_count

    with _compiling_ahead() if thread_count() > 1 and _is_first_report() else nullcontext():
        page = nt.report.write(files or None, output.folder, overwrite=output.overwrite, **keywords)
    click.echo(f"Wrote {page}", err=True)


def _nothing() -> None:
    pass


def _is_first_report() -> bool:
    """An empty kernel is kept on disk with the others, so it tells whether they are there."""
    marker = nt.kit.jit(_nothing)
    marker()
    return not marker.stats.cache_hits


@contextmanager
def _compiling_ahead() -> Iterator[None]:
    """numba compiles on one core, so a second process takes the kernels that are needed last."""
    quiet: Any = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen([sys.executable, "-P", "-c", _LAST_KERNELS], **quiet) as process:
        try:
            yield
        finally:
            process.kill()


@main.command()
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
def roles(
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
    from nxtrade.studies.roles import read_attributes

    years: dict[str, Any] = {"fit_years": fit_years, "years_ahead": years_ahead}
    over_years = {name: value for name, value in years.items() if value is not None}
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
        if len(tables) > 1:
            raise click.UsageError(f"A graph takes one table of attributes, not {len(tables)}.")
        G, codes = loader.network(graph).to_graph(), categories or []
        attributes = read_attributes(tables[0], G, codes, **loader.text) if tables else None
        return nt.graph_roles(G, attributes, categories=codes, **settings)
    if categories:
        raise click.UsageError("--category is for the attributes of a graph. Leave it out.")
    settings |= {
        name: value for name, value in loader.choices.keywords.items() if value is not None
    }
    return nt.trade_roles(flows, indicators, **over_years, **settings)


@main.command()
@outputs.table
def plugins(output: outputs.Output) -> None:
    """List every method, its options and where it comes from.

    A plugin or a method that cannot be loaded is listed too, with the reason.
    """
    table = nt.plugins()
    if output.path or not sys.stdout.isatty():
        output.table(table)
        return
    for (kind, package, version), rows in table.groupby(["kind", "package", "version"], sort=False):
        click.secho(f"\n{kind}s from {package} {version}".strip(" "), bold=True)
        for row in rows.itertuples():
            text = click.style(row.error, fg="red") if row.error else row.summary
            click.echo(f"  {row.name:<25}{row.graphs:<12}{text}")
            if row.options:
                click.secho(f"  {'':<37}Options: {row.options}", dim=True)
