"""`nxtrade generate`: a random network of a given size."""

from typing import Any

import click

import nxtrade as nt
from nxtrade.cli import options, outputs


@click.command("generate")
@click.argument("model")
@click.argument("n", type=int)
@click.argument("m", type=int)
@options.method_options
@options.seed
@outputs.graph
def command(
    model: str, n: int, m: int, given: dict[str, Any], seed: int, output: outputs.Output
) -> None:
    """Generate a directed network of N nodes and M arcs.

    MODEL is one of the generators that `nxtrade plugins` lists. In a list of arcs, an isolated
    node is a row without a target.
    """
    output.graph(nt.generate(model, n, m, seed, as_network=True, **given))
