"""A study runs every registered method. Nobody asked for a broken one, so it costs a warning."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from nxtrade.errors import UnsupportedError, caution, reason

T = TypeVar("T")


def each_that_works(kind: str, names: Iterable[str], attempt: Callable[[str], T]) -> dict[str, T]:
    """`attempt(name)` for each method of this kind, without those for which it fails."""
    results, failures = {}, {}
    for name in names:
        try:
            results[name] = attempt(name)
        except Exception as error:
            failures[name] = reason(error)
    warn_of(kind, failures)
    return results


def all_that_work(kind: str, names: list[str], attempt: Callable[[list[str]], T]) -> T:
    """`attempt(names)`, for methods that share their work, without those that make it fail."""
    try:
        return attempt(names)
    except Exception as error:
        if not (working := each_that_works(kind, names, lambda name: attempt([name]))):
            raise UnsupportedError(f"No {kind} works on these data. {reason(error)}") from error
    return attempt(list(working))


def warn_of(kind: str, failures: Mapping[Any, str]) -> None:
    """Name each method or network that was left out, with the reason."""
    for name, why in failures.items():
        caution(f"The {kind} {name!r} was left out. {why}")
