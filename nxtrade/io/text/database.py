"""A DuckDB database in a scratch folder, with bounded memory and no use of the network."""

import glob
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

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


def register(database: Any, name: str, rows: Iterable[Any], columns: Sequence[str]) -> None:
    """Make rows of whole numbers a table."""
    database.register(name, pd.DataFrame(list(rows), columns=list(columns), dtype="int32"))


def define(database: Any, name: str, rows: Mapping[str, Any], columns: Sequence[str]) -> None:
    """Make a table that gives whole numbers for each `label`."""
    table = pd.DataFrame(list(rows.values()), columns=list(columns), dtype="int32")
    database.register("given", table.assign(label=pd.Series(list(rows), dtype=object)))
    query = "SELECT * REPLACE (label::VARCHAR AS label) FROM given"
    database.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {query}")


def one(database: Any, query: str) -> Any:
    """The value that a query gives, or the number of rows that a statement writes."""
    return database.execute(query).fetchall()[0][0]


def first_row(database: Any, query: str) -> Any:
    """The least row that a query gives, so that an error names the same one each time; or None."""
    rows = database.execute(f"FROM ({query}\n) ORDER BY ALL LIMIT 1").fetchall()
    return rows[0] if rows else None


def literal(text: object) -> str:
    """Text as an SQL constant."""
    return "'" + str(text).replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """A path to read as an SQL constant. DuckDB would take it for a pattern."""
    return literal(glob.escape(str(path.absolute())))
