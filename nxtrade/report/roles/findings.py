"""What a study of roles found, in plain words."""

import numpy as np
import pandas as pd

from nxtrade import catalogue
from nxtrade.report.words import count, listing, percent
from nxtrade.studies.roles import RoleStudy
from nxtrade.studies.roles.prediction import gain_over_undirected
from nxtrade.studies.roles.wiring import DIRECTED

_REAL = 0.3  # a held-out correlation below this is too weak to lean on
_ORBITS = {0: "the out-degree", 1: "the in-degree"}
_ORBITS |= dict.fromkeys(catalogue.CORE, "a core orbit")
_ORBITS |= dict.fromkeys(catalogue.BROKER, "a broker orbit")
_ORBITS |= dict.fromkeys(catalogue.PERIPHERY, "a peripheral orbit")


def on_variates(study: RoleStudy) -> list[str]:
    variates, first = study.variates, study.variates.iloc[0]
    holds = (variates["p"] < 0.05) & (variates["held_out"] >= _REAL)
    figures = (
        f"the first canonical correlation is {_r(first.correlation, 3)}, and {_r(first.held_out)} "
        f"on {units(study)} that the fit has not seen (p = {first.p:.2g})"
    )
    if not holds[0]:
        doubt = "No firm tie between wiring and attributes is shown"
        if first.held_out >= _REAL:
            doubt = "A tie between wiring and attributes holds up on unseen data, but may be chance"
        return [f"{doubt}: {figures}."]
    if len(variates) == 1:
        return [f"Wiring and {study.target} go together: {figures}."]
    strongest = study.orbit_loadings[0].abs().nlargest(len(catalogue.BROKER)).index
    attributes = study.attribute_loadings[0].abs().nlargest(3)
    brokers = strongest.isin(catalogue.BROKER).sum()
    how_many = {0: "none is", 1: "one is", len(strongest): "each is"}
    return [
        f"Wiring and attributes go together: {figures}. Variates with p < 0.05 and a held-out "
        f"value of {_REAL} or more: {holds.sum()} of {len(variates)}.",
        f"The first variate follows {listing(attributes.index[attributes > attributes.max() / 2])} "
        "most. Of the eight orbits that load most on it, "
        + (
            f"{how_many[brokers]} a broker orbit."
            if brokers in how_many
            else f"{brokers} are broker orbits."
        ),
    ]


def on_single_orbits(study: RoleStudy) -> list[str]:
    r = study.single_orbits[study.target]
    if r.isna().all():
        return []
    best = r.abs().idxmax()
    kind = f", {_ORBITS[best]}" if best in _ORBITS else ""
    return [
        f"The single orbit that follows {study.target} best is {best}{kind}: r = {_r(r[best])} in "
        f"sample, against {_r(r[1])} for the in-degree and {_r(r[0])} for the out-degree. "
        f"All orbits together reach {_r(study.all_orbits[study.target])}."
    ]


def on_prediction(study: RoleStudy) -> list[str]:
    table = study.prediction
    now, target = table.loc[0], table.loc[(0, study.target)]
    scheme = f"With {units(study)} held out"
    if study.random_folds:
        scheme = "In random folds" + ", which keep a country's other years in the fit" * study.trade
    r, best = target[DIRECTED], target[target.best_baseline]
    if target.beats_it:
        verdict = "beats"
    else:
        verdict = "does not reliably beat" if r > max(best, 0) else "does not beat"
    first = (
        f"{scheme}, directed orbits predict {study.target} with r = {_r(r)}. That {verdict} the "
        f"best baseline, {target.best_baseline}, at {_r(best)}."
    )

    rest = [f"Directed orbits {_verdict(now)}."] * (len(now) > 1)
    if not np.isnan(gain := gain_over_undirected(now)):
        side, mean = "below" if gain < 0 else "above", "mean " * (len(now) > 1)
        rest.append(f"Their {mean}r is {percent(abs(gain))} {side} that of undirected orbits.")
    if last := table.index[-1][0]:
        rest.append(f"At {count(last, 'year')} ahead, they {_verdict(table.loc[last])}.")
    if study.prediction_in_logs is not None:
        rest.append(
            f"On logarithms, where the largest {units(study)} count for less, they "
            f"{_verdict(study.prediction_in_logs)}."
        )
    return [first, " ".join(rest)] if len(now) > 1 else [" ".join([first, *rest])]


def on_positions(study: RoleStudy) -> list[str]:
    means, years = study.positions.groupby("network").mean(), len(study.correlations)
    observed, random = means.loc["observed"], means.loc["random"]
    pairs = {
        "core with broker": "Core and broker orbits have a mean correlation of",
        "broker with periphery": "broker and peripheral orbits",
        "the two peripheries": "the two kinds of periphery",
    }
    parts = [f"{words} {_r(observed[pair])} ({_r(random[pair])})" for pair, words in pairs.items()]
    period = f", over {years} years" * (years > 1)
    return [f"{listing(parts)}{period}. In brackets: a random graph of the same size."]


def on_scores(study: RoleStudy) -> list[str]:
    scores, measure = study.scores[study.broker_measure], "brokerage score"
    if not study.scores["broker_count"].any():
        return ["No node is a broker: there is no triangle with a tail."]
    caution = ""
    if study.broker_measure != "brokerage":
        measure = "count at broker orbits"
        caution = (
            "The fitted brokerage score does not measure brokerage here: its correlation with the "
            f"plain {measure} is {_r(study.brokerage_agreement)}. "
        )
    if not study.trade:
        return [f"{caution}By {measure}, the leaders are {listing(scores.nlargest(3).index)}."]
    leaders = scores.unstack("year").idxmax()
    leader = leaders.iloc[-1]
    finding = f"{caution}{leader} has the highest {measure} in {leaders.index[-1]}"
    if (others := leaders[leaders != leader]).empty:
        return [finding + ", as in every year" * (len(leaders) > 1) + "."]
    since = leaders.index[leaders.index > others.index[-1]][0]
    return [f"{finding}, and has led since it passed {others.iloc[-1]} in {since}."]


def _verdict(table: pd.DataFrame) -> str:
    won = table.index[table["beats_it"]]
    if len(table) == 1:
        return "do not beat the baselines" if won.empty else "beat the baselines"
    which = f" ({listing(won, 4)})" * (not won.empty)
    return f"beat the baselines for {len(won) or 'none'} of the {len(table)} attributes{which}"


def units(study: RoleStudy) -> str:
    return "countries" if study.trade else "nodes"


def _r(value: float, decimals: int = 2) -> str:
    return "undefined" if np.isnan(value) else f"{value:z.{decimals}f}".replace("-", "−")
