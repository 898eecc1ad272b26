"""The options that say how files become networks. They are the keywords of `Loader.of`."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from nxtrade.cli.options import INPUT, bundle, listing, together, years

if TYPE_CHECKING:
    from nxtrade.trade.loading import Loader


def _columns(_context: object, _option: object, given: tuple[str, ...]) -> dict[str, str] | None:
    # A column's own name may hold a comma, so only one before the next ROLE= separates.
    items = [item.partition("=") for each in given for item in re.split(r",\s*(?=\w+=)", each)]
    if not all(role and name for role, _, name in items):
        raise click.BadParameter("write it like exporter=from,importer=to or source=3,target=5.")
    return {role.strip(): name.strip() for role, _, name in items} or None


def _merges(_context: object, _option: object, given: tuple[str, ...]) -> dict[str, str] | None:
    merge: dict[str, str] = {}
    for new, _, parts in (each.partition("=") for each in given):
        if not all(names := [name.strip() for name in (new, *parts.split("+"))]):
            raise click.BadParameter("write it like BLX=BEL+LUX.")
        merge |= dict.fromkeys(names[1:], names[0])
    return merge or None


def _weight(_context: object, _option: object, unweighted: bool) -> str | None:
    return None if unweighted else "weight"


class ReadingOption(click.Option):
    """--help lists these apart, below the command's own options."""


# Each is None unless it is given, also a flag.
_option = partial(click.option, cls=ReadingOption, default=None)
_listing = partial(listing, cls=ReadingOption)

_TEXT = together(
    _option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    _option("--encoding", metavar="NAME", help="The files' encoding, such as cp1251."),
)
keywords = together(
    _listing("--year", callback=years, metavar="YEARS", help="2002, 1992-2002 or 1995,2005."),
    _listing("--product", metavar="CODES", help="Products to add up, such as 27 or 84,85."),
    _option(
        "--digits",
        type=click.IntRange(0),
        metavar="N",
        help="Roll product codes up to N digits: 2 for HS chapters, 0 for totals.",
    ),
    _option(
        "--share",
        type=float,
        metavar="SHARE",
        help="Keep the largest flows that make up this share of the value, such as 0.9.",
    ),
    _option(
        "--mirror",
        type=click.Choice(["importer", "exporter", "mean", "max"]),
        help="Which report of a flow to use.  [default: the importer's, else the exporter's]",
    ),
    _option("--min-value", type=float, metavar="VALUE", help="Leave out smaller flows."),
    _listing("--countries", metavar="CODES", help="Keep only these, such as USA,CHN,DEU."),
    _option(
        "--reporters-only/--all-countries",
        help="Keep only countries that report.  [default: if over a tenth of pairs are unknown]",
    ),
    _option(
        "--as-reported",
        is_flag=True,
        help="Fold no state into its heir, and take unknown pairs for absent links.",
    ),
    _listing(
        "--merge",
        callback=_merges,
        metavar="NEW=A+B",
        help="Count countries as one, such as BLX=BEL+LUX. May be repeated.",
    ),
    _option(
        "--directed/--undirected",
        help="Keep or drop direction.  [default: directed, unless a graph file says otherwise]",
    ),
    _option("--unweighted", "weight", is_flag=True, callback=_weight, help="Ignore weights."),
    _option(
        "--two-mode/--no-two-mode",
        help="Whether links join two kinds of node. Flows then give countries and their products.",
    ),
    _option(
        "--threshold",
        type=float,
        metavar="RCA",
        help="The comparative advantage that links a country to a product.  [default: 1]",
    ),
    _listing(
        "--columns",
        callback=_columns,
        metavar="ROLE=NAME,...",
        help="Columns by name or number: exporter=from,importer=to,value=usd or source=3,target=5.",
    ),
    _TEXT,
    _option(
        "--duplicates",
        type=click.Choice(["add", "drop"]),
        help="What to do with a row of flows that stands twice.",
    ),
    _option(
        "--classification",
        metavar="HS|SITC|none",
        help="Which product codes cover which, where the table leaves it open.",
    ),
    _listing(
        "--drop",
        callback=lambda _context, _option, labels: list(labels) or None,
        metavar="LABEL",
        help="Leave out the rows with this place, or with COLUMN=LABEL, such as unit=tonnes.",
    ),
    _option("--partial", is_flag=True, help="Read a download that stops at its provider's cap."),
    _option(
        "--scale",
        metavar="units|thousands|millions",
        help="What the figures of flows count, where a download leaves it open.",
    ),
    _option("--format", metavar="NAME", help="A graph file's format, such as edges or matrix."),
    _option("--part", metavar="NAME", help="Which graph, relation or sheet of a graph file."),
    _option("--header/--no-header", help="Whether an edge list's first line names its columns."),
    _option("--comments/--no-comments", help="Whether its lines that start with # are comments."),
)

types = together(
    click.option(
        "--edge-attr",
        metavar="COLUMN",
        help='The types of the links. "sign" also takes the signs of the weights.',
    ),
    click.option(
        "--node-attr",
        metavar="NAME",
        help="The types of the nodes: a node attribute, or a column of --node-table.",
    ),
    click.option("--node-table", type=INPUT, metavar="FILE", help="The nodes and their types."),
)


def _loader(**given: Any) -> Loader:
    from nxtrade.trade.loading import Loader

    return Loader.of(**given)


options = bundle(_loader, keywords, "loader")
text_options = bundle(dict, _TEXT, "text")  # for a command that reads a table and no network

by = _option(
    "--by",
    type=click.Choice(["year", "product", "file"]),
    help="Flow tables give a network for each year, or for each product or file in each year.  "
    "[default: year]",
)
