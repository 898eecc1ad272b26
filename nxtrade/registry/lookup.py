"""Finding the installed plugins, and looking a method up by its name."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast, overload

import pluggy

from nxtrade import hookspecs
from nxtrade.errors import GraphKindError, PluginError, UnknownNameError, caution
from nxtrade.hookspecs import Entry
from nxtrade.registry import adapters

if TYPE_CHECKING:
    import pandas as pd

    from nxtrade.kit import Distance, GraphGenerator, GraphletCounter, Network, NullModel, Statistic

T = TypeVar("T")
Target = TypeVar("Target")


class Origin(NamedTuple):
    """Where a method comes from."""

    module: str
    package: str = ""
    version: str = ""

    def __str__(self) -> str:
        return f"{self.module} ({self.package} {self.version})" if self.package else self.module


class Offer(NamedTuple):
    """One plugin's claim to a name."""

    entry: Entry
    origin: Origin

    @property
    def built_in(self) -> bool:
        """Whether the method comes with nxtrade."""
        return self.origin.package == "nxtrade"

    @property
    def priority(self) -> int:
        """Of the offers of one name, those of the highest priority keep it."""
        if self.built_in:
            return 1
        return 0 if self.entry.gives_way else 2

    def qualified(self) -> Offer:
        """The offer under the name "package.name"."""
        name = f"{self.origin.package or self.origin.module}.{self.entry.name}"
        return Offer(replace(self.entry, name=name), self.origin)


@dataclass
class Installed:
    """The offers by hook name, and the reason for each plugin that failed."""

    offers: dict[str, list[Offer]] = field(default_factory=dict)
    failures: list[tuple[Origin, str]] = field(default_factory=list)


@cache
def discover() -> Installed:
    """Load every plugin in the `nxtrade` entry-point group, each on its own and only once."""
    installed = Installed()
    for point in entry_points(group="nxtrade"):
        release = (point.dist.name, point.dist.version) if point.dist else ()
        origin = Origin(point.value, *release)
        try:
            hooks = _call_hooks(point.load())
        except Exception as error:
            installed.failures.append((origin, f"{type(error).__name__}: {error}"))
            continue
        for hook, entries in hooks.items():
            installed.offers.setdefault(hook, []).extend(Offer(each, origin) for each in entries)
    for origin, reason in installed.failures:
        caution(f"The plugin {origin} was left out. {reason}")
    return installed


def _call_hooks(plugin: object) -> dict[str, list[Entry]]:
    manager = pluggy.PluginManager("nxtrade")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    manager.check_pending()  # a misspelt hook would otherwise do nothing, silently
    hooks = {}
    for hook in manager.get_hookcallers(plugin) or ():
        hooks[hook.name] = [entry for entries in hook() for entry in entries]
        if not all(isinstance(entry, Entry) for entry in hooks[hook.name]):
            raise TypeError(f"{hook.name} must return nxtrade.kit.Entry objects")
    return hooks


