"""Isozymes and the subunits of a complex are no independent samples, so they count once."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np
import pandas as pd

from nxtrade.canonical_correlation.moran_surrogates import MOST_LINKS, MOST_NODES, too_large
from nxtrade.errors import LimitError
from nxtrade.network import Network, label_index
from nxtrade.studies.metabolism.terms import annotations_of, require, standard_annotations


def pool_isozymes(annotations: pd.DataFrame, reactions: pd.DataFrame) -> pd.DataFrame:
    """Count enzymes that catalyse the same reactions once: the first by name takes all their terms.

    Isozymes, and the subunits of a complex, have the same wiring and much the same terms by
    construction. The tests count them once anyway, by the first one's terms. Pool them where
    annotations are patchy. The others stay in the network, without annotations.

    Returns:
        A table of annotations, with the columns node, term, name and branch.

    See Also:
        `enrichment` and `orthologous_functions`.

    Examples:
        >>> reactions = pd.DataFrame(
        ...     [("ENO2", ["2pg"], ["pep"]), ("ENO1", ["2pg"], ["pep"]), ("CDC19", ["pep"], [])],
        ...     columns=["enzyme", "substrates", "products"],
        ... )
        >>> annotations = pd.DataFrame({"node": ["ENO1", "ENO2", "CDC19"], "term": "glycolysis"})
        >>> pool_isozymes(annotations, reactions)["node"].tolist()
        ['ENO1', 'CDC19']
    """
    rows = require(reactions, ["enzyme", "substrates", "products"], "reactions")
    table = annotations_of(annotations, label_index(rows["enzyme"]))
    # By compounds, because a table need not name its reactions.
    catalysed: dict[Hashable, frozenset] = defaultdict(frozenset)
    for enzyme, *sides in rows.to_numpy(object):
        catalysed[enzyme] |= {tuple(map(frozenset, sides))}
    first = {catalysed[enzyme]: enzyme for enzyme in sorted(catalysed, key=str, reverse=True)}
    return standard_annotations(
        table.assign(node=[first[catalysed[node]] for node in table["node"]])
    )


def without_isozymes(network: Network, members: pd.DataFrame) -> pd.DataFrame:
    """The rows of `members`, with one row for each set of structurally equivalent nodes.

    Such nodes have the same links to all others, as isozymes and the subunits of a complex do. The
    first by name stays, with its own terms only: the union would grow with the size of the set.
    `members` is indexed by position in the network.
    """
    if too_large(network):
        raise LimitError(
            f"Terms are tested on up to {MOST_NODES:,} nodes and {MOST_LINKS:,} links. Leave out "
            "currency metabolites, or take a subgraph."
        )
    arcs = network.to_matrix()
    targets, sources = arcs.tolil().rows, arcs.T.tolil().rows
    seen, kept = set(), []
    for node in sorted(members.index, key=lambda node: str(network.nodes[node])):
        after, before = frozenset(targets[node]), frozenset(sources[node])
        apart, linked = (after, before), (after | {node}, before | {node})
        if apart not in seen and linked not in seen:
            kept.append(node)
        seen |= {apart, linked}
    return members.loc[np.sort(kept)]
