"""Product codes. In a classification such as HS, a code covers all that start with it."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from nxtrade.errors import UnknownNameError

TOTAL = "TOTAL"
REST = "rest"  # "09 rest" is what a table gives for chapter 09 beyond the headings that it lists
# How codes nest, where the table shows it. Otherwise the codes alone must tell.
LITERAL = "literal"  # as written, like SITC's 7 and 71
FLAT = "flat"  # not at all, like FAO's 15 and 156


def digits_of(code: object) -> str:
    """The digits of a code, and nothing for any other label.

    Examples:
        >>> [digits_of(code) for code in ("09.01", "'09", 9.0, "09 - Tea", "09 rest", "9 lives")]
        ['0901', '09', '9', '09', '09', '']
    """
    found = re.fullmatch(rf"'?([0-9]+(?:[. ][0-9]{{2}})*)(\.0)?( {REST}| - .*|: .*)?", str(code))
    return re.sub("[. ]", "", found[1]) if found else ""


def pad(code: str) -> str:
    """An HS code with the leading zero that a spreadsheet takes off."""
    return "0" * (len(code) % 2) + code if code.isdigit() else code


def digits_by_code(codes: Iterable[Any], nesting: str | None = None) -> dict[Any, str]:
    """Each code's digits in full, so that one covers another just if its digits start the other's.

    The codes together show whether they are HS, perhaps without leading zeros, or SITC, whose
    levels differ by one digit, or sectors that are merely numbered.

    Examples:
        >>> digits_by_code([9, 901, 9018])
        {9: '09', 901: '0901', 9018: '9018'}
    """
    digits = {code: "" if nesting == FLAT else digits_of(code) for code in codes}
    numbers = set(digits.values()) - {""}
    lengths = set(map(len, numbers))
    if nesting or len(lengths) < 2:
        return digits
    zeros = {len(number) for number in numbers if number[0] == "0"}
    if zeros <= {1} and max(lengths) < 9 and max(map(int, numbers)) < 2 * len(numbers):
        return {code: number and number.zfill(max(lengths)) for code, number in digits.items()}
    stepwise = all(number[:-1] in numbers for number in numbers if len(number) > min(lengths))
    if any(length % 2 for length in zeros) or (stepwise and len(lengths) > 2):
        return digits
    return {code: pad(number) for code, number in digits.items()}


def covered(codes: Collection[Any], product: object, nesting: str | None = None) -> list[Any]:
    """Those of `codes` that `product` stands for.

    Examples:
        >>> covered(["0901", "0902", "9018"], 9)
        ['0901', '0902']
        >>> covered(["1", "2", "10"], 1)
        ['1']
    """
    wanted = str(product).strip()
    if wanted.upper() == TOTAL:
        return list(codes)
    if nesting == FLAT or not wanted.isdigit():
        return [code for code in codes if str(code) == wanted]
    if nesting == LITERAL:
        return [code for code in codes if digits_of(code).startswith(wanted)]
    digits = {str(code): number for code, number in digits_by_code(codes).items()}
    is_hs = all(len(number) % 2 == 0 for number in digits.values())
    start = digits.get(wanted) or (pad(wanted) if is_hs else wanted)
    return [
        code
        for code in codes
        if digits[str(code)].startswith(start) or (len(start) == 2 and pad(str(code)) == start)
    ]


def choose(codes: Collection[Any], products: Any, nesting: str | None = None) -> list[Any]:
    """The codes that one product or several stand for. Each must stand for some."""
    chosen = []
    for product in as_list(products) or [products]:
        if not (found := covered(codes, product, nesting)):
            raise UnknownNameError.among(sorted(map(str, codes)), product, "trade in the product")
        chosen += found
    return chosen


def of_products(table: pd.DataFrame, products: Any) -> pd.DataFrame:
    """The rows of one product or several. A chapter covers its headings."""
    codes = table["product"].unique().tolist()
    return table[table["product"].isin(choose(codes, products, table.attrs.get("nesting")))]


def digits_in(table: pd.DataFrame) -> dict[Any, str]:
    """The digits of each product in a table. One covers another if its digits start the other's."""
    return digits_by_code(table["product"].unique().tolist(), table.attrs.get("nesting"))


def ancestors(digits: Mapping[Any, str]) -> list[tuple[Any, Any, int]]:
    """Each code with each that covers it, and how many digits that one has.

    Examples:
        >>> ancestors({"TOTAL": "", "9": "09", "0901": "0901"})
        [('9', 'TOTAL', 0), ('0901', 'TOTAL', 0), ('0901', '9', 2)]
    """
    wholes = {
        number: code
        for code, number in digits.items()
        if code == TOTAL or (number and not str(code).endswith(f" {REST}"))
    }
    return [
        (code, wholes[number[:depth]], depth)
        for code, number in digits.items()
        for depth in range(len(number) + 1)
        if wholes.get(number[:depth], code) != code
    ]


def as_list(given: Any) -> list[Any]:
    """One item or several, as a list."""
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
