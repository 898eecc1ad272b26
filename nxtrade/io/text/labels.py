"""The one matcher of labels, which people type in several ways: CHL, chl, Chile."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from nxtrade._utils.phrases import some
from nxtrade.io.text.countries import are_countries, iso3, spelling


def match_labels(labels: Iterable[Hashable], others: Iterable[Hashable]) -> dict:
    """For each of `labels`, the one of `others` that means the same, where there is just one.

    The same text matches first. Then case, accents, punctuation and the form of a number are
    overlooked, for those of `others` that are still free. Where both lists are of countries,
    their codes and names match too.

    Args:
        labels: The labels to look up.
        others: The labels to find them among.

    Returns:
        A dict from each label that has a match to that match.

    See Also:
        iso3, country_name

    Examples:
        >>> match_labels(["Niger", "ROM", "Atlantis"], ["NGA", "NER", "ROU"])
        {'Niger': 'NER', 'ROM': 'ROU'}
        >>> match_labels(["7.0", "abc", "ABC", "Tp53"], [7, "ABC", "TP53"])
        {'7.0': 7, 'ABC': 'ABC', 'Tp53': 'TP53'}
    """
    labels, others = list(dict.fromkeys(labels)), list(dict.fromkeys(others))
    matches: dict[Hashable, Hashable] = {}
    for spelled in _composed, _caseless, _bare:
        if left := [label for label in labels if label not in matches]:
            taken = set(matches.values())
            matches |= _matches(left, [each for each in others if each not in taken], spelled)
    # Two lists of a user's own numbers, or of letters, are not ISO's.
    if len(matches) < len(labels) and are_countries(labels) and are_countries(others):
        matches = _matches(labels, others, iso3) | matches
    return {label: matches[label] for label in labels if label in matches}


def one_spelling(labels: Iterable[str], countries: bool) -> tuple[dict[str, str], list[str]]:
    """The spelling to use for each label of one table, and notes on any that look alike.

    A letter and its accent are always one character. Among `countries`, the first of several
    spellings serves for all. Other names stay apart, because their case may matter.

    Examples:
        >>> one_spelling(["CHL", "chl"], countries=True)
        ({'CHL': 'CHL', 'chl': 'CHL'}, ['Took as one country: chl and CHL.'])
    """
    spelled, firsts = {}, dict[str, str]()
    merged, apart = [], []
    for label in dict.fromkeys(labels):
        spelled[label] = text = _composed(label)
        if (first := firsts.setdefault(_caseless(text), text)) == text:
            continue
        if countries and iso3(first):
            spelled[label] = first
            merged.append(f"{text} and {first}")
        else:
            apart.append(f"{text} and {first}")
    notes = {"Took as one country": merged, "Kept apart, though they look alike": apart}
    return spelled, [f"{note}: {some(pairs)}." for note, pairs in notes.items() if pairs]


def _matches(
    labels: list[Hashable], others: list[Hashable], spelled: Callable[[Hashable], str | None]
) -> dict[Hashable, Hashable]:
    known = defaultdict(list)
    for other in others:
        if text := spelled(other):
            known[text].append(other)
    fits = {label: known.get(spelled(label) or "", []) for label in labels}
    return {label: found[0] for label, found in fits.items() if len(found) == 1}


def _composed(label: Hashable) -> str:
    """Some programs write é as two characters."""
    return unicodedata.normalize("NFC", str(label))


def _caseless(label: Hashable) -> str:
    return unicodedata.normalize("NFKC", str(label)).casefold().replace("’", "'").rstrip(".")


def _bare(label: Hashable) -> str | None:
    """A name as `spelling` has it. Signs and points tell figures, ions and genes apart."""
    text = str(label).strip()
    return spelling(text) if re.fullmatch(r"[0-9]+(\.0)?|[^0-9+]*[^0-9+-]", text) else None


match_countries = match_labels  # its name in the manual
