"""`nxtrade report`: the main job."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

import nxtrade as nt
from nxtrade.cli import model_options, options, outputs, reading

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


@click.command("report")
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
@model_options.keywords
@reading.keywords
@options.batches
def command(files: tuple[Path, ...], output: outputs.Output, **keywords: Any) -> None:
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
