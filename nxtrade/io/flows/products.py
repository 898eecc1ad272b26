"""Product codes. In a classification such as HS, a code covers all that start with it."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from nxtrade.errors import UnknownNameError
from nxtrade.io.text.columns import key

TOTAL = "TOTAL"
REST = "rest"  # "09 rest" is what a table gives for chapter 09 beyond the headings that it lists

HS, SITC, FLAT = "HS", "SITC", "none"  # levels differ by two digits, by one, or there are none
_NAMES = {
    HS: r"h\d|(product)?hs.*|[nc][cn]8|chapter",
    SITC: r"s\d|s[st]|(product)?sitc.*",
    "BEC": r"b\d|bec?\d?",
    "EBOPS 2002": "eb02",
    "EBOPS": "eb.*",
    "groups": "groups",
    FLAT: FLAT,
}
_ALL_SERVICES = "200", "S"
OVERLAPPING = "EBOPS 2002", "EBOPS", "groups"  # their codes do not show what covers what
_TOTALS = re.compile(
    "(grand)?(total|all)+(merchandise|trade|commodities|products|goods|items|sectors|industries)*"
)


def classification_of(name: str) -> str:
    """The classification that a provider's code or a column's name stands for, if any."""
    return next((each for each, names in _NAMES.items() if re.fullmatch(names, key(name))), "")


def code_of(text: str, classification: str, level: str = "") -> str:
    """A product's code, with the zeros that a spreadsheet takes off."""
    if _TOTALS.fullmatch(key(text)) or ("EBOPS" in classification and text in _ALL_SERVICES):
        return TOTAL
    if not (classification and re.fullmatch(r"[0-9]+(\.0)?", text)):
        return text
    code = text.removesuffix(".0")
    if classification == HS:
        return _pad(code)
    return code.zfill(int(level)) if classification == SITC and level in list("12345") else code


def digits_by_code(codes: Iterable[Any], classification: str = "") -> dict[Any, str]:
    """Each code's digits in full, so that one covers another just if its digits start the other's.

    Without a classification, codes of several lengths are taken for HS.

    Examples:
        >>> digits_by_code([9, 901, "90.18", "09 rest", "Tea"])
        {9: '09', 901: '0901', '90.18': '9018', '09 rest': '09', 'Tea': ''}
    """
    if classification in (FLAT, *OVERLAPPING):
        return dict.fromkeys(codes, "")
    digits = {code: _digits_of(code) for code in codes}
    numbers = set(digits.values()) - {""}
    # A code such as 011 has lost no zero, so it is not HS.
    kept_zeros = any(len(number) % 2 and number.startswith("0") for number in numbers - {"0"})
    looks_like_hs = not kept_zeros and len(set(map(len, numbers))) > 1
    if classification == HS or (not classification and looks_like_hs):
        return {code: _pad(number) for code, number in digits.items()}
    return digits


def choose(codes: Collection[Any], products: Any, classification: str = "") -> list[Any]:
    """The codes that one product or several stand for. Each must stand for some.

    Examples:
        >>> choose(["0901", "0902", "9018"], 9), choose(["1", "2", "10"], 1)
        (['0901', '0902'], ['1'])
    """
    digits = digits_by_code(codes, classification)
    by_name = {str(code): number for code, number in digits.items()}
    is_hs = classification in (HS, "") and not any(len(each) % 2 for each in digits.values())
    chosen = []
    for product in as_list(products) or [products]:
        wanted = str(product).strip()
        start = by_name.get(wanted) or (_pad(wanted) if is_hs else wanted)
        found = [
            code
            for code in codes
            if wanted.upper() == TOTAL
            or str(code) == wanted
            or (wanted.isdigit() and digits[code].startswith(start))
            or (len(start) == 2 and not classification and _pad(str(code)) == start)
        ]
        if not found:
            raise UnknownNameError.among(sorted(by_name), product, "trade in the product")
        chosen += found
    return chosen


def of_products(table: pd.DataFrame, products: Any) -> pd.DataFrame:
    """The rows of one product or several. A chapter covers its headings."""
    codes = table["product"].unique().tolist()
    return table[table["product"].isin(choose(codes, products, _classification_in(table)))]


def digits_in(table: pd.DataFrame) -> dict[Any, str]:
    """The digits of each product in a table. One covers another if its digits start the other's."""
    return digits_by_code(table["product"].unique().tolist(), _classification_in(table))


def ancestors(digits: Mapping[Any, str], whole: str = TOTAL) -> list[tuple[Any, Any, int]]:
    """Each code with each that covers it, and how many digits that one has.

    Examples:
        >>> ancestors({"TOTAL": "", "9": "09", "0901": "0901"})
        [('9', 'TOTAL', 0), ('0901', 'TOTAL', 0), ('0901', '9', 2)]
    """
    wholes = {
        number: code
        for code, number in digits.items()
        if code == whole or (number and not str(code).endswith(f" {REST}"))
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


def _classification_in(table: pd.DataFrame) -> str:
    named = table["classification"].dropna() if "classification" in table else ()
    return classification_of(named.iloc[0]) if len(named) else ""  # type: ignore[union-attr]


def _digits_of(code: object) -> str:
    """The digits of a code, and nothing for any other label. Confidential trade has 001X."""
    number = r"[0-9]+(?:[. ][0-9]{2})*|[0-9]{2,}[A-Z][A-Z0-9]*"
    found = re.fullmatch(rf"'?({number})(\.0)?( {REST}| - .*|:.*)?", str(code))
    return re.sub("[. ]", "", found[1]) if found else ""


def _pad(code: str) -> str:
    return "0" + code if code.isdigit() and len(code) % 2 else code
