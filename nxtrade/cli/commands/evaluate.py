"""`nxtrade evaluate`: which distance tells classes of networks apart?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading

if TYPE_CHECKING:
    from nxtrade.trade.loading import Loader


def _numbers(name: str, kind: type, help: str) -> Any:
    def parse(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
        convert = click.types.convert_type(kind)
        items = (item for each in given for item in each.split(","))
        return [convert(item, option, context) for item in items] or None

    return options.listing(name, callback=parse, metavar="LIST", help=help)


@click.command("evaluate")
@options.files(required=False)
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
@options.method_options
@reading.by
@reading.options
@options.seed
@outputs.table
@options.batches
def command(
    files: tuple[Path, ...],
    labels: Path | None,
    distances: list[str] | None,
    curves: bool,
    kind: str | None,
    repeats: int | None,
    plot: Path | None,
    given: dict[str, Any],
    by: str | None,
    loader: Loader,
    seed: int,
    output: outputs.Output,
    **benchmark: Any,
) -> None:
    """Score distances by how well they group labelled networks.

    With no FILES, it runs the benchmark of 360 generated networks, labelled by model.
    """
    from nxtrade.studies import evaluation

    if (kind and curves) or (repeats is not None and not kind):
        raise click.UsageError("--repeats goes with --robustness, and --curves without it.")
    arguments = *_networks(files, labels, by, loader, benchmark), distances
    if kind:
        repeats = 3 if repeats is None else repeats
        bands = evaluation.robustness(*arguments, repeats=repeats, kinds=kind, seed=seed, **given)
        output.table(bands)
        output.picture(plot, lambda: nt.plot.robustness_bands(bands, kind))
    else:
        found = evaluation.run(*arguments, seed=seed, **given)
        output.table(found.curves if curves else found.scores)
        output.picture(plot, lambda: nt.plot.precision_recall(found))


def _networks(
    files: tuple[Path, ...],
    labels: Path | None,
    by: str | None,
    loader: Loader,
    benchmark: dict[str, Any],
) -> tuple[Any, dict[str, str] | None]:
    """The first two arguments of `nt.evaluate`."""
    from nxtrade.trade.collection import collect

    settings = {name: value for name, value in benchmark.items() if value is not None}
    if not files:
        if labels or by or loader.options:
            raise click.UsageError("--labels, --by and the reading options need FILES.")
        return nt.studies.evaluation.Benchmark(**settings), None
    if settings:
        raise click.UsageError(
            "--model, --sizes, --densities and --copies set the benchmark, which takes no FILES."
        )
    graphs, found = collect(loader, files, by)
    if labels:
        return graphs, nt.studies.evaluation.read_labels(labels, list(graphs))
    if len(found) < len(graphs) or len(set(found.values())) < 2:
        raise click.UsageError(
            "The networks need labels. Give --labels, or a folder for each class, or --by product."
        )
    return graphs, found
