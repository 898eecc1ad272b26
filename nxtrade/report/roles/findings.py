"""What a study of roles found, in plain words."""

from collections.abc import Iterable

import numpy as np

from nxtrade._utils.significance import LEVEL
from nxtrade.report.names import Names
from nxtrade.report.plot.roles import in_words
from nxtrade.report.words import fixed, listing, percent
from nxtrade.studies.roles import RoleStudy
from nxtrade.studies.roles.wiring import CLOSENESS, DEGREES, DIRECTED, UNDIRECTED

_BASELINES = {
    UNDIRECTED: "wiring without direction",
    DEGREES: "the numbers of partners alone",
    CLOSENESS: "closeness to all others",
}


def units(study: RoleStudy) -> str:
    return "countries" if study.trade else "nodes"


def on_tie(study: RoleStudy) -> str:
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
        f"{fixed(first.held_out)} on {units(study)} left out of it"
    )
    if first.p > LEVEL and study.analysis.patterns:
        figures += ". Chance, and what communities share, can give as much"
    return _dated(study, f"{claim}: {figures}.")


def on_brokering(study: RoleStudy) -> str:
    """Empty unless the tie is firm, and is above all one with brokers."""
    if not study.firm_variates or not study.follows_brokers:
        return ""
    target = _attributes(study, [study.target])
    return _dated(study, f"of all positions, brokering goes most with high {target}.")


def on_prediction(study: RoleStudy) -> str:
    row = study.prediction.loc[(0, study.target)]
    scheme = "in random folds" if study.random_folds else f"for {units(study)} left out of the fit"
    return _dated(
        study,
        f"predictions of {_attributes(study, [study.target])} {scheme} reach a correlation of "
        f"{fixed(row[DIRECTED])} from wiring with direction, and "
        f"{fixed(row[row.best_baseline])} from {_BASELINES[row.best_baseline]}.",
    )


def on_leads(study: RoleStudy) -> str:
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


def on_brokers(study: RoleStudy, names: Names) -> str:
    """Who leads by the plain count, and since when by both measures."""
    leaders = study.leading_brokers
    if leaders.empty:
        return _dated(study, f"no {study.unit} is a broker.")
    meaning = f"most often ties two linked {units(study)} to a third that is linked to neither"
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


def on_brokers_by_size(study: RoleStudy, names: Names) -> str:
    """Who brokers more than its size gives it. Empty if that is not tested."""
    if study.brokers is None or study.brokers["p"].isna().all():
        return ""
    size = "size" if study.share else "number of partners"
    found = study.brokers[study.brokers["stands_out"]]
    if found.empty:
        return f"No {study.unit} brokers clearly more than its {size} explains."
    first = found.iloc[0]
    return (
        f"{names(first.name)} brokers more than its {size} explains: it holds "
        f"{percent(first['observed'])} of the positions, against {percent(first['mean'])}."
    )


def on_single_orbits(study: RoleStudy) -> str:
    r = study.single_orbits[study.target]
    return _dated(
        study,
        f"the best single orbit has a correlation of {fixed(r[r.abs().fillna(0).idxmax()])} with "
        f"{_attributes(study, [study.target])}, in sample. The in-degree has {fixed(r[1])}, "
        f"the out-degree {fixed(r[0])}, and all orbits together "
        f"{fixed(study.all_orbits[study.target])}.",
    )


def on_positions(study: RoleStudy) -> str:
    observed, random = study.positions.tail(2)["core with broker"]
    counts = f"In {max(study.correlations)}, counts" if study.trade else "Counts"
    return (
        f"{counts} at core and broker orbits have a mean correlation of {fixed(observed)}, "
        f"against {fixed(random)} in one random graph of the same size."
    )


def _attributes(study: RoleStudy, names: Iterable[object]) -> str:
    """A graph's attributes may be called anything, such as "value", so they stand in quotes."""
    return listing((in_words(name) if study.trade else f"“{in_words(name)}”" for name in names), 3)


def _dated(study: RoleStudy, sentence: str) -> str:
    if not study.trade:
        return sentence[0].upper() + sentence[1:]
    years = study.analysis.y.index.unique("year")
    period = f"From {years.min()} to {years.max()}" if len(years) > 1 else f"In {years[0]}"
    return f"{period}, {sentence}"
