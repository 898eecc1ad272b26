"""The page of a study of roles."""

from collections.abc import Hashable, Sequence
from functools import partial

import pandas as pd

from nxtrade.errors import InputError
from nxtrade.report.page import Block, Bullets, Figure, Page, Section, Table
from nxtrade.report.plot import roles as plot
from nxtrade.report.roles import findings
from nxtrade.studies.roles import RoleStudy
from nxtrade.studies.roles.prediction import RESAMPLES
from nxtrade.studies.roles.wiring import DIRECTED

_WIDE = 8.4, 2.8
_MOST_PANELS = 8
_LINK_ONLY = pd.DataFrame()


def roles_page(study: RoleStudy, countries: Sequence[Hashable] | None = None) -> Page:
    """The findings, figures and tables of a study. `.write(folder)` saves them.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        countries: Whose scores to draw; by default the five leading brokers'.

    Examples:
        >>> import nxtrade as nt
        >>> page = roles_page(nt.trade_roles(*nt.simulated_world(), years_ahead=0))
        >>> page.tables["variates"].columns.tolist()
        ['correlation', 'held_out', 'p']
    """
    sections = [
        _variates(study),
        _single_orbits(study),
        _prediction(study),
        _scores(study, countries),
        _positions(study),
        Section("Data and choices", [Bullets(study.notes)]),
    ]
    title = "Roles in trade" if study.trade else "Roles in the network"
    return Page(title, study.extent, [], sections)


def _variates(study: RoleStudy) -> Section:
    analysis = study.analysis
    orbits, attributes = (
        table.rename(columns=lambda variate: f"variate {variate + 1}")
        for table in (study.orbit_loadings, study.attribute_loadings)
    )
    variates = study.variates.rename(lambda variate: variate + 1)
    units = findings.units(study)
    blocks: list[Block] = [
        "An orbit is a place in a small pattern of arcs, and a node's 129 orbit counts describe "
        "its wiring. Canonical correlation analysis finds the sums of counts and of attributes, "
        "called variates, that agree best. So many columns agree by chance too. Trust a "
        f"variate only as far as its held-out value, from {analysis.folds} folds of {units}, and "
        f"its p, from {analysis.permutations:,} shuffles of them.",
        Figure(
            "The canonical correlations, and the loadings: each attribute's r with a variate.",
            [
                partial(plot.canonical_correlations, study.variates),
                partial(plot.attribute_loadings, study),
            ],
        ),
        Figure(
            "The loadings of the orbits.",
            [partial(plot.orbit_loadings, study, variate) for variate in study.orbit_loadings],
            _WIDE,
        ),
        Table("variates", "The canonical correlations.", variates, variates.head(10)),
        Table("attribute_loadings", "The attributes' loadings.", attributes, _LINK_ONLY),
        Table("orbit_loadings", "The orbits' loadings.", orbits, _LINK_ONLY),
        Table("association", "The association matrix.", analysis.association, _LINK_ONLY),
    ]
    return Section("Canonical variates", blocks, findings.on_variates(study))


def _single_orbits(study: RoleStudy) -> Section:
    blocks: list[Block] = [
        Figure(
            f"Each orbit's own correlation with {study.target}, and the best one in full. Orbits 0 "
            "and 1 are the out- and in-degree.",
            [partial(plot.single_orbits, study), partial(plot.orbit_scatter, study)],
        ),
        Table("single_orbits", "Each orbit with each attribute.", study.single_orbits, _LINK_ONLY),
    ]
    return Section("Single orbits", blocks, findings.on_single_orbits(study))


