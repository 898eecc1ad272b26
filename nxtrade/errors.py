"""The errors that nxtrade raises on purpose. Each message names the cause and the cure."""

from collections.abc import Hashable, Iterable, Mapping
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType
from typing import Any, Self

from networkx import NetworkXException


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


def reason(error: BaseException) -> str:
    """Why something failed, in one line. Our own messages need no type in front."""
    return str(error) if isinstance(error, NxtradeError) else f"{type(error).__name__}: {error}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or raise an error that gives its install command."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'This needs {module}. In the nxtrade folder, run: pip install ".[{extra}]"'
        ) from error
