"""The section that sets all registered models against the network."""

import pandas as pd

from nxtrade import registry
from nxtrade.errors import UnsupportedError
from nxtrade.report.overview.part import Part, nouns, renamed
from nxtrade.report.page import Block, Table
from nxtrade.report.words import number
from nxtrade.studies.overview import models
from nxtrade.studies.overview.subject import Subject

_HEADINGS = {
    "summary": "what it is",
    "n_parameters": "parameters",
    "delta_aic": "AIC above best",
    "delta_bic": "BIC above best",
}
_ALIKE = 1.5  # a ratio of distances below this is within the scatter of a model's own networks


def best_model(subject: Subject) -> Part:
    ranking, words = models.ranking(subject), nouns(subject)
    caption = (
        "Null models by how well they predict the links, with a penalty for each parameter that "
        "is heavier in BIC. ∞ means that the model rules out the observed network."
    )
    if (n := ranking.attrs["nodes"]) < subject.network.n_nodes:
        caption += f" All are fitted to the {n:,} {words.nodes} that have a fitness."
    shown = renamed(_described(ranking, registry.null_models), _HEADINGS)
    blocks: list[Block] = [Table("models", caption, ranking, shown)]
    best, by_bic = ranking["aic"].idxmin(), ranking["bic"].idxmin()
    kept = registry.null_models.entry(best).summary
    finding = f"Of {len(ranking)} null models, AIC prefers {best}"
    finding += f", which k{kept[1:]}." if kept.startswith("Keeps") else "."
    finding += " So does BIC." if by_bic == best else f" BIC prefers {by_bic}."
    methods = "Binary null models were ranked by AIC and BIC."
    try:
        nearest = models.resemblance(subject)
    except UnsupportedError as error:
        return Part([*blocks, str(error)], [finding], methods)
    if nearest is None:
        hint = "To compare so large a network with the generators too, run: nxtrade resemble"
        return Part([*blocks, hint], [finding], methods)
    what = "the backbone" if subject.trade else "the network"
    caption = (
        f"The distance ({nearest.attrs['distance']}) from {what} to {models.COPIES} networks of "
        "its size from each generator. Spread is the distance among those networks themselves, "
        f"so a ratio near 1 means that {what} could pass for one of them."
    )
    shown = _described(nearest, registry.generators)[["summary", "distance", "spread", "ratio"]]
    blocks.append(Table("generators", caption, nearest, shown.rename(columns=_HEADINGS)))
    return Part(blocks, [finding, _resemblance(nearest, what)], methods)


def _described(table: pd.DataFrame, methods: registry.Registry) -> pd.DataFrame:
    return table.assign(summary=[methods.entry(name).summary for name in table.index])


def _resemblance(nearest: pd.DataFrame, what: str) -> str:
    name, ratio = nearest.index[0], nearest["ratio"].iloc[0]
    said = f"Among the generators, {name} comes nearest to {what} in its small patterns"
    if ratio < _ALIKE:
        return f"{said}, about as near as its own networks are to one another."
    if pd.isna(ratio):
        return f"{said}."
    return f"{said}, but {number(ratio, 1)} times as far as its own networks are apart."
