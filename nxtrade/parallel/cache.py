"""Keeps the finished items of a batch in a folder, so that an interrupted batch can resume.

A result is filed under a hash of the function, the item, the seed and the installed software.
The user's own code has no version, so it is cached only under a key that the user gives.
Whatever goes wrong here, the item is computed again.
"""

import os
import pickle
import site
import sys
import sysconfig
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any
from uuid import uuid4

import cloudpickle
import networkx as nx
import numpy as np

from nxtrade import registry
from nxtrade.errors import InputError, caution, reason

_CHECKSUM_SIZE = sha256().digest_size
_PLAIN_TYPES = {type(None), bool, int, float, bytes, tuple, list, dict}


class Checkpoints:
    """One file for each result, named by a hash of everything that the result depends on."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder).absolute()
        self._warned: set[str] = set()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a cache folder: {error.strerror}.") from error

    def digests(
        self, function: Callable[..., Any], tasks: Mapping[int, Any], key: str | None
    ) -> dict[int, str]:
        """The hash of each task, or nothing if the batch cannot be cached."""
        try:
            job = fingerprint((function, versions(), _added_methods()), key)
            return {number: fingerprint((job, task), key) for number, task in tasks.items()}
        except Exception as error:  # pickling can raise anything
            self._warn(f"The cache cannot tell whether this work has changed. {reason(error)}")
            return {}

    def load(self, digests: Mapping[int, str]) -> dict[int, Any]:
        """The stored results that are undamaged."""
        found = {}
        for number, digest in digests.items():
            with suppress(Exception):  # unpickling can raise anything
                stored = self._path(digest).read_bytes()
                checksum, content = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
                if checksum == _checksum(digest, content):
                    found[number] = pickle.loads(content)
        return found

    def save(self, digest: str, result: Any) -> None:
        """Store a result whole, or not at all."""
        draft = self._folder / f"{uuid4().hex}.part"
        try:
            content = pickle.dumps(result, protocol=5)
            draft.write_bytes(_checksum(digest, content) + content)
            draft.replace(self._path(digest))
        except Exception as error:
            self._warn(f"A result could not be stored. {reason(error)}")
        finally:
            with suppress(OSError):
                draft.unlink()

    def _path(self, digest: str) -> Path:
        return self._folder / f"{digest}.pickle"

    def _warn(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            caution(f"{problem.rstrip('.')}. The work runs, but is not kept in {self._folder}.")


def _checksum(digest: str, content: bytes) -> bytes:
    return sha256(digest.encode() + content).digest()


def _added_methods() -> list[Any]:
    """The methods that are not built in. Any function may look them up by name."""
    added: list[Any] = []
    for offer in (offer for methods in registry.ALL for offer in methods.offers()):
        if not offer.built_in:
            added.append(offer.entry)
            if isinstance(offer.entry.target, str):
                with suppress(Exception):  # a method that cannot be loaded affects no result
                    added.append(resolve_name(offer.entry.target))
    return added


@cache
def versions() -> list[str]:
    """Python, each installed package, and the source of nxtrade and its plugins.

    The source is hashed because an editable install changes without a new version.
    """
    packages = {path.name for folder in sys.path for path in Path(folder).glob("*.*-info")}
    sources = [
        file
        for place in _plugin_sources()
        for file in (sorted(place.rglob("*.py")) if place.is_dir() else [place])
    ]
    source_hash = sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
    return [sys.version, *sorted(packages), source_hash]


@cache
def _plugin_sources() -> list[Path]:
    """The folder, or the single file, of nxtrade and of each installed plugin."""
    origins = {offer.origin for methods in registry.ALL for offer in methods.offers()}
    names = {each.module.partition(":")[0].partition(".")[0] for each in origins if each.package}
    modules = [vars(sys.modules[name]) for name in sorted({"nxtrade", *names})]
    places = [place for each in modules for place in each.get("__path__", [each.get("__file__")])]
    return [Path(place).resolve() for place in places]


@cache
def _is_installed(module_name: str | None) -> bool:
    """Whether `versions` covers the module. A script or a notebook is the user's own."""
    if module_name in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    if module_name == "__main__" or file is None:
        return False
    python = map(sysconfig.get_path, ("stdlib", "platstdlib"))
    folders = [*python, *site.getsitepackages(), site.getusersitepackages()]
    places = [*(Path(folder).resolve() for folder in folders), *_plugin_sources()]
    return any(map(Path(file).resolve().is_relative_to, places))


