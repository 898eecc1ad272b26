"""A digest of content and code that is the same in every process.

A pickle will not do: it names an imported function and ignores its code, and it changes with the
order of a set and with which equal strings are one object.
"""

import dis
import pickle
import sys
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from importlib import import_module
from importlib.util import resolve_name
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import networkx as nx
import numpy as np

from nxtrade.parallel.installed import Stamp, is_installed_module, stamp

_PLAIN = {type(None), bool, int, float, str, bytes, tuple, list, dict}
_CODE_PARTS = (
    *("code", "consts", "names", "varnames", "freevars", "cellvars", "exceptiontable"),
    *("argcount", "posonlyargcount", "kwonlyargcount", "flags"),
)
# With these, a function can reach code that none of its names refers to.
_OPAQUE = {
    "LOAD_GLOBAL": {"eval", "exec", "globals", "__import__", "import_module"},
    "LOAD_ATTR": {"import_module", "modules"},
    "LOAD_METHOD": {"import_module"},
}
# Python's own notes on a module or a class. Some appear only once it has been used.
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__loader__", "__spec__", "__warningregistry__"),
    *("__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"),
    *("__annotations__", "__annotations_cache__", "__annotate__", "__annotate_func__"),
}


def fingerprint(content: object) -> str:
    """The digest. It raises for what it cannot see into, such as a lock or a connection.

    Examples:
        >>> fingerprint({"a", "b"}) == fingerprint({"b", "a"})
        True
        >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 2)
        False
    """
    digest = sha256()
    _Describer(SimpleNamespace(write=digest.update)).dump(content)
    return digest.hexdigest()


class _Describer(pickle.Pickler):
    """A pickler that writes a description in place of whatever pickles unfaithfully."""

    dispatch_table = cloudpickle.Pickler.dispatch_table  # properties, methods and the like

    def __init__(self, file: Any) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # no memo, so that identity plays no part
        self._code_seen: dict[int, tuple[int, object]] = {}

    def persistent_id(self, thing: Any) -> Any:
        kind = type(thing)
        if kind in _PLAIN:
            return None
        if kind in (set, frozenset):
            return kind.__name__, sorted(map(fingerprint, thing))
        if kind is np.ndarray:
            values = thing.tolist() if thing.dtype.hasobject else thing.tobytes()
            return "array", thing.dtype, thing.shape, values
        if isinstance(thing, nx.Graph):
            return "graph", kind, _without_views(thing)
        if isinstance(thing, FunctionType | type | ModuleType):
            if id(thing) in self._code_seen:
                return "again", self._code_seen[id(thing)][0]
            self._code_seen[id(thing)] = len(self._code_seen), thing
            return _by_name(thing) or _by_content(thing)
        if isinstance(thing, CodeType):
            return "code", *(getattr(thing, f"co_{part}") for part in _CODE_PARTS)
        if isinstance(thing, cached_property):
            return "cached property", thing.func
        if kind.__module__ == "numba.core.registry":
            return "kernel", thing.py_func, thing.targetoptions
        unlisted = callable(thing) and kind not in self.dispatch_table
        if unlisted and isinstance(name := thing.__reduce_ex__(5), str):
            # It pickles as a bare name: a function in C, or one under lru_cache.
            home = getattr(thing, "__module__", None) or kind.__module__
            wrapped = None if is_installed_module(home) else getattr(thing, "__wrapped__", None)
            return "named", home, name, wrapped or _file_stamp(sys.modules.get(home))
        return None


def _without_views(G: nx.Graph) -> dict[str, Any]:
    """A graph keeps each view that was ever asked for, such as `edges`."""
    return {
        name: value
        for name, value in vars(G).items()
        if name != "__networkx_cache__"
        and not isinstance(getattr(type(G), name, None), cached_property)
    }


def _by_name(thing: Any) -> tuple[Any, ...] | None:
    """Installed code, if its name leads to it."""
    if isinstance(thing, ModuleType):
        installed = is_installed_module(thing.__name__)
        return ("installed", thing.__name__, _file_stamp(thing)) if installed else None
    if not is_installed_module(thing.__module__):
        return None
    found = module = sys.modules.get(thing.__module__)
    for part in thing.__qualname__.split("."):
        found = getattr(found, part, None)
    if found is not thing and thing.__module__ != "builtins":
        return None
    return "installed", thing.__module__, thing.__qualname__, _file_stamp(module)


def _file_stamp(module: ModuleType | None) -> Stamp:
    path = getattr(module, "__file__", None)
    return stamp(path) if path else None


def _by_content(thing: Any) -> tuple[Any, ...]:
    if isinstance(thing, FunctionType):
        state = thing.__defaults__, thing.__kwdefaults__, thing.__closure__, vars(thing)
        installed = is_installed_module(thing.__globals__.get("__name__"))
        reached = [] if installed else list(_reached(thing.__code__, thing.__globals__))
        return "function", thing.__module__, thing.__qualname__, thing.__code__, state, reached
    members = {name: value for name, value in vars(thing).items() if name not in _BOOKKEEPING}
    if isinstance(thing, type):
        return "class", thing.__qualname__, type(thing), thing.__bases__, members
    return "module", members


def _reached(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    """The globals that the code reads, and the user's modules that it imports."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for at, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in namespace:
            yield step.argval, namespace[step.argval]
        if step.opname in _OPAQUE and step.argval in _OPAQUE[step.opname]:
            raise pickle.PicklingError(f"{code.co_name} finds code through {step.argval}")
        if step.opname == "IMPORT_NAME":
            level, names = steps[at - 2].argval, steps[at - 1].argval
            module = resolve_name("." * level + step.argval, namespace.get("__package__"))
            if not is_installed_module(module):
                __import__(module, fromlist=names or ())
                yield import_module(module.partition(".")[0])
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _reached(constant, namespace)
