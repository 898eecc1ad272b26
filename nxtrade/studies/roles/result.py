"""The result of a study of roles, and the scores of core, broker and peripheral positions."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nxtrade import catalogue, io
from nxtrade._utils.checks import check_count
from nxtrade._utils.phrases import count
from nxtrade._utils.seeds import Seed
from nxtrade._utils.significance import LEVEL, is_substantial
from nxtrade.canonical_correlation import CanonicalAnalysis
from nxtrade.canonical_correlation.fitting import paired_correlations
from nxtrade.errors import (
    ConvergenceError,
    UnknownNameError,
    UnsupportedError,
    caution,
    with_cautions,
)
from nxtrade.graphlets.counts import graphlet_degrees
from nxtrade.graphlets.positions import ORBITS, position_counts
from nxtrade.kit import Array, Network, ratio
from nxtrade.network import GraphLike
from nxtrade.nulls.fitting import find_model
from nxtrade.nulls.sampling import NullSamples, backbone
from nxtrade.studies.roles.prediction import DIRECTED, UNDIRECTED

_LEAST_AGREEMENT = 0.9
_LEAST_HELD_OUT = 0.3
_LEADERS = 5
_MOST_LINKS_SAMPLED = 50_000

_PAIRS = {
    "core with broker": (catalogue.CORE, catalogue.BROKER),
    "core with periphery": (catalogue.CORE, catalogue.PERIPHERY),
    "broker with periphery": (catalogue.BROKER, catalogue.PERIPHERY),
    "the two peripheries": (catalogue.IMPORT_PERIPHERY, catalogue.EXPORT_PERIPHERY),
}


@dataclass(frozen=True, eq=False, repr=False)
class RoleStudy:
    """What wiring says about attributes. Rows are (country, year) in trade, and otherwise nodes.

    Attributes:
        analysis: The CCA of orbit counts, its `x`, with the attributes, its `y`.
        variates: Each canonical correlation, with its held-out value and p.
        target: The attribute with which the first variate rises.
        orbit_loadings: Orbits by the first two variates.
        attribute_loadings: Attributes by the first two variates.
        single_orbits: The correlation of each orbit alone with each attribute.
        all_orbits: That of all orbits together with each attribute, in sample.
        prediction: By (years_ahead, attribute), the held-out r of directed orbits and of each
            baseline; the `best_baseline`; the `lead` in r over it; its `q`; and `beats_it`, which
            needs q < 0.05 and a lead of over 0.05. Where no lead is tested, q is NaN.
        prediction_in_logs: The same by attribute, on logarithms; None if the study is.
        scores: Brokerage and peripheral scores and the plain `broker_count`, also of rows that
            were not fitted.
        correlations: By year, the "observed" orbit correlations and a "random" graph's. One
            graph has the year None.
        positions: By (year, network), the mean correlation between core, brokers and periphery.
        random_folds: Whether predictions were held out in the paper's random folds.
        logged: The attributes that were replaced by their logarithms.
        notes: What was left out or chosen.
        simulated: Whether the data are those of `simulated_world`.
        network: The graph, or the last year's trade with all its flows.
        share: The share of trade that each backbone holds.
        cautions: What needs care in reading the result.
    """

    analysis: CanonicalAnalysis
    variates: pd.DataFrame
    target: Hashable
    orbit_loadings: pd.DataFrame
    attribute_loadings: pd.DataFrame
    single_orbits: pd.DataFrame
    all_orbits: pd.Series
    prediction: pd.DataFrame
    prediction_in_logs: pd.DataFrame | None
    scores: pd.DataFrame
    correlations: Mapping[Any, Mapping[str, pd.DataFrame]]
    positions: pd.DataFrame
    random_folds: bool
    logged: list[Hashable]
    notes: list[str]
    simulated: bool
    network: Network
    share: float | None
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        held_out = "in random folds" if self.random_folds else f"with each {self.unit} held out"
        prediction = self.prediction.loc[0].drop(columns="best_baseline")
        return (
            f"Roles. {self.extent}.\n\n{self.variates.head(5).round(3)}\n\n"
            f"Prediction: r {held_out}\n{prediction.round(3).to_string(max_rows=12)}"
        )

    @property
    def trade(self) -> bool:
        """Whether the rows are countries in years."""
        return None not in self.correlations

    @property
    def unit(self) -> str:
        """What is held out and shuffled: "country" or "node"."""
        return "country" if self.trade else "node"

    @property
    def extent(self) -> str:
        """What was fitted, in words."""
        rows, columns = self.analysis.y.shape
        row, column = ("country-year", "indicator") if self.trade else ("node", "attribute")
        size = f"{count(rows, row)}, {count(columns, column)}"
        if self.analysis.log_x:
            size += ", on logarithms"
        return f"Simulated data: {size}" if self.simulated else size

    @property
    def firm_variates(self) -> int:
        """How many variates, from the first on, have p < 0.05 and hold out at 0.3 or more."""
        firm = (self.variates["p"] < LEVEL) & (self.variates["held_out"] >= _LEAST_HELD_OUT)
        return int(firm.cummin().sum())

    @property
    def follows_brokers(self) -> bool:
        """Whether the broker orbits follow the target, and the first variate, most of all."""
        both = self.orbit_loadings[0], self.single_orbits[self.target]
        tops = (each.nlargest(len(catalogue.BROKER)).index for each in both)
        return all(top.isin(catalogue.BROKER).mean() > 0.5 for top in tops)

    @property
    def gain_over_undirected(self) -> float:
        """By what share directed orbits top undirected ones in mean r; NaN unless both are > 0."""
        directed, undirected = self.prediction.loc[0][[DIRECTED, UNDIRECTED]].mean()
        return directed / undirected - 1 if directed > 0 and undirected > 0 else math.nan

    @property
    def leads(self) -> pd.DataFrame:
        """By attribute, whether directed orbits beat the baselines, on each scale tried."""
        scales = [self.prediction.loc[0], self.prediction_in_logs]
        return pd.concat([each["beats_it"] for each in scales if each is not None], axis=1)

    @property
    def leading_brokers(self) -> pd.DataFrame:
        """By year, who leads in `broker_measure` and in the plain count. One graph has one row."""
        scores = self.scores[list(dict.fromkeys([self.broker_measure, "broker_count"]))]
        years = scores.groupby("year") if self.trade else [(None, scores)]
        leaders = {
            year: (rows.droplevel("year") if self.trade else rows).idxmax()
            for year, rows in years
            if rows["broker_count"].any()
        }
        return pd.DataFrame.from_dict(leaders, orient="index")

    @cached_property
    def brokers(self) -> pd.DataFrame | None:
        """`compare_brokers` of `network`. None without brokers, or above 50,000 links."""
        if self.network.n_links > _MOST_LINKS_SAMPLED:
            return None
        try:
            return compare_brokers(self.network, self.share)
        except (ConvergenceError, UnsupportedError):
            return None

    @property
    def brokerage_agreement(self) -> float:
        """The correlation of the brokerage score with the plain count at broker orbits.

        The score's weights are fitted to columns that nearly repeat one another, so it can be
        low or negative.
        """
        counts = self.analysis.x[list(catalogue.BROKER)].sum(axis=1)
        scores = self.scores["brokerage"].reindex(counts.index)
        return float(paired_correlations(counts.to_numpy(), scores.to_numpy()))

    @property
    def broker_measure(self) -> str:
        """The column of `scores` to rank brokers by: brokerage, if it agrees with broker_count."""
        return "brokerage" if self.brokerage_agreement >= _LEAST_AGREEMENT else "broker_count"

    @property
    def position_matrices(self) -> pd.DataFrame:
        """The correlations among the 32 core, broker and peripheral orbits, by year and network."""
        years = {
            year: pd.concat(
                {name: each.loc[ORBITS, ORBITS] for name, each in both.items()},
                names=["network"],
            )
            for year, both in self.correlations.items()
        }
        return pd.concat(years, names=["year"]) if self.trade else years[None]

    def countries(self, names: Iterable[Hashable] | None = None) -> list[Hashable]:
        """Countries by any code or name, as `scores` has them; by default the greatest brokers."""
        peaks = self.scores[self.broker_measure].groupby(level=0).max()
        if names is None:
            return peaks.nlargest(_LEADERS).index.tolist()
        names = [names] if isinstance(names, str) else list(names)
        spelled = io.match_countries(names, peaks.index)
        for name in names:
            if name not in spelled:
                raise UnknownNameError.among(peaks.index, name, "country in a backbone")
        return list(dict.fromkeys(spelled.values()))


@with_cautions
def compare_brokers(
    G: GraphLike,
    share: float | None = None,
    samples: int = 99,
    seed: Seed = 0,
    *,
    weight: str | None = "weight",
) -> pd.DataFrame:
    """Compare each node's share of the broker positions with the share that its size gives it.

    A broker joins a triangle to a fourth node that has no other link to the triangle. Large nodes
    are brokers by chance, so the samples keep each node's size.

    Args:
        G: The graph.
        share: Count in the backbone of the heaviest links, which hold this share of the weight.
            The samples then come from the default model of weights, and are cut in the same way.
            Without it, all links count, and the samples keep the degrees.
        samples: The number of random graphs.
        seed: An int or a numpy Generator.
        weight: The edge attribute that holds weights.

    Returns:
        By node, the largest brokers first: the `observed` share, the samples' `mean`, their
        `ratio`, and `p`. The test statistic is √observed − mean(√share). It is ranked among each
        sample's largest over all nodes, so `p` is one-sided and holds for all nodes at once.
        A node `stands_out` if p ≤ 0.05 and its odds are over 1.1 times those of the mean.

    See Also:
        `trade_roles`, which relates brokers to indicators.

    Examples:
        >>> import networkx as nx
        >>> compare_brokers(nx.karate_club_graph())["observed"].head(2).round(2).to_dict()
        {0: 0.38, 33: 0.27}

    References:
        Westfall and Young, Resampling-Based Multiple Testing (1993).
    """
    check_count(samples, "samples", least=1)
    network = Network.from_graph(G, weight if share else None)
    share = share if network.weighted else None
    observed = _broker_shares(backbone(network, share))
    if not observed.any():
        raise UnsupportedError("No triangle has a tail, so no node is a broker.")
    ensemble = find_model(None, network, "weights" if share else "degrees").fit(network)
    null = NullSamples.of(ensemble, samples, seed, share=share)
    drawn = np.array(null.map(_broker_shares))

    roots = np.sqrt([observed, *drawn])  # the root evens out the variances of large and small nodes
    excess = roots - roots.mean(axis=0)
    p = np.mean(excess.max(axis=1, keepdims=True) >= excess[0] - 1e-12, axis=0)
    if null.caveat:
        caution(f"Brokers get no p. {null.caveat}")
        p[:] = np.nan
    mean = drawn.mean(axis=0)
    columns = {"observed": observed, "mean": mean, "ratio": ratio(observed, mean), "p": p}
    table = pd.DataFrame(columns, network.index.rename("node"))
    table["stands_out"] = (p <= LEVEL) & is_substantial(observed, mean, "share")
    return table.sort_values("observed", ascending=False, kind="stable")


def _broker_shares(network: Network) -> Array:
    counts = position_counts(graphlet_degrees(network), bool(network.directed))["broker"]
    return counts.to_numpy(float) / max(counts.sum(), 1)


def position_scores(
    counts: pd.DataFrame,
    standardised: pd.DataFrame,
    weights: pd.Series,
    loadings: pd.Series,
    trade: bool,
) -> pd.DataFrame:
    """Brokerage and peripheral scores, from orbit counts and the first variate.

    The periphery takes absolute loadings, because its weights change sign from sample to sample.
    """
    sending, receiving = ("export", "import") if trade else ("out", "in")
    kinds = {
        "brokerage": (weights, catalogue.EXPORT_BROKER, catalogue.IMPORT_BROKER),
        "peripheral": (loadings.abs(), catalogue.EXPORT_PERIPHERY, catalogue.IMPORT_PERIPHERY),
    }
    scores: dict[str, pd.Series] = {}
    for name, (factors, *sides) in kinds.items():
        sent, received = ((standardised * factors)[list(side)].sum(axis=1) for side in sides)
        scores |= {
            name: sent + received,
            f"{sending}_{name}": sent,
            f"{receiving}_{name}": received,
        }
    return pd.DataFrame(scores | {"broker_count": position_counts(counts)["broker"]})


def between_positions(correlations: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each named matrix of orbit correlations, the mean between each two kinds of position."""
    rows = {
        name: {pair: matrix.loc[a, b].mean(axis=None) for pair, (a, b) in _PAIRS.items()}
        for name, matrix in correlations.items()
    }
    return pd.DataFrame(rows).T.rename_axis("network")
