"""The layouts of tables of flows: users' own here, and the providers' in `layouts.toml`."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files

from nxtrade.io.text.columns import Columns, Roles, check_roles

# Whose figure a value is, in the order of preference, and the column of the result that holds it.
AGREED, IMPORTER, EXPORTER = range(3)
VALUES = {"value": AGREED, "importer_reported": IMPORTER, "exporter_reported": EXPORTER}

_FLOWS = "m|(gross)?imp(orts?|orter)?(value)?", "x|(gross)?exp(orts?|orter)?(value)?"
SCALES = {"units": 0, "thousands": 3, "millions": 6, "billions": 9}  # as powers of ten


@dataclass(frozen=True)
class Layout:
    """One kind of table. Names and labels are spelled as `columns.key` spells them.

    Attributes:
        name: What to call it in the notes.
        roles: The names that each role's column may have, as `find_columns` takes them.
        needs: The roles that prove the layout, beside a value.
        proof: Text that a header must hold as well, in lower case.
        provider: Whose country codes it has. Without one, labels stay as they were typed.
        currency: The unit in which a provider's values come out.
        scale: What its values count, as in SCALES. Empty if a column or the user must say.
        flows: The pattern of the labels for imports in the `flow` column, and that for exports.
        fallback_flows: The same, for a table that has none of those.
        second_best: Flows that count only where no other gives the same figure.
        breakdowns: The columns that split a flow, and a pattern of their labels for all of it.
        common_headers: Whether anyone might use these headers, so the labels must be countries.
        reconciled: Whether the figures are the provider's, and not one country's report.
        missing: The number that stands for a missing value.
        classification: That of the products, where no column names it.
        whole_year: What stands for the whole year in place of a month.
        caps: The numbers of rows at which the provider cuts a download off.
    """

    name: str
    roles: Roles
    needs: str = "reporter partner flow year"
    proof: str = ""
    provider: str = ""
    currency: str = ""
    scale: str = "units"
    flows: Sequence[str] = _FLOWS
    fallback_flows: Sequence[str] = ()
    second_best: str | None = None
    breakdowns: Mapping[str, str] = field(default_factory=dict)
    common_headers: bool = False
    reconciled: bool = False
    missing: int | None = None
    classification: str = ""
    whole_year: str = ""
    caps: Collection[int] = ()


def side_of(word: str, flows: Sequence[str] = _FLOWS) -> int | None:
    """Whose report a row is, by its label in the column of flows."""
    return next(
        (side for side, each in enumerate(flows, IMPORTER) if re.fullmatch(each, word)), None
    )


def _amounts(*stems: str) -> str:
    """Equally good names of a column of money, such as value, value_usd and value_eur."""
    units = "", "usd", "us", "eur", "gbp", "1000usd", "kusd", "musd", "usdm", "inusd", "ineuros"
    return "|".join(stem + unit for stem in stems for unit in units)


def _ends(*pairs: str) -> str:
    """The names of two columns of countries. Codes are better than names."""
    codes = "{}iso3", "{}iso3code", "iso3{}", "{}iso", "iso{}", "{}code", "{}id"
    forms = "{}", *codes, "{}name", "{}country", "{}countries"
    return " ".join("/".join(map(form.format, pair.split("/"))) for pair in pairs for form in forms)


_DETAILS = {  # which any table may have
    "year": "year yr refyear jahr annee ano anno fiscalyear t period timeperiod time date",
    "month": "month quarter week period date",
    "product": "product productcode commoditycode cmdcode hs hscode hs6 hs4 hs2 hs8 hs10 "
    "hsproductcode hs92 hs96 hs02 hs07 hs12 hs17 hs22 sitc sitccode sitcproductcode sitc5 sitc4 "
    "sitc3 sitc2 sitc1 nc8 cn8 commodity chapter sector industry item k",
    "classification": "classification",
}
_EXPORTS = _amounts("exports", "export", "exportvalue", "exportval")
_IMPORTS = _amounts("imports", "import", "importvalue", "importval")
_VALUE = (
    f"value {_amounts('value', 'tradevalue', 'tradeval')} obsvalue {_amounts('trade', 'tradeflow')}"
    f" {_EXPORTS}|{_IMPORTS} {_amounts('amount')} usd|eur val v flow flows weight"
)
_PAIRS = "reporter/partner", "country/partner", "reporter/counterpart", "location/partner"
_REPORTER = {"reporter/partner": _ends(*_PAIRS)}
# Names that do not go together come late, and "source" last: it may say where the figures are from.
_FROM, _TO = ("exporter", "origin", "from"), ("importer", "destination", "dest", "to", "target")
_MIXED = " ".join(f"{first}/{second}" for first in (*_FROM, "source") for second in _TO)

ENDS = {
    "exporter/importer": _ends("exporter/importer")
    + " iso3o/iso3d isoo/isod countryo/countryd exportingcountry/importingcountry "
    + _ends("origin/destination", "origin/dest", "orig/dest", "exp/imp")
    + " from/to exporter/partner countrysource/countrytarget supplier/recipient seller/buyer "
    + _MIXED
}
BOTH_REPORTS = {"importer_reported": _IMPORTS, "exporter_reported": _EXPORTS}

_FLOW = "flow tradeflow direction flowtype"
_WITH_REPORTS = {"importer_reported": "importerreported", "exporter_reported": "exporterreported"}
_OF_FLOWS = ENDS | {"value": _VALUE, **_WITH_REPORTS, "flow": f"reportedby {_FLOW} reporter"}
_OF_REPORTS = {**_REPORTER, "flow": f"{_FLOW} tradeflowname", "value": _VALUE}
_COUNTRY = "country iso3 countryiso3 countryiso3code countrycode locationcode exporter origin"
_OF_EXPORTS = {"country": _COUNTRY, "value": f"value {_EXPORTS} {_VALUE}"}

TIDY = Layout("a table of flows", _OF_FLOWS | _DETAILS, "exporter importer")
OWN = (
    TIDY,
    Layout("a table of reports", _OF_REPORTS | _DETAILS, "reporter partner flow"),
    Layout("a table of reports", _REPORTER | BOTH_REPORTS | _DETAILS, "reporter partner"),
)
EXPORTS = Layout("a table of exports", _OF_EXPORTS | _DETAILS, "country product")


def _providers() -> list[Layout]:
    text = (files("nxtrade.io.flows") / "layouts.toml").read_text("utf-8")
    layouts: dict[str, Layout] = {}
    for name, row in tomllib.loads(text).items():
        like = row.pop("like", None)
        layouts[name] = replace(layouts[like], **row) if like else Layout(**row)
    return list(layouts.values())


LAYOUTS = (*_providers(), *OWN)
_SYNONYMS = {"source": "exporter", "target": "importer", "weight": "value"}


def named_roles(columns: Columns | None) -> dict[str, str | int]:
    """The columns that a user named, by role."""
    check_roles(columns, [*(role for each in (*OWN, EXPORTS) for role in each.roles), *_SYNONYMS])
    return {_SYNONYMS.get(role, role): name for role, name in (columns or {}).items()}
