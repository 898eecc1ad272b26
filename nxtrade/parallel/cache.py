"""Keeps the finished items of a batch in a folder, so that an interrupted batch can resume.

Whatever goes wrong here, the item is computed again.
"""

import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from uuid import uuid4

from nxtrade import registry
from nxtrade.errors import InputError, caution, reason
from nxtrade.parallel.fingerprints import fingerprint
from nxtrade.parallel.installed import Stamp, versions
from nxtrade.parallel.reads import unchanged

_SEAL = sha256().digest_size


class Checkpoints:
    """One file for each result, named by a hash of everything that the result depends on."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder).absolute()
        self._warned = False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a cache folder: {error.strerror}.") from error

    def keys(self, function: Callable[..., Any], tasks: Mapping[int, Any]) -> dict[int, str]:
        """A key for each task that can have one."""
        job = self._key((function, versions(), _added_methods()))
        keys = {number: job and self._key((job, task)) for number, task in tasks.items()}
        return {number: key for number, key in keys.items() if key}

    def load(self, keys: Mapping[int, str]) -> dict[int, Any]:
        """The results that are there, whole, and made from the files as they are now."""
        found = {}
        for number, key in keys.items():
            with suppress(Exception):  # unpickling can raise anything
                content = self._path(key).read_bytes()
                if content[:_SEAL] == _seal(key, content[_SEAL:]):
                    reads, result = pickle.loads(content[_SEAL:])
                    if unchanged(reads):
                        found[number] = result
        return found

    def save(self, key: str, result: Any, reads: dict[str, Stamp]) -> None:
        """Store a result whole, or not at all."""
        draft = self._folder / f"{uuid4().hex}.part"
        try:
            content = pickle.dumps((reads, result), protocol=5)
            draft.write_bytes(_seal(key, content) + content)
            draft.replace(self._path(key))
        except Exception as error:
            self._warn("A result could not be stored", error)
        finally:
            with suppress(OSError):
                draft.unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.pickle"

    def _key(self, content: object) -> str | None:
        try:
            return fingerprint(content)
        except Exception as error:
            self._warn("There is no telling whether the work has changed", error)
            return None

    def _warn(self, problem: str, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            caution(
                f"{problem} ({reason(error)}). It runs as usual, but is not kept in the cache "
                f"{self._folder}."
            )


def _seal(key: str, content: bytes) -> bytes:
    return sha256(key.encode() + content).digest()


def _added_methods() -> list[Any]:
    """The methods of the user and of other packages, which any function may look up by name."""
    added: list[Any] = []
    for methods in registry.ALL:
        for entry, origin in methods.offers():
            if origin.package == "nxtrade":
                continue
            added.append(entry)
            if isinstance(entry.target, str):
                with suppress(Exception):  # one that cannot be loaded gives no result
                    added.append(resolve_name(entry.target))
    return added
