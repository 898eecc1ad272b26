"""The list of methods, for people."""

import pandas as pd

from nxtrade import registry
from nxtrade.errors import PluginError
from nxtrade.registry.discovery import discover
from nxtrade.registry.options import declared

_GRAPHS = {True: "directed", False: "undirected", None: "both"}


def plugins() -> pd.DataFrame:
    """Each method's kind, name, graphs, package, version, summary and options.

    It loads them all, and the column `error` gives the reason for any that failed.

    Examples:
        >>> plugins().query("name == 'dbcm'")[["kind", "graphs", "package"]]
                 kind    graphs  package
        ...  null model  directed  nxtrade
    """
    rows = []
    for methods in registry.ALL:
        for entry, origin in methods.offers():
            try:
                methods[entry.name]
                reason = ""
            except PluginError as error:
                reason = str(error)
            facts = methods.kind, entry.name, _GRAPHS[entry.directed]
            source = origin.package or origin.module, origin.version
            rows.append((*facts, *source, entry.summary, reason, ", ".join(declared(entry))))
    for origin, reason in discover().failures:
        rows.append(
            ("broken plugin", origin.module, "", origin.package, origin.version, "", reason, "")
        )
    columns = ["kind", "name", "graphs", "package", "version", "summary", "error", "options"]
    return pd.DataFrame(rows, columns=columns)
