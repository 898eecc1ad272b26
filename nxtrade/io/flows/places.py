"""What the labels at the two ends of a flow stand for: a country, the world, or another area."""

import re
from collections.abc import Collection

from nxtrade.io.text.countries import AREA, WORLD, aggregates, are_countries, is_world
from nxtrade.io.text.labels import one_spelling

_SUBTOTAL = re.compile("(?i)(?<!grand)(?<!world)(sub| )total$")  # such as "Asia total"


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
