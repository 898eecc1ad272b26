"""Numbers as people write them. The decimal mark is decided for a whole column."""

import math
import re
from collections.abc import Callable, Collection, Iterable

import pandas as pd

from nxtrade.errors import InputError
from nxtrade.io.text.asking import ask

# What programs write for "no value", and what people type for it.
BLANKS = frozenset({"", "na", "nan", "null", "<na>", "\\n", ".", "..", "-", "–", ":"})
MISSING = BLANKS | {"n/a", "n.a.", "#n/a", "#na", "none", "...", "…", "—"}
PADDING = "$€£'’ \u00a0\u202f"  # currency signs, and what groups digits under either mark
IGNORE_WEIGHTS = " Or ignore the weights with --unweighted (weight=None in Python)."
KEEP_SIGNS = " For motifs by the signs of the weights, add --edge-attr sign."
OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> re.Pattern[str]:
    group, point = f"[{OTHER_MARK[mark]}'’ \u00a0\u202f]", re.escape(mark)
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}"
    number = rf"(({whole})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"
    return re.compile(rf"[-+−]?([$€£] ?)?-?{number}([ \u00a0]?[$€£])?", re.ASCII)


_PATTERNS = {mark: _pattern(mark) for mark in OTHER_MARK}
_ORDINARY = re.compile(r"-?[0-9]{1,99}(?:\.[0-9]*)?")  # most numbers, and quick to match
_PLAIN = {
    mark: str.maketrans(mark + "−", ".-", PADDING + other) for mark, other in OTHER_MARK.items()
}


def parse(text: str, mark: str) -> float | None:
    """The number, or None if the text is no finite number under this decimal mark.

    Examples:
        >>> parse("1.234,5", ","), parse("1.234,5", ".")
        (1234.5, None)
    """
    if mark == "." and _ORDINARY.fullmatch(text):
        return float(text)
    if not _PATTERNS[mark].fullmatch(text):
        return None
    try:
        number = float(text.translate(_PLAIN[mark]))
    except ValueError:  # two signs
        return None
    return number if math.isfinite(number) else None


def is_number(text: str) -> bool:
    return any(parse(text, mark) is not None for mark in OTHER_MARK)


def are_numbers(texts: Iterable[str]) -> bool:
    """Whether there are numbers, and nothing else but marks for a missing one."""
    given = {text for text in texts if text.lower() not in MISSING}
    return bool(given) and all(map(is_number, given))


def are_mostly_numbers(texts: Iterable[str]) -> bool:
    """Whether the texts are meant as numbers. Reading them will name the line of a bad one."""
    given = [text for text in texts if text.lower() not in MISSING]
    return 2 * sum(map(is_number, given)) > len(given)


def form_of(text: str) -> str:
    """One text for all that read alike. Millions of figures have only a few forms.

    Examples:
        >>> [form_of(text) for text in ("20", "12.345", "0.345", "2.050,75", "0,5")]
        ['1', '1.111', '0.1', '1.011,11', '0,1']
    """
    if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", text):
        return re.sub(r"[1-9]|\B0", "1", text)
    if "." not in text:
        return "1"
    return "1.111" if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}", text) else "0.1"


def evident_mark(texts: Iterable[str]) -> str | None:
    """The mark under which more of the texts are numbers, if there is one."""
    lead = sum(
        bool(_PATTERNS["."].fullmatch(text)) - bool(_PATTERNS[","].fullmatch(text))
        for text in texts
    )
    return None if lead == 0 else "." if lead > 0 else ","


def decimal_mark(
    texts: Collection[str], place: Callable[[Collection[str]], tuple[str, str]], likely: str | None
) -> str:
    """The decimal mark of a column.

    Args:
        texts: Its values, or one of each form.
        place: Gives the place and the text of the first row that has one of some values.
        likely: The mark that the file's format or its other columns suggest.
    """
    if mark := evident_mark(texts):
        return mark
    marked = [text for text in texts if ("." in text or "," in text) and is_number(text)]
    if any(parse(text, ".") is None for text in marked):
        return likely or "."  # some are written one way and some the other: an error follows
    if likely or not marked:
        return likely or "."
    where, text = place(marked)
    raise ask(
        f"{where}: {text} could be {parse(text, '.'):.12g} or {parse(text, ','):.12g}, and no "
        "other value settles it.",
        {f"{parse(text, mark):.12g}": {"decimal": mark} for mark in OTHER_MARK},
    )


def check_mark(decimal: object) -> None:
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal is '.' or ',', not {decimal!r}.")


def unreadable(where: str, text: str, mark: str, cure: str = "") -> InputError:
    """The error for a value that is negative or no number."""
    fault = "is not a number" if parse(text, mark) is None else "is negative"
    if parse(text, mark) is None and is_number(text):
        fault += f" under the column's decimal mark, {mark!r}"
    return InputError(f"{where}: the value {text[:60]!r} {fault}. Correct it or empty it.{cure}")


def to_numbers(
    column: pd.Series,
    where: str | Callable[[int], str],
    decimal: str | None = None,
    *,
    likely: str | None = None,
    signed: bool = True,
    cure: str = "",
) -> pd.Series:
    """A column of `read_table` as floats, with NaN where a value is missing.

    Args:
        column: Text, indexed by line number.
        where: The file's name, for errors; or a function that names the place of a line.
        decimal: The decimal mark. By default the column decides it.
        likely: The mark to take if the column leaves it open. Without one, that is an error.
        signed: Whether values may be negative.
        cure: More to say in the error for a bad value.

    Returns:
        A Series of floats with the column's index.

    See Also:
        read_table

    Examples:
        >>> to_numbers(pd.Series(["1.234", "0,5", "NA"]), "prices.csv").tolist()
        [1234.0, 0.5, nan]
    """

    def place(texts: Collection[str]) -> tuple[str, str]:
        line, text = next(iter(column[column.isin(texts)].items()))
        return where(line) if callable(where) else f"{where}, line {line}", text

    check_mark(decimal)
    texts = [text for text in column.unique().tolist() if text.lower() not in MISSING]
    mark = decimal or decimal_mark(texts, place, likely)
    numbers = {text: parse(text, mark) for text in texts}
    if bad := [text for text, x in numbers.items() if x is None or (x < 0 and not signed)]:
        raise unreadable(*place(bad), mark, cure)
    return pd.Series(list(map(numbers.get, column.tolist())), column.index, float, column.name)
