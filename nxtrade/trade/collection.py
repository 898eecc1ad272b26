"""Many networks from a user's files, each with a name and perhaps a label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nxtrade.errors import InputError
from nxtrade.network import Network
from nxtrade.trade.loading import Loaded, Loader


class Collection(NamedTuple):
    """Networks by name, and the labels that come with them: a product, or a file's folder."""

    networks: dict[str, Network]
    labels: dict[str, str]


def collect(loader: Loader, files: Sequence[Path], by: str | None = None) -> Collection:
    """At least two networks: one for each graph file, and one for each year of the tables.

    `by` "product" or "file" splits the tables' years further.
    """
    if len({path.resolve() for path in files}) < len(files):
        raise InputError("A file is named twice. Give each once.")
    tables = [path for path in files if loader.kind(path) != "graph"]
    if by in ("year", "product") and len(tables) < len(files):
        raise InputError(f"--by {by} is for flow tables, and not for graph files.")
    if by == "product":
        found = _by_product(loader, files)
    else:
        found = _by_file(loader, files, tables, together=by != "file")
    if len(found.networks) < 2:
        raise InputError(
            "The files make only one network. Give more files or years, or split flow tables "
            "with --by product or --by file."
        )
    return found


def stem(path: Path) -> str:
    """A file's name without its endings: wiki-Vote for wiki-Vote.txt.gz."""
    return Path(path.name.removesuffix(".gz")).stem


def _by_file(
    loader: Loader, files: Sequence[Path], tables: list[Path], together: bool
) -> Collection:
    found, stems = Collection({}, {}), Counter(map(stem, files))
    of_graphs = of_tables = loader
    if 0 < len(tables) < len(files):
        of_graphs, of_tables = loader.only_for("graph"), loader.only_for(loader.kind(tables))
    for path in files:
        if together and path in tables:
            continue
        own = stem(path) if stems[stem(path)] == 1 else str(path)
        years = (of_tables if path in tables else of_graphs).each_year(path, follow_heirs=True)
        for year, loaded in years.items():
            name = f"{own} {year}" if len(years) > 1 else own
            found.networks[name], found.labels[name] = loaded.network, path.absolute().parent.name
    if together and tables:
        for year, loaded in of_tables.each_year(tables, follow_heirs=True).items():
            if (name := str(year or stem(tables[0]))) in found.networks:
                raise InputError(f"A graph file and the flows are both called {name}. Rename one.")
            found.networks[name] = loaded.network
    return found


def _by_product(loader: Loader, files: Sequence[Path]) -> Collection:
    flows = loader.flows(files)
    if "product" not in flows or flows["product"].isna().all():
        raise InputError("--by product needs flows with products, and these have none.")
    choices, several_years = loader.choices.resolved(flows), flows["year"].nunique() > 1
    loaded: dict[str, Loaded] = {}
    labels = {}
    for code in choices.product or sorted(flows["product"].dropna().unique()):
        rows = flows
        if not choices.product:  # the whole of a year tells who reports
            rows = flows[flows["year"].isin(flows["year"][flows["product"] == code].unique())]
        of_product = replace(loader, choices=replace(choices, product=code))
        for year, each in of_product.of_flows(rows, follow_heirs=True).items():
            name = f"{code} {year}" if several_years else code
            loaded[name], labels[name] = each, code
    loader.tell_examples(loaded)
    return Collection({name: each.network for name, each in loaded.items()}, labels)
