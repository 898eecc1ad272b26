"""Installed code, which is known by its name and its files, as against the user's own."""

import os
import site
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from nxtrade.registry.lookup import discover

Stamp = tuple[int, int] | None


def stamp(path: str | Path) -> Stamp:
    """A file's size and time of change, or None if it is not there."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


@cache
def versions() -> list[tuple[str, Stamp]]:
    """Python, every installed package, and our own sources, which may be edited in place."""
    records = (path for folder in sys.path for path in Path(folder).glob("*.*-info"))
    sources = (path for folder in _own_folders() for path in folder.rglob("*.py"))
    return [
        (sys.version, None),
        *((str(path), stamp(path)) for path in sorted({*records, *sources})),
    ]


def is_installed(path: str) -> bool:
    """Whether a file is part of Python, of an installed package or of nxtrade."""
    return os.path.realpath(path).startswith(_folders())


@cache
def is_installed_module(name: str | None) -> bool:
    """The same for a module. One that has no file, such as a notebook, is the user's."""
    top = (name or "__main__").partition(".")[0]
    if top in sys.builtin_module_names:
        return True
    if top == "__main__":
        return False
    module = sys.modules.get(top)
    spec = getattr(module, "__spec__", None) if module else find_spec(top)
    if spec is None:
        return False
    if spec.origin == "frozen":
        return True
    places = [spec.origin] if spec.origin else spec.submodule_search_locations or []
    return all(map(is_installed, places))


@cache
def _own_folders() -> list[Path]:
    origins = {offer.origin for offers in discover().offers.values() for offer in offers}
    names = {"nxtrade", *(each.module for each in origins if each.package == "nxtrade")}
    return [Path(sys.modules[name].__path__[0]) for name in sorted(names)]


@cache
def _folders() -> tuple[str, ...]:
    python = map(sysconfig.get_path, ("stdlib", "platstdlib"))
    folders: list[str | Path] = [
        *python,
        *site.getsitepackages(),
        site.getusersitepackages(),
        *_own_folders(),
    ]
    return tuple(os.path.realpath(folder) + os.sep for folder in folders)
