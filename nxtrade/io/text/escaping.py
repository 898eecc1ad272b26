"""Keeps text from running as a formula when a spreadsheet opens a CSV file, and undoes that."""

import re

# A spreadsheet that expects semicolons or tabs starts a new cell after one of those, too.
_START = r"(^|[;\t\r\n])"
_FORMULA = r"(?=['\s\"]*[=+\-@])"
_BARE = re.compile(rf"{_START}{_FORMULA}(?![+-]?[0-9.]+\Z)")
_ESCAPED = re.compile(rf"{_START}'{_FORMULA}")


def escape(text: str) -> str:
    """Text with an apostrophe before whatever a spreadsheet would run.

    Examples:
        >>> escape("@ann"), escape("'@ann"), escape("-2.5"), escape("'s-Hertogenbosch")
        ("'@ann", "''@ann", '-2.5', "'s-Hertogenbosch")
    """
    return _BARE.sub(r"\1'", text)


def unescape(text: str) -> str:
    """The text that `escape` was given."""
    return _ESCAPED.sub(r"\1", text) if "'" in text else text
