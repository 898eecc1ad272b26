import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning

WORLD = ["world_share", "world_concentration"]


@pytest.fixture(scope="module")
def flows():
    return nt.simulated_world().flows.query("year == 2020")


def table_of(*rows):
    return pd.DataFrame(rows, columns=["exporter", "importer", "product", "value"])


@pytest.mark.parametrize("choice", ["default", "mirror", "merge"])
def test_rows_agree_with_each_products_network(flows, choice):
    members = dict.fromkeys(flows["exporter"].unique()[:9], "Union")
    choices = {"mirror": {"mirror": "mean"}, "merge": {"merge": members}}.get(choice, {})
    table = nt.dependence(flows, **choices)
    for product, rows in table.groupby("product"):
        G = nt.trade_network(flows, product=product, **choices)
        world = pd.Series(dict(G.out_degree(weight="weight"))) / G.size("weight")
        assert set(rows.index.unique("importer")) == {node for node, k in G.in_degree if k}
        for (importer, _), row in rows.iterrows():
            values = pd.Series(
                {source: data["weight"] for source, data in G.pred[importer].items()}
            )
            shares, main = values / values.sum(), values.idxmax()
            assert row["supplier"] == main
            wanted = values.sum(), shares[main], shares @ shares, world[main], world @ world
            assert row.drop("supplier").tolist() == pytest.approx(wanted)


def test_totals_and_dissolved_states_count_once():
    rows = [("RUS", "DEU", "27", 6), ("FRA", "DEU", "27", 4), ("FRA", "ITA", "27", 2)]
    rows += [("DEU", "FRA", "84", 3)]
    more = [("SUN", "DEU", "27", 5), ("World", "DEU", "27", 15), ("DEU", "DEU", "27", 0)]
    clean, dirty = (table_of(*each).assign(year=2000) for each in (rows, rows + more))
    assert nt.dependence(dirty).to_numpy().tolist() == nt.dependence(clean).to_numpy().tolist()
    assert nt.dependence(dirty, as_reported=True).loc[("DEU", "27"), "share"] == 0.4
    assert nt.dependence(clean, product="84").index.tolist() == [("FRA", "84")]


@pytest.mark.parametrize("with_reports", [True, False])
def test_one_countrys_file_shows_its_own_suppliers_and_no_world(flows, with_reports):
    country = flows["importer"].iloc[0]
    imports, exports = (flows[end] == country for end in ("importer", "exporter"))
    own = flows.assign(
        importer_reported=flows["value"].where(imports),
        exporter_reported=flows["value"].where(exports),
    )
    own = own if with_reports else own.drop(columns=["importer_reported", "exporter_reported"])
    with pytest.warns(NxtradeWarning, match="cannot show world supply"):
        table = nt.dependence(own[imports | exports])
    assert table[WORLD].isna().all(axis=None)
    whole = nt.dependence(flows).loc[[country]]
    assert table.index.tolist() == whole.index.tolist()
    assert np.allclose(table["share"], whole["share"])
    with pytest.raises(InputError, match="other suppliers"):
        nt.dependence(own[exports])


def test_a_world_seen_by_a_minority_of_importers_gets_a_caution(flows):
    importers = flows["importer"].unique()[:12]
    seen = flows[flows["importer"].isin(importers)]
    with pytest.warns(NxtradeWarning, match="only that seen by the 12 reporters"):
        table = nt.dependence(seen.assign(importer_reported=seen["value"], exporter_reported=None))
    assert table[WORLD].notna().all(axis=None)


def test_several_years_need_a_choice():
    flows = table_of(("A", "B", "x", 1), ("C", "B", "x", 1), ("A", "C", "x", 1)).assign(year=1)
    both = pd.concat([flows, flows.assign(year=2)])
    with pytest.raises(InputError, match="year"):
        nt.dependence(both)
    assert nt.dependence(both, 2).loc[("B", "x"), "concentration"] == 0.5
