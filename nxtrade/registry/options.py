"""A method's own options: who takes which, and their values from the command line."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from inspect import Parameter, signature
from json import loads
from typing import Any

from nxtrade.errors import InputError
from nxtrade.hookspecs import Entry
from nxtrade.registry.lookup import ALL


def has_needs(entry: Entry, options: Mapping[str, Any]) -> bool:
    """Whether `options` holds all that the method cannot run without. Defaults skip the others."""
    return all(name in options for name in entry.needs)


def options_for(entry: Entry, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the user's keywords that the entry declares, or an error if it needs another."""
    for name in entry.needs:
        if name not in options:
            raise InputError(
                f"{entry.name!r} needs {name}=..., or --option {name}=... on the command line."
            )
    return {name: options[name] for name in entry.option_names if name in options}


def refuse_unused(options: Iterable[str], entries: Iterable[Entry]) -> None:
    """A keyword that none of the chosen methods declares is a mistake, never a silent no-op."""
    entries = list(entries)
    known = list(dict.fromkeys(name for entry in entries for name in entry.option_names))
    for name in options:
        if name not in known:
            methods = ", ".join(entry.name for entry in entries)
            raise InputError(
                f"The option {name!r} is of no use to {methods}. "
                f"Options here: {', '.join(known) or 'none'}."
            )


def named_by(function: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that `function` has a parameter for."""
    parameters = signature(function).parameters
    if any(each.kind is Parameter.VAR_KEYWORD for each in parameters.values()):
        return dict(options)
    return {name: value for name, value in options.items() if name in parameters}


def parse(settings: Iterable[str]) -> dict[str, Any]:
    """Keywords from NAME=VALUE texts, each read as the entry that declares it says.

    Examples:
        >>> parse(["rounds=3", "attribute=region"])
        {'rounds': 3, 'attribute': 'region'}
    """
    entries = [entry for methods in ALL for entry in methods.entries()]
    options = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals or not name.isidentifier():
            raise InputError(f"Write an option as NAME=VALUE, not {setting!r}.")
        readers = {entry.options[name] for entry in entries if name in entry.options}
        read = readers.pop() if len(readers) == 1 else _literal
        try:
            options[name] = _truth(text) if read is bool else read(text)
        except ValueError as error:
            raise InputError(f"The option {name} cannot be {text!r}: {error}") from error
    return options


def _literal(text: str) -> Any:
    """A number, a list, true or false where the text is one, and else the text."""
    with suppress(ValueError):
        return loads(text)
    return text


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("write true or false")
    return text.lower() == "true"
