"""The options that give a null model more than the network. They are those of `ModelInputs`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from nxtrade.cli.options import INPUT, bundle, listing, method_options, together

if TYPE_CHECKING:
    from nxtrade.trade.model_inputs import ModelInputs

keywords = together(
    click.option(
        "--fitness", metavar="NAME", help="The node attribute or indicator of the model fitness."
    ),
    click.option(
        "--indicators",
        multiple=True,
        type=INPUT,
        help="A table by country and year that holds the fitness. Countries without one drop out.",
    ),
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
    method_options,
)


def _extras(**given: Any) -> ModelInputs:
    from nxtrade.trade.model_inputs import ModelInputs

    return ModelInputs(**given)


options = bundle(_extras, keywords, "extras")
