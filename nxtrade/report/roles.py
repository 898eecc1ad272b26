"""The page of a study of roles: its findings in words, its figures and its tables."""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from nxtrade._utils.significance import LEVEL
from nxtrade.errors import InputError
from nxtrade.report.names import Names
from nxtrade.report.page import Block, Bullets, Figure, Page, Section, Table, download
from nxtrade.report.plot import charts
from nxtrade.report.plot import roles as plot
from nxtrade.report.words import capital, fixed, listing, percent
from nxtrade.studies.roles import RoleStudy
from nxtrade.studies.roles.prediction import CLOSENESS, DEGREES, DIRECTED, RESAMPLES, UNDIRECTED

_PICTURE, _WIDE, _HALF = (6.4, 4.0), (7.6, 2.8), (3.6, 3.0)

_BASELINES = {
    UNDIRECTED: "wiring without direction",
    DEGREES: "the numbers of partners alone",
    CLOSENESS: "closeness to all others",
}


def roles_page(study: RoleStudy, countries: Sequence[Hashable] | None = None) -> Page:
    """The findings, figures and tables of a study. `.write(folder)` saves them.

    Args:
        study: The result of `trade_roles` or `graph_roles`.
        countries: Whose scores to draw; by default the five leading brokers'.

    Returns:
        A `Page`.

    See Also:
        `trade_roles` and `graph_roles`.

    Examples:
        >>> import nxtrade as nt
        >>> page = roles_page(nt.trade_roles(*nt.simulated_world(), years_ahead=0))
        >>> page.tables["variates"].columns.tolist()
        ['correlation', 'held_out', 'p']
    """
    chosen = study.countries(countries) if len(study.correlations) > 1 else []
    if countries and not chosen:
        raise InputError("Curves for chosen countries need several years. Choose no countries.")
    names = plot.names_in(study)
    tie, brokers = _on_tie(study), _on_brokers(study, names)
    brokers = f"{brokers} {_on_brokers_by_size(study, names)}".strip()
    prediction = _on_prediction(study)
    sections = [
        Section("Wiring and attributes", _variates(study), [tie]),
        Section("Prediction", _prediction(study), [prediction]),
        Section("Brokers and periphery", _scores(study, chosen, names), [brokers]),
        Section("Single orbits", _single_orbits(study), [_on_single_orbits(study)]),
        Section("How the positions go together", _positions(study), [_on_positions(study)]),
        Section(
            "Data and choices",
            [f"{study.extent}.", Bullets(study.notes)],
            more="What was read, chosen and left out",
        ),
    ]
    backed = [
        (tie, 0),
        (_on_brokering(study), 0),
        (prediction, 1),
        (_on_leads(study), 1),
        (brokers, 2),
    ]
    notices = ["These data are simulated."] if study.simulated else []
    notices.append(f"Wiring means how often a {study.unit} takes each place in small patterns.")
    return Page(
        "Roles in trade" if study.trade else "Roles in the network",
        study.extent,
        [finding for finding, _ in backed if finding],
        sections,
        picture=_picture(study, chosen),
        notices=notices,
        evidence=[section for finding, section in backed if finding],
    )


def _picture(study: RoleStudy, chosen: Sequence[Hashable]) -> Figure:
    if chosen:
        curves = partial(plot.score_curves, study, study.broker_measure, chosen)
        return Figure(
            "Brokering by year. A gap is a year outside the backbone.", [curves], _PICTURE
        )
    caption = f"How the count at each place in a pattern goes with {plot.in_words(study.target)}."
    return Figure(caption, [partial(plot.single_orbits, study)], _PICTURE)


