"""Do related organisms have like networks?"""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from nxtrade import registry
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.distances.collection import as_networks
from nxtrade.distances.found import FoundDistances, refuse_complete
from nxtrade.errors import InputError, with_cautions
from nxtrade.network import GraphLike, label_index
from nxtrade.studies.evaluation.scoring import score_beside_chance

BASELINE = "size alone"


@with_cautions
def score_taxonomy(
    networks: Mapping[Hashable, GraphLike],
    taxonomy: pd.DataFrame | pd.Series,
    distances: str | Iterable[str] | None = None,
    *,
    weight: str | None = "weight",
    seed: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score distances by how well they put organisms of one taxon close together.

    The row "size alone" is the baseline to beat: the distance between the logarithms of the
    numbers of nodes and of links. Relatives have genomes of like size, so it is far from chance.

    Args:
        networks: A graph for each organism.
        taxonomy: Organisms by ranks. An organism with a blank is left out at that rank.
        distances: Names in `registry.distances`; by default blend and the paper's five.
        weight: The edge attribute that holds weights, or None to ignore them.
        seed: For the shuffles of the taxa.
        n_jobs: The number of cores; by default all.

    Returns:
        By rank and distance: the columns of `evaluate`, and the number of organisms scored.

    Examples:
        >>> import networkx as nx
        >>> graphs = dict(a=nx.path_graph(5), b=nx.path_graph(9), c=nx.star_graph(5))
        >>> genus = pd.Series({"a": "path", "b": "path", "c": "star"}, name="genus")
        >>> score_taxonomy(graphs, genus, "degree")["auc"]["genus"].to_dict()
        {'degree': 1.0, 'size alone': 0.0}
    """
    collection = as_networks(networks, weight)
    table = pd.DataFrame(taxonomy)
    if strangers := [name for name in collection if name not in table.index]:
        raise InputError(f"The taxonomy has no row {strangers[0]!r}. Index it by organism.")
    if table.index.has_duplicates or table.columns.empty:
        raise InputError("The taxonomy needs one row an organism, and one column a rank.")
    table = table.reindex(label_index(collection))
    taxa = {rank: _codes(rank, labels) for rank, labels in table.items()}

    if distances is None:
        refuse_complete(collection)
        distances = map(registry.distances.built_in, registry.defaults.SPECIES_DISTANCES)
    found = FoundDistances.find(distances, collection)
    pairs = found.between(found.signatures(collection, n_jobs))
    pairs[BASELINE] = pdist(np.log1p([(one.n_nodes, one.n_links) for one in collection.values()]))
    scores, rng = {}, as_rng(seed)
    for rank, codes in taxa.items():
        known = squareform(np.outer(codes >= 0, codes >= 0), checks=False)
        among_known = {name: values[known] for name, values in pairs.items()}
        at_rank = score_beside_chance(codes[codes >= 0], among_known, rng)
        scores[rank] = at_rank.assign(organisms=np.sum(codes >= 0))
    return pd.concat(scores, names=["rank"])


def _codes(rank: Hashable, labels: pd.Series) -> np.ndarray:
    """A number for each taxon, and −1 for a blank."""
    codes, taxa = pd.factorize(labels.mask(labels == ""))
    if not 1 < len(taxa) < np.sum(codes >= 0):
        raise InputError(
            f"The rank {rank!r} needs two taxa, and two organisms in one. Leave its column out."
        )
    return codes
