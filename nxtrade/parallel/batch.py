"""The one function that every batch goes through, and the settings that say where it runs."""

import uuid
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Literal, TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from nxtrade._utils import progress
from nxtrade._utils.seeds import Seed, spawn
from nxtrade.errors import BatchError, InputError, LimitError, import_extra, reason
from nxtrade.kit.threads import thread_count, thread_limit
from nxtrade.parallel.cache import Checkpoints

K = TypeVar("K", bound=Hashable)
R = TypeVar("R")


@dataclass(frozen=True)
class _Settings:
    checkpoints: Checkpoints | None = None
    on_cluster: bool = False
    nested: bool = False


_settings: ContextVar[_Settings] = ContextVar("batch_settings", default=_Settings())  # noqa: B039


@contextmanager
def batches(
    *,
    n_jobs: int | None = None,
    scheduler: Any = None,
    cache: str | PathLike[str] | None = None,
) -> Iterator[None]:
    """Choose where the work inside the block runs. The results stay the same.

    Args:
        n_jobs: The number of cores; by default all.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`.
        cache: A folder that keeps each finished item, so that an interrupted batch resumes.
            Items are keyed by content, seed and version. They are pickles: use only a folder
            that you trust.
    """
    settings = _settings.get()
    with ExitStack() as stack:
        stack.enter_context(thread_limit(n_jobs))
        if cache is not None:
            settings = replace(settings, checkpoints=Checkpoints(cache))
        if scheduler is not None:
            if isinstance(scheduler, str):
                scheduler = stack.enter_context(_connect(scheduler))
            stack.enter_context(joblib.parallel_config("dask", client=scheduler))
            settings = replace(settings, on_cluster=True)
        stack.callback(_settings.reset, _settings.set(settings))
        yield


def _connect(address: str) -> Any:
    distributed = import_extra("distributed", extra="dask")
    try:
        return distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


def run_batch(
    function: Callable[..., R],
    items: Mapping[K, Any],
    description: str = "Batch",
    *,
    seed: Seed | Literal[False] = False,
    n_jobs: int | None = None,
    prefer: Literal["threads", "processes"] = "threads",
    keep_going: bool = True,
) -> dict[K, R]:
    """`function(item)` for each item, in parallel, under the items' names and in their order.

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

    Raises:
        BatchError: Once all items have run, if some failed. It names them, and holds the other
            results. If all failed, the first one's error is raised.

    Examples:
        >>> run_batch(len, {"a": "one", "b": "three"})
        {'a': 3, 'b': 5}
    """
    if not isinstance(items, Mapping):
        raise InputError(f"Give the items by name, in a dict and not a {type(items).__name__}.")
    names = list(items)
    seeds = [None] * len(names) if seed is False else spawn(seed, len(names))
    tasks = dict(enumerate(zip(items.values(), seeds, strict=True)))
    checkpoints = _settings.get().checkpoints
    keys = checkpoints.keys(function, list(tasks.values())) if checkpoints else []
    done = checkpoints.load(keys) if checkpoints else {}
    waiting = {number: task for number, task in tasks.items() if number not in done}

    failures: dict[int, Exception] = {}
    with thread_limit(n_jobs), _outcomes(function, waiting, prefer, len(tasks) == 1) as outcomes:
        for number, result, error in progress.track(outcomes, description, len(waiting)):
            if error is None:
                done[number] = result
                if checkpoints:
                    checkpoints.save(keys[number], result)
            elif keep_going and not isinstance(error, LimitError):
                failures[number] = error
            else:
                raise error

    results = {names[number]: done[number] for number in sorted(done)}
    if failures and not results:
        raise failures[min(failures)]
    if failures:
        raise _batch_error(
            {names[number]: failures[number] for number in sorted(failures)}, results
        )
    return results


@contextmanager
def _outcomes(
    function: Callable[..., Any], tasks: Mapping[int, tuple[Any, Any]], prefer: str, alone: bool
) -> Iterator[Iterator[tuple[int, Any, Exception | None]]]:
    """Each task's number with its result or its error, as they finish."""
    settings = _settings.get()
    if settings.nested or not tasks or (alone and not settings.on_cluster):
        yield (_attempt(function, number, *task) for number, task in tasks.items())
        return
    n_jobs = -1 if settings.on_cluster else thread_count()
    parallel = joblib.Parallel(n_jobs, prefer=prefer, return_as="generator_unordered")
    batch = uuid.uuid4().hex
    calls = (joblib.delayed(_on_one_core)(batch, function, n, *task) for n, task in tasks.items())
    with threadpool_limits(1), closing(parallel(calls)) as outcomes:
        try:
            yield outcomes
        except BaseException:
            progress.abandon(batch)
            with warnings.catch_warnings(action="ignore"):  # that results are left unused
                outcomes.close()
            raise


def _on_one_core(batch: str, *task: Any) -> tuple[int, Any, Exception | None]:
    """The batch already fills the cores, so kernels and inner batches must not spread."""
    token = _settings.set(_Settings(nested=True))
    try:
        with thread_limit(1), progress.inside(batch):
            return _attempt(*task)
    finally:
        _settings.reset(token)


def _attempt(
    function: Callable[..., Any], number: int, item: Any, seed: np.random.SeedSequence | None
) -> tuple[int, Any, Exception | None]:
    try:
        result = function(item) if seed is None else function(item, np.random.default_rng(seed))
    except Exception as error:
        return number, None, error
    return number, result, None


def _batch_error(failures: dict[Any, Exception], results: dict[Any, Any]) -> BatchError:
    names = ", ".join(map(repr, list(failures)[:10])) + (", ..." if len(failures) > 10 else "")
    first = next(iter(failures.values()))
    total = len(failures) + len(results)
    error = BatchError(f"{len(failures)} of {total} failed ({names}). {reason(first)}")
    error.results, error.failures, error.__cause__ = results, failures, first
    return error