def _variates(study: RoleStudy) -> list[Block]:
    analysis, units = study.analysis, _units(study)
    orbits, attributes = (
        table.rename(columns=lambda variate: f"variate {variate + 1}")
        for table in (study.orbit_loadings, study.attribute_loadings)
    )
    variates = study.variates.rename(lambda variate: variate + 1)
    test = f"That is from {analysis.permutations:,} shuffles of the {units}, and random signs."
    if analysis.patterns:
        test += " It must also hold against attributes that communities share as much."
    test += " After the first, as many variates must stand on logarithms too."
    return [
        Figure(
            "Variates are the sums of counts and of attributes that agree best. How well they "
            "agree, and which attributes they follow.",
            [
                partial(plot.canonical_correlations, study.variates),
                partial(plot.attribute_loadings, study),
            ],
            _HALF,
        ),
        "An orbit is a place in a small pattern of arcs, and the 129 orbit counts describe a "
        f"{study.unit}'s wiring. So many columns agree with anything by chance, so trust a variate "
        f"only as far as its held-out value, from {analysis.folds} folds of {units}, and its p. "
        + (analysis.untested or test),
        Figure(
            "Each orbit's loading: its correlation with a variate.",
            [partial(plot.orbit_loadings, study, variate) for variate in study.orbit_loadings],
            _WIDE,
        ),
        Table("variates", "The canonical correlations.", variates, _headed(variates.head(10))),
        download("attribute_loadings", "The attributes' loadings.", attributes),
        download("orbit_loadings", "The orbits' loadings.", orbits),
        download("association", "The association matrix.", analysis.association),
    ]


def _prediction(study: RoleStudy) -> list[Block]:
    if study.random_folds:
        scheme = "Rows are held out in random folds, and r is the mean over the folds."
    else:
        scheme = f"One {study.unit} is held out at a time, and r is over all the predictions."
    table = study.prediction
    test = (
        f"A lead over all three must exceed 0.05, and hold, at q < 0.05, in {RESAMPLES:,} "
        f"resamples of the {_units(study)}"
    )
    if study.analysis.patterns:
        test += ", and against attributes that communities share as much"
    blocks: list[Block] = [
        Figure(
            "How well directed orbits and three simpler measures predict each attribute.",
            [partial(plot.prediction_baselines, study)],
            (6, 1.6 + 0.25 * min(12, len(table.loc[0]))),
        ),
        f"{scheme} An r of 0 or less means no skill. The simpler measures are the 15 undirected "
        "orbits, the in- and out-degree, and the in- and out-closeness. "
        + ("No lead is tested." if table["q"].isna().all() else f"{test}."),
        Table("prediction", "Pearson's r of the predictions.", table, _best(table.loc[0])),
    ]
    if not math.isnan(gain := study.gain_over_undirected):
        blocks.append(f"The mean gain of directed over undirected orbits is {percent(gain)}.")
    if (logs := study.prediction_in_logs) is not None:
        caption = "The same on logarithms: ln(1 + count), and ln of each positive attribute."
        blocks.append(Table("prediction_in_logs", caption, logs, _best(logs)))
    if table.index[-1][0]:
        caption = (
            f"Wiring in one year, against {plot.in_words(study.target)} in later years. A flat "
            "line may only mean that it changes slowly."
        )
        blocks.append(Figure(caption, [partial(plot.prediction_ahead, study)]))
    return blocks


def _best(prediction: pd.DataFrame) -> pd.DataFrame:
    ranked = prediction.sort_values(DIRECTED, ascending=False).head(12).rename(plot.in_words)
    untested = ["q", "beats_it"] if ranked["q"].isna().all() else []
    return ranked.drop(columns=["best_baseline", *untested]).rename(columns={"beats_it": "leads"})


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=plot.in_words)


