"""The report: run the sections, choose the findings of the first screen, and assemble the page."""

import logging
import platform
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from importlib.metadata import version
from itertools import compress
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

import nxtrade
from nxtrade import registry
from nxtrade._utils.checks import check_choice, check_count
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade._utils.significance import LEVEL, q_values
from nxtrade.errors import NxtradeError, caution, collect_cautions
from nxtrade.io.flows.products import as_list
from nxtrade.io.output import check_free
from nxtrade.kit.threads import thread_limit
from nxtrade.registry.lookup import discover
from nxtrade.report import picture
from nxtrade.report.data import ReportData, load
from nxtrade.report.page import (
    FORMATS,
    MOST_FINDINGS,
    MOST_WORDS,
    PAGE_NAME,
    Block,
    Bullets,
    Format,
    Page,
    Quote,
    Section,
)
from nxtrade.report.sections import SECTIONS, Row, summary
from nxtrade.report.wording import Part, Wording
from nxtrade.report.words import listing
from nxtrade.trade.loading import Data, Loader, files_in
from nxtrade.trade.model_inputs import ModelInputs

REFERENCES = {
    "almeida": "Almeida-Neto, M., Guimarães, P., Guimarães Jr., P. R., Loyola, R. D. and Ulrich, "
    "W. (2008). A consistent metric for nestedness analysis in ecological systems. Oikos 117, "
    "1227–1239.",
    "benjamini": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate. "
    "Journal of the Royal Statistical Society B 57, 289–300.",
    "besag": "Besag, J. and Clifford, P. (1989). Generalized Monte Carlo significance tests. "
    "Biometrika 76, 633–642.",
    "traag": "Traag, V. A., Waltman, L. and van Eck, N. J. (2019). From Louvain to Leiden: "
    "guaranteeing well-connected communities. Scientific Reports 9, 5233.",
    "westfall": "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. "
    "Wiley.",
    "milo": "Milo, R., Shen-Orr, S., Itzkovitz, S., Kashtan, N., Chklovskii, D. and Alon, U. "
    "(2002). Network motifs: simple building blocks of complex networks. Science 298, 824–827.",
    "saracco": "Saracco, F., Straka, M. J., Di Clemente, R., Gabrielli, A., Caldarelli, G. and "
    "Squartini, T. (2017). Inferring monopartite projections of bipartite networks: an "
    "entropy-based approach. New Journal of Physics 19, 053022.",
    "sarajlic": "Sarajlić, A., Malod-Dognin, N., Yaveroğlu, Ö. N. and Pržulj, N. (2016). "
    "Graphlet-based characterization of directed networks. Scientific Reports 6, 35098.",
    "skovgaard": "Skovgaard, I. M. (1987). Saddlepoint expansions for conditional distributions. "
    "Journal of Applied Probability 24, 875–887.",
    "squartini": "Squartini, T., Fagiolo, G. and Garlaschelli, D. (2011). Randomizing world trade. "
    "I. A binary network analysis. Physical Review E 84, 046117.",
}

_LIBRARIES = "networkx", "numpy", "scipy", "numba"


