"""The account of a reading: every figure is kept, or dropped for a named reason."""

import math
from collections import Counter
from typing import Any

from nxtrade._utils.phrases import count
from nxtrade.errors import InputError
from nxtrade.io.flows.layouts import VALUES
from nxtrade.io.text.database import first_row, one

# What a row of each table adds to the account.
ALL_REPORTS = " + ".join(f"coalesce({name}, 0)" for name in VALUES)
_AMOUNTS = {"rows": ALL_REPORTS, "figures": "value"}


class Ledger:
    """Opens with the sum of the table `rows`. Only `drop` and `enter` may take from it."""

    def __init__(self, database: Any) -> None:
        self.database = database
        self.read: float = one(database, f"SELECT coalesce(fsum({ALL_REPORTS}), 0) FROM rows")
        self.amounts: dict[str, float] = {}
        self.counts: Counter[str] = Counter()

    def drop(self, reason: str, table: str, condition: str) -> int:
        """Delete the rows that meet an SQL condition, enter their sum, and give their number."""
        query = f"SELECT count(*), fsum({_AMOUNTS[table]}) FROM {table} WHERE {condition}"
        rows, amount = first_row(self.database, query)
        if rows:
            self.database.execute(f"DELETE FROM {table} WHERE {condition}")
            self.enter(reason, amount, rows)
        return rows

    def drop_beside(self, reason: str, condition: str) -> None:
        """Drop the figures that meet a condition with window functions in it."""
        self.drop(reason, "figures", f"rowid IN (SELECT rowid FROM figures QUALIFY {condition})")

    def enter(self, reason: str, amount: float | None, rows: int = 0) -> None:
        if amount or rows:
            self.amounts[reason] = self.amounts.get(reason, 0) + (amount or 0)
            self.counts[reason] += rows

    def dropped(self) -> str:
        """The reasons in words, each with its number of rows."""
        return "; ".join(f"{count(n, 'row')} of {why}" for why, n in self.counts.items() if n)

    def close(self, kept: float) -> dict[str, Any]:
        """The account for the user, if it balances."""
        accounted = math.fsum([kept, *self.amounts.values()])
        if not math.isclose(accounted, self.read, rel_tol=1e-9, abs_tol=1e-9):
            raise InputError(
                f"The figures add up to {self.read:,.12g}, but what was kept and dropped to "
                f"{accounted:,.12g}. That is a fault of nxtrade: please report it, with the file."
            )
        return {"read": self.read, "kept": kept, "dropped": self.amounts}
