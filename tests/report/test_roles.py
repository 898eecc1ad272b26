from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.errors import UnknownNameError, UnsupportedError
from nxtrade.report.page import MOST_FINDINGS, MOST_WORDS
from nxtrade.report.page import Figure as PageFigure


@pytest.fixture(scope="module")
def study():
    flows, indicators = nt.simulated_world()
    return nt.trade_roles(flows[flows["year"] > 2015], indicators, "gdp,exports", years_ahead=1)


@pytest.fixture(scope="module")
def noise():
    G = nx.gnm_random_graph(60, 300, seed=0, directed=True)
    return nt.graph_roles(G, pd.Series(np.random.default_rng(0).normal(size=60), name="<b>$x_{$"))


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_the_first_screen_is_short_dated_and_free_of_identifiers(study):
    page = nt.report.roles_page(study)
    assert 3 <= len(page.findings) == len(page.evidence) <= MOST_FINDINGS
    assert len(" ".join([*page.notices, *page.findings]).split()) <= MOST_WORDS
    assert all("2020" in each and "_" not in each and "orbit" not in each for each in page.findings)
    assert "simulated" in page.notices[0]
    for section in page.sections[:-1]:
        assert len(section.findings) == 1
        assert isinstance(section.blocks[0], PageFigure)


@pytest.mark.slow
def test_tables_and_figures_lie_beside_the_page(study, tmp_path):
    nt.report.roles_page(study).write(tmp_path)
    assert len(pd.read_csv(tmp_path / "position_matrices.csv")) == 5 * 2 * 32
    saved = pd.read_csv(tmp_path / "prediction.csv", index_col=[0, 1])
    np.testing.assert_allclose(saved["closeness"], study.prediction["closeness"])
    assert {"variates", "prediction", "scores"} <= {each.stem for each in tmp_path.glob("latex/*")}
    assert list(tmp_path.glob("figures/*.svg"))


@pytest.mark.slow
def test_noise_is_not_firm_and_a_users_name_stays_text(noise, study):
    assert noise.firm_variates == 0 < study.firm_variates
    assert not noise.leads.any(axis=None)
    html = nt.report.roles_page(noise).html()
    assert "&lt;b&gt;$x_{$" in html
    assert "<b>$x" not in html
    assert "export" not in noise.scores.to_csv()


def test_the_finding_on_leads_heeds_both_scales(study):
    def said(plain, in_logs):
        changed = replace(
            study,
            prediction=study.prediction.assign(beats_it=plain),
            prediction_in_logs=study.prediction_in_logs.assign(beats_it=in_logs),
        )
        return tuple(nt.report.roles_page(changed).findings)

    assert said(True, False) == said(False, True)
    assert len({said(True, True), said(True, False), said(False, False)}) == 3


@pytest.mark.parametrize("sign", [1, -1])
def test_the_leading_broker_is_named_even_if_the_fitted_score_misleads(study, sign):
    counts = study.scores["broker_count"]
    changed = replace(study, scores=study.scores.assign(brokerage=sign * counts))
    leader = counts.xs(2020, level="year").idxmax()
    assert set(changed.leading_brokers.loc[2020]) == {leader}
    assert leader in nt.report.roles_page(changed).findings[-1]


def test_a_graph_without_brokers_has_a_page():
    G = nx.gn_graph(40, seed=0)
    tree = nt.graph_roles(G, pd.Series(np.arange(40.0), name="age"))
    assert tree.leading_brokers.empty
    assert nt.report.roles_page(tree).findings


def test_curves_are_those_of_the_chosen_countries(study, ax):
    country = study.scores["broker_count"].idxmax()[0]
    (line,) = nt.plot.score_curves(study, "import_peripheral", country.upper(), ax).lines
    assert line.get_ydata().tolist() == study.scores.loc[country, "import_peripheral"].tolist()
    with pytest.raises(UnknownNameError, match=country):
        nt.plot.score_curves(study, countries=[country + "x"], ax=ax)


def test_the_matrix_is_that_of_the_chosen_year(study, ax):
    (image,) = nt.plot.position_matrix(study, 2017, "random", ax).images
    expected = study.position_matrices.loc[2017].loc["random"]
    np.testing.assert_array_equal(image.get_array(), expected)


def test_figures_over_years_need_years(noise, ax):
    with pytest.raises(UnsupportedError, match="trade_roles"):
        nt.plot.position_trends(noise, ax)


def test_brokers_are_set_against_their_size(study):
    (finding,) = [each for each in nt.report.roles_page(study).findings if "positions, and" in each]
    assert "size alone would give it" in finding
    assert study.brokers["mean"].sum() == pytest.approx(1)


def test_the_figure_of_predictions_shows_only_predictors(study, ax):
    legend = nt.plot.prediction_baselines(study, ax=ax).get_legend()
    assert len(legend.get_texts()) == 4
