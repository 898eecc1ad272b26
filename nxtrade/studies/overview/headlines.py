"""What a first screen may claim. It looks at several tests, so it asks more than each alone."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from nxtrade._utils.significance import LEVEL, q_values

TESTED = "degrees", "motifs", "geography", "nestedness", "projections"
WITH_ROOM = LEVEL / 2  # a verdict on the very edge could turn on one tiny node
BROKERS_NAMED = 3
_LEAD = 1.05  # over the fourth, which no tiny node could then lift past them


class Headlines(NamedTuple):
    """What survives.

    Attributes:
        firm: The sections whose departure from chance the first screen may state.
        brokers: The main brokers, if every choice of data keeps them in the top five.
    """

    firm: set[str]
    brokers: list[Hashable]


def study(results: Mapping[str, Any]) -> Headlines:
    """Benjamini–Hochberg over the sections' evidence, so chance gives 5% of pages any claim."""
    tested = [name for name in TESTED if name in results]
    evidence = np.array([results[name].evidence for name in tested], float)
    holds = (q_values(evidence) < LEVEL) & (evidence < WITH_ROOM)
    firm = {name for name, each in zip(tested, holds, strict=True) if each}

    brokers = []
    if "roles" in results:
        positions = results["roles"].positions
        next_best = positions["broker"].to_numpy()[BROKERS_NAMED:].max(initial=0)
        leading = (positions["broker"] > _LEAD * next_best) & (positions["role"] == "broker")
        brokers = list(positions.index[leading])
    if choices := results.get("choices"):
        brokers = [node for node in brokers if all(node in each for each in choices.brokers)]
        if "reciprocity" in choices.table:
            excess = choices.table["reciprocity"] - choices.table["expected_reciprocity"]
            if excess.min() < 0 < excess.max():
                firm.discard("degrees")
    return Headlines(firm, brokers)
