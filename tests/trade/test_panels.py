import pandas as pd
import pytest

from nxtrade.errors import InputError, NxtradeWarning, UnknownNameError
from nxtrade.studies.null_study import balanced_panel

# BL splits into B and L.
FLOWS = pd.DataFrame(
    [
        *[(year, *pair, 10) for year in (1, 2) for pair in ("XY", "YZ", "ZX")],
        (1, "BL", "X", 20),
        (2, "B", "X", 12),
        (2, "L", "X", 3),
        (2, "B", "L", 5),
    ],
    columns=["year", "exporter", "importer", "value"],
)


def test_it_says_whom_it_drops_and_their_share():
    panel = balanced_panel(FLOWS)
    assert panel.countries == ["X", "Y", "Z"]
    assert panel.share_dropped == pytest.approx(0.4)
    assert panel.dropped["share_of_trade"].to_dict() == {"BL": 0.2, "B": 0.17, "L": 0.08}
    assert panel.dropped["years"].eq(1).all()
    assert [each.n_links for each in panel.networks.values()] == [3, 3]


def test_merged_states_stay_without_the_trade_between_them():
    panel = balanced_panel(FLOWS, merge={"B": "BL", "L": "BL"})
    assert panel.dropped.empty
    assert list(panel.networks[2].to_graph().edges("BL", data="weight")) == [("BL", "X", 15)]


def test_a_union_beside_its_own_parts_is_named():
    flows = pd.concat([FLOWS, FLOWS[FLOWS.exporter == "BL"].assign(year=2)])
    with pytest.warns(NxtradeWarning, match="has BL beside B, L in 2,"):
        balanced_panel(flows, merge={"B": "BL", "L": "BL"})


def test_a_misspelt_country_is_an_error():
    with pytest.raises(UnknownNameError, match="'Q'"):
        balanced_panel(FLOWS, merge={"Q": "BL"})


def test_too_few_common_countries_is_an_error():
    with pytest.raises(InputError, match="Only 1 of 4 countries"):
        balanced_panel(FLOWS.tail(4))