def _prediction(study: RoleStudy) -> Section:
    if study.random_folds:
        scheme = "Rows are held out in random folds, and r is the mean over the folds."
    else:
        scheme = f"One {study.unit} is held out at a time, and r is over all the predictions."
    table = study.prediction
    blocks: list[Block] = [
        f"{scheme} An r of 0 or less means no skill. The baselines are the 15 undirected orbits, "
        "the in- and out-degree, and the in- and out-closeness. Directed orbits beat them only if "
        f"the lead over all three holds up, at q < 0.05, in {RESAMPLES:,} resamples of the "
        f"{findings.units(study)}.",
        Figure(
            "Prediction of each attribute.", [partial(plot.prediction_baselines, study)], (6, 3.8)
        ),
        Table("prediction", "Pearson's r of the predictions.", table, _best(table.loc[0])),
    ]
    if (logs := study.prediction_in_logs) is not None:
        caption = "The same on logarithms: ln(1 + count), and ln of each positive attribute."
        blocks.append(Table("prediction_in_logs", caption, logs, _best(logs)))
    if table.index[-1][0]:
        shown = list(dict.fromkeys([study.target, *study.analysis.y]))[:_MOST_PANELS]
        panels = [partial(plot.prediction_ahead, study, attribute) for attribute in shown]
        caption = (
            "Wiring in one year, against attributes in later years. A flat line may only mean "
            "that the attribute changes slowly."
        )
        blocks.append(Figure(caption, panels, (4.2, 2.7)))
    return Section("Prediction", blocks, findings.on_prediction(study))


def _best(prediction: pd.DataFrame) -> pd.DataFrame:
    ranked = prediction.sort_values(DIRECTED, ascending=False).head(12)
    return ranked.drop(columns="best_baseline").rename(columns={"beats_it": "beats them"})


def _scores(study: RoleStudy, countries: Sequence[Hashable] | None) -> Section:
    latest, measure = study.scores, study.broker_measure
    blocks: list[Block] = [
        "A broker ties a pair of linked nodes, the core, to a node that is linked to neither, the "
        "periphery. Brokerage adds the standardised counts at the eight broker orbits with the "
        f"first variate's weights, signed so that the variate rises with {study.target}. The "
        "peripheral score adds those at the eight peripheral orbits with their absolute loadings. "
        "The broker count is the plain sum over the broker orbits, and owes nothing to the fit."
    ]
    if study.trade:
        latest = latest[latest.index.isin([max(study.correlations)], "year")]
    if len(study.correlations) > 1:
        names = [measure, "peripheral"]
        for side in "export", "import":
            names += [f"{side}_brokerage"] * (measure == "brokerage") + [f"{side}_peripheral"]
        chosen = study.countries(countries)
        panels = [partial(plot.score_curves, study, name, chosen) for name in names]
        blocks.append(Figure("The scores by year. A gap is a year outside the backbone.", panels))
    elif countries:
        raise InputError("Curves for chosen countries need several years. Choose no countries.")
    shown = latest.nlargest(10, measure).rename(columns=lambda name: name.replace("_", " "))
    blocks.append(
        Table("scores", "The scores, with the leading brokers shown.", study.scores, shown)
    )
    return Section("Brokers and periphery", blocks, findings.on_scores(study))


def _positions(study: RoleStudy) -> Section:
    years = list(study.correlations)
    panels = [
        partial(plot.position_matrix, study, year, network)
        for year in dict.fromkeys([years[0], years[len(years) // 2], years[-1]])
        for network in ("observed", "random")
    ]
    blocks: list[Block] = [
        Figure(
            "Spearman correlations among the 32 core, broker and peripheral orbits, beside those "
            "of a random graph with as many nodes and arcs.",
            panels,
            (4.2, 2.9),
        )
    ]
    if len(years) > 1:
        caption = "The mean correlation between the orbits of two positions, year by year."
        blocks.append(Figure(caption, [partial(plot.position_trends, study)], (7, 3.8)))
    caption = "The mean correlation between positions."
    blocks += [
        Table("positions", caption, study.positions, study.positions.tail(2)),
        Table("position_matrices", "The matrices in full.", study.position_matrices, _LINK_ONLY),
    ]
    return Section("How the positions go together", blocks, findings.on_positions(study))
