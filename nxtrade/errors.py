"""The errors and cautions of nxtrade. Each message names the cause and the cure."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from functools import wraps
from importlib import import_module
from types import ModuleType
from typing import Any, ParamSpec, Self, TypeVar

from networkx import Graph, NetworkXException

P = ParamSpec("P")
R = TypeVar("R")


class NxtradeError(NetworkXException):
    """The root of the tree. The command line prints these in one line and exits with status 2."""


class InputError(NxtradeError, ValueError):
    """A file, graph or argument that cannot be used as given."""


class AmbiguousError(InputError):
    """A file that can be read in several ways.

    `readings` gives, for each, the reader's keywords that choose it, or else what to do, in words.
    """

    readings: Mapping[str, Mapping[str, Any] | str]


class GraphKindError(InputError):
    """A method for directed graphs was given an undirected one, or the other way round."""


class LimitError(NxtradeError):
    """Input past a stated limit of size, refused before the work starts."""


class ConvergenceError(NxtradeError):
    """A fit that did not meet its constraints."""


class UnsupportedError(NxtradeError):
    """A result that this model or method does not offer."""


class PluginError(NxtradeError):
    """A plugin that cannot be loaded, or a name that two plugins claim."""


class MissingExtraError(NxtradeError, ImportError):
    """An optional dependency that is not installed."""


class UnknownNameError(NxtradeError, KeyError):
    """A name that is not among the known ones."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes

    @classmethod
    def among(cls, known: Iterable[object], name: object, what: str) -> Self:
        """The error for `name`, with the nearest of the `known` names."""
        names = {str(each).lower(): str(each) for each in known}
        if nearest := get_close_matches(str(name).lower(), names):
            cure = f"Did you mean {' or '.join(names[each] for each in nearest)}?"
        else:
            more = ", ..." if len(names) > 50 else "."
            cure = f"Choose from: {', '.join(list(names.values())[:50])}{more}"
        return cls(f"There is no {what} {name!r}. {cure}")


class BatchError(NxtradeError):
    """Some items of a batch failed. `results` holds the others, and `failures` the errors."""

    results: Any
    failures: Mapping[Hashable, BaseException]


class NxtradeWarning(UserWarning):
    """A result that needs care, or a plugin that was left out."""


_collected: ContextVar[list[str] | None] = ContextVar("cautions", default=None)


def caution(text: str) -> None:
    """Say that a result needs care: to the enclosing `collect_cautions`, or else as a warning."""
    collected = _collected.get()
    if collected is None:
        warnings.warn(text, NxtradeWarning, stacklevel=3)
    elif text not in collected:
        collected.append(text)


@contextmanager
def collect_cautions() -> Iterator[list[str]]:
    """Gather the cautions given inside the block in a list, and do not warn.

    Unlike `warnings.catch_warnings`, this does not affect other threads.

    Examples:
        >>> with collect_cautions() as cautions:
        ...     caution("Few samples.")
        >>> cautions
        ['Few samples.']
    """
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def with_cautions(function: Callable[P, R]) -> Callable[P, R]:
    """Make a function's result carry the cautions that were given while it was computed.

    They are a tuple of sentences, in `attrs["cautions"]` of a table or of each in a tuple, in
    `graph["cautions"]` of a graph that has any, or in the attribute `cautions` of another object.
    The caller gets them too.
    """

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            with collect_cautions() as collected:
                result = function(*args, **kwargs)
        finally:
            for text in collected:
                caution(text)
        if isinstance(result, Graph):
            if collected:
                result.graph["cautions"] = tuple(collected)
        elif isinstance(result, tuple) or hasattr(result, "attrs"):
            for table in result if isinstance(result, tuple) else [result]:
                if table is not None:
                    table.attrs["cautions"] = tuple(collected)
        else:
            object.__setattr__(result, "cautions", tuple(collected))  # it may be frozen
        return result

    return wrapper


def reason(error: BaseException) -> str:
    """Why something failed, in one line. Our own messages need no type in front."""
    return str(error) if isinstance(error, NxtradeError) else f"{type(error).__name__}: {error}"


def each_that_works(kind: str, names: Iterable[str], attempt: Callable[[str], R]) -> dict[str, R]:
    """`attempt(name)` for each method of this kind. One that fails is left out, with a caution."""
    results = {}
    for name in names:
        try:
            results[name] = attempt(name)
        except Exception as error:
            caution(f"The {kind} {name!r} was left out. {reason(error)}")
    return results


def all_that_work(kind: str, names: list[str], attempt: Callable[[list[str]], R]) -> R:
    """`attempt(names)`, for methods that share their work, without those that make it fail."""
    try:
        return attempt(names)
    except Exception as error:
        if not (working := each_that_works(kind, names, lambda name: attempt([name]))):
            raise UnsupportedError(f"No {kind} works on these data. {reason(error)}") from error
    return attempt(list(working))


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or raise an error that gives its install command."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'This needs {module}. In the nxtrade folder, run: pip install ".[{extra}]"'
        ) from error
