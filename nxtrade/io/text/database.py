"""A DuckDB database in a scratch folder, with bounded memory and no use of the network."""

import glob
import os
from pathlib import Path
from typing import Any

MEMORY = "900MB"  # DuckDB spills the rest to disk; the result needs room beside it
_MOST_THREADS = 4  # each thread has buffers of its own


def connect(folder: Path, stored: bool = True) -> Any:
    import duckdb

    settings: dict[str, Any] = {
        "memory_limit": MEMORY,
        "threads": min(os.cpu_count() or 1, _MOST_THREADS),
        "temp_directory": str(folder / "spill"),
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    database = duckdb.connect(folder / "flows.duckdb" if stored else ":memory:", config=settings)
    database.execute("SET enable_progress_bar = false")
    return database


def one(database: Any, query: str) -> Any:
    """The value that a query gives, or the number of rows that a statement writes."""
    return database.execute(query).fetchall()[0][0]


def literal(text: object) -> str:
    """Text as an SQL constant."""
    return "'" + str(text).replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """A path to read as an SQL constant. DuckDB would take it for a pattern."""
    return literal(glob.escape(str(path.absolute())))
