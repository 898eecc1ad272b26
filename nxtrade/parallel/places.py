"""Where calls run: on threads, on a backend of joblib, or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from typing import Any

import joblib
from joblib.parallel import MultiprocessingBackend, ThreadingBackend, get_active_backend

from nxtrade.errors import InputError, import_extra
from nxtrade.kit.threads import thread_count

_PATIENCE = 10  # seconds

Results = Generator[Any, None, None]


def run_here(work: Callable[[Any], Any], tasks: Iterable[Any], prefer: str) -> Results:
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


def connect(address: str) -> Any:
    """A client of the scheduler at this address."""
    distributed = import_extra("distributed", extra="dask")
    try:
        return distributed.Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


def run_on_cluster(client: Any, work: Callable[[Any], Any], tasks: Iterable[Any]) -> Results:
    """The same on a cluster. Through joblib, one of a single thread would get no work."""
    distributed = import_extra("distributed", extra="dask")
    # The work travels once. Unlike scattered data, a task's result outlives the loss of a worker.
    shared = client.submit(partial(_same, work), pure=False)
    futures = [client.submit(partial(_apply, task), shared, pure=False) for task in tasks]
    try:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise InputError(
                "The Dask cluster has no worker. Start one with `dask worker`."
            ) from None
        for _, result in distributed.as_completed(futures, with_results=True):
            yield result
    finally:
        client.cancel(futures)


def _same(work: Any) -> Any:
    return work


def _apply(task: Any, work: Callable[[Any], Any]) -> Any:
    return work(task)
