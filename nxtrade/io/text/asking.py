"""The one way to stop and ask, where a file can be read in two ways."""

from collections.abc import Mapping
from shlex import quote
from typing import Any

from nxtrade.errors import AmbiguousError


def ask(doubt: str, readings: Mapping[str, Mapping[str, Any] | str]) -> AmbiguousError:
    """The error that names each reading, and how to choose it.

    Args:
        doubt: A sentence that names the file, and what is unclear in it.
        readings: For each, the reader's keywords that choose it, or else what to do, in words.

    Examples:
        >>> print(ask("Line 1 is unclear.", {"a header": {"header": True}, "a link": "say so"}))
        Line 1 is unclear. For a header, add --header (header=True in Python). For a link, say so.
    """
    cures = [
        f"For {reading}, {cure if isinstance(cure, str) else 'add ' + option(**cure)}."
        for reading, cure in readings.items()
    ]
    error = AmbiguousError(" ".join([doubt, *cures]))
    error.readings = readings
    return error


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
