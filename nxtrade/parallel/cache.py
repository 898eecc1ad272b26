"""Keeps the finished items of a batch in a folder, so that an interrupted batch can resume."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import cloudpickle
import numpy as np

from nxtrade.errors import InputError
from nxtrade.registry.discovery import discover


class Checkpoints:
    """One file for each result, named by a hash of everything that the result depends on."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a cache folder: {error.strerror}.") from error

    def keys(self, function: Callable[..., Any], tasks: Sequence[Any]) -> list[str]:
        """A key for each task, which changes with the function and with any plugin's version."""
        versions = {offer.origin for offers in discover().offers.values() for offer in offers}
        job = _fingerprint((function, sorted(versions), np.__version__))
        return [_fingerprint((job, task)) for task in tasks]

    def load(self, keys: Sequence[str]) -> dict[int, Any]:
        """The results that are there, by position in `keys`. A damaged one is computed again."""
        found = {}
        for number, key in enumerate(keys):
            with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError):
                found[number] = pickle.loads((self._folder / f"{key}.pickle").read_bytes())
        return found

    def save(self, key: str, result: Any) -> None:
        """Store a result whole, or not at all."""
        with NamedTemporaryFile(dir=self._folder, suffix=".part", delete=False) as file:
            cloudpickle.dump(result, file)
        Path(file.name).replace(self._folder / f"{key}.pickle")


def _fingerprint(content: object) -> str:
    # cloudpickle writes out the code of a notebook's function, so editing it changes the key.
    return hashlib.sha256(cloudpickle.dumps(content)).hexdigest()
