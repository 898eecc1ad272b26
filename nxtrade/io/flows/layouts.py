"""What the columns of each provider's download mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TypeAlias

from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.text.tables import key, position

Columns: TypeAlias = Mapping[str, str | int]

# Whose figure a value is, in the order of preference.
AGREED, IMPORTER, EXPORTER = range(3)
VALUES = {"value": AGREED, "importer_reported": IMPORTER, "exporter_reported": EXPORTER}

_WORDS = dict.fromkeys(["m", "import", "imports", "grossimp", "grossimports"], IMPORTER)
_WORDS |= dict.fromkeys(["x", "export", "exports", "grossexp", "grossexports"], EXPORTER)
_WORDS |= {"importer": IMPORTER, "exporter": EXPORTER}
_COMTRADE_FLOWS = _WORDS | {"1": IMPORTER, "2": EXPORTER}
_ZERO = r"0+([.,]0+)?"  # as padded, or as pandas writes a column with gaps


@dataclass(frozen=True)
class Layout:
    """One kind of table. Names are in lower case, without punctuation.

    Attributes:
        name: What to call it in the notes.
        roles: For each role, the names that its column may have, best first. A pattern with *
            counts where it fits just one column.
        needs: The roles without which a table is not of this kind, beside a value.
        flows: Whose report each label in the `flow` column is. Other rows, such as re-exports,
            are parts of these.
        totals: The columns that break a flow down, and their labels for the whole of it.
        dollars: The dollars in a unit of value. None marks a user's own table, whose labels and
            unit stay as they are.
    """

    name: str
    roles: Mapping[str, str]
    needs: str = "reporter partner flow year"
    flows: Mapping[str, int] = field(default_factory=lambda: _WORDS)
    totals: Mapping[str, str] = field(default_factory=dict)
    dollars: float | None = None


_OWN = {
    "value": "value tradevalue valueusd tradeusd tradeflow trade exportvalue exports export "
    "imports importvalue amount usd val v value* tradeval* exportval* flow flows weight",
    "year": "year yr refyear t period time timeperiod date jahr annee ano anno *year",
    "month": "month quarter period date",
    "product": "product productcode commoditycode cmdcode hs hscode hs6 hs4 hs2 hs02 hs92 sitc "
    "sitccode sitc4 commodity chapter sector industry item k nc8 cn8 hs* sitc*",
    "flow": "flow tradeflow direction flowtype tradeflowname",
}
_REPORTS = {
    "reporter": "reporter reporteriso3 reporteriso reportercode reportername",
    "partner": "partner partneriso3 partneriso partnercode partnername",
}
# Rows that differ in such a column are two figures for one flow, and not two parts of it.
MEASURES = re.compile(
    "units?|currency|measure|reporter|reportedby|(data)?source|version|scenario|direction"
    "|(indicator|element|variable|series|(trade)?flow|classification)(code|name|desc)?"
)

LAYOUTS = (
    Layout(
        "UN Comtrade",
        {
            "reporter": "reportercode reporteriso reporterdesc",
            "partner": "partnercode partneriso partnerdesc",
            "flow": "flowcode flowdesc",
            "value": "primaryvalue",
            "year": "period refyear refperiodid",
            "month": "refmonth",
            "product": "cmdcode cmddesc",
            "classification": "classificationcode",
            "level": "aggrlevel",
        },
        flows=_COMTRADE_FLOWS,
        totals={"partner2code": _ZERO, "customscode": "c00", "motcode": _ZERO, "moscode": _ZERO}
        | {"partner2iso": "w00", "partner2desc": "world"}
        | {"customsdesc": "total cpc", "motdesc": "total mot"},
        dollars=1,
    ),
    Layout(
        "World Bank WITS",
        {
            "reporter": "reporteriso3 reportercode reportername",
            "partner": "partneriso3 partnercode partnername",
            "flow": "tradeflowcode tradeflowname",
            "value": "tradevaluein1000usd",
            "year": "year",
            "product": "productcode productdescription",
            "classification": "nomenclature",
        },
        flows=_COMTRADE_FLOWS | {"5": IMPORTER, "6": EXPORTER},
        # Flows 5 and 6 are what is left of 1 and 2 without re-imports and re-exports.
        totals={"tradeflowcode": "1|2", "tradeflowname": "gross.*"},
        dollars=1000,
    ),
    Layout(
        "UN Comtrade, legacy layout",
        {
            "reporter": "reportercode reporteriso reporter",
            "partner": "partnercode partneriso partner",
            "flow": "tradeflowcode tradeflow",
            "value": "tradevalue tradevalueus",
            "year": "period year",
            "product": "commoditycode commodity",
            "classification": "classification",
            "level": "aggregatelevel",
        },
        needs="reporter partner flow year product",
        flows=_COMTRADE_FLOWS,
        totals={"2ndpartnercode": _ZERO, "customsproccode": "c00", "modeoftransportcode": _ZERO},
        dollars=1,
    ),
    Layout(
        "UN Comtrade, numeric layout",
        {
            "reporter": "reportercode",
            "partner": "partnercode",
            "flow": "tradeflowcode",
            "value": "value",
            "year": "year",
            "product": "commoditycode",
            "classification": "classification",
        },
        flows=_COMTRADE_FLOWS,
        dollars=1,
    ),
    Layout(
        "CEPII BACI",
        {"exporter": "i", "importer": "j", "value": "v", "year": "t", "product": "k hs6"},
        needs="exporter importer year product",
        dollars=1000,
    ),
    Layout(
        "a table of flows",
        _OWN
        | {
            "exporter": "exporter exporteriso3 exporteriso exportercode exportername iso3o isoo "
            "origin orig source from exp countryo exportingcountry origincountry",
            "importer": "importer importeriso3 importeriso importercode importername iso3d isod "
            "destination dest target to imp countryd importingcountry destinationcountry",
            "importer_reported": "importerreported",
            "exporter_reported": "exporterreported",
            "flow": _OWN["flow"] + " reportedby reporter",
        },
        needs="exporter importer",
    ),
    Layout("a table of reports", _OWN | _REPORTS, needs="reporter partner flow"),
    Layout(
        "a table of reports",
        {role: _OWN[role] for role in ("year", "month", "product")}
        | _REPORTS
        | {
            "importer_reported": "imports import importvalue importsusd",
            "exporter_reported": "exports export exportvalue exportsusd",
        },
        needs="reporter partner",
    ),
)
TIDY, REPORTS = LAYOUTS[-3:-1]
_SYNONYMS = {"source": "exporter", "target": "importer", "weight": "value"}


def named_roles(columns: Columns | None) -> dict[str, str | int]:
    """The columns that a user named, by role."""
    named = {_SYNONYMS.get(role, role): name for role, name in (columns or {}).items()}
    known = {**TIDY.roles, **REPORTS.roles}
    for role in named.keys() - known.keys():
        raise UnknownNameError.among(known, role, "column role")
    return named


def locate(layout: Layout, names: Sequence[str], named: Columns) -> dict[str, list[int]] | None:
    """Each role's columns in a header, best first, or None if the table is of another kind."""
    found: dict[str, list[int]] = {}
    for role, name in named.items():
        if role not in layout.roles or (at := position(names, name)) is None:
            return None
        found[role] = [at]
    keys = list(map(key, names))
    for role, aliases in layout.roles.items():
        taken = {places[0] for places in found.values()}
        places = [at for alias in aliases.split() for at in _fitting(keys, alias)]
        if role not in found and (free := [at for at in dict.fromkeys(places) if at not in taken]):
            found[role] = free
    complete = found.keys() >= set(layout.needs.split()) and found.keys() & VALUES
    return found if complete else None


def _fitting(keys: Sequence[str], alias: str) -> list[int]:
    if "*" not in alias:
        return [at for at, name in enumerate(keys) if name == alias]
    places = [at for at, name in enumerate(keys) if fnmatchcase(name, alias)]
    return places if len(places) == 1 else []


def recognise(names: Sequence[str], named: Columns) -> tuple[Layout, dict[str, list[int]]] | None:
    for layout in LAYOUTS:
        if found := locate(layout, names, named):
            return layout, found
    return None


def check_distinct(names: Sequence[str], found: Mapping[str, list[int]], where: str) -> None:
    for role, (first, *others) in found.items():
        if twins := [at for at in others if key(names[at]) == key(names[first])]:
            raise InputError(
                f"{where} has two columns that could be the {role}: {names[first]!r} and "
                f"{names[twins[0]]!r}. Choose with --columns {role}={first + 1} or {twins[0] + 1}."
            )
