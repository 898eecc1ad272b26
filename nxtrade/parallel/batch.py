"""The one function that every batch goes through, and the places where a batch can run."""

import itertools
import time
import uuid
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any, Literal, NamedTuple, TypeVar

import joblib
import numpy as np
from joblib.parallel import MultiprocessingBackend, ThreadingBackend, get_active_backend
from threadpoolctl import threadpool_limits

from nxtrade._utils import progress
from nxtrade._utils.seeds import Seed, spawn
from nxtrade.errors import (
    BatchError,
    InputError,
    LimitError,
    caution,
    collect_cautions,
    import_extra,
    reason,
)
from nxtrade.kit.threads import thread_count, thread_limit
from nxtrade.parallel.cache import Checkpoints

K = TypeVar("K", bound=Hashable)
R = TypeVar("R")

_TIMEOUT_SECONDS = 10  # for a scheduler to answer, or for a worker to join
_POLL_SECONDS, _POLLS_BETWEEN_CHECKS = 0.01, 100


@dataclass(frozen=True)
class _Settings:
    checkpoints: Checkpoints | None = None
    key: str | None = None
    client: Any = None
    nested: bool = False


class _Task(NamedTuple):
    number: int
    item: Any
    seed: np.random.SeedSequence | None


class _Outcome(NamedTuple):
    number: int
    result: Any
    cautions: list[str]
    error: Exception | None = None


_settings: ContextVar[_Settings] = ContextVar("batch_settings", default=_Settings())  # noqa: B039


@contextmanager
def batches(
    *,
    n_jobs: int | None = None,
    scheduler: Any = None,
    cache: str | PathLike[str] | None = None,
    key: str | None = None,
) -> Iterator[None]:
    """Choose where the work inside the block runs. The results stay the same.

    Args:
        n_jobs: The number of cores; by default all.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`.
        cache: A folder that keeps each finished item, so that an interrupted batch resumes.
            An item is computed again if its content, its seed, a file that it names or the
            installed software has changed. Items are pickles: use only a folder that you trust.
        key: A name for this version of your own functions, such as "v1". Work that involves
            them is cached only under a key. Change it when they, or the data they read, change.

    Returns:
        A context manager.

    See Also:
        `run_batch`: run a function of your own as a batch.
    """
    settings = _settings.get()
    with ExitStack() as stack:
        stack.enter_context(thread_limit(n_jobs))
        if cache is not None:
            settings = replace(settings, checkpoints=Checkpoints(cache))
        if key is not None:
            settings = replace(settings, key=key)
        if scheduler is not None:
            if isinstance(scheduler, str):
                scheduler = stack.enter_context(_connect(scheduler))
            settings = replace(settings, client=scheduler)
        stack.callback(_settings.reset, _settings.set(settings))
        yield


def run_batch(
    function: Callable[..., R],
    items: Mapping[K, Any],
    description: str = "Batch",
    *,
    seed: Seed | Literal[False] = False,
    n_jobs: int | None = None,
    prefer: Literal["threads", "processes"] = "threads",
    keep_going: bool = True,
    key: str | None = None,
) -> dict[K, R]:
    """Call `function(item)` for each item, in parallel.

    Args:
        function: The work for one item. A worker on another machine knows only installed
            plugins by name, so look others up first and bind the objects into `function`.
        items: The items under their names.
        description: The label of the progress bar.
        seed: If given, even as None, the call is `function(item, rng)`, with a generator spawned
            for that item.
        n_jobs: The number of cores; by default all. `batches` chooses a cluster or a cache.
        prefer: "processes" only for work in pure Python.
        keep_going: If False, the first failure itself is raised at once, as a `LimitError` is
            in any case.
        key: A name for this version of `function`, such as "v1". A function of your own is
            cached only under a key, given here or to `batches`.

    Returns:
        The results under the items' names. Each item's cautions are given again in the caller,
        whether the item ran on a worker or came from the cache.

    Raises:
        BatchError: Once all items have run, if some failed. It names them, and holds the other
            results. If all failed, the first one's error is raised.

    See Also:
        `batches`: choose the cores, a cluster or a cache.

    Examples:
        >>> run_batch(len, {"a": "one", "b": "three"})
        {'a': 3, 'b': 5}
    """
    if not isinstance(items, Mapping):
        raise InputError(f"Give the items by name, in a dict and not a {type(items).__name__}.")
    names = list(items)
    seeds = [None] * len(names) if seed is False else spawn(seed, len(names))
    tasks = dict(enumerate(zip(items.values(), seeds, strict=True)))
    settings = _settings.get()
    checkpoints, key = (
        settings.checkpoints,
        settings.key if key is None else repr((settings.key, key)),
    )
    digests = checkpoints.digests(function, tasks, key) if checkpoints else {}
    done: dict[int, tuple[R, list[str]]] = checkpoints.load(digests) if checkpoints else {}
    waiting = [_Task(number, *task) for number, task in tasks.items() if number not in done]

    failures: dict[int, Exception] = {}
    attempt = partial(_attempt, function)
    with thread_limit(n_jobs), _outcomes(attempt, waiting, prefer, len(tasks) == 1) as outcomes:
        for number, result, cautions, error in progress.track(outcomes, description, len(waiting)):
            if error is None:
                done[number] = result, cautions
                if checkpoints and digests:
                    checkpoints.save(digests[number], done[number])
            elif keep_going and not isinstance(error, LimitError):
                failures[number] = error
            else:
                raise error

    results = {names[number]: done[number][0] for number in sorted(done)}
    for text in dict.fromkeys(text for number in sorted(done) for text in done[number][1]):
        caution(text)
    if failures and not results:
        raise failures[min(failures)]
    if failures:
        raise _batch_error(
            {names[number]: failures[number] for number in sorted(failures)}, results
        )
    return results


