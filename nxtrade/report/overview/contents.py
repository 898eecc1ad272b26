"""The order of the sections, and the page that they make."""

from collections.abc import Sequence

from nxtrade.report.overview import (
    changes,
    choices,
    data,
    degrees,
    focus,
    geography,
    headlines,
    links,
    methods,
    models,
    motifs,
    nestedness,
    picture,
    products,
    projections,
    resemblance,
    roles,
    strengths,
    years,
)
from nxtrade.report.overview.subject import Part, Voice
from nxtrade.report.page import Page
from nxtrade.studies.overview.contents import Overview, name_of
from nxtrade.studies.overview.subject import Subject

_ON_TRADE = (
    *(focus, years, changes, degrees, roles, products, geography, links, strengths, motifs),
    *(resemblance, models, choices, data),
)
_ON_OTHERS = (
    *(motifs, nestedness, projections, focus, degrees, roles, geography, links, strengths),
    *(resemblance, models, data),
)


def page_of(subject: Subject, overview: Overview, source: str, cautions: Sequence[str]) -> Page:
    """The results in words and figures."""
    results = overview.results
    voice = Voice.of(subject, overview.headlines)
    parts: dict[str, list[Part]] = {}
    left_out = []
    for module in _ON_TRADE if subject.trade else _ON_OTHERS:
        if (name := name_of(module)) in results:
            parts[name] = module.parts(results[name], voice)
        elif name in overview.left_out:
            left_out.append(f"“{module.TITLE}” was left out. {overview.left_out[name]}")

    in_order = [part for own in parts.values() for part in own]
    sections = [part.section for part in in_order]
    if reasons := list(dict.fromkeys([*left_out, *cautions])):
        sections.append(methods.left_out(reasons))
    sections.append(methods.section(results["methods"], voice, source, in_order))

    notices = data.notices(results["data"], voice)
    findings = headlines.first_screen(parts, notices, subject.trade)
    return Page(
        data.title(subject, source),
        data.subtitle(results["data"], voice, source),
        list(findings),
        sections,
        picture=picture.figure(results, voice),
        notices=notices,
        evidence=list(findings.values()),
    )
