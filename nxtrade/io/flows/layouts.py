"""The layouts of tables of flows, as rows of data: users' own, and then the providers'."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from nxtrade.io.text.columns import Columns, Roles, check_roles

# Whose figure a value is, in the order of preference, and the column of the result that holds it.
AGREED, IMPORTER, EXPORTER = range(3)
VALUES = {"value": AGREED, "importer_reported": IMPORTER, "exporter_reported": EXPORTER}

FLOW_WORDS = {
    "m|(gross)?imp(orts?|orter)?(value)?": IMPORTER,
    "x|(gross)?exp(orts?|orter)?(value)?": EXPORTER,
}
NEVER = "(?:$.)"  # a pattern for the total of a column whose labels are all parts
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
        scale: What its values count, as in SCALES. None where a column or the user must say.
        flows: For each pattern of labels in the `flow` column, whose report such a row is.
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
    scale: str | None = "units"
    flows: Mapping[str, int] = field(default_factory=lambda: FLOW_WORDS)
    fallback_flows: Mapping[str, int] = field(default_factory=dict)
    second_best: str | None = None
    breakdowns: Mapping[str, str] = field(default_factory=dict)
    common_headers: bool = False
    reconciled: bool = False
    missing: int | None = None
    classification: str = ""
    whole_year: str = ""
    caps: Collection[int] = ()

    @property
    def is_download(self) -> bool:
        """Whether this is a provider's layout, and not a table of one's own."""
        return bool(self.provider)


def side_of(word: str, flows: Mapping[str, int] = FLOW_WORDS) -> int | None:
    """Whose report a row is, by its label in the column of flows."""
    return next((side for pattern, side in flows.items() if re.fullmatch(pattern, word)), None)


def _amounts(*stems: str) -> str:
    """Equally good names of a column of money, such as value, value_usd and value_eur."""
    units = "", "usd", "us", "eur", "gbp", "1000usd", "kusd", "musd", "usdm", "inusd", "ineuros"
    return "|".join(stem + unit for stem in stems for unit in units)


def _ends(*pairs: str) -> str:
    """The names of two columns of countries. Codes are better than names."""
    codes = "{}iso3", "{}iso3code", "iso3{}", "{}iso", "iso{}", "{}code", "{}id"
    forms = "{}", *codes, "{}name", "{}country", "{}countries"
    return " ".join("/".join(map(form.format, pair.split("/"))) for pair in pairs for form in forms)


_TIME = {
    "year": "year yr refyear jahr annee ano anno fiscalyear t period timeperiod time date",
    "month": "month quarter week period date",
}
_GOODS = {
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
_REPORTER = _ends("reporter/partner", "country/partner", "reporter/counterpart", "location/partner")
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

TIDY = Layout(
    "a table of flows",
    ENDS
    | {
        "value": _VALUE,
        "importer_reported": "importerreported",
        "exporter_reported": "exporterreported",
        "flow": "reportedby flow tradeflow direction flowtype reporter",
    }
    | _TIME
    | _GOODS,
    needs="exporter importer",
)
OWN = (
    TIDY,
    Layout(
        "a table of reports",
        {"reporter/partner": _REPORTER, "flow": "flow tradeflow direction flowtype tradeflowname"}
        | {"value": _VALUE}
        | _TIME
        | _GOODS,
        needs="reporter partner flow",
    ),
    Layout(
        "a table of reports",
        {"reporter/partner": _REPORTER} | BOTH_REPORTS | _TIME | _GOODS,
        needs="reporter partner",
    ),
)
EXPORTS = Layout(
    "a table of exports",
    {"country": "country iso3 countryiso3 countryiso3code countrycode locationcode exporter origin"}
    | {"value": f"value {_EXPORTS} {_VALUE}"}
    | _TIME
    | _GOODS,
    needs="country product",
)

# Other columns of a user's table, by name. Figures in different units are never read together.
UNITS = re.compile(
    "(value)?(units?|currency|scale|multiplier)(code|name)?|unitmult|unitmeasure|measure|uom"
    "|(indicators?|element|variable|series)(code|name|desc)?"
)
CURRENCIES = {"usd", "eur", "jpy", "gbp", "cny", "chf", "cad", "aud", "inr", "krw", "brl", "lcu"}
QUANTITIES = re.compile("quantity|qty|q$|netweight|volume")  # beside one, "unit" is theirs
# Rows that differ only in these are parts of a flow. Any other column needs a question.
BREAKDOWNS = re.compile(
    "(transport)?mode(oftransport)?|goods|unit|currency|id|(shipment|invoice)(id|no|number)?"
)
WHOLE = "total|all|all (modes|products|commodities|sectors|goods)|total (mot|cpc|trade)"


# The providers' downloads. Only its own headers select one, never the columns that a user names.
_NUMBERED = FLOW_WORDS | {"1": IMPORTER, "2": EXPORTER}
_ZERO = r"0+([.,]0+)?"  # as padded, or as pandas writes a column with gaps

_COMTRADE = Layout(
    "UN Comtrade",
    {
        "reporter": "reportercode reporteriso reporterdesc",
        "partner": "partnercode partneriso partnerdesc",
        "reporter_name": "reporterdesc reporteriso",
        "partner_name": "partnerdesc partneriso",
        "flow": "flowcode flowdesc",
        "value": "primaryvalue",
        "year": "period refyear refperiodid",
        "month": "refmonth",
        "product": "cmdcode cmddesc",
        "classification": "classificationcode",
        "level": "aggrlevel",
    },
    provider="comtrade",
    currency="USD",
    flows=_NUMBERED,
    breakdowns={"partner2code": _ZERO, "customscode": "c00", "motcode": _ZERO, "moscode": _ZERO}
    | {"partner2iso": "w00", "partner2desc": "world"}
    | {"customsdesc": "total cpc", "motdesc": "total mot"},
    classification="HS",
    whole_year="52",
    caps=(500, 100_000, 250_000),
)
_LEGACY = replace(
    _COMTRADE,
    name="UN Comtrade, legacy layout",
    roles={
        "reporter": "reportercode reporteriso reporter",
        "partner": "partnercode partneriso partner",
        "reporter_name": "reporter reporteriso",
        "partner_name": "partner partneriso",
        "flow": "tradeflowcode tradeflow",
        "value": "tradevalue tradevalueus",
        "year": "period year",
        "product": "commoditycode commodity",
        "classification": "classification",
        "level": "aggregatelevel",
    },
    proof="us$|trade.value..us|trade_value_us",  # as issued, and as R and janitor rename it
    breakdowns={"2ndpartnercode": _ZERO, "customsproccode": "c00", "modeoftransportcode": _ZERO},
    caps=(500, 50_000, 100_000, 250_000),
)
_WITS = Layout(
    "World Bank WITS",
    {
        "reporter": "reporteriso3 reportercode reportername reporter",
        "partner": "partneriso3 partnercode partnername partner",
        "reporter_name": "reportername",
        "partner_name": "partnername",
        "flow": "tradeflowcode tradeflowname tradeflow",
        "value": "tradevaluein1000usd tradevalue1000usd",
        "year": "year",
        "product": "productcode productdescription",
        "classification": "nomenclature",
    },
    currency="USD",
    scale="thousands",
    flows=_NUMBERED | {"5": IMPORTER, "6": EXPORTER},
    second_best="5|6|imports?|exports?",  # what is left of the gross flows without re-exports
    provider="wits",
    classification="HS",
)
_PROFILE = {"reporter": "reportername", "partner": "partnername", "product": "productgroup"}
_COMEXT = Layout(
    "Eurostat Comext",
    {
        "reporter": "reporter",
        "partner": "partner",
        "flow": "flow",
        "indicator": "indicators",
        "value": "obsvalue",
        "year": "timeperiod",
        "product": "product",
    },
    needs="reporter partner flow indicator year product",
    currency="EUR",
    flows={"(1|import)value(ineuros?|eur)": IMPORTER, "(2|export)value(ineuros?|eur)": EXPORTER},
    breakdowns={"statregime": "4", "statprocedure": "t|total"},
    provider="comext",
    whole_year="52",
)
_IMF = Layout(
    "IMF trade in goods",
    {
        "reporter": "countryid country",
        "partner": "counterpartcountryid counterpartcountry",
        "flow": "indicatorid indicator seriescode",
        "value": "obsvalue",
        "year": "timeperiod",
    },
    currency="USD",
    flows={
        ".*xgfobusd.*|exportsofgoods.*usdollars?": EXPORTER,
        ".*mg(cif|fob)usd.*|importsofgoods.*usdollars?": IMPORTER,
    },
    second_best=".*mgfobusd.*|importsofgoodsfreeonboard.*",
    provider="imf",
)

LAYOUTS = (
    _COMTRADE,
    _WITS,
    replace(
        _WITS,
        roles=_PROFILE
        | {"year": "year", "importer_reported": "import", "exporter_reported": "export"},
        needs="reporter partner year",
        proof="(us$ thousand)",
        classification="groups",
    ),
    replace(
        _WITS,
        roles=_PROFILE | {"flow": "indicator", "year": "timeperiod", "value": "obsvalue"},
        proof="trade flow",
        classification="groups",
    ),
    _LEGACY,
    replace(
        _LEGACY,
        name="UN Comtrade, numeric layout",
        roles={**_LEGACY.roles, "reporter": "reportercode", "partner": "partnercode"}
        | {"flow": "tradeflowcode", "value": "value tradevalue"},
        proof="",
    ),
    Layout(
        "CEPII BACI",
        {"exporter": "i", "importer": "j", "value": "v", "year": "t", "product": "k hs6"},
        needs="exporter importer year product",
        currency="USD",
        scale="thousands",
        provider="baci",
        classification="HS",
    ),
    _COMEXT,
    replace(
        _COMEXT,
        name="Eurostat Comext, bulk file",
        roles={"reporter": "declarantiso reporter", "partner": "partneriso partner"}
        | {"flow": "flow", "value": "valueineuros valueeur", "year": "period"}
        | {"product": "productnc"},
        needs="reporter partner flow year product",
        flows=_NUMBERED,
        breakdowns=dict.fromkeys(["statregime", "statprocedure", "tradetype"], NEVER)
        | dict.fromkeys(["productsitc", "productbec", "suppunit", "supplunit"], NEVER),
        classification="HS",
    ),
    # The API gives dollars beside a SCALE of 6. The portal gives millions, with or without a SCALE.
    replace(_IMF, proof="dataflow|structure"),
    replace(_IMF, roles={**_IMF.roles, "scale": "scale scaleid"}, scale=None),
    Layout(
        "CEPII Gravity",
        {
            "exporter": "iso3o",
            "importer": "iso3d",
            "year": "year",
            "value": "tradeflowbaci",
            "importer_reported": "tradeflowcomtraded tradeflowimfd",
            "exporter_reported": "tradeflowcomtradeo tradeflowimfo",
        },
        needs="exporter importer year",
        provider="gravity",
        currency="thousands of USD",
    ),
    Layout(
        "Atlas of Economic Complexity",
        {
            "reporter": "locationcode countryiso3code",
            "partner": "partnercode partneriso3code",
            "year": "year",
            "product": "hsproductcode sitcproductcode producths92code producths12code "
            "producths22code productsitccode productcode productid",
            "importer_reported": "importvalue",
            "exporter_reported": "exportvalue",
        },
        needs="reporter partner year",
        provider="atlas",
        currency="USD",
        common_headers=True,
    ),
    Layout(
        "Observatory of Economic Complexity",
        {
            "reporter": "origin originid",
            "partner": "dest destination destid",
            "year": "year",
            "product": "hs92 hs96 hs02 hs07 hs12 hs4 hs6 hs sitc sitc4",
            "importer_reported": "importval",
            "exporter_reported": "exportval",
        },
        needs="reporter partner year",
        provider="oec",
        currency="USD",
        common_headers=True,
    ),
    Layout(
        "FAOSTAT",
        {
            "reporter": "reportercountries",  # its numbers may be FAO's or the UN's
            "partner": "partnercountries",
            "flow": "element",
            "unit": "unit",
            "value": "value obsvalue",
            "year": "year timeperiod",
            "product": "item",
        },
        provider="fao",
        fallback_flows={"importquantity": IMPORTER, "exportquantity": EXPORTER},
        classification="none",
    ),
    Layout(
        "Correlates of War",
        {
            "reporter": "importer1",
            "partner": "importer2",
            "year": "year",
            "importer_reported": "flow1",
            "exporter_reported": "flow2",
        },
        needs="reporter partner year",
        provider="cow",
        currency="millions of USD",
        reconciled=True,
        missing=-9,
    ),
    *OWN,
)

_SYNONYMS = {"source": "exporter", "target": "importer", "weight": "value"}


def named_roles(columns: Columns | None) -> dict[str, str | int]:
    """The columns that a user named, by role."""
    check_roles(columns, [*(role for each in (*OWN, EXPORTS) for role in each.roles), *_SYNONYMS])
    return {_SYNONYMS.get(role, role): name for role, name in (columns or {}).items()}
