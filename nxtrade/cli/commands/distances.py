"""The commands for distances: distance, evaluate, resemble, changes and generate."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading
from nxtrade.cli.group import main
from nxtrade.cli.job import Job, as_job
from nxtrade.registry import defaults

_NAMES = defaults.NAMES["distances"]  # the help text must load no plugin
_YEARLY = _NAMES["FLOW_DISTANCE"], _NAMES["LINK_DISTANCE"], defaults.usual_name("distance", True)
_OWN_LABELS = Path("folders")


def _one_distance(argument: str) -> options.Decorator:
    text = f"One that `nxtrade plugins` lists.  [default: {options.default('distance')}]"
    return click.option("--distance", argument, metavar="NAME", help=text)


def _numbers(name: str, kind: type, help: str) -> Any:
    def parse(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
        convert = click.types.convert_type(kind)
        items = (item for each in texts for item in each.split(","))
        return [convert(item, option, context) for item in items] or None

    return options.listing(name, callback=parse, metavar="LIST", help=help)


@main.command()
@_one_distance("name")
@click.option(
    "--groups",
    type=options.INPUT,
    is_flag=False,
    flag_value=_OWN_LABELS,
    metavar="[TABLE]",
    help="Test whether groups of networks differ. The table gives each network's name and group; "
    "without one, the group is its product or its file's folder.",
)
@click.option(
    "--strata",
    type=options.INPUT,
    metavar="TABLE",
    help="For paired groups: each network's name and subject.",
)
@click.option(
    "--adjust-for-size", is_flag=True, help="For --groups: allow for the numbers of nodes."
)
@click.option("--permutations", default=999, show_default=True, help="Shuffles for --groups.")
@outputs.picture("--heatmap", "the matrix, clustered,")
@outputs.picture("--embedding", "the networks as points in a plane")
@reading.by
@options.seed
@as_job(options.method_options)
def distance(
    job: Job,
    name: str | None,
    groups: Path | None,
    strata: Path | None,
    heatmap: Path | None,
    embedding: Path | None,
    by: str | None,
    **testing: Any,
) -> None:
    """Give the distances between all pairs of networks, or test whether groups of them differ.

    Each graph file is one network, and so is each year of the flow tables.
    """
    from nxtrade.trade.collection import collect

    if (strata or testing["adjust_for_size"]) and not groups:
        raise click.UsageError("--strata and --adjust-for-size go with --groups.")
    if name:
        nt.registry.distances.entry(name)  # a misspelling shows before the files are read
    networks, labels = collect(job.loader, job.files, by)
    if groups and groups != _OWN_LABELS:
        labels = nt.studies.evaluation.read_labels(groups, list(networks))
    grouped = len(labels) == len(networks) and 1 < len(set(labels.values())) < len(networks)

    if heatmap or embedding or not groups:
        matrix = nt.distance_matrix(networks, name, **job.options)
    if not groups:
        job.loader.tell([f"{matrix.attrs['distance']} of {len(networks)} networks."])
        job.output.table(matrix)
    elif groups == _OWN_LABELS and not grouped:
        raise click.UsageError(
            "The networks need groups. Give --groups a table, or use a folder for each group, "
            "or --by product."
        )
    else:
        subjects = nt.studies.evaluation.read_labels(strata, list(networks)) if strata else None
        test = nt.compare_groups(networks, labels, name, strata=subjects, **job.options | testing)
        test["differ_most"] = ", ".join(test["differ_most"])
        job.output.table(test.to_frame().T.infer_objects().set_index("distance"))
    job.output.picture(heatmap, lambda: nt.plot.distance_heatmap(matrix))
    job.output.picture(
        embedding, lambda: nt.plot.distance_embedding(matrix, labels if grouped else None)
    )


@main.command()
@click.option(
    "--labels",
    type=options.INPUT,
    help="A table of each network's name and label.  [default: its product, or its file's folder]",
)
@options.listing(
    "--distance", "distances", metavar="NAMES", help="[default: all that compare structure alone]"
)
@click.option("--curves", is_flag=True, help="Give the precision-recall curves instead.")
@click.option(
    "--robustness",
    "kind",
    type=click.Choice(["noise", "deletion"]),
    help="Give AUPR after 10% to 90% of the links are moved or removed instead.",
)
@click.option(
    "--repeats", type=int, metavar="N", help="Of --robustness; the paper has 30.  [default: 3]"
)
@outputs.picture("--plot", "the precision-recall or robustness curves")
@options.listing(
    "--model", "models", metavar="NAMES", help="The benchmark's generators.  [default: the six]"
)
@_numbers("--sizes", int, "Its numbers of nodes.  [default: 500,1000,2000]")
@_numbers("--densities", float, "Its densities.  [default: 0.005,0.01]")
@click.option("--copies", type=int, metavar="N", help="Its networks of each kind.  [default: 10]")
@reading.by
@options.seed
@as_job(options.method_options, needs_files=False)
def evaluate(
    job: Job,
    labels: Path | None,
    distances: list[str] | None,
    curves: bool,
    kind: str | None,
    repeats: int | None,
    plot: Path | None,
    by: str | None,
    seed: int,
    **benchmark: Any,
) -> None:
    """Score distances by how well they group labelled networks.

    With no FILES, it runs the benchmark of 360 generated networks, labelled by model.
    """
    from nxtrade.studies import evaluation

    if (kind and curves) or (repeats is not None and not kind):
        raise click.UsageError("--repeats goes with --robustness, and --curves without it.")
    arguments = *_networks(job, labels, by, benchmark), distances
    if kind:
        repeats = 3 if repeats is None else repeats
        bands = evaluation.robustness(
            *arguments, repeats=repeats, kinds=kind, seed=seed, **job.options
        )
        job.output.table(bands)
        job.output.picture(plot, lambda: nt.plot.robustness_bands(bands, kind))
    else:
        found = evaluation.run(*arguments, seed=seed, **job.options)
        job.output.table(found.curves if curves else found.scores)
        job.output.picture(plot, lambda: nt.plot.precision_recall(found))


def _networks(
    job: Job, labels: Path | None, by: str | None, benchmark: dict[str, Any]
) -> tuple[Any, dict[str, str] | None]:
    """The first two arguments of `nt.evaluate`."""
    from nxtrade.trade.collection import collect

    settings = {name: value for name, value in benchmark.items() if value is not None}
    if not job.files:
        if labels or by or job.loader.options:
            raise click.UsageError("--labels, --by and the reading options need FILES.")
        return nt.studies.evaluation.Benchmark(**settings), None
    if settings:
        raise click.UsageError(
            "--model, --sizes, --densities and --copies set the benchmark, which takes no FILES."
        )
    graphs, found = collect(job.loader, job.files, by)
    if labels:
        return graphs, nt.studies.evaluation.read_labels(labels, list(graphs))
    if len(found) < len(graphs) or len(set(found.values())) < 2:
        raise click.UsageError(
            "The networks need labels. Give --labels, or a folder for each class, or --by product."
        )
    return graphs, found


@main.command()
@_one_distance("distance")
@options.listing("--model", "models", metavar="NAMES", help="Generators to try.  [default: all]")
@click.option("--copies", default=20, show_default=True, help="Networks drawn from each model.")
@outputs.picture("--plot", "the ranking")
@options.seed
@as_job(options.method_options)
def resemble(job: Job, plot: Path | None, **settings: Any) -> None:
    """Rank the generators by how much a network resembles theirs.

    FILES are flow tables, or one graph file. The network is compared with generated ones of its
    own size and density. `passes` tells whether it could pass for one of them.
    """
    ranking = nt.resemblance(job.loader.network(job.files), **settings, **job.options)
    job.output.table(ranking)
    job.output.picture(plot, lambda: nt.plot.model_resemblance(ranking))


@main.command()
@options.listing(
    "--distance", "distances", metavar="NAMES", help=f"[default: {', '.join(_YEARLY)}]"
)
@click.option("--drivers", is_flag=True, help="Give each year's ten driving flows instead.")
@as_job(options.method_options, needs_files=False)
def changes(job: Job, distances: list[str] | None, drivers: bool) -> None:
    """Compare each year of trade with the year before.

    Gives the distances, the flows that drove them, and the countries that began or stopped
    reporting. NAME_common leaves those countries out. With no FILES, it runs on a simulated world.
    """
    from nxtrade.studies import yearly_change

    if job.loader.weight is None:
        raise click.UsageError(
            f"--unweighted has no use. For links alone, give --distance {defaults.LINK_DISTANCE}."
        )
    flows = job.loader.flows(job.files or nt.simulated_world().flows)
    found = yearly_change.study(flows, distances, **job.loader.choices.keywords, **job.options)
    job.loader.tell(found.years.attrs["notes"])
    job.output.table(found.drivers if drivers else found.years)


@main.command()
@click.argument("model")
@click.argument("n", type=int)
@click.argument("m", type=int)
@options.method_options
@options.seed
@outputs.graph
def generate(
    model: str, n: int, m: int, given: dict[str, Any], seed: int, output: outputs.Output
) -> None:
    """Generate a directed network of N nodes and M arcs.

    MODEL is one of the generators that `nxtrade plugins` lists. In a list of arcs, an isolated
    node is a row without a target.
    """
    output.graph(nt.generate(model, n, m, seed, as_network=True, **given))
