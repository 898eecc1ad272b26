"""Keeps users' text from running as a formula in a spreadsheet, and gives it back on reading."""

import re

# A spreadsheet that expects semicolons or tabs starts a new cell after one of those, too.
_CELL_START = r"(^|[;\t\r\n])"
# Text that has an apostrophe there already gets another, so that `unescape` can tell the two apart.
_FORMULA = r"""(?=[\s"']*[=+\-@])(?![+-]?[0-9.]+\Z)"""
_BARE, _ESCAPED = re.compile(_CELL_START + _FORMULA), re.compile(_CELL_START + "'" + _FORMULA)


def escape(text: str) -> str:
    """A cell for a CSV or TSV file, with an apostrophe before whatever would start a formula.

    Examples:
        >>> escape("@ann"), escape("-2.5"), escape("'s-Hertogenbosch")
        ("'@ann", '-2.5', "'s-Hertogenbosch")
    """
    return _BARE.sub(r"\1'", text)


def unescape(cell: str) -> str:
    """The text that `escape` was given. Other cells stay as they are.

    Examples:
        >>> unescape("'@ann"), unescape("'s-Hertogenbosch")
        ('@ann', "'s-Hertogenbosch")
    """
    return _ESCAPED.sub(r"\1", cell) if "'" in cell else cell
