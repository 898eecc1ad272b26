import numpy as np
import pandas as pd
import pytest

import nxtrade as nt


@pytest.fixture(scope="module")
def world():
    return nt.simulated_world()


@pytest.mark.slow
def test_tables_have_the_readers_shapes_and_say_that_they_are_simulated(world, tmp_path):
    world.flows.to_csv(tmp_path / "flows.csv", index=False)
    world.indicators.to_csv(tmp_path / "indicators.csv")
    flows = nt.read_flows(tmp_path / "flows.csv")
    assert list(flows) == list(world.flows)
    assert flows["value"].sum() == world.flows["value"].sum()
    indicators = nt.read_indicators(tmp_path / "indicators.csv")
    assert indicators.index.names == world.indicators.index.names
    assert set(indicators.index.levels[0]) == set(flows["exporter"])
    assert all(
        table.attrs["simulated"] and "simulated" in table.attrs["notes"][0] for table in world
    )


def test_the_seed_fixes_the_world(world):
    pd.testing.assert_frame_equal(nt.simulated_world(0).flows, world.flows)
    assert not nt.simulated_world(1).flows.equals(world.flows)


def test_trade_follows_gdp_and_one_country_rises_to_the_top(world):
    exports = world.flows.groupby(["exporter", "year"])["value"].sum()
    gdp = world.indicators["gdp"]
    assert np.polyfit(np.log(gdp), np.log(exports), 1)[0] == pytest.approx(1, abs=0.2)
    ranks = gdp.unstack().rank(ascending=False)
    assert ranks.loc[ranks[2020].idxmin(), 2001] > 10
