"""The main job: a flow table or a graph in, a report out.

Each section's module words and draws what the module of that name in studies/overview/ computed.
"""

import logging
import warnings
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import NxtradeWarning
from nxtrade.io.flows.products import as_list
from nxtrade.io.output import check_free
from nxtrade.kit.threads import thread_limit
from nxtrade.registry.discovery import discover
from nxtrade.report.overview.contents import page_of
from nxtrade.report.page import FORMATS, PAGE_NAME, Format, Page
from nxtrade.report.words import listing
from nxtrade.studies.overview.contents import analyse
from nxtrade.studies.overview.subject import subject_of
from nxtrade.trade.loading import Data, Loader, files_in
from nxtrade.trade.model_inputs import ModelInputs


def write(
    data: Data | None,
    folder: str | PathLike[str],
    *,
    overwrite: bool = False,
    figures: Format = "svg",
    all_rows: bool = False,
    **options: Any,
) -> Path:
    """Write report.html, with its tables and figures beside it, and return the page's path.

    This is `nxtrade report`. The data and the options are those of `build`, and `figures` and
    `all_rows` those of `Page.write`. Nothing is replaced without `overwrite`, and a file that the
    data came from never is.
    """
    check_choice(figures, "format of figures", FORMATS)
    check_free([Path(folder, PAGE_NAME)], overwrite)
    page = build(data, **options)
    logging.getLogger("nxtrade").info("Drawing the figures")
    with thread_limit(options.get("n_jobs")):
        return page.write(folder, overwrite, figures=figures, all_rows=all_rows)


def build(
    data: Data | None = None,
    year: int | Iterable[int] | None = None,
    *,
    focus: Hashable | Iterable[Hashable] | None = None,
    samples: int | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    source: str | Iterable[Path] | None = None,
    **options: Any,
) -> Page:
    """Analyse a table of flows or exports, or any graph, and put the findings into words.

    Args:
        data: Files, a table or a graph. None is the simulated world.
        year: The years to use; by default all. Sections on one network take the last.
        focus: One node or several, by code or name. Each gets a section, and is marked in figures.
        samples: Random networks for each test. By default about 500, and fewer for a large network.
        seed: An int, or a numpy Generator to draw one from. The methods paragraph quotes it.
        n_jobs: The number of cores; by default all.
        source: A name for the data, or the files that it was read from.
        **options: The keywords of `read_flows`, `read_graph` and `trade_network`, such as
            `decimal=`, `merge=` and `weight=`; and `covariates=`, `unobserved=`, `fitness=` and
            `blocks=` as in `fit`. `covariates` may be a file, and `fitness` a column of the
            files `indicators`. `given` is a dict of the plugins' own options.

    Returns:
        The page, with its `findings`, its `sections`, its `tables` as DataFrames, `html()` and
        `write(folder)`. It prints as its findings, and shows whole in a notebook.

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
    with thread_limit(n_jobs), _noting_cautions() as cautions:
        subject = replace(subject_of(data, loader, extras, focus), seed=seed, samples=samples)
        overview = analyse(subject)
    source = listing(each.name if isinstance(each, Path) else each for each in named)
    page = page_of(subject, overview, source, cautions)
    return replace(page, sources=[*files_in(data), *files_in(named), *extras.files])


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
