"""What a study asks: a model and statistics, looked up for each kind of network."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from nxtrade import registry
from nxtrade.kit import Entry
from nxtrade.network import GraphLike, Network
from nxtrade.nulls.comparison import choose_statistics
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.fitting import ModelLike
from nxtrade.nulls.options import Fit, fitter
from nxtrade.nulls.statistics import FoundStatistic, StatisticLike, find_statistic, look_up
from nxtrade.nulls.users_graph import like_for_like
from nxtrade.registry.adapters import PlainStatistic
from nxtrade.registry.options import has_needs
from nxtrade.studies.null_study.left_out import each_that_works

Statistics = StatisticLike | Iterable[StatisticLike] | None


@dataclass(frozen=True)
class Question:
    """A model and statistics as a user names them, with the options of both."""

    model: ModelLike | Ensemble | None = None
    statistics: list[StatisticLike] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Any, statistics: Statistics, options: Mapping[str, Any]) -> "Question":
        """The question about one statistic or several."""
        if statistics is None:
            return cls(model, None, options)
        several = isinstance(statistics, Iterable) and not isinstance(statistics, str)
        return cls(model, list(statistics) if several else [statistics], options)  # type: ignore

    def by_kind(self, directed: bool | None) -> dict[bool, "Question"]:
        """For the undirected and the directed network, the part of the question that takes it."""
        if directed is not None:
            return {directed: self}
        kinds = [kind for kind in (False, True) if _takes(registry.null_models, self.model, kind)]
        if len(kinds) == 1 or not self.statistics:
            return dict.fromkeys(kinds, self)
        parts = {
            kind: [each for each in self.statistics if _takes(registry.statistics, each, kind)]
            for kind in kinds
        }
        return {kind: replace(self, statistics=part) for kind, part in parts.items() if part}

    def fitter(self, example: Network) -> Fit:
        """The fit for networks of the example's kind, which a worker can run without a registry."""
        named = None
        if self.statistics is not None:
            named = [look_up(each, example, self.options) for each in self.statistics]
        return fitter(example, self.model, named, self.options)

    def found(self, network: Network, ensemble: Ensemble) -> list[FoundStatistic]:
        """The statistics, looked up."""
        if self.statistics is None:
            names = node_statistics(ensemble.entry, network, self.options)
            return registered(network, names, self.options)
        return choose_statistics(self.statistics, network, ensemble, self.options)

    def on_graph(
        self, G: GraphLike, weight: str | None
    ) -> tuple[Network, Ensemble, list[FoundStatistic]]:
        """A user's graph as the model sees it, the fitted model, and the statistics."""
        network = Network.from_graph(G, weight)
        ensemble = self.fitter(network)(network)
        network = ensemble.observed_part(network.reordered(ensemble.nodes))
        network = Network.from_graph(network, "weight" if ensemble.entry.weighted else None)
        found = [
            replace(each, method=like_for_like(each.method, G, weight, network))
            if isinstance(each.method, PlainStatistic)
            else each
            for each in self.found(network, ensemble)
        ]
        return network.remembering(), ensemble, found


def node_statistics(
    model: Entry, graph: Network | bool, options: Mapping[str, Any] | None = None
) -> list[str]:
    """The names of the registered statistics that the model could explain and does not keep."""
    entries = [
        entry for entry in registry.statistics.entries(graph) if has_needs(entry, options or {})
    ]
    sizes = {name for entry in entries for name in entry.against}
    sizes |= {registry.defaults.TOTAL_STRENGTH, *model.keeps}
    return [
        entry.name
        for entry in entries
        if entry.labels is None and entry.weighted == model.weighted and entry.name not in sizes
    ]


def registered(
    network: Network, names: Iterable[str], options: Mapping[str, Any] | None = None
) -> list[FoundStatistic]:
    """Look up statistics that nobody asked for by name, so that a broken one costs a warning."""
    find = partial(find_statistic, network=network, options=options)
    return list(each_that_works("statistic", names, find).values())


def _takes(methods: Any, method: Any, directed: bool) -> bool:
    return not isinstance(method, str) or methods.entry(method).takes(directed)
