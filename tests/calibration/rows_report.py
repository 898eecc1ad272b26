"""How often a report states a finding in words, on data that hold none."""

from dataclasses import replace
from functools import cache, partial

import networkx as nx
import numpy as np
import pandas as pd
import real
from harness import LEVEL, Row
from rows_significance import with_real_degrees
from rows_typed import as_network, with_cells

from nxtrade.errors import collect_cautions
from nxtrade.report import overview
from nxtrade.report.data import load
from nxtrade.report.sections import SECTIONS
from nxtrade.trade.loading import Loader
from nxtrade.trade.model_inputs import ModelInputs


def results_of(source, rng, only=None, samples=119, **extras):
    """The report's results for the sections named, or for all that make a claim from a test."""
    with collect_cautions():
        data = load(source, Loader.of(), ModelInputs(**extras))
        data = replace(data, seed=int(rng.integers(2**32)), samples=samples)
        rows = [row for row in SECTIONS if (row.name in only if only else row.tested)]
        return overview.analyse(data, [row for row in rows if row.applies(data)])[0]


def claims(source, rng, only=None, samples=119, **extras):
    """The sections that only describe are not run. They can withdraw a claim, and add none."""
    return bool(overview.confirmed(results_of(source, rng, only, samples, **extras)))


def in_groups(n_rows, n_columns):
    return np.arange(n_rows)[:, None] % 3 == np.arange(n_columns) % 3


def as_flows(values):
    names = np.array([f"C{number:02}" for number in range(len(values))])
    ends = np.nonzero(values * (1 - np.eye(len(values))))
    exporters, importers = names[np.array(ends)]
    return pd.DataFrame({"exporter": exporters, "importer": importers, "value": 1.0 * values[ends]})


def as_two_mode(table):
    B = nx.Graph((row, len(table) + column) for row, column in np.argwhere(table).tolist())
    nx.set_node_attributes(B, {node: int(node >= len(table)) for node in B}, "bipartite")
    return B


def random_places(rng, flows):
    countries = sorted({*flows["exporter"], *flows["importer"]})
    return pd.DataFrame(rng.uniform(-50, 50, (len(countries), 2)), countries, ["lat", "lon"])


@cache
def real_sizes():
    """The exports and imports of 2002, for the countries that have both."""
    flows = real.flows(2002)
    sums = {end: flows.groupby(end)["value"].sum() for end in ("exporter", "importer")}
    return pd.DataFrame(sums).dropna().to_numpy()


def by_size(rng, n):
    """The logarithms of the flows that sizes alone predict, among n real countries."""
    exports, imports = np.log(rng.choice(real_sizes(), n, replace=False)).T
    return exports[:, None] + imports


def above_threshold(logs):
    return as_flows(np.exp(logs - np.median(logs)) * (logs > np.quantile(logs, 0.35)))


def threshold_alone(rng, planted):
    noise = rng.normal(0, 2, (80, 80))
    if planted:
        noise = 0.98 * noise + 0.2 * noise.T  # a correlation of 0.4
    flows = above_threshold(by_size(rng, 80) + noise)
    return claims(flows, rng, samples=199, covariates=random_places(rng, flows))


def two_mode_threshold(rng, planted):
    exports = real.table("trade/exports_sitc4_1998_2000.csv.gz")
    country, product, value = (exports.iloc[:, at] for at in range(-3, 0))
    rows, columns = (
        np.log(rng.choice(value.groupby(side).sum(), n, replace=False))
        for side, n in ((country, 40), (product, 200))
    )
    logs = rows[:, None] + columns + rng.normal(0, 2, (40, 200))
    logs += planted * np.log(10) * in_groups(40, 200)
    return claims(as_two_mode(logs > np.quantile(logs, 0.7)), rng)


