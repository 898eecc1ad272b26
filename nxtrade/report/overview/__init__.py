"""The main job: a flow table or a graph in, a report out."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from nxtrade._utils.checks import check_count
from nxtrade._utils.phrases import span
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import NxtradeError, NxtradeWarning
from nxtrade.io.flows.products import as_list
from nxtrade.io.output import check_free
from nxtrade.kit.threads import thread_limit
from nxtrade.registry.discovery import discover
from nxtrade.report.overview import data as about_data
from nxtrade.report.overview import methods
from nxtrade.report.overview.contents import contents
from nxtrade.report.overview.part import Part
from nxtrade.report.page import PAGE_NAME, Page, Section
from nxtrade.report.words import listing
from nxtrade.studies.overview.subject import Subject, subject_of
from nxtrade.trade.loading import Data, Loader, files_in
from nxtrade.trade.model_inputs import ModelInputs

_log = logging.getLogger("nxtrade")


def write(
    data: Data | None, folder: str | PathLike[str], *, overwrite: bool = False, **options: Any
) -> Path:
    """Write report.html, with its tables beside it as CSV, and return the page's path.

    This is `nxtrade report`. The data and the options are those of `build`. Nothing is replaced
    without `overwrite`, and a file that the data came from never is.
    """
    check_free([Path(folder, PAGE_NAME)], overwrite)
    page = build(data, **options)
    _log.info("Drawing the figures")
    return page.write(folder, overwrite)


def build(
    data: Data | None = None,
    year: int | Iterable[int] | None = None,
    *,
    samples: int | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    source: str | Iterable[Path] | None = None,
    **options: Any,
) -> Page:
    """Analyse a flow table or a graph with every registered method that fits it.

    Args:
        data: Files of flows, a graph file, a flow table or a graph. None is the simulated world.
        year: The years to use; by default all. Sections on one network take the last.
        samples: Random networks for each test. By default enough for q-values, if that is quick.
        seed: An int, or a numpy Generator to draw one from. The methods paragraph quotes it.
        n_jobs: The number of cores; by default all.
        source: A name for the data, or the files that it was read from.
        **options: The keywords of `read_flows`, `read_graph` and `trade_network`, such as
            `decimal=`, `merge=` and `weight=`; and `covariates=`, `unobserved=`, `fitness=` and
            `blocks=` as in `fit`. `covariates` may be a file, and `fitness` a column of the
            files `indicators`. `given` is a dict of the methods' own options.

    Returns:
        The page, with its `sections`, its `tables` as DataFrames, `html()` and `write(folder)`.
        It prints as its findings, and shows whole in a notebook.

    Examples:
        >>> import networkx as nx
        >>> page = build(nx.karate_club_graph(), samples=50)
        >>> int(page.tables["positions"]["broker"].idxmax())
        0
    """
    rng = as_rng(seed)
    seed = int(seed if isinstance(seed, Integral) else rng.integers(2**32))
    samples = None if samples is None else check_count(samples, "samples", 2)
    names = [each.name for each in fields(ModelInputs) if each.name in options]
    extras = ModelInputs(**{name: options.pop(name) for name in names})
    loader = Loader.of(year=year, **options)
    data = list(data) if isinstance(data, Iterator) else data  # such as Path.glob
    named = as_list(files_in(data) if source is None else source)
    sources = [*files_in(data), *files_in(named), *extras.files]
    source = listing(each.name if isinstance(each, Path) else each for each in named)
    with thread_limit(n_jobs), _noting_cautions() as cautions:
        subject = replace(subject_of(data, loader, extras), seed=seed, samples=samples)
        parts = _analyse(subject, cautions)
    sections = [Section(title, part.blocks, part.findings) for title, part in parts.items()]
    if cautions:
        sections.append(methods.left_out(dict.fromkeys(cautions)))
    sections.append(methods.methods(subject, source, (part.methods for part in parts.values())))
    subtitle = " · ".join(filter(None, [about_data.size(subject), source]))
    return Page(
        _title(subject, source), subtitle, about_data.first_of_all(subject), sections, sources
    )


def _analyse(subject: Subject, cautions: list[str]) -> dict[str, Part]:
    """Each section that the data allow. The others' reasons join the cautions."""
    parts, sections = {}, contents(subject)
    for number, (title, section) in enumerate(sections.items(), 1):
        _log.info("[%d/%d] %s", number, len(sections), title)
        try:
            parts[title] = section(subject)
        except NxtradeError as error:
            cautions.append(f"“{title}” was left out. {error}")
            _log.info(cautions[-1])
    return parts


@contextmanager
def _noting_cautions() -> Iterator[list[str]]:
    """A list that gets the block's warnings, which the caller still sees, and broken plugins."""
    cautions: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", NxtradeWarning)
        yield cautions
    for message, category in {str(each.message): each.category for each in caught}.items():
        if category is NxtradeWarning:
            cautions.append(message)
        warnings.warn(message, category, stacklevel=4)
    cautions += [f"The plugin {origin} was left out. {why}" for origin, why in discover().failures]


def _title(subject: Subject, source: str) -> str:
    if not subject.trade:
        name = subject.facts.get("name") or source.partition(".")[0]
        return f"The network {name}" if name else "A network"
    what = "Trade in a simulated world" if subject.facts["simulated"] else "The trade network"
    return what if subject.year is None else f"{what}, {span(subject.years)}"
