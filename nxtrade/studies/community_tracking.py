"""Communities over the years: which stay the same, and who moves between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from nxtrade._utils.checks import check_labelled
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import InputError, with_cautions
from nxtrade.network import Array, GraphLike, Network, label_index
from nxtrade.nulls.community_detection import Communities, communities
from nxtrade.nulls.fitting import ModelLike
from nxtrade.nulls.modularity import contingency_table
from nxtrade.trade.choices import NAMES, TradeChoices
from nxtrade.trade.yearly import trade_years

LEAST_STABILITY = 0.9
LEAST_Z = 2


@dataclass(frozen=True, repr=False)
class CommunityChanges:
    """What `community_changes` found.

    Attributes:
        by_year: Each year's `Communities`.
        summary: By year: the number of `communities` of two or more nodes, `modularity`,
            `chance`, `excess` and `p`.
        members: By year and node: `community`, `name` and `stability`. A community keeps its
            number from year to year, while its name follows its main members.
        movers: By the later year and the node: the names of its communities `before` and `after`,
            the `kind` of change, `z`, and whether it is a `clear` move.
        cautions: What needs care in these results, as sentences.
    """

    by_year: Mapping[Any, Communities]
    summary: pd.DataFrame
    members: pd.DataFrame
    movers: pd.DataFrame
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<CommunityChanges: summary, members and movers of {len(self.by_year)} networks>"


@with_cautions
def community_changes(
    graphs: pd.DataFrame | Mapping[Any, GraphLike | Communities],
    model: ModelLike | None = None,
    resolution: float = 1,
    samples: int | None = 0,
    seed: Seed = None,
    *,
    weight: str | None = "weight",
    **options: Any,
) -> CommunityChanges:
    """Find each year's communities, match them with those of the year before, and list who moved.

    Two communities of consecutive years are the same if each shares more nodes with the other than
    with any third. A node is listed if its community changes, and its stability is at least 0.9 in
    both years. It has "split" off if most of its new community comes from its old one, and "merged"
    if most of its old community went with it. Otherwise it has "moved".

    Noise alone moves nodes that lie between two communities. So each year, the node's modularity
    with its own community is set against that with the other, in standard errors. `z` is the
    smaller of the two differences, and a move is `clear` if z is at least 2.

    Args:
        graphs: The result of `read_flows`, or a dict by year of graphs or of `Communities`.
            Keys that are not numbers, such as the names of seasons, keep their order.
        model, resolution, seed, weight: As in `communities`.
        samples: The number of samples for each year's test. By default there is no test.
        **options: Other keywords of `communities` and, for flows, those of `trade_network`.

    Returns:
        A `CommunityChanges`, with the tables `summary`, `members` and `movers`.

    See Also:
        `communities` for one network, and `changes` for the years in which most changed.

    Examples:
        >>> import networkx as nx
        >>> before, after = nx.barbell_graph(9, 0), nx.barbell_graph(9, 0)
        >>> after.remove_edges_from(list(after.edges(0)))
        >>> after.add_edges_from((0, other) for other in range(9, 18))
        >>> community_changes({2000: before, 2010: after}, seed=1).movers[["kind", "clear"]]
                    kind  clear
        year node
        2010 0     moved   True
    """
    if isinstance(graphs, pd.DataFrame):
        choices = {name: options.pop(name) for name in list(options) if name in NAMES}
        years = trade_years(graphs, TradeChoices.of(**choices))
        graphs = {year: each.network for year, each in years.items()}
    if not isinstance(graphs, Mapping) or len(graphs) < 2:
        raise InputError("Give the flows of two years or more, or a dict of such graphs by year.")
    if all(isinstance(year, Real) for year in graphs):
        graphs = dict(sorted(graphs.items()))
    networks = {
        year: Network.from_graph(G, weight)
        for year, G in graphs.items()
        if not isinstance(G, Communities)
    }
    check_labelled(options, [each.nodes for each in networks.values()])
    rng, found = as_rng(seed), {}
    for year, G in graphs.items():
        if not isinstance(G, Communities):
            G = communities(networks[year], model, resolution, samples, rng, **options)
        elif model or samples or options or (resolution, weight) != (1, "weight"):
            raise InputError("These communities are already found, so other arguments have no use.")
        found[year] = G

    members, movers, before, unused = {}, {}, None, count()
    numbers: list[int] = []
    for year, after in found.items():
        inherited = np.full(len(after.partition), -1)
        if before is not None:
            inherited, movers[year] = _match(before, after)
        numbers = [numbers[old] if old >= 0 else next(unused) for old in inherited]
        table, before = after.table, after
        members[year] = table.assign(community=np.take(numbers, table["community"]))
    return CommunityChanges(found, summary_of(found), _by_year(members), _by_year(movers))


def summary_of(found: Mapping[Any, Communities]) -> pd.DataFrame:
    """The table `CommunityChanges.summary`."""
    rows = [(e.n_communities, e.modularity, e.chance, e.excess, e.p) for e in found.values()]
    columns = ["communities", "modularity", "chance", "excess", "p"]
    return pd.DataFrame(rows, label_index(found).rename("year"), columns)


def _by_year(tables: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    """The tables as one. `pd.concat` would take a tuple, as a key, for several levels."""
    table = pd.concat(tables.values())
    years = label_index(tables).repeat([len(each) for each in tables.values()])
    return table.set_axis(pd.MultiIndex.from_arrays([years, table.index], names=["year", "node"]))


def _match(before: Communities, after: Communities) -> tuple[Array, pd.DataFrame]:
    """For each later community, the earlier one that it continues, or −1; and the movers."""
    earlier, later = _common(before.network, after.network)
    old, new = before.labels[earlier], after.labels[later]
    shared = contingency_table(old, new)
    went_to, came_from = shared.argmax(axis=1)[old], shared.argmax(axis=0)[new]
    with_old, with_new = went_to == new, came_from == old
    stayed = with_old & with_new
    inherited = np.full(len(after.partition), -1)
    inherited[new[stayed]] = old[stayed]

    z = np.minimum(before.preference(earlier, came_from), after.preference(later, went_to))
    columns = {
        "before": np.array(before.names, object)[old],
        "after": np.array(after.names, object)[new],
        "kind": np.select([with_old, with_new], ["merged", "split"], "moved"),
        "z": np.where(with_old | with_new, np.nan, z),
    }
    table = pd.DataFrame(columns, after.network.index[later])
    stability = np.minimum(before.stability.to_numpy()[earlier], after.stability.to_numpy()[later])
    table = table.assign(clear=table["z"] >= LEAST_Z)[~stayed & (stability >= LEAST_STABILITY)]
    return inherited, table.sort_values("z", ascending=False, kind="stable")


def _common(first: Network, second: Network) -> tuple[Array, Array]:
    """The positions in each network of the nodes that have links in both."""
    linked = [each.out_degrees + each.in_degrees > 0 for each in (first, second)]
    positions = first.index.get_indexer(second.index)
    later = np.flatnonzero((positions >= 0) & linked[0][positions] & linked[1])
    if not len(later):
        raise InputError("Two consecutive networks have no node in common. Name the nodes alike.")
    return positions[later], later