def _scores(study: RoleStudy, chosen: Sequence[Hashable], names: Names) -> list[Block]:
    measure = study.broker_measure
    ranked = study.scores.sort_values(measure, ascending=False, kind="stable")
    if study.trade:
        year = max(study.correlations)
        latest, when = ranked.xs(year, level="year"), f" in {year}"
        ranked = ranked.sort_values("year", ascending=False, kind="stable")
    else:
        latest, when = ranked.rename_axis("node"), ""
    latest = latest.head(10).rename(names)
    method = (
        "A broker ties a pair of linked nodes, the core, to a node that is linked to neither, the "
        "periphery. The broker count is the plain sum over the eight broker orbits. Brokerage adds "
        "their standardised counts with the first variate's weights. The peripheral score adds "
        "those at the eight peripheral orbits with their absolute loadings."
    )
    if measure != "brokerage":
        method += " Here brokerage strays from the count, so the count ranks the brokers."
    caption = f"The leading brokers{when}."
    bars = partial(charts.bars, latest[measure], plot.in_words(measure))
    blocks: list[Block] = [Figure(caption, [bars]), method]
    if chosen:
        scores = ["import_peripheral", "export_peripheral"]
        if measure == "brokerage":
            scores += ["import_brokerage", "export_brokerage"]
        panels = [partial(plot.score_curves, study, name, chosen) for name in scores]
        blocks.append(Figure("The scores by year, as importer and as exporter.", panels, _HALF))
    shown = _headed(latest[["broker_count", "brokerage", "peripheral"]])
    if (brokers := study.brokers) is not None:
        sizes = "sizes" if study.share else "numbers of partners"
        against = f"Shares of all broker positions{when}, and the mean that {sizes} alone give."
        blocks.append(Table("brokers", against, brokers, _headed(brokers.head(10).rename(names))))
    return [*blocks, Table("scores", caption, ranked, shown)]


def _single_orbits(study: RoleStudy) -> list[Block]:
    caption = (
        f"The orbit that follows {plot.in_words(study.target)} best. Each dot is a fitted row."
    )
    return [
        Figure(caption, [partial(plot.orbit_scatter, study)]),
        download("single_orbits", "Each orbit with each attribute.", study.single_orbits),
    ]


def _positions(study: RoleStudy) -> list[Block]:
    blocks: list[Block] = [
        Figure(
            "Rank correlations among the 32 core, broker and peripheral orbits, beside those of a "
            "random graph with as many nodes and arcs.",
            [partial(plot.position_matrix, study, None, each) for each in ("observed", "random")],
            (3.7, 2.5),
        )
    ]
    if len(study.correlations) > 1:
        caption = "The mean correlation between the orbits of two positions, year by year."
        blocks.append(Figure(caption, [partial(plot.position_trends, study)], _PICTURE))
    caption = "The mean correlation between positions."
    return [
        *blocks,
        Table("positions", caption, study.positions, study.positions.tail(2)),
        download("position_matrices", "The matrices in full.", study.position_matrices),
    ]


def _units(study: RoleStudy) -> str:
    return "countries" if study.trade else "nodes"


def _on_tie(study: RoleStudy) -> str:
    first, loadings = study.variates.iloc[0], study.attribute_loadings[0].abs().nlargest(3)
    followed = _attributes(study, loadings.index[loadings > loadings.max() / 2])
    wiring = f"a {study.unit}'s wiring"
    if study.firm_variates:
        claim = f"{wiring} goes with {followed}"
    elif np.isnan(first.p):
        claim = f"it cannot be tested here whether {wiring} goes with {followed}"
    else:
        subject = followed if len(loadings) == 1 else "its attributes"
        claim = f"no firm tie is shown between {wiring} and {subject}"
    p = "" if np.isnan(first.p) else f" (p = {first.p:.2g})"
    figures = (
        f"the correlation is {fixed(first.correlation)} in the fit{p}, and "
        f"{fixed(first.held_out)} on {_units(study)} left out of it"
    )
    if first.p > LEVEL and study.analysis.patterns:
        figures += ". Chance, and what communities share, can give as much"
    return _dated(study, f"{claim}: {figures}. {study.analysis.untested or ''}".strip())


def _on_brokering(study: RoleStudy) -> str:
    """Empty unless the tie is firm, and is above all one with brokers."""
    if not study.firm_variates or not study.follows_brokers:
        return ""
    target = _attributes(study, [study.target])
    return _dated(study, f"of all positions, brokering goes most with high {target}.")


def _on_prediction(study: RoleStudy) -> str:
    row = study.prediction.loc[(0, study.target)]
    scheme = "in random folds" if study.random_folds else f"for {_units(study)} left out of the fit"
    return _dated(
        study,
        f"predictions of {_attributes(study, [study.target])} {scheme} reach a correlation of "
        f"{fixed(row[DIRECTED])} from wiring with direction, and "
        f"{fixed(row[row.best_baseline])} from {_BASELINES[row.best_baseline]}.",
    )


