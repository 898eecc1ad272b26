"""Long loops: their progress bars, and ending them when their batch is given up."""

import atexit
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_batch: ContextVar[str | None] = ContextVar("batch", default=None)
_abandoned: set[str] = set()
_running: set[threading.Event] = set()


def track(items: Iterable[T], description: str | None, total: int | None = None) -> Iterable[T]:
    """`items`, with a bar on a terminal's standard error after a second. No description, no bar.

    Inside a batch, the batch's own bar covers the work.
    """
    if (batch := _batch.get()) is not None:
        return _until_abandoned(items, batch)
    if description is None or not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}% {bar} {elapsed}, {remaining} to go"
    return tqdm(items, description, total, leave=False, delay=1, bar_format=layout)


@contextmanager
def inside(batch: str) -> Iterator[None]:
    """Mark the block as one item of a batch."""
    token = _batch.set(batch)
    _running.add(ended := threading.Event())
    try:
        yield
    finally:
        ended.set()
        _running.discard(ended)
        _batch.reset(token)


def abandon(batch: str) -> None:
    """End the batch's loops. Ctrl-C reaches the main thread alone, and the others would run on."""
    _abandoned.add(batch)
    atexit.register(_await_running)


def _await_running() -> None:
    """OpenBLAS hangs or crashes if the process exits while a thread is still inside it."""
    for ended in _running.copy():
        ended.wait()


def _until_abandoned(items: Iterable[T], batch: str) -> Iterator[T]:
    for item in items:
        if batch in _abandoned:
            raise CancelledError
        yield item
