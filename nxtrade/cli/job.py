"""What the commands that analyse networks share: their files, a model's inputs and the output."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nxtrade.cli import options, outputs, reading
from nxtrade.cli.options import INPUT, Decorator, bundle, listing, method_options, together

if TYPE_CHECKING:
    import pandas as pd

    from nxtrade.network import Network
    from nxtrade.trade.loading import Loader
    from nxtrade.trade.model_inputs import ModelInputs

# These give a null model more than the network. They are the fields of `ModelInputs`.
covariates_and_blocks = together(
    click.option(
        "--covariates",
        type=INPUT,
        metavar="FILE",
        help="A table of pairs, or of nodes with lat and lon. "
        'The word "distance" takes lat and lon from a graph file.',
    ),
    listing(
        "--covariate",
        "covariate_names",
        metavar="NAMES",
        help="Its columns to use, such as log_dist,contig.  [default: log distance, else all]",
    ),
    click.option(
        "--unobserved",
        flag_value="missing",
        default=None,
        help="Leave out the pairs that have no covariates.",
    ),
    click.option(
        "--blocks",
        type=INPUT,
        metavar="NAME|FILE",
        help="Keep the links between blocks too: a node attribute, or a table of node and block.",
    ),
)
model_options = together(
    click.option(
        "--fitness", metavar="NAME", help="The node attribute or indicator of the model fitness."
    ),
    click.option(
        "--indicators",
        multiple=True,
        type=INPUT,
        help="A table by country and year that holds the fitness. Countries without one drop out.",
    ),
    covariates_and_blocks,
    method_options,
)


@dataclass(frozen=True)
class Job:
    """The user's files, how to read them, what else the methods get, and where results go."""

    files: tuple[Path, ...]
    loader: Loader
    extras: ModelInputs
    output: outputs.Output

    @property
    def options(self) -> dict[str, Any]:
        """The values of --option."""
        return dict(self.extras.given)

    def tabulate(self, analyse: Callable[[Network, dict[str, Any]], pd.DataFrame]) -> None:
        """Write the tables `analyse(network, keywords)` of the chosen years, as one."""
        join, loader = self.extras.join, self.loader
        self.output.table(loader.tabulate(self.files, lambda each: analyse(*join(each, loader))))


def as_job(
    *for_methods: Decorator,
    output: Decorator = outputs.table,
    workers: Decorator = options.batches,
    needs_files: bool = True,
) -> Decorator:
    """Add FILES and the shared options, and hand the command a `Job` as its first argument.

    `for_methods` is `method_options`, `model_options` or nothing. Put this decorator last.
    """

    def add(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(files: Any, loader: Loader, extras: ModelInputs, output: Any, **own: Any) -> None:
            command(Job(files, loader, extras, output), **own)

        extras = bundle(_model_inputs, together(*for_methods), "extras")
        return together(options.files(needs_files), extras, reading.options, output, workers)(run)

    return add


def _model_inputs(**keywords: Any) -> ModelInputs:
    from nxtrade.trade.model_inputs import ModelInputs

    return ModelInputs(**keywords)
