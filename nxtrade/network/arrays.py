"""Labels and links as arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nxtrade.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Array: TypeAlias = NDArray[Any]


def codes_of(labels: Iterable[Hashable]) -> tuple[Array, list[Hashable]]:
    """A number for each label, from 0 in order of appearance, and the distinct labels."""
    seen: dict[Hashable, int] = {}
    codes = np.fromiter((seen.setdefault(label, len(seen)) for label in labels), np.intp)
    return codes, list(seen)


def label_index(labels: Iterable[Hashable]) -> pd.Index:
    """A pandas index that keeps tuples and mixed types as they are."""
    import pandas as pd

    if isinstance(labels, range):
        return pd.Index(labels)
    labels = list(labels)
    mixed = len(set(map(type, labels))) > 1
    return pd.Index(labels, dtype=object if mixed else None, tupleize_cols=False)


def compress(
    nodes: Sequence[Hashable],
    sources: Array,
    targets: Array,
    weights: Any,
    missing: Array | None = None,
) -> tuple[Array, Array, Array | None]:
    """Sorted compressed rows without loops, repeats or zero weights.

    `missing` marks the links that lack a weight. They get NaN, whatever `weights` holds for them.
    """
    keep = sources != targets
    if weights is None:
        values = np.ones(len(sources), bool)
    else:
        try:
            values = np.asarray(weights, float)
        except (TypeError, ValueError):
            values = np.array([each if isinstance(each, Real) else np.nan for each in weights])
        if missing is not None:
            values = np.where(missing, 1, values)
        bad = np.flatnonzero(keep & ~(np.isfinite(values) & (values >= 0)))
        if bad.size:
            edge = nodes[sources[bad[0]]], nodes[targets[bad[0]]]
            raise InputError(
                f"The edge {edge!r} has weight {weights[bad[0]]}. Weights are finite numbers "
                "from 0 up; weight=None ignores them. For motifs by sign, pass edge_attr='sign'."
            )
        keep &= values > 0
        if missing is not None:
            values[missing] = np.nan
    if not keep.all():
        sources, targets, values = sources[keep], targets[keep], values[keep]
    # Compressing by column first sorts each row in linear time.
    columns = sparse.csc_array((values, (sources, targets)), (len(nodes),) * 2)
    matrix = columns.tocsr()
    return matrix.indptr, matrix.indices, None if weights is None else matrix.data


def smallest_in_share(values: Array, share: float) -> float:
    """The cut of a backbone: the smallest of the largest values that make up `share` of the sum."""
    if share == 1 or not len(values):
        return 0.0
    falling = np.sort(values)[::-1]
    running = np.cumsum(falling)
    # The margin keeps a sum of exactly 90% from falling short by a rounding error.
    return falling[np.searchsorted(running, share * running[-1] * (1 - 1e-14))]
