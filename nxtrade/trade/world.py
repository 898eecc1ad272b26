"""A simulated world to try things on: invented countries that trade by a gravity equation."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.network import Array

_STEMS = "Ald Bren Cald Dorv Esk Fenn Garv Hald Isk Jor Kelv Lorn Mirv Norr Orl Pell Quen Rusk"
_ENDINGS = "avia", "enia", "ora", "und", "istan"
_PRODUCTS = {"food": 0.15, "fuels": 0.15, "machinery": 0.55, "textiles": 0.15}
_YEARS = np.arange(2001, 2021)
_N = 60
_RISING = 14  # countries are numbered by falling GDP in the first year
_LATE_REPORTERS = range(15, _N, 3)
_FUEL_SHOCK, _NEW_REPORTERS = 2008, 2014
_SMALLEST_FLOW = 4e6
_NOTE = "These data are simulated: the countries and all their figures are invented."


class World(NamedTuple):
    """Tables as `read_flows` and `read_indicators` give them."""

    flows: pd.DataFrame
    indicators: pd.DataFrame


def simulated_world(seed: Seed = 0) -> World:
    """Sixty invented countries that trade four products from 2001 to 2020, in dollars.

    A flow grows with both GDPs and falls with distance. Three events are built in: one country
    grows far faster than the rest, the price of fuels triples in 2008, and fifteen of the smaller
    countries begin to report in 2014. Until then, only their partners' reports show them.

    The indicators are gdp, population, gdp_per_capita, employment, capital, exports and imports,
    and each country's latitude and longitude.

    Returns:
        The tables `flows` and `indicators`, as `read_flows` and `read_indicators` give them.

    See Also:
        `trade_network`, `generate`.

    Examples:
        >>> flows, indicators = simulated_world()
        >>> flows["exporter"].nunique(), indicators.index.names
        (60, FrozenList(['country', 'year']))
    """
    rng = as_rng(seed)
    names = rng.choice(["".join(parts) for parts in product(_STEMS.split(), _ENDINGS)], _N, False)
    continents = np.array([[48, 12], [38, -95], [28, 112], [-18, -58], [-2, 24]])
    places = continents[np.arange(_N) % len(continents)] + rng.uniform(-16, 16, (_N, 2))
    gdp = _gdp(rng)
    trade = _trade(gdp, places, rng)
    world = World(_reports(trade, names, rng), _indicators(gdp, trade, places, names, rng))
    for table in world:
        table.attrs.update(simulated=True, notes=[_NOTE])
    return world


def _gdp(rng: np.random.Generator) -> Array:
    """Years by countries."""
    first = 8e12 * np.arange(1, _N + 1) ** -0.9 * np.exp(-0.06 * np.arange(_N))
    trend = rng.normal(0.025, 0.012, _N)
    trend[0], trend[_RISING] = 0.015, 0.215
    return first * np.exp(np.cumsum(trend + rng.normal(0, 0.015, (len(_YEARS), _N)), axis=0))


def _trade(gdp: Array, places: Array, rng: np.random.Generator) -> Array:
    """The true flows: years by exporters by importers by products."""
    lat, lon = np.radians(places).T
    points = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    kilometres = 6371 * np.arccos(np.clip(points.T @ points, -1, 1)) + 300
    ties = rng.normal(0, 0.6, (_N, _N))  # the same both ways, which makes trade reciprocal
    affinity = np.exp(ties + ties.T) / kilometres**1.2 * (1 - np.eye(_N))
    strengths = rng.lognormal(0, 0.9, (_N, 1, len(_PRODUCTS))) * list(_PRODUCTS.values())
    habits = rng.lognormal(0, 0.8, (_N, _N, len(_PRODUCTS)))
    trade = (gdp[:, :, None] * gdp[:, None, :] * affinity)[..., None] * strengths * habits
    trade *= rng.lognormal(0, 0.1, trade.shape)
    trade *= (0.2 * gdp.sum(axis=1) / trade.sum(axis=(1, 2, 3)))[:, None, None, None]
    trade[_YEARS >= _FUEL_SHOCK, ..., list(_PRODUCTS).index("fuels")] *= 3
    return np.where(trade < _SMALLEST_FLOW, 0, trade)


def _reports(trade: Array, names: Array, rng: np.random.Generator) -> pd.DataFrame:
    """The flows as each side reports them. Importers include freight, and both miss some."""
    year, exporter, importer, good = cells = np.nonzero(trade)
    reports = {}
    for side, country, freight in ("importer", importer, 1.06), ("exporter", exporter, 1.0):
        reporting = ~np.isin(country, _LATE_REPORTERS) | (_YEARS[year] >= _NEW_REPORTERS)
        noticed = trade[cells] > _SMALLEST_FLOW * rng.lognormal(0, 0.4, len(year))
        figure = np.round(trade[cells] * freight * rng.lognormal(0, 0.04, len(year)))
        reports[f"{side}_reported"] = np.where(reporting & noticed, figure, np.nan)
    flows = pd.DataFrame(
        {
            "year": _YEARS[year],
            "exporter": names[exporter],
            "importer": names[importer],
            "product": np.array(list(_PRODUCTS))[good],
            **reports,
        }
    )
    flows.insert(4, "value", flows["importer_reported"].fillna(flows["exporter_reported"]))
    order = ["year", "exporter", "importer", "product"]
    return flows.dropna(subset="value").sort_values(order, ignore_index=True)


def _indicators(
    gdp: Array, trade: Array, places: Array, names: Array, rng: np.random.Generator
) -> pd.DataFrame:
    income = 12_000 * (gdp[0] / np.median(gdp[0])) ** 0.25 * rng.lognormal(0, 0.6, _N)
    income[_RISING] = 1_200
    population = gdp[0] / income * np.exp(np.outer(_YEARS - _YEARS[0], rng.normal(0.01, 0.006, _N)))
    columns = {
        "gdp": gdp,
        "population": population,
        "gdp_per_capita": gdp / population,
        "employment": population * rng.uniform(0.35, 0.55, _N) * rng.lognormal(0, 0.01, gdp.shape),
        "capital": gdp * rng.uniform(2.5, 4.5, _N) * rng.lognormal(0, 0.03, gdp.shape),
        "exports": trade.sum(axis=(2, 3)),
        "imports": trade.sum(axis=(1, 3)),
        "latitude": np.broadcast_to(places[:, 0], gdp.shape),
        "longitude": np.broadcast_to(places[:, 1], gdp.shape),
    }
    index = pd.MultiIndex.from_product([names.tolist(), _YEARS], names=["country", "year"])
    return pd.DataFrame(
        {name: each.T.ravel() for name, each in columns.items()}, index
    ).sort_index()
