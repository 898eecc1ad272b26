"""How well a model explains each node's statistics, and which nodes it does not."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade._utils.significance import LEVEL
from nxtrade.kit import ratio
from nxtrade.studies.null_study import against_degree, question, summarise, trends
from nxtrade.studies.overview import sampling
from nxtrade.studies.overview.subject import Subject

_TRIM_ONE_IN = 40


class Explained(NamedTuple):
    """The table of `against_degree`, and one row for each of its statistics."""

    nodes: pd.DataFrame
    summary: pd.DataFrame


def headline_statistics(directed: bool) -> tuple[str, str]:
    """The two statistics that findings quote: ANND and clustering over all of a node's links."""
    return ("annd_tot_tot", "clustering_tot") if directed else ("annd", "clustering")


def by_degrees(subject: Subject) -> Explained:
    """The binary statistics. Directed trade is also studied undirected, as in the paper."""
    nodes = against_degree(subject.network, subject.ensemble, seed=subject.seed)
    if subject.trade and subject.network.directed:
        undirected = against_degree(subject.network.to_undirected(), seed=subject.seed)
        nodes = trends.join_kinds(undirected, nodes)
    return Explained(nodes, agreement(nodes))


def by_strengths(subject: Subject) -> Explained:
    """The weighted statistics, under the model that keeps degrees and strengths."""
    nodes = against_degree(subject.network, subject.weighted_ensemble, seed=subject.seed)
    return Explained(nodes, agreement(nodes))


def agreement(nodes: pd.DataFrame) -> pd.DataFrame:
    """Means and correlations by statistic, and the share of variance that the model `explained`.

    That share is 1 − Σ(observed − expected)² / Σ(observed − mean)². Unlike a correlation, it falls
    when the expected values have the right shape and the wrong level. A few nodes can decide it, so
    `explained_trimmed` leaves out the 2.5% that fit worst.
    """
    summary = summarise(nodes)
    table = summary["value"].unstack(sort=False).rename_axis(columns=None)
    table.insert(0, "nodes", summary["nodes"].groupby("statistic").first())
    both = nodes[np.isfinite(nodes).all(axis=1)]
    errors = (both["observed"] - both["expected"]).abs().groupby("statistic")
    kept = errors.rank(method="first", ascending=False) > errors.transform("size") // _TRIM_ONE_IN
    return table.assign(explained=_explained(both), explained_trimmed=_explained(both[kept]))


def _explained(nodes: pd.DataFrame) -> pd.Series:
    observed = nodes["observed"].groupby("statistic")
    missed = ((nodes["observed"] - nodes["expected"]) ** 2).groupby("statistic").mean()
    varies = observed.std() > 1e-7 * observed.mean().abs()
    return 1 - missed / observed.var(ddof=0).where(varies)


def significance(subject: Subject) -> pd.DataFrame:
    """z, p and q for each node, in each binary statistic."""
    names = question.node_statistics(subject.ensemble.entry, subject.network.directed)
    found = [each for each in question.registered(subject.network, names) if not each.entry.labels]
    return sampling.significance(subject, subject.ensemble, found, sampling.of_sums)


def departures(tests: pd.DataFrame) -> pd.DataFrame:
    """By statistic: the nodes tested, the shares with |z| > 1.96 and with p < 0.05, and how many
    depart each way."""
    side = tests["observed"] - tests["mean"]
    marks = {
        "tested": tests["p"].notna(),
        "beyond": tests["z"].abs() > 1.96,
        "unlikely": tests["p"] < LEVEL,
        "above": tests["departs"] & (side > 0),
        "below": tests["departs"] & (side < 0),
    }
    counts = pd.DataFrame(marks).groupby("statistic", sort=False).sum()
    shares = {name: ratio(counts[name], counts["tested"]) for name in ("beyond", "unlikely")}
    return counts.assign(**shares)


def furthest(tests: pd.DataFrame, most: int) -> pd.DataFrame:
    """The nodes with the largest |z|, each once, in the statistic where it has it."""
    ranked = tests.dropna(subset="z").sort_values("z", key=abs, ascending=False)
    return ranked[~ranked.index.get_level_values("node").duplicated()].head(most).swaplevel()
