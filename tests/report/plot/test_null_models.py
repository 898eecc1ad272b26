import io

import pandas as pd
import pytest
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.errors import UnknownNameError
from nxtrade.studies import null_study

pytestmark = pytest.mark.filterwarnings("ignore:39 samples")


@pytest.fixture(scope="module")
def study():
    flows = nt.simulated_world().flows
    statistics = ["annd", "clustering", "graphlets"]
    return null_study.run(
        flows[flows.year > 2017], statistics=statistics, samples=39, directed=False, seed=0
    )


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_scatter_holds_the_tables_values(study, ax):
    assert nt.plot.against_degree(study.by_product.nodes, "annd", "food", ax=ax) is ax
    rows = study.by_product.nodes.xs("food").xs("annd")
    for points, column in zip(ax.collections, ["observed", "expected"], strict=True):
        assert points.get_offsets().tolist() == rows[["degree", column]].to_numpy().tolist()


def test_a_summary_by_year_draws_each_value_in_its_interval(study, ax):
    nt.plot.study_summary(study.by_year.summary, "annd", "mean", ax=ax)
    rows = study.by_year.summary.xs(("annd", "mean_observed"), level=[1, 2])
    assert ax.lines[0].get_ydata().tolist() == rows.value.tolist()
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert set(band) == {*rows.low, *rows.high}


def test_ranges_by_product_are_bars_behind_the_values(study, ax):
    nt.plot.study_summary(study.by_product.summary, "annd", "explained", ax=ax)
    rows = study.by_product.summary.xs(("annd", "explained"), level=[1, 2])
    assert [bar.get_y() for bar in ax.patches] == rows.low.tolist()


def test_z_by_year(study, ax):
    whole = study.by_year.whole
    nt.plot.study_z_scores(whole, "graphlets", [2], ax=ax)
    assert ax.lines[0].get_ydata().tolist() == whole.xs(2, level="label").z.tolist()


def test_sizes(study):
    years, products = study.by_year.sizes, study.by_product.sizes
    density, growth, values = Figure().subplots(3)
    lines = nt.plot.density_by_year(years, ax=density).lines
    assert lines[1].get_ydata().tolist() == years.density.tolist()
    lines = nt.plot.growth_by_year(years, ax=growth).lines
    assert lines[1].get_ydata()[1:].tolist() == years.mean_annd_growth.iloc[1:].tolist()
    bars = nt.plot.product_values(products, ax=values).patches
    assert [bar.get_height() for bar in bars] == products.share.tolist()


@pytest.mark.parametrize(("kind", "mark"), [("pdf", b"%PDF"), ("svg", b"<svg")])
def test_a_label_with_dollars_is_no_formula_and_saves_for_a_paper(ax, kind, mark):
    table = pd.DataFrame({"observed": [9, 1], "expected": 2, "z": [3, -1]}, [r"$\oops$", "b"])
    nt.plot.observed_against_expected(table, ax=ax)
    nt.plot.z_scores(table[["z"]], ax=ax.figure.add_subplot(212))
    ax.figure.savefig(saved := io.BytesIO(), format=kind)
    assert mark in saved.getvalue()
    assert len(ax.texts) == 1


def test_a_misspelt_statistic_names_the_nearest(study, ax):
    with pytest.raises(UnknownNameError, match="Did you mean clustering"):
        nt.plot.study_summary(study.by_year.summary, "clusterin", ax=ax)
