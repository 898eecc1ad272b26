"""The data that a report is about, and the fitted models that its sections share."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import nxtrade as nt
from nxtrade import registry
from nxtrade._utils.significance import samples_needed
from nxtrade.errors import InputError, LimitError
from nxtrade.kit import Entry
from nxtrade.kit.pair_values import COORDINATES, find_columns
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.ranking import default_models
from nxtrade.nulls.sampling import backbone
from nxtrade.registry import defaults
from nxtrade.registry.lookup import Registry
from nxtrade.registry.options import has_needs, refuse_unused
from nxtrade.studies.null_study.one_network import SAMPLES_FOR_A_RANGE, SAMPLES_FOR_A_TEST
from nxtrade.trade.choices import TradeChoices
from nxtrade.trade.exports import export_values
from nxtrade.trade.focus import find_nodes
from nxtrade.trade.loading import Data, Loaded, Loader
from nxtrade.trade.model_inputs import ModelInputs
from nxtrade.trade.networks import TradeYear, trade_year
from nxtrade.trade.tables import REPORTS, of_year
from nxtrade.trade.yearly import notes_on, trade_years

BACKBONE_SHARE = 0.9
MOST_FOR_COVARIATES_UNASKED = 1000  # nodes, when places come with the graph

# Limits depend on the size, which counts nodes and links, and never on a clock. So a report is
# the same on every machine.
_SAMPLING_BUDGET = 20_000_000  # samples times size
_MOST_TO_SAMPLE = 1_000_000


@dataclass(frozen=True)
class ReportData:
    """One network and, if it is trade, the flows of all the chosen years.

    Attributes:
        network: The network; for trade, that of the last year.
        notes: What was read, folded and left out.
        reading: How the columns of the file were understood, unless a known layout proves it.
        flows: The flow table, or None for a graph or a table of exports.
        yearly: For flows, each year's network.
        values: If the network links countries to products, the value of each such export.
        classification: That of the products, if the data or the user state it.
        share: The share of trade in a backbone.
        typed: The network with the types that the user named, or None. `network` has none.
        options: Keywords for the models, such as covariates, and the options of plugins.
        focus: The nodes that the user asked about.
        samples: The user's number of samples for each test.
    """

    network: Network
    notes: Sequence[str] = ()
    year: Any = None
    name: str = ""
    reading: str | None = None
    simulated: bool = False
    flows: pd.DataFrame | None = None
    yearly: Mapping[Any, TradeYear] = field(default_factory=dict)
    values: pd.Series | None = None
    classification: str = ""
    share: float = BACKBONE_SHARE
    options: Mapping[str, Any] = field(default_factory=dict)
    focus: Sequence[Hashable] = ()
    seed: int = 0
    samples: int | None = None
    typed: Network | None = None

    @property
    def trade(self) -> bool:
        """Whether it is a network of flows between countries."""
        return self.flows is not None

    @property
    def exports(self) -> bool:
        """Whether the network links countries to products."""
        return self.values is not None

    @property
    def years(self) -> list[Any]:
        """All the chosen years."""
        return list(self.yearly) or [self.year]

    @property
    def choices(self) -> TradeChoices:
        """How the networks were made of the flows."""
        return self.yearly[self.year].choices

    @cached_property
    def last_flows(self) -> pd.DataFrame:
        """The flows behind `network`."""
        return of_year(self.flows, self.year)[0]

    @cached_property
    def end_flows(self) -> pd.DataFrame:
        """The flows of the first year and of the last."""
        assert self.flows is not None
        return self.flows[self.flows["year"].isin([self.years[0], self.year])]

    @cached_property
    def mirrors(self) -> list[TradeChoices]:
        """The choices with the importers' reports alone, and with the exporters' alone.

        There are none unless both sides report most of the value, as they do not in an extract.
        """
        if not self.trade:
            return []
        reports = self.last_flows.reindex(columns=list(REPORTS.values()))
        values = self.last_flows["value"]
        if values[(reports > 0).all(axis=1)].sum() <= values.sum() / 2:
            return []
        return [replace(self.choices, mirror=side) for side in REPORTS]

    @cached_property
    def mirrored(self) -> list[Network]:
        """The last year's network under each of the `mirrors`."""
        networks = (trade_year(self.last_flows, choices).network for choices in self.mirrors)
        weight = "weight" if self.network.weighted else None
        return [Network.from_graph(each, weight) for each in networks if each.n_links]

    @property
    def other_shares(self) -> list[float]:
        """For trade, a narrower and a wider backbone: 81% and 95% beside 90%."""
        return [self.share**2, self.share**0.5] if self.trade else []

    @property
    def size(self) -> int:
        """The number of nodes plus the number of links."""
        return self.network.n_nodes + self.network.n_links

    @property
    def too_small(self) -> bool:
        """Whether it has no room for a triangle, or no link."""
        return self.network.n_nodes < 3 or not self.network.n_links

    @property
    def testable(self) -> bool:
        """Whether any other network has these degrees, so that there is something to test."""
        return self.ensemble.log_likelihood < -1e-6

    @property
    def n_samples(self) -> int:
        """The number of random networks for a test."""
        if self.samples is not None:
            return self.samples
        if self.size > _MOST_TO_SAMPLE:
            raise LimitError(
                f"Sampling a network of {self.network.n_links:,} links would take long. "
                "To do it all the same, pass --samples N (samples= in Python)."
            )
        return max(SAMPLES_FOR_A_RANGE, min(SAMPLES_FOR_A_TEST, _SAMPLING_BUDGET // self.size))

    @property
    def enough_samples(self) -> bool:
        """Whether the samples are enough for a single test to reach significance."""
        return self.n_samples >= samples_needed(1)

    @cached_property
    def ensemble(self) -> Ensemble:
        """The model that keeps degrees."""
        return nt.fit(self.network, weight=None)

    @cached_property
    def weighted_ensemble(self) -> Ensemble:
        """The model in which weights follow the sizes of their two ends."""
        return nt.fit(self.network, defaults.method("weights", self.network))

    @cached_property
    def covariate_ensemble(self) -> Ensemble:
        """The model that keeps degrees, and lets covariates change the odds of a link."""
        covariates, unobserved = self.options["covariates"], self.options.get("unobserved")
        return nt.fit(self.network, covariates=covariates, unobserved=unobserved)

    @cached_property
    def backbone(self) -> Network:
        """Where roles are counted: the largest flows of trade, or the whole of a graph."""
        return self.backbone_of(self.network) if self.trade else self.network

    def backbone_of(self, network: Network, share: float | None = None) -> Network:
        """The largest flows, among the countries that they link."""
        cut = backbone(network, share or self.share)
        return cut.among(np.flatnonzero(cut.out_degrees + cut.in_degrees)).remembering()

    def plugins(self, methods: Registry[Any]) -> list[Entry]:
        """The methods of other packages that accept the network and have their required options."""
        external = {
            each.entry.name for each in methods.offers() if each.origin.package != "nxtrade"
        }
        entries = methods.entries(None if methods is registry.generators else self.network)
        return [each for each in entries if each.name in external and has_needs(each, self.options)]

    def options_for(self, methods: Registry[Any], names: Iterable[str]) -> dict[str, Any]:
        """Those of the options that the named methods take."""
        taken = {key for name in names for key in methods.entry(name).option_names}
        return {key: value for key, value in self.options.items() if key in taken}

    @property
    def ranked_models(self) -> list[Entry]:
        """The null models that the report ranks."""
        return default_models(self.network, self.options)


def leads(leader: Hashable, scores: Iterable[pd.Series]) -> bool:
    """Whether it is among the first three by each of the scores. Empty scores say nothing."""
    return all(leader in each.nlargest(3, keep="all").index for each in scores if len(each))


def share_explained(aic: Any, network: Network) -> Any:
    """The share of the links that a model with this AIC explains, as in `explain`."""
    return 1 - aic / nt.fit(network, defaults.DENSITY_MODEL, weight=None).aic


def edge_table(network: Network) -> pd.DataFrame:
    """Each link once: `source`, `target` and `weight`, which is 1 if there are no weights."""
    (sources, targets, weights), nodes = network.links(), network.index
    return pd.DataFrame({"source": nodes[sources], "target": nodes[targets], "weight": weights})


def node_sizes(network: Network) -> pd.DataFrame:
    """Each node's `degree` and `strength`, over both directions."""
    degree, matrix = network.out_degrees, network.to_matrix(network.weighted)
    strength = matrix.sum(axis=1)
    if network.directed:
        degree, strength = degree + network.in_degrees, strength + matrix.sum(axis=0)
    return pd.DataFrame({"degree": degree, "strength": strength}, network.index.rename("node"))


def incident_links(node: Hashable, network: Network) -> Network:
    """The network with only the links to and from one node."""
    sources, targets = network.arcs()
    is_node = network.index.isin([node])
    return network.keeping(is_node[sources] | is_node[targets])


def load(
    source: Data | None,
    loader: Loader,
    extras: ModelInputs,
    focus: Hashable | Iterable[Hashable] | None = None,
) -> ReportData:
    """Read the data and build its network. None stands for the simulated world."""
    indicators = None
    if source is None:
        if isinstance(extras.fitness, str) and not extras.indicators:
            raise InputError("The simulated world has its own places and GDP. Name your FILES.")
        source, indicators = nt.simulated_world()
    data = (
        _of_flows(source, loader) if loader.kind(source) == "flows" else _of_graph(source, loader)
    )
    typed = loader.with_node_types(data.network) if data.trade else data.network
    if typed.node_types or typed.link_types:
        bare = replace(typed, node_types=None, link_types=None)
        data = replace(data, network=bare.remembering(), typed=typed)
    options = dict(data.options)
    if indicators is not None and data.trade:
        last = indicators.xs(data.year, level="year")
        options |= {"covariates": last[["latitude", "longitude"]], "fitness": last["gdp"]}
    left_out = data.yearly[data.year].left_out if data.trade else None
    data = replace(
        data,
        simulated=data.simulated or indicators is not None,
        classification=loader.options.get("classification") or data.classification,
        options=options | _model_options(data, loader, extras),
        focus=() if focus is None else find_nodes(focus, data.network, left_out=left_out),
    )
    if extras.given and not data.too_small:
        distances = data.plugins(registry.distances) if len(data.years) > 1 else []
        statistics = data.plugins(registry.statistics)
        refuse_unused(extras.given, [*data.ranked_models, *statistics, *distances])
    if extras.covariates is not None:
        _ = data.covariate_ensemble  # raise any error now, before the long work
    if extras.blocks is not None:
        nt.fit(data.network, blocks=data.options["blocks"])
    return data


def _of_flows(source: Data, loader: Loader) -> ReportData:
    flows = loader.flows(source)
    yearly = trade_years(flows, replace(loader.choices, share=None))
    *_, last = yearly.values()
    loader.tell(notes := notes_on(yearly))
    if not last.network.n_links:
        raise InputError("No flow is left with these choices. Loosen them.")
    stated = flows["classification"].dropna().unique() if "classification" in flows else []
    return ReportData(
        Network.from_graph(last.network, loader.weight).remembering(),
        notes,
        last.year,
        reading=None if flows.attrs.get("layout") else flows.attrs.get("reading"),
        simulated=bool(flows.attrs.get("simulated")),
        flows=flows,
        yearly=yearly,
        classification=stated[0] if len(stated) == 1 else "",
        share=loader.choices.share or BACKBONE_SHARE,
    )


def _of_graph(source: Data, loader: Loader) -> ReportData:
    *_, loaded = loader.each_year(source).values()
    network = loaded.network
    network.check_weights()
    attributes = network.node_data or ()
    names = find_columns({name for each in attributes for name in each}, COORDINATES)
    placed = names and all(pd.notna(each.get(name)) for each in attributes for name in names)
    small = network.n_nodes <= MOST_FOR_COVARIATES_UNASKED
    facts = source.graph if isinstance(source, nx.Graph) else {}
    values = None
    if loaded.exports is not None:
        values = export_values(loaded.exports, loaded.year, **loader.some("as_reported"))
    return ReportData(
        network.remembering(),
        loaded.notes,
        facts.get("year", loaded.year),
        str(facts.get("name", "")),
        loaded.reading,
        values=values,
        options={"covariates": "distance"} if placed and small else {},
    )


def _model_options(data: ReportData, loader: Loader, extras: ModelInputs) -> dict[str, Any]:
    """The options for `fit`. A node without a fitness is left out of the ranking of models only."""
    loaded = Loaded(data.network, data.year, [])
    _, options = replace(extras, indicators=()).join(loaded, loader)
    if "fitness" not in options:
        return options
    network, _ = ModelInputs(options["fitness"], extras.indicators).join(loaded, loader)
    fitness = options["fitness"]
    if isinstance(fitness, str):
        rows = zip(network.nodes, network.node_data or (), strict=False)
        fitness = {node: attributes.get(options["fitness"]) for node, attributes in rows}
    if not hasattr(fitness, "get"):
        raise InputError("fitness is the name of a node attribute, or a mapping by node.")
    known = {node: fitness[node] for node in network.nodes if pd.notna(fitness.get(node))}
    if not known:
        raise InputError("No node has the fitness. Check its name, or add --indicators FILE.")
    return options | {"fitness": known}