def some_neurons(rng, planted):
    G = real.network("celegans").to_undirected()
    G = nx.Graph(sorted(G.subgraph(rng.choice(sorted(G), 90, replace=False)).edges))
    if not planted:
        nx.double_edge_swap(G, 10 * G.size(), 10**6, seed=int(rng.integers(2**32)))
    return G


def rewired_neurons(rng, planted):
    return claims(some_neurons(rng, planted), rng, samples=199)


def made_up_covariate(treaty, rng, planted):
    flows = real.flows(1970)[["exporter", "importer", "value"]]
    covariates = places = random_places(rng, flows)
    one, other = (places.loc[flows[end]].to_numpy() for end in ("exporter", "importer"))
    if treaty:
        members = rng.choice(places.index, 6, replace=False)
        index = pd.MultiIndex.from_product([places.index] * 2, names=["exporter", "importer"])
        inside = index.isin(members, 0) & index.isin(members, 1)
        covariates = pd.DataFrame({"treaty": 1.0 * inside}, index).reset_index()
    elif planted:
        far = np.hypot(*(one - other).T) > 50
        flows = flows[~far | (rng.random(len(flows)) > 0.1)]
    return claims(flows, rng, ["covariates"], covariates=covariates)


def steady_years(n, absent_share, rng, planted):
    logs, years = by_size(rng, n), {}
    for year in range(12):
        if planted and year == 6:
            logs = logs + rng.normal(0, 0.6 * planted, logs.shape)
        flows = above_threshold(logs + rng.normal(0, 0.3, logs.shape))
        absent = [f"C{number:02}" for number in np.flatnonzero(rng.random(n) < absent_share)]
        years[year] = flows[~flows["exporter"].isin(absent) & ~flows["importer"].isin(absent)]
    flows = stacked(years, "year")
    return results_of(flows, rng, ["changes"])["changes"].yearly.years["stands_out"].any()


def stacked(tables, name):
    return pd.concat(tables, names=[name]).reset_index(name).reset_index(drop=True)


def blocs(rng, planted):
    noise = rng.normal(0, 2, (50, 50))
    logs = by_size(rng, 50) + 0.98 * noise + 0.2 * noise.T + planted * np.log(5) * in_groups(50, 50)
    return results_of(above_threshold(logs), rng, ["communities"], None)["communities"].departs


def rewired_communities(rng, planted):
    G = some_neurons(rng, planted)
    return results_of(G, rng, ["communities"], None)["communities"].test.p <= LEVEL / 2


def made_up_types(rng, planted):
    G = as_network("celegans") if planted else with_real_degrees("celegans", rng)
    return claims(with_cells(G, 2, rng, 0), rng, ["typed_motifs"], 400)


def steady_blocs(rng, planted):
    sizes, bloc, years = by_size(rng, 45), np.arange(45) % 3, {}
    for year in 0, 1:
        logs = sizes + rng.normal(0, 2, (45, 45)) + np.log(10) * (bloc[:, None] == bloc)
        years[year] = above_threshold(logs)
        bloc[:3] = (bloc[:3] + planted) % 3
    return changes_bloc(years, rng)


def one_year_twice(rng, planted):
    flows = real.flows(1970)[["exporter", "importer", "value"]]
    noisy = (flows["value"] * rng.lognormal(0, 0.7, len(flows)) for _ in range(2))
    return changes_bloc(dict(enumerate(flows.assign(value=each) for each in noisy)), rng)


def changes_bloc(years, rng):
    movers = results_of(stacked(years, "year"), rng, ["communities"], None)["communities"].movers
    return [] if movers is None else movers["firm"].any()


def products_of_one_size(rng, planted):
    sizes, routes = by_size(rng, 40), planted * rng.normal(0, 1.5, (40, 40))
    layers = {code: above_threshold(sizes + routes + rng.normal(0, 2, (40, 40))) for code in "xyz"}
    return claims(stacked(layers, "product"), rng, ["products"], None)


