"""The layouts of the providers' downloads. Only its own headers select one."""

from dataclasses import replace

from nxtrade.io.flows.layouts import EXPORTER, FLOW_WORDS, IMPORTER, NEVER, OWN, Layout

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
    stand_ins="5|6|imports?|exports?",  # what is left of the gross flows without re-exports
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
    stand_ins=".*mgfobusd.*|importsofgoodsfreeonboard.*",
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