@contextmanager
def _outcomes(
    attempt: Callable[[_Task], _Outcome], tasks: list[_Task], prefer: str, alone: bool
) -> Iterator[Iterator[_Outcome]]:
    """Each task's outcome, as they finish."""
    settings = _settings.get()
    if settings.nested or not tasks or (alone and settings.client is None):
        yield map(attempt, tasks)
        return
    batch = uuid.uuid4().hex
    work = partial(_on_one_core, batch, attempt)
    with threadpool_limits(1):
        if settings.client is None:
            outcomes = _run_here(work, tasks, prefer)
        else:
            outcomes = _run_on_cluster(settings.client, work, tasks)
        try:
            yield outcomes
        except BaseException:
            progress.abandon(batch)
            with suppress(CancelledError):
                outcomes.throw(CancelledError())  # on close(), joblib would warn of unused results
            raise


def _on_one_core(batch: str, attempt: Callable[[_Task], _Outcome], task: _Task) -> _Outcome:
    """The batch already uses all cores, so kernels and inner batches keep to one."""
    token = _settings.set(_Settings(nested=True))
    try:
        with thread_limit(1), progress.inside(batch):
            return attempt(task)
    finally:
        _settings.reset(token)


def _attempt(function: Callable[..., Any], task: _Task) -> _Outcome:
    rng = () if task.seed is None else (np.random.default_rng(task.seed),)
    with collect_cautions() as cautions:
        try:
            return _Outcome(task.number, function(task.item, *rng), cautions)
        except Exception as error:
            return _Outcome(task.number, None, cautions, error)


def _batch_error(failures: dict[Any, Exception], results: dict[Any, Any]) -> BatchError:
    names = ", ".join(map(repr, list(failures)[:10])) + (", ..." if len(failures) > 10 else "")
    first = next(iter(failures.values()))
    total = len(failures) + len(results)
    error = BatchError(f"{len(failures)} of {total} failed ({names}). {reason(first)}")
    error.results, error.failures, error.__cause__ = results, failures, first
    return error


def _run_here(
    work: Callable[[Any], Any], tasks: Iterable[Any], prefer: str
) -> Generator[Any, None, None]:
    """`work(task)` for each task, as they finish, on the backend that joblib would choose."""
    chosen, _ = get_active_backend(prefer)
    if not isinstance(chosen, ThreadingBackend):
        # The backend "multiprocessing" gives no result before the last, and cannot send a lambda.
        backend = "loky" if isinstance(chosen, MultiprocessingBackend) else None
        parallel = joblib.Parallel(thread_count(), backend, return_as="generator_unordered")
        yield from parallel(map(joblib.delayed(work), tasks))
    elif thread_count() == 1:
        yield from map(work, tasks)
    else:
        pool = ThreadPoolExecutor(thread_count())  # joblib would wait by polling
        try:
            for future in as_completed([pool.submit(work, task) for task in tasks]):
                yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _connect(address: str) -> Any:
    """A client of the scheduler at this address."""
    distributed = import_extra("distributed", extra="dask")
    try:
        return distributed.Client(address, timeout=_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


def _run_on_cluster(
    client: Any, work: Callable[[Any], Any], tasks: Iterable[Any]
) -> Generator[Any, None, None]:
    """The same on a Dask cluster. joblib's Dask backend would give no work to a single thread."""
    distributed = import_extra("distributed", extra="dask")
    # The work is sent once. Unlike scattered data, a task's result survives the loss of a worker.
    shared = client.submit(partial(_same, work), pure=False)
    futures = [client.submit(partial(_apply, task), shared, pure=False) for task in tasks]
    try:
        _require_worker(client, "has no worker")
        finished = distributed.as_completed(futures, with_results=True)
        for _ in futures:
            polls = itertools.count(1)
            while not finished.has_ready():
                time.sleep(_POLL_SECONDS)
                if next(polls) % _POLLS_BETWEEN_CHECKS == 0:
                    _require_worker(client, "has lost its last worker")
            yield next(finished)[1]
    finally:
        client.cancel(futures)


def _require_worker(client: Any, problem: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The Dask cluster {problem}, and none came within {_TIMEOUT_SECONDS} seconds. Start "
            "one with `dask worker`, and run again. With a cache, finished items are kept."
        ) from None


def _same(work: Any) -> Any:
    return work


def _apply(task: Any, work: Callable[[Any], Any]) -> Any:
    return work(task)
