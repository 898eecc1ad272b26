"""The one function that every batch goes through, and the settings that say where it runs."""

import uuid
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from nxtrade._utils import progress
from nxtrade._utils.seeds import Seed, spawn
from nxtrade.errors import BatchError, InputError, LimitError, caution, collect_cautions, reason
from nxtrade.kit.threads import thread_limit
from nxtrade.parallel import places
from nxtrade.parallel.cache import Checkpoints
from nxtrade.parallel.installed import Stamp
from nxtrade.parallel.reads import noting_reads

K = TypeVar("K", bound=Hashable)
R = TypeVar("R")


@dataclass(frozen=True)
class _Settings:
    checkpoints: Checkpoints | None = None
    client: Any = None
    nested: bool = False


class _Task(NamedTuple):
    number: int
    item: Any
    seed: np.random.SeedSequence | None


class _Outcome(NamedTuple):
    number: int
    result: Any  # with its cautions
    error: Exception | None
    reads: dict[str, Stamp]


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
            An item is computed again if its content, its seed, the code or a file that it read
            has changed. Items are pickles: use only a folder that you trust.
    """
    settings = _settings.get()
    with ExitStack() as stack:
        stack.enter_context(thread_limit(n_jobs))
        if cache is not None:
            settings = replace(settings, checkpoints=Checkpoints(cache))
        if scheduler is not None:
            if isinstance(scheduler, str):
                scheduler = stack.enter_context(places.connect(scheduler))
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
    keys = checkpoints.keys(function, tasks) if checkpoints else {}
    done = checkpoints.load(keys) if checkpoints else {}
    waiting = [_Task(number, *task) for number, task in tasks.items() if number not in done]

    failures: dict[int, Exception] = {}
    attempt = partial(_attempt, function, bool(keys))
    with thread_limit(n_jobs), _outcomes(attempt, waiting, prefer, len(tasks) == 1) as outcomes:
        for number, result, error, reads in progress.track(outcomes, description, len(waiting)):
            if error is None:
                done[number] = result
                if checkpoints and number in keys:
                    checkpoints.save(keys[number], result, reads)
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
            outcomes = places.run_here(work, tasks, prefer)
        else:
            outcomes = places.run_on_cluster(settings.client, work, tasks)
        try:
            yield outcomes
        except BaseException:
            progress.abandon(batch)
            with warnings.catch_warnings(action="ignore"):  # that results are left unused
                outcomes.close()
            raise


def _on_one_core(batch: str, attempt: Callable[[_Task], _Outcome], task: _Task) -> _Outcome:
    """The batch already fills the cores, so kernels and inner batches must not spread."""
    token = _settings.set(_Settings(nested=True))
    try:
        with thread_limit(1), progress.inside(batch):
            return attempt(task)
    finally:
        _settings.reset(token)


def _attempt(function: Callable[..., Any], for_cache: bool, task: _Task) -> _Outcome:
    rng = () if task.seed is None else (np.random.default_rng(task.seed),)
    noting: AbstractContextManager[Any] = noting_reads() if for_cache else nullcontext({})
    try:
        with noting as reads, collect_cautions() as cautions:
            result = function(task.item, *rng)
    except Exception as error:
        return _Outcome(task.number, None, error, {})
    return _Outcome(task.number, (result, cautions), None, reads)


def _batch_error(failures: dict[Any, Exception], results: dict[Any, Any]) -> BatchError:
    names = ", ".join(map(repr, list(failures)[:10])) + (", ..." if len(failures) > 10 else "")
    first = next(iter(failures.values()))
    total = len(failures) + len(results)
    error = BatchError(f"{len(failures)} of {total} failed ({names}). {reason(first)}")
    error.results, error.failures, error.__cause__ = results, failures, first
    return error
