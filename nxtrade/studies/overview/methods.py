"""The software that a methods paragraph must name."""

import platform
from importlib.metadata import version

from nxtrade import registry
from nxtrade.studies.overview.subject import Subject

_LIBRARIES = "networkx", "numpy", "scipy", "numba"


def applies(subject: Subject) -> bool:
    return True


def study(subject: Subject) -> dict[str, str]:
    """The versions of Python, the main libraries and all plugins from other packages."""
    origins = sorted(offer.origin for methods in registry.ALL for offer in methods.offers())
    plugins = {
        each.package: each.version for each in origins if each.package not in ("", "nxtrade")
    }
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"Python": platform.python_version(), **libraries, **plugins}
