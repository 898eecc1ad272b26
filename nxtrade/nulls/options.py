"""One call's keywords, shared out between a model and statistics."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from nxtrade import registry
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike, as_ensemble, find_model
from nxtrade.nulls.statistics import FoundStatistic
from nxtrade.registry.defaults import Purpose
from nxtrade.registry.options import declared

Fit: TypeAlias = Callable[[Network], Ensemble]


def fitter(
    example: Network,
    model: ModelLike | Ensemble | None,
    named: Sequence[FoundStatistic] | None,
    given: Mapping[str, Any],
    needs_weights: bool = False,
) -> Fit:
    """The fit for networks of the example's kind, which a worker can run without a registry.

    The model gets the options that it names, and those that no statistic takes. If none is
    `named`, any statistic of single nodes may take them.
    """
    if named is None:
        entries = [each for each in registry.statistics.entries(example) if each.labels is None]
    else:
        entries = [found.entry for found in named]
        needs_weights = needs_weights or any(entry.weighted for entry in entries)
    taken = {name for entry in entries for name in declared(entry)}
    left = {name: value for name, value in given.items() if name not in taken}
    if isinstance(model, Ensemble):
        return lambda network: as_ensemble(network, model, **left)
    purpose: Purpose = "weights" if needs_weights and example.weighted else "degrees"
    found = find_model(model, example, purpose)
    shared = {name: given[name] for name in found.keywords if name in given}
    return partial(found.fit, **left | shared)
