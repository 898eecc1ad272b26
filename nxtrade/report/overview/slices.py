"""The sections that need several years or several products."""

from functools import partial

import pandas as pd

from nxtrade._utils.phrases import span
from nxtrade.distances.matrices import default_distance
from nxtrade.report import plot
from nxtrade.report.overview.part import PANEL, Part, download, renamed
from nxtrade.report.page import Block, Figure, Table
from nxtrade.report.words import count, fixed, listing, percent, spread
from nxtrade.studies import yearly_change
from nxtrade.studies.null_study import Panel, Slices, balanced_panel, study
from nxtrade.studies.null_study.one_network import Sampling
from nxtrade.studies.null_study.question import Question
from nxtrade.studies.overview import years
from nxtrade.studies.overview.nodes import headline_statistics
from nxtrade.studies.overview.subject import Subject
from nxtrade.trade.choices import TradeChoices

_SIZES = {"countries": "countries", "links": "links", "density": "density", "value": "value"}


def by_year(subject: Subject) -> Part:
    panel = balanced_panel(subject.flows, **subject.choices)
    found = study.study_years(panel.networks, _kinds(subject), Sampling(0), subject.seed)
    sizes, fit = found.sizes, _fit(found, subject)
    first, last = sizes.index[[0, -1]]
    blocks: list[Block] = [
        *_panel_blocks(panel),
        Figure(
            "Density, and the growth of density and of mean ANND without direction.",
            [partial(plot.density_by_year, sizes), partial(plot.growth_by_year, sizes)],
        ),
        *_summary_figures(found, subject, "year"),
        Table(
            "years",
            "The balanced panel by year.",
            sizes.join(fit),
            renamed(sizes, _SIZES).join(fit),
        ),
        *_downloads(found, "year"),
    ]
    density = sizes["density" if subject.network.directed else "undirected_density"]
    finding = (
        f"Among the {len(panel.countries):,} countries present in every year, density went from "
        f"{percent(density[first])} in {first} to {percent(density[last])} in {last}."
    )
    if (r := fit.iloc[:, -1]).notna().any():
        finding += (
            f" Over those years, observed and expected clustering have a correlation {spread(r)}."
        )
    methods = (
        f"The comparison was repeated for {span(subject.years)} on a balanced panel of "
        f"{len(panel.countries):,} countries, which holds {percent(1 - panel.share_dropped)} of "
        "trade, with 95% intervals from Student's t, χ² and Fisher's z."
    )
    return Part(blocks, [finding], methods)