class Registry(Mapping[str, T], Generic[T]):
    """The methods of one kind, from installed plugins and from `register`.

    Listing imports no method. Looking one up imports it, and makes an instance if it is a class.
    """

    def __init__(self, kind: str, adapt: type[adapters.Plain], *methods: str) -> None:
        self.kind = kind
        self._adapt = adapt
        self._methods = methods
        self._registered: dict[str, Offer] = {}
        self._loaded: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        entry = self.entry(name)
        if name not in self._loaded:
            self._loaded[name] = self.load(entry)
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._by_name

    def __repr__(self) -> str:
        return f"<{self.kind}s: {', '.join(self)}>"

    def offers(self) -> list[Offer]:
        """Every entry with its origin, rival claims to one name included."""
        return [offer for rivals in self._by_name.values() for offer in rivals]

    @cached_property
    def _by_name(self) -> dict[str, list[Offer]]:
        hook = f"nxtrade_{self.kind.replace(' ', '_')}s"
        offers = [*discover().offers.get(hook, ()), *self._registered.values()]
        ranked = sorted(offers, key=lambda offer: offer.priority)
        highest = {offer.entry.name: offer.priority for offer in ranked}
        by_name: dict[str, list[Offer]] = {}
        for offer in offers:
            named = offer if offer.priority == highest[offer.entry.name] else offer.qualified()
            by_name.setdefault(named.entry.name, []).append(named)
        return by_name

    def built_in(self, name: str) -> str:
        """What nxtrade's own method is called: "nxtrade.name" if a plugin has taken its name."""
        return f"nxtrade.{name}" if f"nxtrade.{name}" in self else name

    def entry(self, name: str) -> Entry:
        """What is known about a method without importing it."""
        return self._offer(name).entry

    def entries(self, directed: Network | bool | None = None) -> list[Entry]:
        """All entries, or those that take a network or a kind. A contested name is left out."""
        entries = [rivals[0].entry for rivals in self._by_name.values() if len(rivals) == 1]
        return [entry for entry in entries if directed is None or entry.takes(directed)]

    def for_graph(self, name: str, directed: Network | bool) -> T:
        """The method, or an error that lists those that take this network or kind of graph."""
        return self.find(name, directed)[1]

    def find(self, method: Any, graph: Network | bool | None = None) -> tuple[Entry, T]:
        """The entry and the object for a name, an `Entry`, or an unregistered function or object.

        With a `graph`, a method that does not take it is an error that lists those that do.
        """
        if isinstance(method, Entry):
            entry = method
        elif callable(method) or self._keeps_contract(method):
            entry = self._entry_of(method)
        else:
            entry = self.entry(method)
        if graph is not None:
            self.check_takes(entry, graph)
        if isinstance(method, str) and self._offer(method).built_in:
            entry = _with_built_in_statistics(entry)
        return entry, self[method] if isinstance(method, str) else self.load(entry)

    @overload
    def register(self, name: str | None = None, **facts: Any) -> Callable[[Target], Target]: ...
    @overload
    def register(self, name: Target) -> Target: ...
    def register(self, name: Any = None, **facts: Any) -> Any:
        """A decorator that registers a function, class or object, with no packaging.

        The name defaults to the target's own, and `facts` are the other fields of `Entry`.
        Registering a name again replaces it, as when a notebook cell is run twice.
        """
        if not isinstance(name, str | None):
            return self.register()(name)

        def decorate(target: Any) -> Any:
            summary = (target.__doc__ or "").strip().partition("\n")[0]
            entry = Entry(name or target.__name__, target, **{"summary": summary, **facts})
            installed = entry.name in self and entry.name not in self._registered
            if installed and self._offer(entry.name).priority == 2:
                raise PluginError(
                    f"The {self.kind} {entry.name!r} already comes from "
                    f"{self._offer(entry.name).origin}. Choose another name."
                )
            origin = Origin(getattr(target, "__module__", "__main__"))
            self._loaded[entry.name] = self.load(entry)
            self._registered[entry.name] = Offer(entry, origin)
            vars(self).pop("_by_name", None)
            return target

        return decorate

    def unregister(self, name: str) -> None:
        """Remove what `register` added."""
        if name not in self._registered:
            raise UnknownNameError.among(self._registered, name, f"registered {self.kind}")
        del self._registered[name], self._loaded[name]
        vars(self).pop("_by_name", None)

    def load(self, entry: Entry) -> T:
        """The object that an entry stands for, whether it is registered or not."""
        failed = f"The {self.kind} {entry.name!r} cannot be loaded."
        try:
            target: Any = entry.target
            target = pkgutil.resolve_name(target) if isinstance(target, str) else target
            target = target() if inspect.isclass(target) else target
        except Exception as error:
            raise PluginError(f"{failed} {type(error).__name__}: {error}") from error
        if self._keeps_contract(target):
            return target
        if callable(target):
            return cast(T, self._adapt(target, entry))
        raise PluginError(f"{failed} It must be a function or have {' and '.join(self._methods)}.")

    def _entry_of(self, method: Any) -> Entry:
        """What an unregistered method would declare. A function's keywords are its options."""
        plain = not inspect.isclass(method) and not self._keeps_contract(method)
        options = dict.fromkeys(self._adapt.options_of(method), str) if plain else {}
        return Entry(getattr(method, "__name__", type(method).__name__), method, options=options)

    def _keeps_contract(self, target: object) -> bool:
        return not isinstance(target, str) and all(hasattr(target, each) for each in self._methods)

    def check_takes(self, entry: Entry, graph: Network | bool) -> None:
        """Raise an error that lists the methods that take the graph, unless this one does."""
        if entry.takes(graph):
            if entry.weighted and not isinstance(graph, bool):
                graph.check_weights()
            return
        directed = graph if isinstance(graph, bool) else bool(graph.directed)
        if entry.takes(directed):
            problem = "does not take this graph"
            if entry.summary:
                problem += f" ({entry.summary.rstrip('.')})"
        elif directed:
            problem = "is for undirected graphs, and this one is directed"
        else:
            problem = "is for directed graphs, and this one is undirected"
        others = ", ".join(each.name for each in self.entries(graph))
        raise GraphKindError(f"The {self.kind} {entry.name!r} {problem}. These take it: {others}.")

    def _offer(self, name: str) -> Offer:
        if name not in self:
            raise UnknownNameError.among(self, name, self.kind)
        claims = self._by_name[name]
        if len(claims) > 1:
            rivals = " and ".join(str(offer.origin) for offer in claims)
            raise PluginError(f"The {self.kind} {name!r} is claimed by {rivals}. Uninstall one.")
        return claims[0]


