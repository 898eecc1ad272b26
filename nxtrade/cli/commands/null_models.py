"""The commands for null models, and for what they leave unexplained."""

from __future__ import annotations

import logging
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade._utils.phrases import count
from nxtrade.cli import options, outputs, reading
from nxtrade.cli.group import main
from nxtrade.cli.job import Job, as_job, covariates_and_blocks, model_options
from nxtrade.registry import defaults

if TYPE_CHECKING:
    import pandas as pd

    from nxtrade.network import Network

_SIDES = {"0": 0, "countries": 0, "1": 1, "products": 1}


@main.command()
@click.option(
    "--samples",
    default=4,
    show_default=True,
    help="Samples that show what communities gain by chance. 0 leaves out communities.",
)
@click.option("--reciprocity/--no-reciprocity", default=True, help="Whether it is a step.")
@options.seed
@as_job(covariates_and_blocks)
def explain(job: Job, **settings: Any) -> None:
    """Give the shares of the links and of the weights that each cause explains.

    The steps are degrees, each covariate, blocks, reciprocity and communities. FILES are flow
    tables, or one graph file. With several years, each is explained by itself.
    """
    job.tabulate(lambda network, keywords: nt.explain(network, **keywords, **settings))


@main.command()
@options.model(options.default("degrees"))
@click.option(
    "--samples", type=int, metavar="N", help="Samples of each layer.  [default: 199 or 99]"
)
@reading.by
@options.seed
@as_job(covariates_and_blocks, options.method_options)
def overlap(job: Job, model: str | None, samples: int | None, by: str | None, seed: int) -> None:
    """Test each two layers for more common links than their degrees explain.

    Each graph file is one layer, and so is each year of the flow tables. With --by product, each
    product is one. With --covariates or --blocks, the test is beyond those too.
    """
    from nxtrade.trade.collection import collect
    from nxtrade.trade.loading import Loaded

    layers = collect(job.loader, job.files, by).networks
    years = job.loader.options.get("year", [])
    everyone = Loaded(_all_nodes(layers.values()), years[0] if len(years) == 1 else None, [])
    _, keywords = job.extras.join(everyone, job.loader)
    table = nt.layer_overlap(layers, samples, seed, model=model, **keywords)
    job.loader.tell([f"Drew {table.attrs['samples']:,} samples of each of {len(layers)} layers."])
    job.output.table(table)


def _all_nodes(layers: Iterable[Network]) -> Network:
    """The nodes of all layers, with their attributes and without links."""
    attributes: dict[Hashable, Any] = {}
    for layer in layers:
        attributes.update(zip(layer.nodes, layer.node_data or [{}] * layer.n_nodes, strict=True))
    empty = nt.Network.from_arcs([], [], list(attributes))
    return replace(empty, node_data=list(attributes.values()))


@main.command()
@as_job(workers=options.jobs)
def dependence(job: Job) -> None:
    """Give each importer's main supplier of each product, and how concentrated supply is.

    FILES are flow tables. With several years, each is described by itself.
    """
    from nxtrade.trade.tables import years_of

    loader, taken = job.loader, ("product", "mirror", "as_reported", "merge")
    unused = loader.some(*(loader.choices.keywords.keys() - taken))
    for name in [*unused, *(["weight"] if loader.weight is None else [])]:
        raise click.UsageError(f"This takes every flow with its value, so {name} cannot be chosen.")
    flows = loader.flows(job.files)
    years = years_of(flows) if loader.several_years else [None]
    tables = {year: nt.dependence(flows, year, **loader.some(*taken)) for year in years}
    loader.tell(note for table in tables.values() for note in table.attrs["notes"])
    job.output.table(loader.stacked(tables))


@main.command()
@options.model(options.default("degrees"))
@options.listing(
    "--statistic",
    "statistics",
    metavar="NAMES",
    help="The statistics.  [default: all of single nodes that fit the model]",
)
@click.option(
    "--samples",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Draw N random networks, to add ratio, z, p and q.",
)
@click.option(
    "--exact/--no-exact",
    default=True,
    help="Whether samples keep the model's constraints exactly, or on average as in the papers.  "
    "[default: exactly]",
)
@reading.types
@options.connected
@options.seed
@as_job(model_options)
def compare(
    job: Job,
    model: str | None,
    statistics: list[str] | None,
    samples: int,
    exact: bool,
    connected: bool,
    seed: int,
    **types: Any,
) -> None:
    """Give each node's statistics as observed, and as a null model expects them.

    FILES are flow tables, or one graph file. With several years, each is tested by itself.
    `nxtrade plugins` lists the models and statistics.

    With types, the samples keep each node's links of each type, and the number of links between
    each two types of node.

    With --share and --samples, each sample gets new weights and is cut like the network, since
    cutting alone makes structure. A model without weights can only be fitted to what is left.
    """
    if not samples and (connected or any(types.values())):
        raise click.UsageError("Types and --connected are kept by samples. Add --samples 500.")
    job = replace(job, loader=job.loader.changed(**types))
    model, share = job.extras.model(model), None
    draws_weights = model is None or nt.registry.null_models.entry(model).weighted
    if samples and job.loader.choices.share is not None:
        if draws_weights:
            share = job.loader.choices.share
            job = replace(job, loader=job.loader.changed(share=None))
        else:
            job.loader.tell(
                [f"{model} draws no weights, so it mistakes the effect of the cut for structure."]
            )

    def table_of(network: Network, keywords: dict[str, Any]) -> pd.DataFrame:
        if connected:
            keywords["connected"] = True
        table = nt.compare(network, model, statistics, samples, seed, exact, share, **keywords)
        job.loader.tell([_what_was_done(**table.attrs)])
        return table

    job.tabulate(table_of)


