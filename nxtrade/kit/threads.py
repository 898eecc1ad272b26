"""Runs a kernel on all cores, in pieces short enough for Ctrl-C to get through."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import TypeVar

import numpy as np

from nxtrade._utils.progress import track
from nxtrade.errors import InputError
from nxtrade.network import Array

T = TypeVar("T")

# Work is counted in steps of a few nanoseconds.
_WORTH_A_THREAD = 200_000
_LONGEST_CHUNK = 20_000_000
_MOST_SHORT_CHUNKS = 64

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@cache
def _cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it sees a container's quota

    return cpu_count()


def thread_count() -> int:
    """How many cores may be used from here."""
    return _limit.get() or _cores()


@contextmanager
def thread_limit(n_jobs: int | None) -> Iterator[None]:
    """Use `n_jobs` cores inside the block. -1 is all, -2 all but one, and None changes nothing."""
    if n_jobs is None:
        n_jobs = _limit.get()
    elif not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is a number of cores, or -1 for all; it cannot be {n_jobs!r}.")
    elif n_jobs < 0:
        n_jobs = max(1, _cores() + 1 + n_jobs)
    token = _limit.set(n_jobs)
    try:
        yield
    finally:
        _limit.reset(token)


def in_one_piece(task: Callable[[], T]) -> T:
    """The result of a long call that cannot be cut into chunks, such as one to LAPACK.

    It runs on a thread of its own, so that Ctrl-C ends the wait for it.

    Returns:
        What `task()` returns.

    See Also:
        `in_chunks`: for work that can be split.
    """
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(task).result()
    finally:
        pool.shutdown(wait=False)


def in_chunks(
    task: Callable[[int, int], T], work: Array, description: str | None = None
) -> list[T]:
    """The results of `task(start, stop)` on consecutive ranges that cover `range(len(work))`.

    `work` estimates each item's cost in inner-loop steps. The ranges run on several threads, so
    `task` should spend its time in a `jit` kernel or in numpy. They are the same for any number
    of threads, so sums over them round alike. With a `description`, long work shows progress.

    Returns:
        The result of each range, in order.

    See Also:
        `jit`: compile the kernel.
        `in_one_piece`: for work that cannot be split.
    """
    total = int(work.sum())
    n_chunks = max(total // _LONGEST_CHUNK, min(total // _WORTH_A_THREAD, _MOST_SHORT_CHUNKS))
    if n_chunks <= 1:
        return [task(0, len(work))]
    cuts = np.searchsorted(np.cumsum(work), np.arange(1, n_chunks) * (total / n_chunks))
    bounds = sorted({0, *cuts.tolist(), len(work)})
    ranges = bounds[:-1], bounds[1:]
    if thread_count() == 1:
        return list(track(map(task, *ranges), description, len(bounds) - 1))
    # A pool for each call is cheap, and leaves no thread behind to break a fork.
    pool = ThreadPoolExecutor(thread_count())
    try:
        return list(track(pool.map(task, *ranges), description, len(bounds) - 1))
    finally:
        pool.shutdown(cancel_futures=True)
