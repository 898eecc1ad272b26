"""Which sections a report has, and in what order."""

from collections.abc import Callable

from nxtrade.report.overview import data, degrees, graphlets, links, models, slices, triads
from nxtrade.report.overview.part import Part
from nxtrade.studies.null_study.study import products_of
from nxtrade.studies.overview.patterns import whole_network_statistics
from nxtrade.studies.overview.subject import Subject


def contents(subject: Subject) -> dict[str, Callable[[Subject], Part]]:
    """The sections that bear on this kind of data. One raises if these data rule it out."""
    sized, trade, years = not subject.too_small, subject.trade, len(subject.years) > 1
    free, weighted = sized and not subject.forced, sized and subject.network.weighted
    products = trade and len(products_of(subject.last_flows, subject.choices.get("product"))) > 1
    whole = free and bool(whole_network_statistics(subject.network))
    places = trade or "covariates" in subject.given
    sections = [
        (True, "The data", data.what_was_read),
        (sized, "What degrees explain", degrees.what_degrees_explain),
        (free, "Furthest from the model", degrees.furthest_nodes),
        (weighted, "What strengths explain", degrees.by_strengths),
        (whole, "The network as a whole", triads.whole_network),
        (sized, "Core, brokers and periphery", graphlets.core_and_periphery),
        (
            free or (sized and trade),
            "Graphlets and brokers beyond degrees",
            graphlets.beyond_degrees,
        ),
        (free or weighted, "Surprising links", links.surprising_links),
        (free and places, "Is it just geography?", links.geography),
        (free, "Which model fits best?", models.best_model),
        (sized and years, "Year by year", slices.by_year),
        (years, "Years of change", slices.years_of_change),
        (sized and products, "Product by product", slices.by_product),
        (sized and trade, "How much the data choices matter", data.data_choices),
    ]
    return {title: section for bears, title, section in sections if bears}
