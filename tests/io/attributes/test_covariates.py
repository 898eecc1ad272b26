import numpy as np
import pytest

import nxtrade as nt
from nxtrade.errors import NxtradeError

NODES = ["CHL", "ROU", "NAM"]


@pytest.fixture
def read(tmp_path):
    def read(text, nodes=NODES, names=None, **options):
        (tmp_path / "pairs.csv").write_text(text)
        return nt.io.read_covariates(tmp_path / "pairs.csv", nodes, names, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "iso_o,iso_d,contig,dist\nCHL,ROM,0,1270.5\nCHL,CHL,0,0\nNAM,CHL,0,8500\nPER,CHL,1,9\n",
        "Distances\n\nExporter;Importer;DIST\nChile;Romania;1.270,5\n\nNamibia;Chile;8.500\n",
        "from\tto\tdist\nCL\tRO\t1270.5\nNA\tchl\t8500\n",
        "year,iso3_o,iso3_d,dist\n2002,CHL,ROU,1270.5\n2002,NAM,CHL,8500\n2003,NAM,CHL,1\n",
    ],
)
def test_a_table_of_pairs_gives_log_distance_under_the_graphs_labels(read, text):
    table = read(text, year=2002)
    assert list(table) == ["log_dist"]
    expected = {("CHL", "ROU"): np.log(1270.5), ("NAM", "CHL"): np.log(8500)}
    assert table.log_dist.to_dict() == pytest.approx(expected)


def test_columns_are_chosen_by_name_and_else_all_numbers_are_taken(read):
    text = "source,target,note,border,tariff\n1,2,x,1,0.5\n2,1,y,0,\n"
    assert list(read(text, [1, 2])) == ["border", "tariff"]
    table = read(text, [1, 2], ["log_tariff"])
    assert table.log_tariff[1, 2] == np.log(0.5)
    assert np.isnan(table.log_tariff[2, 1])


def test_a_matrix_and_a_table_of_places(read):
    matrix = read(",CHL,ROU\nCHL,0,2\nROU,3,0\n")
    assert matrix.covariate.to_dict() == {("CHL", "ROU"): 2, ("ROU", "CHL"): 3}
    assert "no row for NAM" in matrix.attrs["notes"][-1]
    places = read("Latitude,Longitude,Country\n-33.4,-70.7,Chile\n0,0,Peru\n")
    assert places.to_dict("index") == {"CHL": {"lat": -33.4, "lon": -70.7}}


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("iso_o,iso_d,dist\nCHL,ROU,far\n", None, "line 2: the value 'far'"),
        ("iso_o,iso_d,dist\nCHL,ROU,0\n", None, "line 2: 0 has no logarithm"),
        ("iso_o,iso_d,dist\nCHL,ROU,1\n", "dits", "Did you mean dist"),
        ("iso_o,iso_d,dist\nPER,BOL,1\n", None, "Name the nodes alike"),
        ("iso_o,iso_d\nCHL,ROU\n", None, "one of values"),
        ("year,iso_o,iso_d,dist\n1,CHL,ROU,1\n2,CHL,ROU,1\n", None, "holds the years 1, 2"),
        ("iso3,lat,lon\nCHL,1,2\nCHL,3,4\n", None, "line 3: CHL has a second place"),
    ],
)
def test_mistakes_are_named(read, text, names, message):
    with pytest.raises(NxtradeError, match=message):
        read(text, names=names)


def test_cepii_lists_countries_that_no_longer_exist(cases):
    table = nt.io.read_covariates(cases / "gravity.csv", ["DEU", "FRA", "USA", "CHN"], year=2010)
    assert table.index.is_unique
    assert len(table) == 12
    assert table.log_dist["DEU", "FRA"] == np.log(1500)
