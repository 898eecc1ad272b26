"""The one way to check an argument."""

import math
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from nxtrade.errors import InputError, UnknownNameError


def check_count(value: Any, name: str, least: int = 0, most: int | None = None) -> int:
    """Raise an `InputError` unless `value` is a whole number in the range.

    Returns:
        `value` as an int.

    See Also:
        `check_number`, `check_choice`

    Examples:
        >>> check_count(2.5, "samples")
        Traceback (most recent call last):
        nxtrade.errors.InputError: samples is a whole number from 0 up, not 2.5.
    """
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        limits = f"from {least:,} up" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} is a whole number {limits}, not {value!r}.")
    return int(value)


def check_number(
    value: Any,
    name: str,
    *,
    least: float | None = None,
    above: float | None = None,
    most: float | None = None,
    below: float | None = None,
) -> float:
    """Raise an `InputError` unless `value` is finite and within the given bounds.

    Returns:
        `value` as a float.

    See Also:
        `check_count`, `check_choice`

    Examples:
        >>> check_number(90, "share", above=0, most=1)
        Traceback (most recent call last):
        nxtrade.errors.InputError: share is a number above 0 and at most 1, not 90.
    """
    if (
        isinstance(value, Real)
        and math.isfinite(number := float(value))
        and (least is None or number >= least)
        and (above is None or number > above)
        and (most is None or number <= most)
        and (below is None or number < below)
    ):
        return number
    bounds = {"of at least": least, "above": above, "at most": most, "below": below}
    limits = " and ".join(f"{word} {at:g}" for word, at in bounds.items() if at is not None)
    raise InputError(f"{name} is a number {limits or 'that is finite'}, not {value!r}.")


def check_choice(value: Any, name: str, choices: Collection[Any]) -> None:
    """Refuse a `value` that is none of the `choices`, and name the nearest.

    Returns:
        None, if `value` is one of the choices.

    See Also:
        `check_count`, `check_number`
    """
    if not any(value == choice for choice in choices):
        raise UnknownNameError.among(choices, value, name)


def check_labelled(options: Mapping[str, Any], node_orders: Collection[Sequence[Any]]) -> None:
    """Refuse values by position, unless all the graphs list their nodes in the same order."""
    for name in "covariates", "blocks", "fitness":
        given = options.get(name)
        parts = given.values() if name == "covariates" and isinstance(given, Mapping) else [given]
        by_position = any(
            isinstance(each, list | tuple)
            or (getattr(each, "ndim", 0) and not hasattr(each, "loc"))
            for each in parts
        )
        if by_position and len(set(map(tuple, node_orders))) > 1:
            raise InputError(
                f"These graphs differ in their nodes or in their order, so {name}= needs the "
                "nodes' labels. Give a dict or a pandas table, and not a list or an array."
            )
