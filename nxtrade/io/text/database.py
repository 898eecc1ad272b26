"""A DuckDB database in a scratch folder, with bounded memory and no use of the network."""

import glob
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MEMORY = "900MB"  # DuckDB spills the rest to disk; the result needs room beside it
_MAX_THREADS = 4  # each thread has buffers of its own


@contextmanager
def connect(folder: Path, stored: bool = True) -> Iterator[Any]:
    """A database that is closed afterwards. Ctrl-C during a query is a KeyboardInterrupt."""
    import duckdb

    settings: dict[str, Any] = {
        "memory_limit": MEMORY,
        "threads": min(os.cpu_count() or 1, _MAX_THREADS),
        "temp_directory": str(folder / "spill"),
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    path = folder / "flows.duckdb" if stored else ":memory:"
    with duckdb.connect(path, config=settings) as database, _interrupting(database):
        try:
            database.execute("SET enable_progress_bar = false")
            yield database
        except (RuntimeError, duckdb.InterruptException) as error:
            if "interrupt" not in str(error).lower():
                raise
            raise error.__cause__ or KeyboardInterrupt() from None


@contextmanager
def _interrupting(database: Any) -> Iterator[None]:
    """Let a signal end the query, which DuckDB's other threads would otherwise finish first."""
    before: dict[Any, Any] = {}

    def interrupt(number: int, frame: Any) -> None:
        try:
            before[number](number, frame)
        except BaseException:
            database.interrupt()
            raise

    if threading.current_thread() is threading.main_thread():
        for number in signal.valid_signals():
            if callable(signal.getsignal(number)):
                before[number] = signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def literal(text: object) -> str:
    """Text as an SQL constant."""
    return "'" + str(text).replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """A path to read as an SQL constant. DuckDB would take it for a pattern."""
    return literal(glob.escape(str(path.absolute())))
