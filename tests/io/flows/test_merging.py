"""Every dollar counts once. The tables are made up, in the providers' layouts."""

import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError

ROW = {
    "refYear": 2022,
    "refMonth": 52,
    "period": 2022,
    "reporterCode": 152,
    "flowCode": "X",
    "partnerCode": 604,
    "partner2Code": 0,
    "classificationCode": "H6",
    "cmdCode": "TOTAL",
    "customsCode": "C00",
    "motCode": 0,
}
IMPORT = {"reporterCode": 604, "partnerCode": 152, "flowCode": "M"}


def row(value, **changes):
    """By default, Chile's exports to Peru."""
    return ROW | changes | {"primaryValue": value}


def month(number, value):
    return row(value, period=202200 + number, refMonth=number)


def table(*rows):
    return pd.DataFrame(rows)


BY_MODE = [row(60, motCode=2100), row(40, motCode=1000)]
BY_ORIGIN = [row(70, partner2Code=32), row(30, partner2Code=76)]
BY_BOTH = [row(60, motCode=2100, partner2Code=32), row(40, motCode=1000, partner2Code=76)]
HUNDRED = {
    "world": [row(100), row(900, partnerCode=0), row(5, partnerCode=899), row(7, reporterCode=97)],
    "itself": [row(100), row(9, partnerCode=152)],
    "re-exports": [row(100), row(30, flowCode="RX"), row(70, flowCode="DX")],
    "mirror": [row(90), row(100, **IMPORT)],
    "mirror of zero": [row(100), row(0, **IMPORT)],
    "modes and total": [*BY_MODE, row(100)],
    "modes alone": BY_MODE,
    "equal modes": [row(50, motCode=2100), row(50, motCode=1000)],
    "customs": [row(100), row(99, customsCode="C01"), row(1, customsCode="C06")],
    "every breakdown": [*BY_MODE, *BY_ORIGIN, *BY_BOTH, row(100)],
    "breakdowns without a total": [*BY_MODE, *BY_ORIGIN, *BY_BOTH],
    "zeros as floats": [row(100, motCode="0.0"), *BY_MODE],
    "padded zeros": [row(100, motCode="0000"), *BY_MODE],
    "months": [month(1, 50), month(11, 50)],
    "months and year": [month(1, 30), month(2, 30), row(100)],
    "repeats": [row(100), row(100)],
    "two numbers of one country": [row(60), row(40, partnerCode="604.0")],
    "total and chapters": [row(100), row(60, cmdCode="09"), row(40, cmdCode="27")],
    "total and some chapters": [row(100), row(60, cmdCode="09")],
    "three levels": [row(100), row(100, cmdCode="9"), row(70, cmdCode="901")],
    "two revisions": [row(100, cmdCode="0901"), row(99, cmdCode="0902", classificationCode="H3")],
    "mirrors at two levels": [row(100, **IMPORT), row(50, cmdCode="09"), row(40, cmdCode="27")],
    "the finer mirror is the better": [row(90), row(100, cmdCode="0901", **IMPORT)],
}


@pytest.mark.slow
@pytest.mark.parametrize("case", HUNDRED)
def test_each_dollar_counts_once(values, case):
    assert values(table(*HUNDRED[case]), digits=0) == {"CHL PER": 100}


def test_what_a_total_has_beyond_its_parts_is_kept(values):
    rows = table(row(100), row(60, cmdCode="09"), row(45, cmdCode="0901"))
    assert values(rows) == {"CHL PER 09 rest": 15, "CHL PER 0901": 45, "CHL PER rest": 40}
    assert values(rows, digits=2) == {"CHL PER 09": 60, "CHL PER rest": 40}
    assert values(rows, products=9, digits=0) == {"CHL PER": 60}


def test_both_reports_are_kept_and_the_notes_say_what_went():
    flows = nt.read_flows(
        table(*HUNDRED["re-exports"], row(110, **IMPORT), row(100, partnerCode=0))
    )
    assert flows.iloc[0].tolist() == [2022, "CHL", "PER", "TOTAL", 110, 110, 100]
    assert all(word in " ".join(flows.attrs["notes"]) for word in ("World", "re-exports", "Both"))


def test_the_last_of_overlapping_downloads_counts(values):
    first, second = table(row(90), row(5, partnerCode=32)), table(*BY_MODE, row(100))
    assert values(first, second) == {"CHL ARG": 5, "CHL PER": 100}


@pytest.mark.slow
def test_a_download_with_columns_deleted(values, advised):
    assert advised(table(*BY_MODE, row(100)).drop(columns="motCode"))[0] == {"CHL PER": 100}
    assert values(table(month(1, 50), month(2, 50)).drop(columns="period")) == {"CHL PER": 100}
    goods = table(row(60, cmdDesc="Tea"), row(40, cmdDesc="Oil")).drop(columns="cmdCode")
    assert values(goods) == {"CHL PER Oil": 40, "CHL PER Tea": 60}
    with pytest.raises(InputError, match="as 40 and as 60"):
        values(goods.drop(columns="cmdDesc"))


def test_classifications_do_not_mix():
    with pytest.raises(InputError, match="mix classifications"):
        nt.read_flows(table(row(5, cmdCode="09"), row(5, cmdCode="0", classificationCode="S3")))


def test_sitc_nests_by_single_digits():
    codes = {"07": 1, "71": 20, "72": 300}
    flows = nt.read_flows(
        table(*(row(x, cmdCode=c, classificationCode="S3") for c, x in codes.items()))
    )
    assert nt.trade_network(flows, product=7, reporters_only=False).size("weight") == 320
