"""Finds a label that is the sum of the others from the numbers, whatever it is called.

The labels are those of one column, or of one side of a matrix. A cell is one combination of all
the other columns. A total equals the sum of the other labels in cell after cell.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from nxtrade.errors import UnknownNameError
from nxtrade.io.text.asking import ask
from nxtrade.io.text.countries import is_world

_MIN_SHARE = 0.3  # of a column's sum. A total that is given for every cell has half of it
_CERTAIN, _POSSIBLE = 1e-3, 0.02  # probabilities of matching so well by chance
_MIN_CELLS_NEAR = 6  # in all of which the others come close to a label, for a question


@dataclass(frozen=True)
class Total:
    """A label that equals the sum of the others. Drop it if that is `certain`, and else ask."""

    index: int
    label: str
    certain: bool

    def note(self, what: str) -> str:
        """The note on dropping it. `what` is a word for the label, such as "the row"."""
        return f"Left out {what} {self.label}, which is the sum of the others."


class Drop(list[str]):
    """The keyword `drop` of every reader: labels as LABEL, COLUMN=LABEL or COLUMN!=LABEL.

    An empty label says that none of the others is a total.
    """

    @classmethod
    def of(cls, given: Any) -> Self:
        """From None, one label or several. An empty list stands for the empty label."""
        if given is None or isinstance(given, cls):
            return given or cls()
        labels = given if pd.api.types.is_list_like(given) else [given]
        return cls([str(label).strip() for label in labels] or [""])

    @property
    def finds_totals(self) -> bool:
        return "" not in self

    def has(self, column: str, label: str) -> bool:
        """Whether a label of this column is left out."""
        kept = [each.partition("!=")[2] for each in self if each.startswith(f"{column}!=")]
        named = f"{column}={label}" in self or (label != "" and label in self)
        return named or (bool(kept) and label not in kept)

    def check_among(self, known: Collection[str], what: str) -> None:
        """Refuse a label that the file does not have."""
        if unknown := [label for label in self if label and label not in known]:
            raise UnknownNameError.among(known, unknown[0], what)

    def also(self, *labels: str) -> dict[str, list[str]]:
        """The keyword that leaves out these labels too."""
        return {"drop": [*self, *labels]}

    def all_but(self, column: str, label: str, labels: Collection[str]) -> dict[str, list[str]]:
        """The keyword that leaves out all labels of a column but one."""
        if len(labels) > 3:
            return self.also(f"{column}!={label}")
        return self.also(*(f"{column}={other}" for other in labels if other != label))

    def confirm(self, total: Total, where: str, prefix: str = "") -> None:
        """Ask about a total that is not certain. `prefix` is its column, as in "unit="."""
        if not total.certain:
            label, keep = prefix + total.label, self.also("") if self else self.also()
            offers = {"their total": self.also(label), "a label like the others": keep}
            raise ask(f"In {where}, {label} looks like the sum of the others.", offers)


def find_total(
    labels: Sequence[Any],
    codes: np.ndarray,
    cells: Sequence[np.ndarray],
    values: np.ndarray,
    is_suspect: bool = False,
) -> Total | None:
    """The label that equals the sum of the others, if there is one.

    Only cells with at least two nonzero parts count, and the match must be one that chance would
    not give, because small counts often add up by accident. Most tables cost one pass.

    Args:
        labels: The distinct labels of the column.
        codes: For each value, the index of its label.
        cells: For each value, its code in each other column. For the rows of a sparse matrix,
            `codes` is `matrix.row` and `cells` is `[matrix.col]`.
        values: The numbers. NaN counts as 0.
        is_suspect: Whether any match is worth a question, as it is for a label that is no
            country among countries. For a label such as "Total", any match is certain.

    Examples:
        >>> values = np.array([412, 305, 717, 96, 233, 329])
        >>> find_total("abc", np.tile([0, 1, 2], 2), [np.repeat([0, 1], 3)], values)
        Total(index=2, label='c', certain=True)
    """
    sums = np.bincount(codes, values, len(labels))
    if np.isnan(sums).any():
        return find_total(labels, codes, cells, np.nan_to_num(values), is_suspect)
    for index in np.flatnonzero(np.abs(sums) > _MIN_SHARE * abs(sums.sum())).tolist():
        label = str(labels[index])
        cell = pd.DataFrame(dict(enumerate(cells))).groupby(list(range(len(cells)))).ngroup()
        is_part = (codes != index) & (values != 0)
        total, parts, n_parts = (
            np.bincount(cell, each) for each in (values * ~is_part, values * is_part, is_part)
        )
        chance, matches = _match(total, parts, n_parts, _resolution(values))
        chance *= np.count_nonzero(sums)  # any of the labels might have matched
        if matches.mean() >= 0.8 and (chance < _POSSIBLE or is_world(label) or is_suspect):
            certain = chance < _CERTAIN and len(matches) > 1 and matches.mean() > 0.95
            return Total(index, label, bool(certain) or is_world(label))
        # A total may include a little that no label lists.
        judged = (n_parts >= 2) & (total > 10 * _resolution(values))
        shares = parts[judged] / total[judged]
        if len(shares) >= _MIN_CELLS_NEAR and ((shares >= 0.8) & (shares <= 1.01)).all():
            return Total(index, label, is_world(label))
    return None


def find_subtotals(table: np.ndarray, candidates: Collection[int]) -> list[int]:
    """The labels that are certainly sums of some of the others, as regions are of countries.

    Least squares finds the parts among the labels that never exceed the candidate. That needs about
    as many cells as parts.

    Args:
        table: Numbers from 0 up, with a row for each cell and a column for each label.
        candidates: The columns that may be sums.

    Examples:
        >>> table = np.random.default_rng(0).integers(1, 999, (9, 3))
        >>> find_subtotals(np.column_stack([table, table[:, 0] + table[:, 2]]), range(4))
        [3]
    """
    found, smaller, step = list[int](), list[int](), _resolution(table.ravel())
    for index in np.argsort(table.sum(axis=0), kind="stable").tolist():
        smaller.append(index)
        if index not in candidates or not table[:, index].any():
            continue
        cells = table[table[:, index] > 0]
        total, parts = cells[:, index], cells.take(smaller[:-1], axis=1)
        parts = parts[:, (parts <= 1.01 * total[:, None]).all(axis=0) & parts.any(axis=0)]
        if min(parts.shape) < 2 or (parts.sum(axis=1) < 0.95 * total).any():
            continue
        weights = np.linalg.lstsq(parts / total[:, None], np.ones(len(total)), rcond=None)[0]
        chosen = parts[:, weights > 0.5]
        sums = chosen.sum(axis=1)
        chance, matches = _match(total, sums, np.count_nonzero(chosen, axis=1), step)
        is_certain = chance * len(candidates) < _CERTAIN * 0.5 ** parts.shape[1]  # of all subsets
        is_partial = not np.allclose(cells.sum(axis=1) - total - cells[:, found].sum(axis=1), sums)
        if is_certain and is_partial and matches.mean() > 0.95 and sums.sum() > 0.99 * total.sum():
            found.append(smaller.pop())
    return found


def _match(
    total: np.ndarray, parts: np.ndarray, n_parts: np.ndarray, step: float
) -> tuple[float, np.ndarray]:
    """The probability that parts match their totals so well by chance, and whether each does."""
    judged = (n_parts >= 2) & (total != 0)
    if not judged.any():
        return 1, np.array([False])
    error, size = np.abs(parts - total)[judged], np.abs(total[judged])
    rounding = np.minimum(n_parts[judged] * step / 2, 0.05 * size) + 1e-4 * size
    matches = error <= rounding
    # An unrelated sum falls on any of the steps up to the total's size, about equally often.
    window = step + np.where(error <= 1e-9 * size, 1e-9 * size, 2 * rounding)
    log_chance = np.log(np.minimum(window / size, 1))[matches].sum()
    log_chance += np.count_nonzero(~matches) * np.log(len(matches))  # any cells might have missed
    return float(np.exp(min(log_chance, 0))), matches


def _resolution(values: np.ndarray) -> float:
    """The largest step of which the values are all multiples, such as 0.25 or 100; or else 0."""
    sample = values[:: len(values) // 10_000 + 1]
    for decimals in range(7):
        scaled = np.abs(sample) * 10.0**decimals
        if scaled.max() < 2**53 and np.allclose(scaled, scaled.round(), rtol=1e-12, atol=0):
            return float(np.gcd.reduce(scaled.round().astype(np.int64)) / 10**decimals)
    return 0
