"""Labels that were typed in several ways, such as CHL and chl."""

import unicodedata
from collections.abc import Iterable

from nxtrade._utils.phrases import some
from nxtrade.io.text.countries import iso3


def one_spelling(labels: Iterable[str], countries: bool) -> tuple[dict[str, str], list[str]]:
    """The spelling to use for each label, and a note on any that look alike.

    A letter and its accent are always one character. Among `countries`, the first of several
    spellings serves for all. Other names stay apart, because their case may matter.

    Examples:
        >>> one_spelling(["CHL", "chl"], countries=True)
        ({'CHL': 'CHL', 'chl': 'CHL'}, ['Took as one country: chl and CHL.'])
    """
    spelled, firsts = {}, dict[str, str]()
    merged, apart = [], []
    for label in dict.fromkeys(labels):
        spelled[label] = text = unicodedata.normalize("NFC", label)
        loose = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").rstrip(".")
        if (first := firsts.setdefault(loose, text)) == text:
            continue
        if countries and iso3(first):
            spelled[label] = first
            merged.append(f"{text} and {first}")
        else:
            apart.append(f"{text} and {first}")
    notes = [f"Took as one country: {some(merged)}."] * bool(merged)
    return spelled, notes + [f"Kept apart, though they look alike: {some(apart)}."] * bool(apart)
