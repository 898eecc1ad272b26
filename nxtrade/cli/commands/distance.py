"""`nxtrade distance`: how far apart are these networks?"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs, reading

if TYPE_CHECKING:
    from nxtrade.trade.loading import Loader

_OWN_LABELS = Path("folders")


@click.command("distance")
@options.files()
@click.option(
    "--distance",
    "name",
    metavar="NAME",
    help=f"One that `nxtrade plugins` lists.  [default: {options.default('distance')}]",
)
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
@options.method_options
@reading.by
@reading.options
@options.seed
@outputs.table
@options.batches
def command(
    files: tuple[Path, ...],
    name: str | None,
    groups: Path | None,
    strata: Path | None,
    adjust_for_size: bool,
    permutations: int,
    heatmap: Path | None,
    embedding: Path | None,
    given: dict[str, Any],
    by: str | None,
    loader: Loader,
    seed: int,
    output: outputs.Output,
) -> None:
    """Give the distances between all pairs of networks, or test whether groups of them differ.

    Each graph file is one network, and so is each year of the flow tables.
    """
    from nxtrade.trade.collection import collect

    if (strata or adjust_for_size) and not groups:
        raise click.UsageError("--strata and --adjust-for-size go with --groups.")
    if name:
        nt.registry.distances.entry(name)  # a misspelling shows before the files are read
    networks, labels = collect(loader, files, by)
    if groups and groups != _OWN_LABELS:
        labels = nt.studies.evaluation.read_labels(groups, list(networks))
    grouped = len(labels) == len(networks) and 1 < len(set(labels.values())) < len(networks)

    if heatmap or embedding or not groups:
        matrix = nt.distance_matrix(networks, name, **given)
    if not groups:
        loader.tell([f"{matrix.attrs['distance']} of {len(networks)} networks."])
        output.table(matrix)
    elif groups == _OWN_LABELS and not grouped:
        raise click.UsageError(
            "The networks need groups. Give --groups a table, or use a folder for each group, "
            "or --by product."
        )
    else:
        subjects = nt.studies.evaluation.read_labels(strata, list(networks)) if strata else None
        given = {**given, "strata": subjects, "adjust_for_size": adjust_for_size}
        test = nt.compare_groups(networks, labels, name, permutations, seed, **given)
        test["differ_most"] = ", ".join(test["differ_most"])
        output.table(test.to_frame().T.infer_objects().set_index("distance"))
    output.picture(heatmap, lambda: nt.plot.distance_heatmap(matrix))
    output.picture(
        embedding, lambda: nt.plot.distance_embedding(matrix, labels if grouped else None)
    )