def by_product(subject: Subject) -> Part:
    found = study.study_products(
        subject.last_flows,
        TradeChoices.of(**subject.choices),
        _kinds(subject),
        Sampling(0),
        subject.seed,
    )
    assert found is not None
    sizes, fit = found.sizes, _fit(found, subject)
    falling = sizes["links"][fit.index].sort_values(ascending=False).index
    examples = falling[[0, len(falling) // 2, -1]].unique()
    scatter = [
        partial(plot.against_degree, found.nodes, name, product)
        for name in headline_statistics(False)
        for product in examples
    ]
    headings = _SIZES | {"value_per_link": "value per link", "share": "share"}
    blocks: list[Block] = [
        "Each product has a network of its own, and a model fitted to that network alone. Where "
        f"a table has over {study.MOST_PRODUCTS} products, they are taken by two-digit chapter.",
        Table(
            "products",
            "The products, by value.",
            sizes.join(fit),
            renamed(sizes, headings).join(fit).head(30),
        ),
        Figure(
            "From the product with most links to that with fewest, without direction.",
            scatter,
            PANEL,
        ),
        *_summary_figures(found, subject, "product"),
        *_downloads(found, "product"),
    ]
    findings = []
    if len(r := fit.iloc[:, -1].dropna().sort_values()) > 1:
        low, high = (
            f"{fixed(r[code])} for {'product ' * str(code).isdigit()}{code} "
            f"({count(sizes.at[code, 'links'], 'link')})"
            for code in r.index[[0, -1]]
        )
        findings.append(
            f"The correlation of observed with expected clustering runs from {low} to {high}."
        )
    return Part(blocks, findings, f"Each of {len(fit):,} products was also fitted on its own.")


def years_of_change(subject: Subject) -> Part:
    table, drivers = years.changes(subject)
    largest, structural = years.largest_changes(table), default_distance({0: subject.network})
    main = [name for name in ("flow_share", "jaccard", structural) if name in largest.index]
    headings = {name: name for name in main} | {"n_began": "began", "n_stopped": "stopped"}
    blocks: list[Block] = [
        "Each year is compared with the one before. flow_share is the share of trade that moved "
        f"to other links, jaccard the share of links that are not in both years, and {structural} "
        "compares structure without knowing which country is which. New reporters change the "
        "structure though no trade has changed, so each distance is also taken among the common "
        "countries: those present in both years that neither began nor stopped reporting.",
        Figure(
            "Distance from the year before.",
            [partial(plot.yearly_changes, table, name) for name in main],
            (5.4, 3.1),
        ),
        Table(
            "changes",
            f"The years of largest {main[0]}, with how many countries began or stopped reporting, "
            "and the flows whose share of trade moved most, in percentage points.",
            table,
            renamed(table.nlargest(10, main[0]), headings | {"drivers": "drivers"}),
        ),
        Table(
            "largest_changes",
            "The years that each distance puts first.",
            largest,
            largest,
        ),
        download("drivers", "Each year's ten driving flows:", drivers),
    ]
    methods = (
        "Consecutive years were compared by half the L1 distance between their shares of trade, "
        "by Jaccard distance and by graphlet correlation distance, each also among the countries "
        "that reported alike in both years."
    )
    return Part(blocks, _change_findings(table, structural), methods)


def _change_findings(table: pd.DataFrame, structural: str) -> list[str]:
    if not {"flow_share", structural} <= set(yearly_change.distances_in(table)):
        return []
    year, shifted = table["flow_share"].idxmax(), table[structural].idxmax()
    most = " most" * (len(table) > 1)
    finding = (
        f"Trade shifted{most} from {table.at[year, 'previous']} to {year}, when "
        f"{percent(table.at[year, 'flow_share'])} of it moved to other links"
    )
    common = table.at[year, f"flow_share{yearly_change.COMMON}"]
    if pd.notna(common) and table.at[year, "n_began"] + table.at[year, "n_stopped"]:
        finding += f" ({percent(common)} among the countries that reported alike in both)"
    finding += "."
    if len(table) > 1:
        finding += f" The pattern of links changed most in {shifted}"
        turnover = table.at[shifted, "n_began"] + table.at[shifted, "n_stopped"]
        who = count(turnover, "country", "countries")
        finding += f", when {who} began or stopped reporting." if turnover else "."
    return [finding]


def _kinds(subject: Subject) -> dict[bool, Question]:
    """Both kinds of network, unless the user dropped direction."""
    return Question().by_kind(None if subject.network.directed else False)


def _fit(found: Slices, subject: Subject) -> pd.DataFrame:
    """The correlation of observed with expected ANND and clustering."""
    r = found.summary["value"].xs("r_observed_expected", level="measure")
    names = headline_statistics(subject.network.directed)
    return pd.DataFrame({f"r: {name}, expected": r.xs(name, level="statistic") for name in names})


def _panel_blocks(panel: Panel) -> list[Block]:
    kept = f"the {len(panel.countries):,} countries that are present in every year"
    if panel.dropped.empty:
        return [f"Years are compared on {kept}, which is all of them."]
    return [
        f"So that the years can be compared, this section keeps {kept}. That drops "
        f"{listing(panel.dropped.index, 8)}, and with them {percent(panel.share_dropped)} of "
        "trade. To keep a country that split or united, merge its parts with --merge NEW=A+B.",
        download("panel_dropped", "The countries dropped:", panel.dropped),
    ]


def _summary_figures(found: Slices, subject: Subject, level: str) -> list[Block]:
    return [
        Figure(
            f"{'With' if directed else 'Without'} direction: mean, standard deviation and "
            f"correlations by {level}, with 95% intervals.",
            [
                partial(plot.study_summary, found.summary, name, measure)
                for name in headline_statistics(directed)
                for measure in ("mean", "std", "correlation")
            ],
            PANEL,
        )
        for directed in sorted({False, subject.network.directed})
    ]


def _downloads(found: Slices, level: str) -> list[Block]:
    return [
        download(f"{level}s_summary", "The same for every statistic:", found.summary),
        download(f"{level}s_statistics", f"Every country's values, by {level}:", found.nodes),
    ]