def write(
    data: Data | None,
    folder: str | PathLike[str],
    *,
    overwrite: bool = False,
    figures: Format = "svg",
    all_rows: bool = False,
    **options: Any,
) -> Path:
    """Build a report, and write report.html with its tables and figures beside it.

    This is the command `nxtrade report`.

    Args:
        data: As in `build`.
        folder: Where the files go. It is made if it does not exist.
        overwrite: Replace an earlier report. Files that you have edited are kept, and so are those
            that the data came from.
        figures: The format of the figures beside the page, "svg" or "pdf".
        all_rows: Write long tables whole. By default a CSV file has at most 10,000 rows.
        **options: The keywords of `build`.

    Returns:
        The path of the page.

    See Also:
        `build` gives the page without writing it.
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

    A departure from chance is put into words only if its test gives q < 0.05 and its effect is
    substantial: a factor of over 1.1 in a count or in odds, or a difference of over 0.05 in a
    correlation. The tables keep all results.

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
            files `indicators`. `given` is a dict of the plugins' own options. `node_attr=` and
            `edge_attr=`, as in `motifs`, add a section on motifs by type. With the file
            `node_table`, `node_attr` is one of its columns.

    Returns:
        The page, with its `findings`, its `sections`, its `tables` as DataFrames, its `cautions`,
        `html()` and `write(folder)`. It prints as its findings, and shows whole in a notebook.

    See Also:
        `write`; and `explain`, `communities`, `compare`, `motifs` and `changes`, for its tables.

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
    with thread_limit(n_jobs), collect_cautions() as cautions:
        loaded = replace(load(data, loader, extras, focus), seed=seed, samples=samples)
        rows = [row for row in SECTIONS if row.applies(loaded)]
        results, left_out = analyse(loaded, rows)
    for text in cautions:
        caution(text)
    broken = [f"The plugin {origin} was left out. {why}" for origin, why in discover().failures]
    source = listing(each.name if isinstance(each, Path) else each for each in named)
    wording = Wording.of(loaded, results, confirmed(results))
    page = _assemble(rows, wording, source, [*left_out, *cautions, *broken])
    inputs = data, named, options.get("node_table"), extras.files
    return replace(page, sources=[path for each in inputs for path in files_in(each)])


def analyse(data: ReportData, rows: Sequence[Row]) -> tuple[dict[str, Any], list[str]]:
    """The results of the sections by name, and a sentence on each that the data rule out."""
    results, left_out = {}, []
    for number, row in enumerate(sorted(rows, key=lambda row: row.graphlets), 1):
        name = row.name.replace("_", " ").capitalize()
        logging.getLogger("nxtrade").info("[%d/%d] %s", number, len(rows), name)
        try:
            results[row.name] = row.module.compute(data)
        except NxtradeError as error:
            if row.module is summary:  # there is no page without it
                raise
            left_out.append(f"“{row.module.TITLE}” was left out. {error}")
    return results, left_out


def confirmed(results: Mapping[str, Any]) -> set[str]:
    """The sections whose departure from chance the first screen may state.

    The first screen looks at several tests, so it applies Benjamini–Hochberg among them. It also
    asks for p < 0.025, because a verdict near the threshold could depend on one tiny node.
    """
    tested = sorted({row.name for row in SECTIONS if row.tested} & results.keys())
    p = np.array([results[name].verdict.p for name in tested], float)
    passes = (q_values(p) < LEVEL) & (p < LEVEL / 2)
    return {name for name in compress(tested, passes) if results[name].verdict.departs}


def _assemble(rows: Sequence[Row], wording: Wording, source: str, cautions: list[str]) -> Page:
    data, results = wording.data, wording.results
    described = [
        (row, part)
        for row in rows
        if row.name in results
        for part in row.module.describe(results[row.name], wording)
    ]
    parts = [part for _, part in described]
    sections = [part.section() for part in parts]
    if cautions:
        sections.append(Section("Left out, and cautions", [Bullets(list(dict.fromkeys(cautions)))]))
    sections.append(_methods(parts, data, source))

    notices = summary.notices(results["summary"], wording)
    findings = _first_screen(described, notices)
    return Page(
        summary.title(data, source),
        summary.subtitle(results["summary"], wording, source),
        list(findings),
        sections,
        picture=picture.figure(wording),
        chart=next((part.chart for part in parts if part.chart), None),
        notices=notices,
        evidence=list(findings.values()),
        cautions=(*cautions, *(text for part in parts for text in part.cautions)),
    )


def _first_screen(described: list[tuple[Row, Part]], notices: Sequence[str]) -> dict[str, int]:
    """The findings that fit, in the order of the page, each with the position of its section."""
    offered = [
        (row.priority, position, part.finding)
        for position, (row, part) in enumerate(described)
        if row.priority is not None and part.finding
    ]
    chosen: dict[str, int] = {}
    n_words = sum(len(notice.split()) for notice in notices)
    for _, position, finding in sorted(offered):
        if len(chosen) < MOST_FINDINGS and n_words + len(finding.split()) <= MOST_WORDS:
            chosen[finding] = position
            n_words += len(finding.split())
    return dict(sorted(chosen.items(), key=lambda each: each[1]))


def _methods(parts: Sequence[Part], data: ReportData, source: str) -> Section:
    """The sections' own sentences, with the versions, the seed and the works that they cite."""
    *analyses, on_the_data = parts
    if data.simulated:
        opening = "The data are simulated."
    else:
        opening = f"The data were read from {source}." if source else ""
    closing = (
        f"All was computed with nxtrade {nxtrade.__version__} ({_versions()}), with the random "
        f"seed {data.seed}."
    )
    sentences = [opening, on_the_data.methods, *(part.methods for part in analyses), closing]
    blocks: list[Block] = [
        "A paragraph for a paper, written from the choices made here, with its references.",
        Quote(" ".join(filter(None, dict.fromkeys(sentences)))),
        Bullets(sorted({REFERENCES[key] for part in parts for key in part.cites})),
    ]
    return Section("Methods", blocks, more="The paragraph")


def _versions() -> str:
    """Python, the main libraries and all plugins from other packages, with their versions."""
    origins = sorted(offer.origin for methods in registry.ALL for offer in methods.offers())
    versions = {"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    versions |= {each.package: each.version for each in origins}
    return listing(f"{name} {at}" for name, at in versions.items() if name not in ("", "nxtrade"))
