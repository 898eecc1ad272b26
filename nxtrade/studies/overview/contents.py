"""Which sections a report has, and running them."""

import logging
from collections.abc import Iterable
from types import ModuleType
from typing import Any, NamedTuple

from nxtrade.errors import NxtradeError
from nxtrade.studies.overview import (
    changes,
    choices,
    data,
    degrees,
    focus,
    geography,
    headlines,
    links,
    methods,
    models,
    motifs,
    nestedness,
    picture,
    products,
    projections,
    resemblance,
    roles,
    strengths,
    years,
)
from nxtrade.studies.overview.subject import Subject

# Those that count graphlets come last, when the demo's second process has compiled their kernels.
SECTIONS = (
    *(picture, data, methods, geography, degrees, nestedness, projections, links, strengths),
    *(years, products, models, roles, resemblance, changes, focus, choices, motifs),
)


class Overview(NamedTuple):
    """By the name of its module, each section's results, or why the data rule it out."""

    results: dict[str, Any]
    left_out: dict[str, str]
    headlines: headlines.Headlines


def analyse(subject: Subject, sections: Iterable[ModuleType] = SECTIONS) -> Overview:
    """Run those of the sections that bear on the subject."""
    if subject.too_small:
        sections = data, methods
    chosen = [section for section in sections if section.applies(subject)]
    results, left_out = {}, {}
    for number, section in enumerate(chosen, 1):
        name = name_of(section)
        logging.getLogger("nxtrade").info("[%d/%d] %s", number, len(chosen), name.capitalize())
        try:
            results[name] = section.study(subject)
        except NxtradeError as error:
            left_out[name] = str(error)
    return Overview(results, left_out, headlines.study(results))


def name_of(section: ModuleType) -> str:
    """The name that a section's two modules share."""
    return section.__name__.rpartition(".")[2]
