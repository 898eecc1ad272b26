"""Options that mean the same in every command."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

import nxtrade as nt

seed = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seed for random draws."
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace files that already exist.")
output_file = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, and not to standard output.",
)


def _parse_options(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> Any:
    from nxtrade.registry.options import parse

    return parse(texts)


method_options = click.option(
    "--option",
    "given",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_options,
    help="A method's own option; `nxtrade plugins` lists them. May be repeated.",
)


def output_folder(required: bool = True) -> Callable[..., Any]:
    """`-o DIR`, for a command that writes a page and its tables."""
    return click.option(
        "-o",
        "--output",
        type=click.Path(file_okay=False, path_type=Path),
        required=required,
        help="The folder for report.html and its tables.",
    )


def batches(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of `nt.batches`, and runs the command under them."""

    @click.option("--jobs", type=int, metavar="N", help="Number of cores.  [default: all]")
    @click.option("--scheduler", metavar="ADDRESS", help="Run batches on this Dask scheduler.")
    @click.option("--cache", metavar="DIR", help="Keep finished work here, to resume from it.")
    @wraps(command)
    def run(jobs: int | None, scheduler: str | None, cache: str | None, **options: Any) -> None:
        with nt.batches(n_jobs=jobs, scheduler=scheduler, cache=cache):
            command(**options)

    return run
