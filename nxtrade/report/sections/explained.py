"""The shares of the links and of the weights that degrees and each further step explain."""

from functools import partial
from typing import NamedTuple

import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade._utils.significance import LEVEL
from nxtrade.errors import GraphKindError, each_that_works
from nxtrade.nulls.fitting import find_model
from nxtrade.registry import defaults
from nxtrade.report.data import ReportData, share_explained
from nxtrade.report.names import covariate_name, method_name
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.plot import charts
from nxtrade.report.wording import Part, Wording, with_headings
from nxtrade.report.words import capital, listing, percent
from nxtrade.trade.panels import among

TITLE = "How much is explained"
_STEPS = "degrees", "sizes", "blocks", "reciprocity", "communities"  # the others are covariates
_LEAST_NAMED, _MOST_NAMED = 0.01, 3
_HEADINGS = {"gain": "Adds", "explained": "Explained so far"}
_MODEL_HEADINGS = {"explained": "Explains", "n_parameters": "Parameters", "aic": "AIC"}


class Explained(NamedTuple):
    """The shares explained.

    Attributes:
        steps: The result of `explain`.
        added: The names of the fitness model and of the plugins' models, if there are any.
        models: With those or with blocks, every binary model by AIC, and the share `explained`.
    """

    steps: pd.DataFrame
    added: list[str]
    models: pd.DataFrame | None


def applies(data: ReportData) -> bool:
    return data.testable or data.network.weighted


def compute(data: ReportData) -> Explained:
    covariates, blocks, unobserved = map(data.options.get, ["covariates", "blocks", "unobserved"])
    steps = nt.explain(data.network, covariates, blocks, data.seed, unobserved=unobserved)
    added = [each.name for each in data.plugins(registry.null_models) if each in data.ranked_models]
    if "fitness" in data.options:
        added.append(defaults.FITNESS_MODEL)
    ranked = data.testable and (added or blocks is not None)
    return Explained(steps, added, _ranking(data) if ranked else None)


def _ranking(data: ReportData) -> pd.DataFrame:
    network, options = data.network, dict(data.options)
    if "covariates" in options:  # every model must leave out the same pairs
        network = data.covariate_ensemble.network
        options.pop("unobserved", None)
    if "fitness" in options:
        network = among(network, options["fitness"])

    def ranking(name: str) -> pd.DataFrame | None:
        keywords = find_model(name, network).keywords
        own = {key: value for key, value in options.items() if key in keywords}
        try:
            return nt.rank_models(network, name, weight=None, **own)
        except GraphKindError:  # a model for another kind of network is skipped without a caution
            return None

    tables = each_that_works("null model", [each.name for each in data.ranked_models], ranking)
    table = pd.concat(tables.values())[["log_likelihood", "n_parameters", "aic"]]
    table["delta_aic"] = table["aic"] - table["aic"].min()
    table["explained"] = share_explained(table["aic"], network)
    return table.sort_values("aic", kind="stable")


def describe(result: Explained, wording: Wording) -> list[Part]:
    steps = result.steps.rename(capital, level="part").rename(_step_name, level="step")
    bars = {part: gains.droplevel("part") for part, gains in steps["gain"].groupby("part")}
    first, *more = (_in_words(part, gains, wording) for part, gains in bars.items())
    lead = " ".join([wording.dated(first), *map(capital, more)])
    shown = with_headings(steps, _HEADINGS, _HEADINGS).rename_axis(["Part", "Step"])
    blocks: list[Block] = [Table("explained", "The shares, step by step.", result.steps, shown)]
    if (models := result.models) is not None:
        for name in models.index.intersection(result.added):
            share = models["explained"].clip(lower=0)[name]
            bars[f"Links, by {method_name(name)} alone"] = pd.Series({"another model": share})
        blocks.append(_models_table(models, wording))
    blocks.append(
        "Each step is credited with what it adds to those before it. Communities are credited "
        "only with what they add beyond those that the same search finds in random networks."
    )
    if "Links" in bars and "Weights" in bars:
        both = dict.fromkeys(["degrees", "sizes"], "degrees or sizes")
        bars = {name: gains.rename(both) for name, gains in bars.items()}
    size = 7.6, 0.45 + 0.27 * len(bars) + 0.06 * max(0, len(steps) - 7)
    figure = Figure("How much is explained, and by what.", [partial(charts.stacked, bars)], size)
    methods = (
        "The share of the links that a model explains is 1 minus the ratio of its AIC to that of "
        "a random graph."
    )
    if "Weights" in bars:
        methods += " That of the weights is the adjusted R² of their logarithms."
    return [Part(TITLE, lead, blocks, lead, methods, chart=figure)]


def _step_name(step: str) -> str:
    return step if step in _STEPS else covariate_name(step)


def _in_words(part: str, gains: pd.Series, wording: Wording) -> str:
    first, rest = percent(gains.iloc[0]), gains.iloc[1:]
    if part == "Weights":
        sizes = "countries' sizes" if wording.data.trade else "sizes"
        what = "how much they trade" if wording.data.trade else "the variation in weights"
        said = f"{sizes} explain {first} of {what}"
    else:
        what = "who trades with whom" if wording.data.trade else "who links to whom"
        what = "who exports what" if wording.data.exports else what
        said = f"degrees (numbers of links) explain {first} of {what}"
    found = wording.results.get("communities")
    if not (found and found.test.p <= LEVEL):  # a small gain can then be the search's noise
        rest = rest.drop("communities", errors="ignore")
    named = rest[rest >= _LEAST_NAMED].nlargest(_MOST_NAMED, keep="all")
    more = [f"{step} another {percent(rest[step])}" for step in rest.index if step in named]
    return f"{said}, {'and ' * (len(more) == 1)}{listing(more)}." if more else f"{said}."


def _models_table(models: pd.DataFrame, wording: Wording) -> Table:
    possible = models[models["explained"] > -float("inf")]
    names = [
        " plus ".join([method_name(model), *map(_step_name, more)])
        for model, *more in possible.index.str.split(" + ", regex=False)
    ]
    shown = with_headings(possible, _MODEL_HEADINGS, ["explained"])
    caption = "The share of the links that each null model explains."
    if (fitness := wording.data.options.get("fitness")) is not None:
        caption += f" It covers the {len(fitness):,} {wording.nodes} that have a fitness."
    return Table("models", caption, models, shown.set_axis(pd.Index(names, name="The model keeps")))
