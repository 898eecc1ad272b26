"""The steps that the study of trade and the study of one graph share."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from nxtrade import registry
from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import some
from nxtrade.canonical import cca
from nxtrade.canonical.algebra import cross_correlations, paired_correlations
from nxtrade.canonical.rows import logarithms
from nxtrade.errors import InputError
from nxtrade.kit import Network, Rng
from nxtrade.parallel.batch import run_batch
from nxtrade.studies.roles import wiring
from nxtrade.studies.roles.attributes import in_logarithms
from nxtrade.studies.roles.positions import between_positions, position_scores
from nxtrade.studies.roles.prediction import FEWEST_NODES, predict_ahead
from nxtrade.studies.roles.result import RoleStudy

_ROWS_PER_ORBIT, _RIDGE = 5, 0.1
_FEWEST_DIFFERENT = 5


@dataclass(frozen=True)
class Method:
    """The user's choices, and the attributes as numbers."""

    table: pd.DataFrame
    years_ahead: int
    random_folds: bool
    log: bool
    ridge: float | None
    target: Hashable
    rng: Rng

    def __post_init__(self) -> None:
        if self.table.index.has_duplicates:
            label = self.table.index[self.table.index.duplicated()].tolist()[0]
            raise InputError(f"The attributes have two rows for {label!r}. Keep one.")
        if self.target is not None:
            check_choice(self.target, "attribute in use", self.table.columns)

    def complete(self, rows: pd.Index) -> pd.Index:
        """The rows that have every attribute."""
        found = self.table.reindex(rows)
        complete = rows[found.notna().all(axis=1)]
        if (n := len(complete.unique(0))) < FEWEST_NODES:
            cure = (
                f"The scarcest is {found.count().idxmin()!r}: choose others, or give more nodes."
                if found.notna().any(axis=None)
                else f"Label both alike: the network has {some(rows.unique(0), 3)}, and the "
                f"attributes have {some(self.table.index.unique(0), 3)}."
            )
            raise InputError(
                f"The study needs {FEWEST_NODES} nodes with every attribute, and finds {n}. {cure}"
            )
        return complete

    def describe(self, networks: Mapping[Any, Network]) -> dict[Any, wiring.Wiring]:
        for year, network in networks.items():
            wiring.check(network, "The graph" if year is None else f"The network of {year}")
        work = partial(wiring.describe, registry.generators[registry.defaults.RANDOM_GRAPHS])
        return run_batch(work, networks, "Counting", seed=self.rng)

    def relate(
        self,
        wirings: Mapping[Any, wiring.Wiring],
        fitted: pd.Index,
        notes: list[str],
        network: Network,
        share: float | None = None,
        simulated: bool = False,
    ) -> RoleStudy:
        predictors, trade = wiring.stacked(wirings), None not in wirings
        counts = predictors[wiring.DIRECTED]
        table, notes = self._varying(fitted, notes)
        ridge, notes = self._ridge(fitted, counts.shape[1], notes)
        x = {name: each.reindex(fitted) for name, each in predictors.items()}
        if (x[wiring.DIRECTED].nunique() == 1).all():
            raise InputError("All nodes are wired alike, so wiring cannot tell them apart.")

        positive = [name for name, values in table.reindex(fitted).items() if (values > 0).all()]
        log_x = {name: logarithms(each, name, plus_one=True) for name, each in x.items()}
        log_y = in_logarithms(table, positive)
        if self.log and (unlogged := [name for name in table if name not in positive]):
            notes = [*notes, f"Not always positive, so not in logarithms: {some(unlogged)}."]
        y = log_y if self.log else table
        analysis = cca(
            x[wiring.DIRECTED],
            y.reindex(fitted),
            ridge=ridge,
            log_x=self.log,
            graph=None if trade else network,
            seed=self.rng,
        )
        patterns = analysis.patterns
        notes = [*notes, *analysis.cautions]
        if trade and self.random_folds:
            patterns = None
            notes = [*notes, "Random folds keep a country in its own fit, so no lead is tested."]
        predict = partial(
            predict_ahead,
            random_folds=self.random_folds,
            ridge=ridge,
            seed=self.rng,
            patterns=patterns,
        )

        orbits, attributes = analysis.x_loadings.iloc[:, :2], analysis.y_loadings.iloc[:, :2]
        target = _featured(attributes[0]) if self.target is None else self.target
        sign = -1 if attributes.at[target, 0] < 0 else 1
        orbits[0], attributes[0] = sign * orbits[0], sign * attributes[0]
        scores = position_scores(
            counts, analysis.standardise(counts), sign * analysis.x_weights[0], orbits[0], trade
        )
        observed, explained = analysis.y.to_numpy(), analysis.predict(x[wiring.DIRECTED]).to_numpy()
        single = cross_correlations(analysis.x.to_numpy(), observed)
        correlations = {year: each.correlations for year, each in wirings.items()}
        positions = {year: between_positions(each) for year, each in correlations.items()}
        return RoleStudy(
            analysis=analysis,
            variates=analysis.summary(),
            target=target,
            orbit_loadings=orbits,
            attribute_loadings=attributes.rename_axis("attribute"),
            single_orbits=pd.DataFrame(single, counts.columns, y.columns),
            all_orbits=pd.Series(paired_correlations(explained, observed), y.columns),
            prediction=predict(log_x if self.log else x, y, self.years_ahead),
            prediction_in_logs=None if self.log else predict(log_x, log_y, 0).loc[0],
            scores=scores,
            correlations=correlations,
            positions=pd.concat(positions, names=["year"]) if trade else positions[None],
            random_folds=self.random_folds,
            logged=positive if self.log else [],
            notes=notes,
            simulated=simulated,
            network=network,
            share=share,
        )

    def _varying(self, fitted: pd.Index, notes: list[str]) -> tuple[pd.DataFrame, list[str]]:
        """Orbits can pick out almost any single node, so they would fit a rare category."""
        rows = self.table.reindex(fitted)
        varies = rows.apply(lambda each: len(each) - each.value_counts().max() >= _FEWEST_DIFFERENT)
        flat = self.table.columns[~varies]
        cause = f"the same value in all but under {_FEWEST_DIFFERENT} rows"
        if not varies.any() or self.target in flat:
            raise InputError(f"Choose another attribute than {some(flat)}, with {cause}.")
        if not flat.empty:
            notes = [*notes, f"Left out {some(flat)}, with {cause}."]
        return self.table.loc[:, varies], notes

    def _ridge(self, fitted: pd.Index, orbits: int, notes: list[str]) -> tuple[float, list[str]]:
        if self.ridge is not None:
            return self.ridge, [*notes, f"The ridge is {self.ridge}."]
        # A country's years nearly repeat one another, so its rows count for little more than one.
        if len(fitted) >= _ROWS_PER_ORBIT * orbits and len(fitted.unique(0)) >= orbits:
            return 0, notes
        note = f"The sample is small for {orbits} orbits, so the fit has a ridge of {_RIDGE}."
        return _RIDGE, [*notes, note]


def _featured(loadings: pd.Series) -> Hashable:
    """GDP under any of its names, or else the attribute that the first variate follows most."""

    def claim(name: Hashable) -> tuple[bool, bool, float]:
        return str(name).lower() == "gdp", "gdp" in str(name).lower(), abs(loadings[name])

    return max(loadings.index, key=claim)
