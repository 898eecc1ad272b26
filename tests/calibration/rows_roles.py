"""Canonical correlations, and the lead of directed orbits over simpler measures."""

from functools import cache, partial

import numpy as np
import pandas as pd
import real
from harness import LEVEL, Row, departs
from rows_participation import CLOSED_LOOPS, with_closed_loops

import nxtrade as nt
from nxtrade.errors import collect_cautions
from nxtrade.studies.roles import compare_brokers
from nxtrade.studies.roles.prediction import predict_ahead

N, COMMUNITIES = 200, 10
COMMUNITY = np.arange(N) % COMMUNITIES
PANEL = pd.MultiIndex.from_product([range(60), range(4)], names=["country", "year"])


def network(rng):
    """Communities of unequal density, and nodes of unequal weight."""
    weight = rng.lognormal(-0.2, 0.6, N)
    inside = rng.uniform(0.1, 0.4, COMMUNITIES)[COMMUNITY]
    chance = np.where(COMMUNITY[:, None] == COMMUNITY, inside, 1 / N) * np.outer(weight, weight)
    return nt.Network.from_graph((rng.random((N, N)) < chance) & ~np.eye(N, dtype=bool))


def standard(values):
    return (values - values.mean()) / values.std()


def first_correlation(rng, planted):
    counts = nt.graphlet_degrees(network(rng), size=3)
    y = rng.lognormal(size=(N, 3))
    if planted:
        y[:, 0] *= 1 + counts[0]
    return nt.cca(counts, pd.DataFrame(y), permutations=99, seed=rng).p_values[0] <= LEVEL


def second_correlation(rng, planted):
    counts = nt.graphlet_degrees(network(rng))
    y = np.log(1 + counts[[0, 0, 0]] + counts[[1]].to_numpy()) + rng.normal(0, 0.5, (N, 3))
    if planted:
        y.iloc[:, 0] += np.log((1 + counts[0]) / (1 + counts[1]))
    found = nt.cca(counts, np.exp(y), ridge=0.1, permutations=99, seed=rng)
    return found.p_values[1] <= LEVEL


def lasting(rng, columns):
    """Each country keeps its own level for years."""
    levels = np.repeat(rng.normal(size=(60, columns)), 4, axis=0)
    return pd.DataFrame(levels + 0.3 * rng.normal(size=levels.shape), PANEL)


def in_a_panel(variate, rng, planted):
    x, y = lasting(rng, 8), lasting(rng, 3)
    for true in range(variate + planted):
        y[true] += x[true] * (3 if true < variate else 1)
    found = nt.cca(np.exp(x), np.exp(y), permutations=39, seed=rng)
    return found.p_values[variate] <= LEVEL


def shared(rng):
    return pd.Series(rng.normal(size=COMMUNITIES)[COMMUNITY] + rng.normal(0, 0.7, N))


def first_on_a_graph(G, counts, y, rng, **options):
    with collect_cautions():
        found = nt.cca(counts, y, permutations=99, graph=G, seed=rng, **options)
    return departs(found.p_values[0])


def on_a_graph(rng, _):
    G = network(rng)
    return first_on_a_graph(G, nt.graphlet_degrees(G), shared(rng), rng, ridge=0.1)


def lead_in_a_panel(rng, planted):
    y = lasting(rng, 1)
    orbits, degrees = y + lasting(rng, 1) * (0.5 if planted else 1), y + lasting(rng, 1)
    predictors = {"directed orbits": orbits, "degrees": degrees}
    return predict_ahead(predictors, y, 0, False, 0, rng)["beats_it"].item()


@cache
def real_graph(name):
    """The network, its orbit counts, and its matrix without direction."""
    G = nt.Network.from_graph(real.network(name), None).remembering()
    return G, nt.graphlet_degrees(G), G.to_undirected().to_matrix().astype(float)


def hubs_vary_more(name, rng, planted):
    G, counts, links = real_graph(name)
    degrees = links.sum(axis=1)
    y = standard(rng.normal(size=len(degrees)) * np.sqrt(degrees))
    if planted:
        y += standard(np.log1p(degrees)) / 2
    return first_on_a_graph(G, counts, pd.Series(y, counts.index), rng)


