"""The commands for graphlets and motifs: count and motifs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading
from nxtrade.cli.group import main
from nxtrade.cli.job import Job, as_job, model_options

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from nxtrade.network import Network
    from nxtrade.trade.loading import Loaded


@main.command()
@click.option("--edges", is_flag=True, help="Give each link's count at each edge orbit instead.")
@click.option("--graphlets", is_flag=True, help="Give each graphlet's count instead.")
@click.option("--correlations", is_flag=True, help="Give the correlations between orbits instead.")
@click.option(
    "--signatures",
    metavar="NAME",
    help="Write the graphlet authors' files instead: NAME.signatures.txt, NAME.dictionary.txt "
    "and NAME.graphletcounts.txt.",
)
@click.option(
    "--size",
    type=click.IntRange(2, 5),
    default=4,
    show_default=True,
    help="Nodes in the largest graphlets; 5 is for undirected networks.",
)
@click.option("--mutual", is_flag=True, help="Keep mutual pairs apart: 730 directed orbits.")
@click.option("--counter", metavar="NAME", help="The graphlet counter.")
@as_job(options.method_options, workers=options.jobs)
def count(
    job: Job,
    edges: bool,
    graphlets: bool,
    correlations: bool,
    signatures: str | None,
    size: int,
    mutual: bool,
    counter: str | None,
) -> None:
    """Count how often each node is at each graphlet orbit.

    FILES are flow tables, or one graph file. A directed network has 129 orbits. An undirected one
    has 15, or 73 with --size 5.
    """
    from nxtrade.io.output import check_free
    from nxtrade.io.signatures import signature_paths

    if sum([edges, graphlets, correlations, bool(signatures)]) > 1 or (
        signatures and job.output.path
    ):
        raise click.UsageError(
            "Choose one of --edges, --graphlets, --correlations and --signatures; the last takes "
            "no -o."
        )
    if mutual and (edges or signatures):
        raise click.UsageError("--mutual does not go with --edges or --signatures.")

    def table_of(network: Network, keywords: dict[str, Any]) -> pd.DataFrame:
        arguments = network, size, counter
        if edges:
            return nt.edge_graphlet_degrees(*arguments, **keywords)
        if graphlets:
            return nt.graphlet_counts(*arguments, mutual=mutual, **keywords).to_frame()
        if correlations:
            return nt.graphlet_correlations(*arguments, mutual=mutual, **keywords)
        return nt.graphlet_degrees(*arguments, mutual=mutual, **keywords)

    if signatures:
        check_free(signature_paths(signatures), job.output.overwrite)
        table = table_of(job.loader.network(job.files), job.options)
        written = nt.io.write_signatures(table, signatures, job.output.overwrite)
        click.echo(f"Wrote {', '.join(map(str, written))}", err=True)
    else:
        job.tabulate(table_of)


@main.command()
@click.option(
    "--size",
    type=click.IntRange(3, 5),
    help="Nodes in a motif; 5 is for undirected networks.  [default: 3]",
)
@options.model(options.default("motifs"))
@click.option(
    "--samples",
    type=click.IntRange(0),
    default=1000,
    show_default=True,
    metavar="N",
    help="Random networks to draw; 0 gives the counts alone.",
)
@click.option("--find", metavar="MOTIF", help="List the instances of this id or name instead.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="List at most N instances.")
@click.option("--links", is_flag=True, help="List each instance's links, a row for each.")
@click.option("--not-induced", is_flag=True, help="List instances that have further links too.")
@click.option("--participation", is_flag=True, help="Give each node's count of each motif instead.")
@reading.types
@options.connected
@options.seed
@outputs.picture("--plot", "the leading motifs, or the profiles of several years,")
@as_job(model_options)
def motifs(
    job: Job,
    size: int | None,
    model: str | None,
    samples: int,
    find: str | None,
    limit: int | None,
    links: bool,
    not_induced: bool,
    participation: bool,
    connected: bool,
    seed: int,
    plot: Path | None,
    **types: Any,
) -> None:
    """Test each motif against random networks with the same degrees and mutual pairs.

    FILES are flow tables, or one graph file. With several years, each is tested by itself. With
    types of nodes or links, there is a row for each class, and those that depart most come first.
    """
    from nxtrade.trade.model_inputs import ModelInputs

    locates = find is not None or participation
    if find is None and (links or not_induced or limit is not None):
        raise click.UsageError("--limit, --links and --not-induced go with --find.")
    if find is not None and participation:
        raise click.UsageError("Choose one of --find and --participation.")
    if locates and any(types.values()):
        raise click.UsageError("--find and --participation take no types of nodes or links.")
    if (locates or not samples) and (plot or model or connected or job.extras != ModelInputs()):
        raise click.UsageError(
            "--find, --participation and --samples 0 make no test, so they take no --plot, no "
            "--model and none of a model's options."
        )
    loader, n_nodes = job.loader.changed(**types), size or 3

    def table_of(loaded: Loaded) -> pd.DataFrame:
        if find is not None:
            how: dict[str, Any] = {"size": size, "links": links, "induced": not not_induced}
            found = nt.find_motif(loaded.network, find, limit, **how)
            return found.set_index("instance") if links else found
        if participation:
            return nt.motif_participation(loaded.network, n_nodes)
        if not samples:
            return nt.motif_counts(loaded.network, n_nodes).to_frame()
        network, keywords = job.extras.join(loaded, loader)
        if connected:
            keywords["connected"] = True
        return nt.motifs(network, n_nodes, job.extras.model(model), samples, seed, **keywords)

    table = loader.tabulate(job.files, table_of)
    job.output.table(table)
    job.output.picture(plot, lambda: _draw(table))


def _draw(table: pd.DataFrame) -> Axes:
    if "year" not in table.index.names:
        return nt.plot.leading_motifs(table)
    years = table.index.unique("year")
    return nt.plot.motif_profiles({year: table.loc[year] for year in years})
