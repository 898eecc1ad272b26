"""Notes which of the user's files an item reads, since its result depends on them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from nxtrade.parallel.installed import Stamp, is_installed, stamp

_NO_DATA = ".pyc", ".nbi", ".nbc"  # Python's and numba's caches
_SYSTEM = "/proc/", "/sys/", "/dev/"
_opened: ContextVar[dict[str, Stamp] | None] = ContextVar("opened", default=None)


@contextmanager
def noting_reads() -> Iterator[dict[str, Stamp]]:
    """A dict that gets each file that the block reads, with its stamp at that moment."""
    _listen()
    reads: dict[str, Stamp] = {}
    opened: dict[str, Stamp] = {}
    token = _opened.set(opened)
    try:
        yield reads
    finally:
        _opened.reset(token)
        for path, before in opened.items():
            scratch = before is not None and not Path(path).exists()
            if not (scratch or is_installed(path)):
                reads[path] = before
        if (outer := _opened.get()) is not None:  # a batch inside an item of another
            outer.update(reads)


def unchanged(reads: dict[str, Stamp]) -> bool:
    """Whether each file is as it was. A relative path is taken from the folder of today."""
    return all(stamp(path) == before for path, before in reads.items())


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (opened := _opened.get()) is None:
        return
    path, _mode, flags = arguments
    if isinstance(path, int) or flags & (os.O_WRONLY | os.O_CREAT):
        return
    name = os.fsdecode(path)
    if not (name.endswith(_NO_DATA) or name.startswith(_SYSTEM) or Path(name).is_dir()):
        opened.setdefault(name, stamp(name))