def from_neighbours(power, log, rng, _):
    """Noise is summed over each node's neighbours, and divided by a power of its degree."""
    verdicts = []
    for G, counts, links in map(real_graph, NAMES):
        y = links @ rng.normal(size=len(counts)) / np.maximum(links.sum(axis=1), 1) ** power
        verdicts += [*first_on_a_graph(G, counts, pd.Series(y, counts.index), rng, log_x=log)]
    return verdicts


def weakly_shared(links, rng):
    """Noise of which up to three tenths of the variance is summed over each node's neighbours."""
    share, (own, shared) = rng.uniform(0, 0.3), rng.normal(size=(2, links.shape[0]))
    return np.sqrt(1 - share) * own + np.sqrt(share) * standard(links @ shared)


def partly_from_neighbours(name, rng, planted):
    G, counts, links = real_graph(name)
    y = weakly_shared(links, rng) + planted * standard(np.log1p(links.sum(axis=1))) / 2
    return first_on_a_graph(G, counts, pd.Series(y, counts.index), rng)


def lead_on_a_graph(noise, rng, planted):
    G, counts, links = real_graph("celegans")
    logs = np.log1p(counts)
    y = standard(np.log1p(links.sum(axis=1))) + noise(links, rng)
    if planted:
        y += standard(logs[9] - logs[10])
    with collect_cautions():
        found = nt.graph_roles(G, pd.Series(y, counts.index), log=True, seed=rng).prediction
    return found["beats_it"][found["q"].notna()]


@cache
def real_panel():
    """Orbit counts in the backbones of ten years, and each country's exports and imports."""
    flows = real.flows(1996, 2005)
    counts = {
        year: nt.graphlet_degrees(nt.trade_network(flows, year, share=0.9))
        for year in range(1996, 2006)
    }
    counts = pd.concat(counts, names=["year", "country"]).swaplevel()
    sums = (flows.groupby([end, "year"])["value"].sum() for end in ("exporter", "importer"))
    return counts, *(each.reindex(counts.index).fillna(0) for each in sums)


def by_country(index, draw):
    codes, countries = pd.factorize(index.get_level_values("country"))
    return draw(size=len(countries))[codes]


def signed_balance(variate, rng, planted):
    counts, exports, imports = real_panel()
    signs = by_country(counts.index, partial(rng.choice, [-1, 1]))
    y = pd.DataFrame({"balance": (exports - imports) * (1 if planted else signs)})
    if variate:
        y["size"] = exports + imports
    elif planted:
        y["balance"] = y["balance"] * signs + exports / 2
    return departs(nt.cca(counts, y, ridge=0.1, permutations=39, seed=rng).p_values[variate])


def lead_in_real_panel(rng, planted):
    logs = np.log1p(real_panel()[0])
    y = standard(logs[0] + logs[1]) + by_country(logs.index, rng.normal)
    if planted:
        y += standard(logs[9] - logs[10])
    predictors = {"directed orbits": logs, "degrees": logs[[0, 1]]}
    return predict_ahead(predictors, y.to_frame(), 0, False, 0.1, rng)["beats_it"].item()


@cache
def real_sizes():
    """The links of 1965, and the flows that the sizes of their ends give them."""
    flows = real.flows(1965)
    exports, imports = (
        flows.groupby(end)["value"].transform("sum") for end in ("exporter", "importer")
    )
    return flows.assign(value=exports / flows["value"].sum() * imports)


def brokers_in_trade(rng, planted):
    flows = real_sizes()
    values = flows["value"] * rng.lognormal(0, 1.5, len(flows))
    if planted:
        italian = (flows["exporter"] == "ITA") | (flows["importer"] == "ITA")
        values[italian & (flows["value"] < flows["value"][italian].quantile(0.9))] *= 3**planted
    codes, countries = pd.factorize(pd.concat([flows["exporter"], flows["importer"]]))
    G = nt.Network.from_arcs(*np.split(codes, 2), list(countries), values.to_numpy())
    with collect_cautions():
        found = compare_brokers(G, 0.9, 19, rng)
    return found["stands_out"].any() if found["p"].notna().all() else []


@cache
def real_degrees():
    return nt.fit(real_graph("celegans")[0])


def brokers_in_a_graph(rng, planted):
    G = nt.Network.from_graph(real_degrees().sample(rng, exact=True))
    G = with_closed_loops(G, rng, planted) if planted else G
    return compare_brokers(G, None, 19, rng)["stands_out"].any()


