"""The command communities."""

import math

import click

import nxtrade as nt
from nxtrade._utils.phrases import count
from nxtrade.cli import options
from nxtrade.cli.group import main
from nxtrade.cli.job import Job, as_job, model_options


@main.command()
@options.model(f"{options.default('weights')}; without weights, {options.default('degrees')}")
@click.option(
    "--resolution",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    show_default=True,
    help="A higher value gives more and smaller communities.",
)
@click.option(
    "--samples",
    type=click.IntRange(0),
    metavar="N",
    help="Test on N random networks; 0 skips the test.  "
    "[default: 199; 39 above 50,000 links; 0 for several years]",
)
@click.option(
    "--restarts",
    type=click.IntRange(1),
    metavar="N",
    help="Start each search N times.  [default: 10; 2 above 500 nodes]",
)
@click.option(
    "--table",
    type=click.Choice(["members", "movers", "summary"]),
    default="members",
    show_default=True,
    help="Give each node's community, who moved between the years, or the modularity and its test.",
)
@options.seed
@as_job(model_options)
def communities(
    job: Job,
    model: str | None,
    resolution: float,
    samples: int | None,
    restarts: int | None,
    table: str,
    seed: int,
) -> None:
    """Find the communities that a null model does not explain, and test them.

    FILES are flow tables, or one graph file. With several years in --year, each year's communities
    are matched with those of the year before.
    """
    from nxtrade.studies.community_tracking import summary_of

    loader, found = job.loader, {}
    if loader.several_years:
        years, samples = loader.each_year(job.files, follow_heirs=True), samples or 0
    elif table == "movers":
        raise click.UsageError("--table movers needs several years, as in --year 2002,2019.")
    else:
        years = loader.chosen_years(job.files)
    for year, loaded in years.items():
        network, keywords = job.extras.join(loaded, loader)
        arguments = network, job.extras.model(model), resolution, samples, seed
        found[year] = each = nt.communities(*arguments, restarts=restarts, **keywords)
        loader.tell([_in_words(each) if len(years) == 1 else f"In {year}: {_in_words(each)}"])
    if table == "summary":
        job.output.table(summary_of(found).reset_index(drop=year is None))
    elif loader.several_years:
        job.output.table(getattr(nt.community_changes(found), table))
    else:
        job.output.table(each.table)


def _in_words(found: "nt.Communities") -> str:
    from nxtrade._utils.significance import LEVEL

    text = (
        f"Found {count(found.n_communities, 'community', 'communities')} beyond {found.model}, "
        f"with modularity {found.modularity:.3f}."
    )
    if math.isnan(found.p):  # no test
        return text
    gap = "well above" if found.departs else "a little above" if found.p <= LEVEL else "within"
    return f"{text} That is {gap} chance, which gives {found.chance:.3f} (p = {found.p:.2g})."