def fingerprint(content: object, key: str | None = None) -> str:
    """A hash of `content` and `key` that is the same in every process.

    It raises for what cannot be pickled, such as a lock, and for the user's code without a `key`.

    Examples:
        >>> fingerprint({"a", "b"}) == fingerprint({"b", "a"})
        True
    """
    digest = sha256()
    _StablePickler(SimpleNamespace(write=digest.update), key).dump((key, content))
    return digest.hexdigest()


class _StablePickler(pickle.Pickler):
    """A pickler whose output depends on values alone. It is hashed, and never loaded.

    An ordinary pickle also depends on the order of a set, and on which equal strings are one
    object.
    """

    dispatch_table = cloudpickle.Pickler.dispatch_table  # properties, methods and the like

    def __init__(self, file: Any, key: str | None) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # no memo, so that identity plays no part
        self._key = key
        self._seen: dict[object, int] = {}

    def persistent_id(self, thing: Any) -> Any:
        """What to write in place of `thing`, or None to pickle it as usual."""
        kind = type(thing)
        if kind in _PLAIN_TYPES:
            return None
        if isinstance(thing, str | Path):
            return _file_stamps(thing)
        if kind in (set, frozenset):
            return kind.__name__, sorted(fingerprint(each, self._key) for each in thing)
        if kind is np.ndarray:
            values = thing.tolist() if thing.dtype.hasobject else thing.tobytes()
            return "array", thing.dtype, thing.shape, values
        if isinstance(thing, nx.Graph):
            return "graph", kind, _without_views(thing)
        if isinstance(thing, FunctionType | type | ModuleType):
            return self._describe_code(thing)
        if isinstance(thing, CodeType):
            return "code", thing.co_code, thing.co_consts, thing.co_names
        if callable(thing) and hasattr(thing, "__wrapped__") and _is_installed(kind.__module__):
            return "wrapper", kind, thing.__wrapped__  # such as lru_cache, or a numba kernel
        return None

    def _describe_code(self, code: FunctionType | type | ModuleType) -> tuple[Any, ...]:
        """Its name, and what tells it from others of that name, such as two lambdas."""
        if code in self._seen:  # it may refer to itself
            return "seen", self._seen[code]
        self._seen[code] = len(self._seen)
        if isinstance(code, ModuleType):
            module = name = code.__name__
        else:
            module, name = code.__module__, code.__qualname__
        if self._key is None and not _is_installed(module):
            raise InputError(
                f"{name} is your own code. To cache it, pass key='version 1' to batches or "
                "run_batch, and change that key whenever the code or its data change."
            )
        if isinstance(code, FunctionType) and not _is_published(code):
            defaults = code.__defaults__, code.__kwdefaults__
            return module, name, code.__code__, defaults, code.__closure__
        return module, name


def _is_published(function: FunctionType) -> bool:
    """Whether it is an installed function that its name alone leads to."""
    if not _is_installed(function.__module__):
        return False
    return vars(sys.modules[function.__module__]).get(function.__qualname__) is function


def _file_stamps(name: str | Path) -> tuple[Any, ...] | None:
    """For the name of a file or a folder, the size and time of each file. The work may read it."""
    may_be_path = isinstance(name, Path) or "." in name or os.sep in name
    if not (may_be_path and os.path.exists(name)):  # noqa: PTH110 (Path raises for a long name)
        return None
    files = [path.stat() for path in (Path(name), *sorted(Path(name).glob("*"))) if path.is_file()]
    return os.fsencode(name), [(each.st_size, each.st_mtime_ns) for each in files]


def _without_views(G: nx.Graph) -> dict[str, Any]:
    """The graph's state without the views that it has cached, such as `edges`."""
    return {
        name: value
        for name, value in vars(G).items()
        if name != "__networkx_cache__"
        and not isinstance(getattr(type(G), name, None), cached_property)
    }
