"""From statistics and samples to the columns of `compare`."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, q_values, samples_needed
from nxtrade.errors import InputError, NxtradeError, reason
from nxtrade.kit import Array, Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.sampling import Samples, backbone
from nxtrade.nulls.statistics import FoundStatistic
from nxtrade.nulls.tally import Tally
from nxtrade.registry.adapters import PlainStatistic


@dataclass(frozen=True)
class Verdicts:
    """One statistic's rows."""

    labels: Sequence[Hashable]
    observed: Array
    sampled: Mapping[str, Array]
    tally: Tally | None = None
    samples_needed: int = 0
    doubt: str | None = None

    def withheld(self, doubt: str) -> Verdicts:
        """The same rows as a description, with no p or q."""
        blank = np.full(len(self.observed), np.nan)
        sampled = {**self.sampled, "p": blank, "q": blank, "fitted": np.zeros(len(blank), bool)}
        return replace(self, sampled=sampled, samples_needed=0, doubt=doubt)

    def beside(self, expected: Array | None) -> dict[str, Array]:
        """All the columns. Without `expected` values, the sample mean stands in."""
        stand_in = self.sampled.get("mean", np.nan)
        expected = np.full(len(self.observed), stand_in if expected is None else expected, float)
        return {"observed": self.observed, "expected": expected, **self.sampled}


def observe(network: Network, found: FoundStatistic) -> Verdicts:
    """The rows without samples."""
    found = found.labelled(network)
    return Verdicts(found.labels_on(network), found.observed(network).astype(float), {})


def judge(
    network: Network,
    ensemble: Ensemble,
    statistics: Sequence[FoundStatistic],
    samples: int,
    seed: Seed,
    exact: bool = True,
    share: float | None = None,
    n_jobs: int | None = None,
) -> dict[str, Verdicts]:
    """The rows of each statistic, under its name."""
    two_chains = share is None and ensemble.chain(links_only=True) != ensemble.chain()
    groups: dict[tuple[bool, bool], list[FoundStatistic]] = {}
    for found in statistics:
        may_read_weights = found.entry.weighted or isinstance(found.method, PlainStatistic)
        groups.setdefault((two_chains and not may_read_weights, found.open_ended), []).append(found)

    # Each group starts alike, so that a statistic's samples do not depend on its company.
    first = as_rng(seed)
    rngs = [first, *(deepcopy(first) for _ in range(len(groups) - 1))]
    tested = backbone(network, share).remembering()
    results: dict[str, Verdicts] = {}
    for ((links_only, _), group), rng in zip(groups.items(), rngs, strict=False):
        source = Samples.of(network, ensemble, samples, rng, exact, share, links_only)
        for name, verdicts in _judge_together(tested, group, source, n_jobs).items():
            results[name] = verdicts.withheld(source.doubt) if source.doubt else verdicts
    return results


def _judge_together(
    network: Network, statistics: Sequence[FoundStatistic], samples: Samples, n_jobs: int | None
) -> dict[str, Verdicts]:
    """Either all of the statistics are open-ended, or none is."""
    statistics = [found.pinned_to(network) for found in statistics]
    seen = [observe(network, found) for found in statistics]
    if statistics[0].open_ended:
        results = samples.measured(partial(_by_label, statistics), n_jobs, "processes")
        columns = zip(statistics, seen, zip(*results, strict=True), strict=True)
        judged = [_with_new_labels(found.method, own, sampled) for found, own, sampled in columns]
    else:
        plain = any(isinstance(found.method, PlainStatistic) for found in statistics)
        observed = np.concatenate([each.observed for each in seen])
        measure = partial(_in_one_row, statistics)
        tally = samples.tallied(measure, observed, n_jobs, "processes" if plain else "threads")
        cuts = np.cumsum([len(each.observed) for each in seen])[:-1]
        parts = [np.split(getattr(tally, field.name), cuts, axis=-1) for field in fields(tally)]
        judged = [
            _verdicts(each.labels, each.observed, Tally(*own), samples.count)
            for each, *own in zip(seen, *parts, strict=True)
        ]
    return {found.entry.name: each for found, each in zip(statistics, judged, strict=True)}


def _in_one_row(statistics: Sequence[FoundStatistic], sample: Network) -> Array:
    rows = [_on_sample(FoundStatistic.observed, found, sample) for found in statistics]
    return np.concatenate(rows, dtype=float)


def _by_label(statistics: Sequence[FoundStatistic], sample: Network) -> list[Any]:
    return [_on_sample(FoundStatistic.by_label, found, sample) for found in statistics]


def _on_sample(measure: Any, found: FoundStatistic, sample: Network) -> Any:
    try:
        return measure(found, sample)
    except Exception as error:
        if isinstance(error, NxtradeError) or not isinstance(found.method, PlainStatistic):
            raise
        raise InputError(
            f"The statistic {found.entry.name!r} works on the graph, but fails on a random one "
            f"({reason(error)}). Samples may be disconnected, or lack what the graph happens to "
            "have. Make the function return NaN there, or measure the largest component."
        ) from error


def _with_new_labels(method: Any, seen: Verdicts, results: Sequence[Mapping[Any, Any]]) -> Verdicts:
    """A label that a result lacks counts as 0. A lone NaN leaves the whole sample undefined."""
    defined = [each for each in results if not method.is_undefined(each)]
    known = set(seen.labels)
    new = [label for label in dict.fromkeys(chain.from_iterable(defined)) if label not in known]
    labels, observed = [*seen.labels, *new], np.append(seen.observed, np.zeros(len(new)))
    table = np.array([[each.get(label, 0) for label in labels] for each in defined], float)
    tally = Tally.of(table.reshape(len(defined), len(labels)), observed)
    return _verdicts(labels, observed, tally, len(results))


def _verdicts(labels: Sequence[Hashable], observed: Array, tally: Tally, samples: int) -> Verdicts:
    columns = tally.summary(observed)
    fitted, q = columns.pop("fitted"), q_values(columns["p"])
    # Without a fitted tail, p has a floor. That matters if a value sits on it, or if nothing was
    # found and no value could have had a tail.
    held_back = (tally.beyond == 0) & ~fitted & (q >= LEVEL)
    needed = 0
    coarse = (columns["std"] > 0).any() and not tally.fine_grained.any()
    if held_back.any() or (coarse and not (q < LEVEL).any()):
        defining = tally.count[held_back].min(initial=samples)
        needed = math.ceil(samples_needed(np.isfinite(q).sum()) * samples / defining)
    return Verdicts(labels, observed, columns | {"q": q, "fitted": fitted}, tally, needed)
