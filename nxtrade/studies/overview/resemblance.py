"""How far the network lies from each family of model networks."""

import pandas as pd

from nxtrade import registry
from nxtrade.errors import LimitError
from nxtrade.registry.options import has_needs
from nxtrade.studies.null_study.left_out import all_that_work
from nxtrade.studies.overview import products
from nxtrade.studies.overview.subject import Subject
from nxtrade.studies.resemblance import rank_generators

COPIES = 5
MOST_TO_GENERATE = 50_000  # nodes and links


def applies(subject: Subject) -> bool:
    """Years and products are measured against each other instead, unless a plugin has a family."""
    has_others = len(subject.years) > 1 or products.applies(subject)
    added = any(subject.added(registry.generators))
    return subject.testable and not subject.network.two_mode and (added or not has_others)


def study(subject: Subject) -> pd.DataFrame:
    """The result of `resemblance` for the backbone, without its test: the copies are too few."""
    network = subject.backbone
    if network.n_links + network.n_nodes > MOST_TO_GENERATE:
        raise LimitError("Model networks of this size take long to make. Use nxtrade resemble.")
    table = all_that_work(
        "generator",
        [entry.name for entry in registry.generators.entries() if has_needs(entry, {})],
        lambda names: rank_generators(network, None, names, COPIES, subject.seed),
    )
    return table[["distance", "min", "max", "spread", "ratio"]]
