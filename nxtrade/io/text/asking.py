"""The one way to stop and ask, where a file can be read in two ways."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from shlex import quote
from typing import Any, TypeVar

from nxtrade.errors import AmbiguousError, InputError, NxtradeError

T = TypeVar("T")

_MAX_BYTES_TRIED = 2**25  # a larger file is not read once more for each offer


def ask(ambiguity: str, readings: Mapping[str, Mapping[str, Any] | str]) -> AmbiguousError:
    """The error that names each reading, and how to choose it.

    Args:
        ambiguity: A sentence that names the file, and what is unclear in it.
        readings: For each, the reader's keywords that choose it, or else what to do, in words.

    Examples:
        >>> print(ask("Line 1 is unclear.", {"a header": {"header": True}, "a link": "say so"}))
        Line 1 is unclear. For a header, add --header (header=True in Python). For a link, say so.
    """
    offers = [
        f"For {reading}, {cure if isinstance(cure, str) else 'add ' + option(**cure)}."
        for reading, cure in readings.items()
    ]
    error = AmbiguousError(" ".join([ambiguity, *offers]))
    error.readings = readings
    return error


def with_tried_offers(read: Callable[..., T], sources: Iterable[Any] = ()) -> T:
    """Call `read()`. If it asks a question, keep only the offers that work.

    An offer works if the reading then succeeds, or leads to a different question.

    Args:
        read: Reads with the user's keywords, updated by those that it is given.
        sources: What is read. If the files are large, the offers are made untried.
    """
    try:
        return read()
    except AmbiguousError as error:
        question = error
    paths = [Path(each).expanduser() for each in sources if isinstance(each, str | PathLike)]
    if sum(path.stat().st_size for path in paths if path.is_file()) > _MAX_BYTES_TRIED:
        raise question
    offers, failures = dict(question.readings), []
    for reading, keywords in question.readings.items():
        try:
            if not isinstance(keywords, str):
                read(**keywords)
        except NxtradeError as error:
            if not isinstance(error, AmbiguousError):
                failures.append(str(error))
                del offers[reading]
            elif _ambiguity(error) == _ambiguity(question):
                del offers[reading]
    if len(offers) == len(question.readings):
        raise question
    if offers:
        raise ask(_ambiguity(question), offers)
    raise InputError(" ".join([_ambiguity(question), *failures[:1]]))


def _ambiguity(question: AmbiguousError) -> str:
    """A question without its offers."""
    return str(question).removesuffix(str(ask("", question.readings)))


def option(**keywords: Any) -> str:
    """Keywords of a reader, as the commands and as Python take them.

    Examples:
        >>> option(columns={"value": 3})
        "--columns value=3 (columns={'value': 3} in Python)"
    """
    flags = " ".join(_flag(name.replace("_", "-"), value) for name, value in keywords.items())
    arguments = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
    return f"{flags} ({arguments} in Python)"


def _flag(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    if isinstance(value, Mapping):
        value = ",".join(f"{role}={column}" for role, column in value.items())
    if isinstance(value, list):  # an option that is given once for each item
        return " ".join(f"--{name} {quote(str(item))}" for item in value or [""])
    return f"--{name} {quote(str(value))}"
