"""Options that mean the same in every command, and the one way to bundle options."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

import nxtrade as nt

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]

# Whatever has this type is an input, and no output can replace it.
INPUT = click.Path(path_type=Path)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def add(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def bundle(make: Callable[..., Any], options: Decorator, name: str | None = None) -> Decorator:
    """Adds the options, and hands the command `make(**their values)` as the argument `name`.

    To have a context manager last as long as the command, `make` calls `for_the_command`.
    """
    names = [option.name for option in click.command()(options(lambda: None)).params]

    def add(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def run(**values: Any) -> Any:
            made = make(**{each: values.pop(each) for each in names if each})
            return command(**values, **({name: made} if name else {}))

        return options(run)

    return add


def for_the_command(manager: Any) -> None:
    """Enter a context manager, and leave it when the command ends."""
    click.get_current_context().with_resource(manager)


def files(required: bool = True) -> Decorator:
    """The argument FILES."""
    return click.argument("files", nargs=-1, required=required, type=INPUT)


def items(_context: object, _option: object, texts: tuple[str, ...]) -> list[str] | None:
    return [item.strip() for each in texts for item in each.split(",") if item.strip()] or None


def years(context: object, option: object, texts: tuple[str, ...]) -> list[int] | None:
    chosen: set[int] = set()
    for item in items(context, option, texts) or []:
        found = re.fullmatch(r"([0-9]{1,4})(?:[-–:]([0-9]{1,4}))?", item)
        if not found or not (run := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise click.BadParameter(f"{item!r} is not like 2002, 1992-2002 or 1995,2005.")
        chosen.update(run)
    return sorted(chosen) or None


def listing(*names: str, callback: Any = items, **settings: Any) -> Decorator:
    """An option that may be repeated, and may list its values with commas."""
    return click.option(*names, multiple=True, callback=callback, **settings)


def default(purpose: Any) -> str:
    """The words in a help text for a row of the table of default methods."""
    directed, undirected = (
        nt.registry.defaults.usual_name(purpose, kind) for kind in (True, False)
    )
    return directed if directed == undirected else f"{directed}, or {undirected} if undirected"


def model(defaults: str) -> Decorator:
    """--model, for one null model."""
    return click.option("--model", metavar="NAME", help=f"The null model.  [default: {defaults}]")


def focus(what: str) -> Decorator:
    """--focus, for `trade.focus.find_nodes`."""
    text = f"{what}, by code or name. May be repeated."
    return click.option("--focus", multiple=True, metavar="NODE", help=text)


def _parse_options(
    context: click.Context, _option: object, texts: tuple[str, ...]
) -> dict[str, Any]:
    if not texts:
        return {}
    from nxtrade.registry.options import parse

    parsed = parse(texts)
    entries = [entry for methods in nt.registry.ALL for entry in methods.entries()]
    declared_names = {name for entry in entries for name in entry.option_names}
    for option in context.command.params:
        if option.name in parsed and option.name not in declared_names:
            raise click.BadParameter(f"{option.name} is no method's option. Use {option.opts[-1]}.")
    return parsed


method_options = click.option(
    "--option",
    "given",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_options,
    help="A method's own option; `nxtrade plugins` lists them. May be repeated.",
)
connected = click.option("--connected", is_flag=True, help="Keep every random network connected.")
seed = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seed for random draws."
)
_JOBS = click.option(
    "--jobs", "n_jobs", type=int, metavar="N", help="Number of cores.  [default: all]"
)
_BATCHES = together(
    _JOBS,
    click.option("--scheduler", metavar="ADDRESS", help="Run batches on this Dask scheduler."),
    click.option("--cache", metavar="DIR", help="Keep finished work here, to resume from it."),
)


def _under_batches(**settings: Any) -> None:
    for_the_command(nt.batches(**settings))


# The command runs under `nt.batches`, and gets no argument for these.
jobs = bundle(_under_batches, _JOBS)
batches = bundle(_under_batches, _BATCHES)
