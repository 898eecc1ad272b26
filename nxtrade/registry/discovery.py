"""Finds the installed plugins. Each is loaded and called on its own, so none breaks another."""

from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import entry_points
from typing import NamedTuple

import pluggy

from nxtrade import hookspecs
from nxtrade.errors import caution
from nxtrade.kit import Entry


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

    def set_aside(self) -> "Offer":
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
    """Load every plugin in the `nxtrade` entry-point group, once."""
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