def _with_built_in_statistics(entry: Entry) -> Entry:
    """A built-in entry refers to built-in statistics, even if a plugin has taken their names."""
    if not (entry.keeps or entry.against):
        return entry
    keeps = tuple(map(statistics.built_in, entry.keeps))
    return replace(entry, keeps=keeps, against=tuple(map(statistics.built_in, entry.against)))


null_models: Registry[NullModel] = Registry("null model", adapters.PlainModel, "fit")
statistics: Registry[Statistic] = Registry("statistic", adapters.PlainStatistic, "observed")
graphlet_counters: Registry[GraphletCounter] = Registry(
    "graphlet counter", adapters.PlainCounter, "count"
)
distances: Registry[Distance] = Registry("distance", adapters.PlainDistance, "signature", "compare")
generators: Registry[GraphGenerator] = Registry("generator", adapters.PlainGenerator, "generate")

ALL: tuple[Registry[Any], ...] = null_models, statistics, graphlet_counters, distances, generators


_GRAPHS = {True: "directed", False: "undirected", None: "both"}


def plugins() -> pd.DataFrame:
    """List the installed methods: their kind, name, package, version, summary and options.

    Returns:
        A table with a row for each method. Every method is loaded, and the column `error` gives
        the reason for any that failed. A package that cannot be imported has a row of its own.

    See Also:
        `nxtrade.registry`: look a method up, or register one.

    Examples:
        >>> plugins().query("name == 'dbcm'")[["kind", "graphs", "package"]]
                 kind    graphs  package
        ...  null model  directed  nxtrade
    """
    import pandas as pd

    rows = []
    for methods in ALL:
        for entry, origin in methods.offers():
            try:
                methods[entry.name]
                reason = ""
            except PluginError as error:
                reason = str(error)
            facts = methods.kind, entry.name, _GRAPHS[entry.directed]
            source = origin.package or origin.module, origin.version
            rows.append((*facts, *source, entry.summary, reason, ", ".join(entry.option_names)))
    for origin, reason in discover().failures:
        rows.append(
            ("broken plugin", origin.module, "", origin.package, origin.version, "", reason, "")
        )
    columns = ["kind", "name", "graphs", "package", "version", "summary", "error", "options"]
    return pd.DataFrame(rows, columns=columns)