NAMES = {"email": "email-Eu-core", "polblogs": "polblogs"}
WEAKLY_SHARED = "noise, of which neighbours share up to 30%"
ON_A_GRAPH = "First canonical correlation on a graph"
ROWS = [
    Row(
        "First canonical correlation",
        "orbit counts of 200 nodes, and log-normal attributes",
        "one attribute grows with the out-degree",
        first_correlation,
        runs=400,
        may_be_low=True,
    ),
    Row(
        "Second canonical correlation",
        "orbit counts, one true factor and multiplicative noise",
        "a second factor: out- over in-degree",
        second_correlation,
        runs=150,
        may_be_low=True,
    ),
    Row(
        "First canonical correlation in a panel",
        "60 countries that keep their log-normal levels for 4 years",
        "one factor",
        partial(in_a_panel, 0),
        runs=400,
        may_be_low=True,
    ),
    Row(
        "Second canonical correlation in a panel",
        "the same, with one true factor",
        "a second factor",
        partial(in_a_panel, 1),
        runs=200,
        may_be_low=True,
    ),
    Row(
        ON_A_GRAPH,
        "200 nodes, and an attribute shared within 10 communities",
        None,
        on_a_graph,
        runs=40,
        withheld=True,
    ),
    Row(
        "Directed orbits beat the baselines in a panel",
        "60 countries, and two equally good predictors",
        "one has half the noise",
        lead_in_a_panel,
        runs=700,
    ),
    Row(
        "First canonical correlation in a panel",
        "trade of 1996–2005; its balances, with a random sign for each country",
        "half of exports is added",
        partial(signed_balance, 0),
        runs=200,
        placebo=True,
    ),
    Row(
        "Second canonical correlation in a panel",
        "the same, beside each country's real total trade",
        "the real signs",
        partial(signed_balance, 1),
        runs=400,
        placebo=True,
    ),
    Row(
        "Directed orbits beat the baselines in a panel",
        "trade of 1996–2005; an indicator made of the degrees and noise",
        "it also grows with cycles over other triangles",
        lead_in_real_panel,
        runs=100,
        placebo=True,
    ),
    *(
        Row(
            ON_A_GRAPH,
            f"{title}; noise whose spread is √degree",
            "it correlates at 0.45 with ln(degree)",
            partial(hubs_vary_more, name),
            runs=100,
            placebo=True,
        )
        for name, title in NAMES.items()
    ),
    *(
        Row(
            verdict,
            f"email-Eu-core and polblogs; noise {how} over each node's neighbours",
            None,
            partial(from_neighbours, power, log),
            runs=15,
            placebo=True,
            withheld=True,
        )
        for verdict, how, power, log in [
            (ON_A_GRAPH, "averaged", 1, False),
            (ON_A_GRAPH, "summed", 0, False),
            ("The same on logarithms", "averaged", 1, True),
        ]
    ),
    *(
        Row(
            ON_A_GRAPH,
            f"{title}; {WEAKLY_SHARED}",
            "it correlates at 0.45 with ln(degree)",
            partial(partly_from_neighbours, name),
            runs=150,
            placebo=True,
        )
        for name, title in [("polblogs", "polblogs"), ("ecoli", "E. coli")]
    ),
    *(
        Row(
            "Directed orbits beat the baselines on a graph",
            f"C. elegans; the degree plus {words}",
            "it also grows with cycles over other triangles",
            partial(lead_on_a_graph, noise),
            runs=100,
            placebo=True,
        )
        for words, noise in [
            ("noise", lambda links, rng: rng.normal(size=links.shape[0])),
            (WEAKLY_SHARED, weakly_shared),
        ]
    ),
    Row(
        "Any broker stands out",
        "the links of 1965, with flows from the real sizes and log-normal noise",
        "the trade of Italy with all but its largest partners is tripled",
        brokers_in_trade,
        runs=100,
        no_power=True,
        placebo=True,
    ),
    Row(
        "Any broker stands out",
        "C. elegans, rewired with its degrees kept",
        CLOSED_LOOPS,
        brokers_in_a_graph,
        runs=500,
        no_power=True,
        placebo=True,
    ),
]