def link_verdict(G, rng):
    verdict = results_of(G, rng, ["links"])["links"].verdict
    return [] if np.isnan(verdict.p) else verdict.departs


def made_up_weights(rng, planted):
    G = real.trade(1970).copy()
    size = dict(G.degree(weight="weight"))
    noise = rng.lognormal(0, 1, G.size())
    noise[rng.integers(G.size())] *= 1000 if planted else 1
    for (u, v, link), factor in zip(G.edges(data=True), noise, strict=True):
        link["weight"] = np.ceil(size[u] * size[v] * factor / 1e12)  # in whole units, as reported
    return link_verdict(G, rng)


def tied_weights(rng, planted):
    G = real.network("celegans").copy()
    for *_, link in G.edges(data=True):
        link["weight"] = 1 + rng.poisson(0.02)
    return link_verdict(G, rng)


ANY = "A report's first screen claims any departure"
COVARIATE = "A report's first screen claims an effect of a covariate"
YEAR, LINK = "A report names a year of change", "A report says that some link departs"
COMMUNITIES = "A report names communities"
MOVE = "A report says that a country changed bloc"
SHOCK = "a lasting shock to each flow, twice the yearly noise"
Placebo = partial(Row, placebo=True)
ROWS = [
    Placebo(
        ANY,
        "80 real countries' sizes, lognormal noise, a reporting threshold and random places",
        "the noise of a flow and its reverse correlate by 0.4",
        threshold_alone,
        100,
    ),
    Placebo(
        ANY,
        "the sizes of 40 real countries and 200 products, noise and a threshold",
        "three groups of countries export ten times as much of their own products",
        two_mode_threshold,
        100,
    ),
    Placebo(
        ANY,
        "90 neurons of C. elegans, rewired by networkx",
        "the real wiring",
        rewired_neurons,
        100,
    ),
    Placebo(
        COVARIATE,
        "trade of 1970, with random places",
        "a tenth of the distant links removed",
        partial(made_up_covariate, False),
        100,
    ),
    Placebo(
        COVARIATE,
        "trade of 1970, with a treaty among six random countries",
        None,
        partial(made_up_covariate, True),
        100,
    ),
    Placebo(
        YEAR, "80 real countries' sizes, 12 steady years", SHOCK, partial(steady_years, 80, 0), 100
    ),
    Placebo(
        YEAR,
        "24 real countries' sizes, 12 steady years, with 5% absent each year",
        SHOCK,
        partial(steady_years, 24, 0.05),
        100,
        no_power=True,
    ),
    Placebo(
        COMMUNITIES,
        "50 real countries' sizes, noise that a flow shares with its reverse, and a threshold",
        "three blocs trade five times as much within",
        blocs,
        100,
    ),
    Placebo(
        f"{COMMUNITIES}, even faint ones",
        "90 neurons of C. elegans, rewired by networkx",
        "the real wiring",
        rewired_communities,
        100,
    ),
    Placebo(
        "A report's first screen names a motif by type",
        "the degrees of C. elegans, with independent arcs and 2 random types",
        "the real arcs",
        made_up_types,
        100,
    ),
    Placebo(MOVE, "trade of 1970 twice, with new noise in each flow", None, one_year_twice, 100),
    Placebo(
        MOVE,
        "45 real countries' sizes, three steady blocs, and new noise in the second year",
        "three countries change bloc",
        steady_blocs,
        100,
    ),
    Placebo(
        "A report's first screen claims that products share routes",
        "three products with the sizes of 40 real countries, their own noise and a threshold",
        "a third of the noise is common to the products",
        products_of_one_size,
        100,
    ),
    Placebo(
        LINK,
        "the links of 1970, with weights from sizes and noise, rounded up",
        "one flow is recorded in the wrong unit, 1,000 times too large",
        made_up_weights,
        120,
    ),
    Placebo(
        LINK, "C. elegans, with weights that mostly tie", None, tied_weights, 10, withheld=True
    ),
]
