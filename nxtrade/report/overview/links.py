"""The sections on single links: the surprising ones, and geography."""

import pandas as pd

from nxtrade._utils.significance import LEVEL
from nxtrade.report.overview.part import Part, download, nouns, renamed
from nxtrade.report.page import Block, Table
from nxtrade.report.words import count, fixed, listing, number, percent
from nxtrade.studies.overview import links
from nxtrade.studies.overview.subject import Subject

_SHOWN = 6
_RESULTS = {
    "aic": "AIC",
    "expected_reciprocity": "expected reciprocity",
    "rho": "ρ",
    "annd_explained": "ANND explained",
    "clustering_explained": "clustering explained",
    "clustering_beyond": "clustering: share with |z| > 1.96",
    "clustering_largest_z": "clustering: largest |z|",
}


def surprising_links(subject: Subject) -> Part:
    found, words = links.surprising(subject), nouns(subject)
    binary = found.binary
    blocks: list[Block] = [
        f"The model gives each pair of {words.nodes} a probability of being linked, and so an "
        f"exact p-value. q allows for testing all {binary.attrs['pairs']:,} pairs."
        + " An odd link can also be an error in the data."
        * subject.trade,
        Table(
            "links",
            f"Links that are present though improbable, or missing though probable, under "
            f"{binary.attrs['model']}.",
            binary,
            _top(binary, ["present", "missing"], subject).drop(columns="expected"),
        ),
    ]
    odd = (binary["q"] < LEVEL).sum()
    pairs = {0: "no pair stands", 1: "one pair stands"}.get(odd, f"{odd:,} pairs stand")
    finding = f"Given the degrees, {pairs} out just for being linked or not."
    if (first := binary.iloc[0])["p"] < LEVEL:
        state = "link" if first["direction"] == "present" else "absence of"
        finding += f" Least likely is the {state} {_link(first, subject)}"
        finding += f", at 1 in {number(round(1 / first['p']))}." if first["p"] else "."
    findings = [finding]
    if found.weighted is not None and found.backbone is not None:
        blocks += _weighted_blocks(found.weighted, found.backbone, subject)
        findings += _weighted_findings(found.weighted, subject)
    methods = "Single links were tested with exact p-values, corrected over all pairs."
    return Part(blocks, findings, methods)


def geography(subject: Subject) -> Part:
    ensemble, results = links.geography(subject)
    coefficients, (plain, full) = ensemble.coefficients, results.iloc
    names = listing(coefficients.index)
    text = (
        f"Here the model also lets the odds of a link depend on {names}. What departs from "
        "degrees alone and no longer does so here goes with these covariates."
    )
    if ensemble.unobserved is not None:
        text += f" Both fits use the {ensemble.n_pairs:,} pairs that have them."
    blocks: list[Block] = [
        text,
        Table("covariates", "Each covariate's effect on the log-odds of a link.", coefficients),
        Table(
            "geography",
            "The model without and with the covariates. A lower AIC is better.",
            results,
            renamed(results, _RESULTS),
        ),
    ]
    effects = listing(
        f"{name} (coefficient {number(row['coefficient'])}, s.e. {number(row['std_error'])})"
        for name, row in coefficients.iterrows()
    )
    gain = ensemble.aic_gain
    verdict = "improves the fit" if gain > 2 else "does not improve the fit"
    finding = f"Allowing for {effects} {verdict}: AIC changes by {number(-gain)}."
    opening = "It" if ensemble.unobserved is None else "On the pairs that have covariates, it"
    moves = []
    for name, column in (
        ("reciprocity's ρ", "rho"),
        ("clustering's largest |z|", "clustering_largest_z"),
    ):
        if pd.notna(plain.get(column)) and pd.notna(full.get(column)):
            moves.append(f"{name} from {fixed(plain[column])} to {fixed(full[column])}")
    methods = f"A further model let the log-odds of a link depend on {names} as well."
    return Part(blocks, [finding, *[f"{opening} takes {listing(moves)}."] * bool(moves)], methods)


def _top(table: pd.DataFrame, directions: list[str], subject: Subject) -> pd.DataFrame:
    """The most surprising pairs in each direction."""
    top = pd.concat(table[table["direction"] == each].head(_SHOWN) for each in directions)
    trade = subject.trade and subject.network.directed
    return top[top["p"] < 1].rename_axis(["exporter", "importer"] if trade else top.index.names)


def _link(row: pd.Series, subject: Subject) -> str:
    return (" → " if subject.network.directed else " – ").join(map(str, row.name))


def _weighted_blocks(table: pd.DataFrame, backbone: pd.DataFrame, subject: Subject) -> list[Block]:
    words, model = nouns(subject), table.attrs["model"]
    reached = len({end for link in backbone.index for end in link})
    text = (
        f"The {count(len(backbone), 'link')} heavier than {model} expects at p ≤ 0.05 form a "
        f"backbone that reaches {reached:,} of the {subject.network.n_nodes:,} {words.nodes}"
    )
    if subject.trade:
        text += f", where the {percent(subject.share)} backbone has {subject.backbone.n_nodes:,}"
    return [
        Table(
            "weighted_links",
            f"Links far heavier or lighter than expected under {model}, which keeps degrees and "
            "strengths. Its weights are exponential, and real ones often spread wider, so read "
            "this as a ranking.",
            table,
            _top(table, ["heavier", "lighter"], subject),
        ),
        download("significant_backbone", f"{text}:", backbone),
    ]


def _weighted_findings(table: pd.DataFrame, subject: Subject) -> list[str]:
    heavy = table[(table["direction"] == "heavier") & (table["q"] < LEVEL)]
    if heavy.empty:
        return []
    first = heavy.iloc[0]
    return [
        f"By weight, {count(len(heavy), 'link')} {'is' if len(heavy) == 1 else 'are'} clearly "
        f"heavier than a model of degrees and strengths expects"
        f"{', led by' if len(heavy) > 1 else ':'} "
        f"{_link(first, subject)} at "
        f"{number(first['observed'] / first['expected'])} times its expected weight."
    ]
