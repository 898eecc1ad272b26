import pytest

from nxtrade.errors import AmbiguousError, InputError
from nxtrade.io import country_name, iso3
from nxtrade.io.text.columns import find_columns, roles_in
from nxtrade.io.text.labels import match_labels

ROLES = {"tail/head": "from/to|tf/target source/target", "weight": "weight value|amount"}


def test_ends_are_found_only_together():
    assert find_columns(["Source", "FROM", "to"], ROLES) == {"tail": 1, "head": 2}
    assert find_columns(["from", "target"], ROLES) == {}
    assert find_columns(["a", "to"], ROLES, {"tail": "a"}) == {"tail": 0, "head": 1}


@pytest.mark.parametrize("names", [["value", "amount"], ["value", "value"], ["value", "Value"]])
def test_equally_good_columns_ask_and_each_answer_works(names):
    assert roles_in(names, ROLES) == {"weight"}
    with pytest.raises(AmbiguousError) as asked:
        find_columns(names, ROLES, {})
    answers = [
        find_columns(names, ROLES, cure["columns"]) for cure in asked.value.readings.values()
    ]
    assert answers == [{"weight": 0}, {"weight": 1}]


def test_a_named_column_that_is_missing():
    assert roles_in(["value"], ROLES, {"tail": "a"}) == set()
    with pytest.raises(InputError, match="no column 'a'"):
        find_columns(["value"], ROLES, {"tail": "a"})


def test_labels_match_only_where_one_fits():
    assert match_labels(["abc", "1.5", "-1", "Na+"], ["Abc", "ABC", 15, 1, "Na"]) == {}
    assert match_labels(["Costa.Rica", "007"], ["Costa Rica", 7]) == {
        "Costa.Rica": "Costa Rica",
        "007": 7,
    }


def test_a_countrys_name_leads_back_to_its_code():
    import pycountry

    for code in [country.alpha_3 for country in pycountry.countries] + ["SUN", "YUG", "XKX"]:
        assert iso3(country_name(code)) == code
    assert iso3("_SK") is None
    assert iso3("Armenia, Republic of") == "ARM"