def _on_leads(study: RoleStudy) -> str:
    """A lead counts only if it holds with and without logarithms. Empty if none is tested."""
    if study.prediction["q"].isna().all():
        return ""
    leads, subject = study.leads, "wiring with direction"
    if (firm := leads.all(axis=1)).any():
        won = _attributes(study, leads.index[firm])
        return _dated(study, f"{subject} predicts {won} better than every simpler measure does.")
    claim = f"{subject} has no firm lead over simpler measures."
    if (partly := leads.any(axis=1)).any():
        won = _attributes(study, leads.index[partly])
        claim += f" Its lead for {won} depends on whether logarithms are taken."
    return _dated(study, claim)


def _on_brokers(study: RoleStudy, names: Names) -> str:
    """Who leads by the plain count, and since when by both measures."""
    leaders = study.leading_brokers
    if leaders.empty:
        return _dated(study, f"no {study.unit} is a broker.")
    meaning = f"most often ties two linked {_units(study)} to a third that is linked to neither"
    last = leaders.iloc[-1]
    tops = names.listing(dict.fromkeys(last))
    when = f"In {last.name}, the" if study.trade else "The"
    if last.nunique() > 1:
        return f"{when} leading brokers are {tops}, by one measure each."
    finding = f"{when} leading broker is {tops}: it {meaning}."
    if len(leaders) == 1:
        return finding
    others = leaders.where(leaders != last.iloc[0])
    before = [others[measure].last_valid_index() for measure in others]
    if None in before:
        return f"{finding} It leads in every year." if others.isna().all(axis=None) else finding
    since = sorted({leaders.index[leaders.index > year][0] for year in before})
    when = " or ".join(map(str, since)) + (", depending on the measure" if len(since) > 1 else "")
    return f"{finding} It has led since {when}."


def _on_brokers_by_size(study: RoleStudy, names: Names) -> str:
    """Who brokers more than its size gives it. Empty if that is not tested."""
    if study.brokers is None or study.brokers["p"].isna().all():
        return ""
    size = "size" if study.share else "number of partners"
    shown = study.brokers[study.brokers["stands_out"]].head(1)
    node = (study.brokers if shown.empty else shown).iloc[0]
    figures = (
        f"{names(node.name)} holds {percent(node['observed'])} of the broker positions, and its "
        f"{size} alone would give it {percent(node['mean'])}."
    )
    if shown.empty:
        return f"No {study.unit} brokers clearly more than its {size} explains. {figures}"
    return f"{figures} That is more than chance explains."


def _on_single_orbits(study: RoleStudy) -> str:
    r = study.single_orbits[study.target]
    return _dated(
        study,
        f"the best single orbit has a correlation of {fixed(r[r.abs().fillna(0).idxmax()])} with "
        f"{_attributes(study, [study.target])}, in sample. The in-degree has {fixed(r[1])}, "
        f"the out-degree {fixed(r[0])}, and all orbits together "
        f"{fixed(study.all_orbits[study.target])}.",
    )


def _on_positions(study: RoleStudy) -> str:
    observed, random = study.positions.tail(2)["core with broker"]
    counts = f"In {max(study.correlations)}, counts" if study.trade else "Counts"
    return (
        f"{counts} at core and broker orbits have a mean correlation of {fixed(observed)}, "
        f"against {fixed(random)} in one random graph of the same size."
    )


def _attributes(study: RoleStudy, names: Iterable[object]) -> str:
    """A graph's attributes may be called anything, such as "value", so they stand in quotes."""
    return listing(
        (plot.in_words(name) if study.trade else f"“{plot.in_words(name)}”" for name in names), 3
    )


def _dated(study: RoleStudy, sentence: str) -> str:
    if not study.trade:
        return capital(sentence)
    years = study.analysis.y.index.unique("year")
    period = f"From {years.min()} to {years.max()}" if len(years) > 1 else f"In {years[0]}"
    return f"{period}, {sentence}"
