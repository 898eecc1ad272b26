from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import nxtrade as nt
from nxtrade.errors import UnknownNameError, UnsupportedError
from nxtrade.report.roles import findings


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


def test_the_page_says_that_it_is_simulated_and_holds_every_table(study, tmp_path):
    html = nt.report.roles_page(study).write(tmp_path).read_text("utf-8")
    assert "Simulated data" in html
    assert "Wiring and attributes go together" in html
    assert len(pd.read_csv(tmp_path / "position_matrices.csv")) == 5 * 2 * 32
    saved = pd.read_csv(tmp_path / "prediction.csv", index_col=[0, 1])
    np.testing.assert_allclose(saved["closeness"], study.prediction["closeness"])


def test_noise_is_called_noise_and_a_users_name_stays_text(noise):
    html = nt.report.roles_page(noise).html()
    assert "No firm tie" in html
    assert "That does not" in html
    assert "&lt;b&gt;$x_{$" in html
    assert "<b>$x" not in html
    assert "export" not in noise.scores.to_csv()


@pytest.mark.parametrize(
    ("r", "beats_it", "words"),
    [(0.9, True, "beats"), (0.9, False, "does not reliably beat"), (0.7, False, "does not beat")],
)
def test_the_verdict_follows_the_table(study, r, beats_it, words):
    columns = {"directed orbits": r, "degrees": 0.8, "best_baseline": "degrees"}
    changed = replace(study, prediction=study.prediction.assign(**columns, beats_it=beats_it))
    first = findings.on_prediction(changed)[0]
    assert f"r = {r:.2f}. That {words} the best baseline, degrees, at 0.80." in first


def test_a_brokerage_score_that_misleads_gives_way_to_the_count(study):
    counts = study.scores["broker_count"]
    leaders = counts.unstack("year").idxmax()
    for sign in 1, -1:
        changed = replace(study, scores=study.scores.assign(brokerage=sign * counts))
        (finding,) = findings.on_scores(changed)
        assert ("does not measure brokerage" in finding) == (sign < 0)
        assert f"{leaders[2020]} has the highest" in finding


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