def _what_was_done(model: str, samples: int, exact: bool = False, **_: object) -> str:
    if not samples:
        return f"Compared with {model}."
    how = "exactly" if exact else "on average"
    return f"Tested against {samples:,} samples of {model}, which keep its constraints {how}."


@main.command()
@options.listing(
    "--model", "models", metavar="NAMES", help="The models.  [default: all binary ones that fit]"
)
@click.option(
    "--coefficients", is_flag=True, help="Give each covariate's effect and its error instead."
)
@as_job(model_options, workers=options.jobs)
def models(job: Job, models: list[str] | None, coefficients: bool) -> None:
    """Rank null models by AIC and BIC, the best first.

    FILES are flow tables, or one graph file. Binary and weighted models are ranked apart, and so
    are several years.
    """
    if coefficients and (not job.extras.covariates or len(models or ()) > 1):
        raise click.UsageError("--coefficients needs --covariates, and takes one model.")

    def table_of(network: Network, keywords: dict[str, Any]) -> pd.DataFrame:
        if not coefficients:
            return nt.rank_models(network, models, **keywords)
        ensemble = nt.fit(network, models[0] if models else None, **keywords)
        job.loader.tell([f"The covariates lower the AIC by {ensemble.aic_gain:,.1f}."])
        return ensemble.coefficients

    job.tabulate(table_of)


@main.command()
@options.model(f"{options.default('weights')}; without weights, {options.default('degrees')}")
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
@as_job(model_options, output=outputs.graph, workers=options.jobs)
def links(
    job: Job,
    model: str | None,
    only: str | None,
    focus: tuple[str, ...],
    top: int | None,
    missing: int | None,
    backbone: bool,
    level: float | None,
    corrected: bool,
) -> None:
    """Test each pair against a null model, and list the most surprising first.

    FILES are flow tables, or one graph file. With several years, each is tested by itself.
    `nxtrade plugins` lists the models.
    """
    from nxtrade._utils.significance import LEVEL
    from nxtrade.nulls.links import backbone_table, touching
    from nxtrade.trade.focus import find_nodes

    if backbone and (only or missing is not None):
        raise click.UsageError("--only and --missing have no use with --backbone.")
    if not backbone and (corrected or level is not None):
        raise click.UsageError("--level and --corrected need --backbone.")
    if not backbone or job.loader.several_years:
        job.output.check_table()
    years, tables = job.loader.chosen_years(job.files), {}
    networks = [each.network for each in years.values()]
    left_out = {name: why for each in years.values() for name, why in each.left_out.items()}
    nodes = find_nodes(focus, *networks, left_out=left_out) if focus else []
    model, level = job.extras.model(model), LEVEL if level is None else level
    for year, loaded in years.items():
        network, keywords = job.extras.join(loaded, job.loader)
        if backbone:
            table = backbone_table(network, model, level, corrected=corrected, **keywords)
        else:
            binary = defaults.method("degrees", network) if only == "present" else None
            table = nt.compare_links(network, model or binary, missing=missing, **keywords)
            table = table if only is None else _of_kind(table, only)
        job.loader.tell([f"Tested against {table.attrs['model']}.", *table.attrs.get("notes", [])])
        tables[year] = (touching(table, nodes) if nodes else table).iloc[:top]
    table = job.loader.stacked(tables)
    if backbone and not job.loader.several_years:
        job.output.links(table.reset_index(), network)
    else:
        job.output.table(table)


def _of_kind(table: pd.DataFrame, only: str) -> pd.DataFrame:
    if only not in (kinds := table["direction"].cat.categories):
        raise click.UsageError(
            f"The model {table.attrs['model']} tells {', '.join(kinds)}, and not {only}."
        )
    return table[table["direction"] == only]


@main.command()
@click.option(
    "--side",
    type=click.Choice(list(_SIDES)),
    default="0",
    show_default=True,
    help="The side to keep. 0 is the countries, or an edge list's first column.",
)
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.05,
    show_default=True,
    help="The highest false discovery rate q that makes a link.",
)
@outputs.picture("--plot", "the projection")
@outputs.picture("--matrix", "the two-mode network as a sorted matrix")
@as_job(output=outputs.graph, workers=options.jobs)
def project(job: Job, side: str, level: float, plot: Path | None, matrix: Path | None) -> None:
    """Link the nodes of one side that share more neighbours than their degrees explain.

    FILES are one two-mode graph, flows by product, or a table of country, product and value. A
    country is linked to the products in which it has a comparative advantage.
    """
    is_graph = job.loader.kind(job.files) == "graph"
    network = (job.loader if is_graph else job.loader.changed(two_mode=True)).network(job.files)
    if not network.two_mode:
        raise nt.errors.GraphKindError(
            f"{job.files[0]} is read as one kind of node, and a projection needs two. If its "
            "sources and targets, or rows and columns, are the two kinds, add --two-mode."
        )
    projection = nt.validated_projection(network, _SIDES[side], level)
    links, nodes = count(projection.size(), "link"), count(len(projection), "node")
    job.loader.tell([f"Validated {links} among {nodes}, at q ≤ {level:g}."])
    job.output.graph(projection)
    job.output.picture(plot, lambda: nt.plot.projection(projection))
    names = ("Side 0", "Side 1") if is_graph else ("Countries", "Products")
    job.output.picture(matrix, lambda: nt.plot.sorted_matrix(network, names=names))


@main.command()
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
def reconstruct(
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
