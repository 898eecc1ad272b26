"""What the labels at the two ends of a flow stand for: a country, the world, or another area."""

import re
from collections.abc import Collection, Sequence

from nxtrade.io.flows.layouts import Layout
from nxtrade.io.text.countries import (
    aggregates,
    are_countries,
    is_group,
    is_world,
    iso3,
    without_brackets,
)
from nxtrade.io.text.labels import one_spelling

WORLD, AREA = -1, -2  # in place of a country's number

_AREAS = re.compile(
    r"(?i)\bn\.?[ei]\.?[se]\b|specified|bunkers|free zones?|special categor|neutral zone|stores"
    r"|high seas|^(intra|extra)\W|european union|euro area|countries|economies|^us msc"
)
_SUBTOTAL = re.compile("(?i)(?<!grand)(?<!world)(sub| )total$")  # such as "Asia total"


def provider_place(cells: Sequence[str], layout: Layout) -> str | int:
    """The country that a provider's code, or else the name beside it, stands for.

    A code that is no country's marks an area. A name that is unknown is kept as it is.

    Examples:
        >>> from nxtrade.io.flows.providers import LAYOUTS
        >>> [provider_place(cells, LAYOUTS[0]) for cells in (["842"], ["_SK"], ["899"], ["0"])]
        ['USA', 'Sarawak', -2, -1]
    """
    for cell in cells:
        for text in cell, cell.partition(":")[0], without_brackets(cell):
            if text in layout.codes:
                place = layout.codes[text]
                if place is None:
                    return AREA
                return WORLD if is_world(place) else place
            if is_world(text):
                return WORLD
            if country := iso3(text):
                return country
    name = cells[-1]
    is_name = any(map(str.islower, name)) and ":" not in name and len(name) > 3
    return name if is_name and not (_AREAS.search(name) or is_group(name)) else AREA


def own_places(
    labels: Collection[str], known: Collection[str]
) -> tuple[dict[str, str | int], list[str]]:
    """The place for each label of a user's table, spelled as those already `known`, and notes."""
    of_countries = are_countries([label for label in labels if not is_world(label)])
    spelled, notes = one_spelling([*known, *labels], of_countries)
    sums = aggregates(set(labels))
    if not of_countries:  # "all" may be a word among words, and Total SA a firm
        sums = {label for label in sums if not re.fullmatch("all|sum|world|Total [A-Z].*", label)}
    places: dict[str, str | int] = {label: spelled[label] for label in labels}
    for label in sums:
        places[label] = WORLD if is_world(label) and not _SUBTOTAL.search(label) else AREA
    return places | {"": AREA}, notes
