"""Enzyme networks: building them from reactions, and comparing them with a taxonomy."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from nxtrade import registry
from nxtrade._utils.phrases import some
from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.distances.matrices import ResolvedDistances, as_networks, refuse_complete
from nxtrade.errors import InputError, UnknownNameError, caution, with_cautions
from nxtrade.network import GraphLike, label_index
from nxtrade.studies.evaluation import score_beside_chance
from nxtrade.studies.metabolism.terms import require, require_overlap

# Small molecules and carriers that take part in reactions of every pathway: BiGG and KEGG names.
CURRENCY = {
    "h2o": "C00001", "h": "C00080", "o2": "C00007", "co2": "C00011", "nh4": "C00014",
    "pi": "C00009", "ppi": "C00013", "atp": "C00002", "adp": "C00008", "amp": "C00020",
    "nad": "C00003", "nadh": "C00004", "nadp": "C00006", "nadph": "C00005",
    "fad": "C00016", "fadh2": "C01352", "coa": "C00010",
}  # fmt: skip
_CURRENCY_IN_WORDS = (
    "water",
    "oxygen",
    "nh3",
    "ammonia",
    "phosphate",
    "orthophosphate",
    "diphosphate",
)

# KEGG's prefix, SBML's prefix, a compartment or a charge: cpd:C00002, M_atp_c, atp[c], NAD+.
# Not every suffix is a compartment: ADP_glucose is no ADP.
_COMPARTMENT = r"[a-z]{1,2}\d?|(?:cyt|mit|nuc|ext|per|chl|gol|vac|lys)[a-z]*"
_DECORATION = re.compile(
    rf"^(?:cpd:|m_)|(?:_(?:{_COMPARTMENT})|(?<=c\d{{5}})_\w+|\[\w+\]|\+|\(\+\))$"
)

BASELINE = "size alone"


@with_cautions
def enzyme_network(
    reactions: pd.DataFrame,
    nodes: str = "enzyme",
    *,
    currency: bool | Iterable[str] = False,
    keep_isolated: bool = False,
) -> nx.DiGraph:
    """The graph with an arc u → v where a product of u is a substrate of v.

    A reversible reaction counts both ways.

    Args:
        reactions: A table from `read_reactions`.
        nodes: The column that names the nodes: "enzyme" or "reaction".
        currency: Compounds that link nothing, or True for those in `CURRENCY`. A bare name such
            as "atp" stands for the compound in every compartment.
        keep_isolated: Whether nodes without a link stay.

    Returns:
        A `DiGraph` of enzymes or reactions, without loops.

    See Also:
        `read_reactions`, and `enzyme_networks` for several organisms.

    Examples:
        >>> reactions = pd.DataFrame(
        ...     [("hexokinase", ["glc"], ["g6p"], False), ("isomerase", ["g6p"], ["f6p"], True)],
        ...     columns=["enzyme", "substrates", "products", "reversible"],
        ... )
        >>> list(enzyme_network(reactions).edges)
        [('hexokinase', 'isomerase')]

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
    """
    rows = require(reactions, [nodes, "substrates", "products", "reversible"], "reactions")
    return _link(rows, _currency_in(rows, currency), keep_isolated)


def enzyme_networks(
    reactions: pd.DataFrame,
    organisms: pd.DataFrame,
    *,
    currency: bool | Iterable[str] = False,
    keep_isolated: bool = False,
) -> dict[Hashable, nx.DiGraph]:
    """An `enzyme_network` for each organism, from the reactions of the enzymes that it has.

    `organisms` has two columns: an organism, and one of its enzymes.

    Returns:
        Each organism's `DiGraph`, under its name.

    See Also:
        `enzyme_network` for the other arguments, and `score_taxonomy`.

    Examples:
        >>> reactions = pd.DataFrame(
        ...     [("K1", ["a"], ["b"], False), ("K2", ["b"], [], False), ("K3", ["b"], [], False)],
        ...     columns=["enzyme", "substrates", "products", "reversible"],
        ... )
        >>> organisms = pd.DataFrame([("x", "K1"), ("x", "K2"), ("y", "K1"), ("y", "K3")])
        >>> {name: list(G.edges) for name, G in enzyme_networks(reactions, organisms).items()}
        {'x': [('K1', 'K2')], 'y': [('K1', 'K3')]}
    """
    rows = require(reactions, ["enzyme", "substrates", "products", "reversible"], "reactions")
    if not isinstance(organisms, pd.DataFrame) or organisms.shape[1] != 2:
        raise InputError("Give the organisms as a table of two columns: organism and enzyme.")
    names, enzymes = organisms.iloc[:, 0], organisms.iloc[:, 1]
    require_overlap(enzymes, rows["enzyme"], "the organisms' enzymes", "the reactions' enzymes")
    left_out = _currency_in(rows, currency)
    return {
        name: _link(rows[rows["enzyme"].isin(own)], left_out, keep_isolated)
        for name, own in enzymes.groupby(names, sort=False)
    }


def _link(rows: pd.DataFrame, left_out: set[str], keep_isolated: bool) -> nx.DiGraph:
    # Dictionaries serve as ordered sets, so that arcs come in the same order in every run.
    makers: dict[str, dict[Hashable, None]] = defaultdict(dict)
    users: dict[str, dict[Hashable, None]] = defaultdict(dict)
    G = nx.DiGraph()
    for node, substrates, products, reversible in rows.to_numpy(object):
        G.add_node(node)
        both = [*substrates, *products]
        for compound in both if reversible else substrates:
            users[compound][node] = None
        for compound in both if reversible else products:
            makers[compound][node] = None
    for compound, sources in makers.items():
        if compound not in left_out:
            G.add_edges_from((u, v) for u in sources for v in users[compound] if u != v)
    if not keep_isolated:
        G.remove_nodes_from(list(nx.isolates(G)))
    return G


def _currency_in(rows: pd.DataFrame, currency: bool | Iterable[str]) -> set[str]:
    """The compounds of these reactions that `currency` names."""
    spellings = defaultdict(set)
    for side in "substrates", "products":
        for compounds in rows[side]:
            if not isinstance(compounds, list | tuple | set | frozenset):
                raise InputError(f"The {side} of a reaction are a list, not {compounds!r}.")
            for compound in compounds if currency is not False else ():
                name = str(compound).lower()
                spellings[name].add(compound)
                spellings[_DECORATION.sub("", name)].add(compound)
    if isinstance(currency, bool):
        names = [*CURRENCY, *CURRENCY.values(), *_CURRENCY_IN_WORDS]
        if currency and spellings.keys().isdisjoint(map(str.lower, names)):
            caution(
                f"None of the compounds, such as {some(spellings, 3)}, is a known currency "
                "metabolite, so all stay. List those to leave out with currency=."
            )
    else:
        names = [currency] if isinstance(currency, str) else list(currency)
        if unknown := [name for name in names if str(name).lower() not in spellings]:
            raise UnknownNameError.among(spellings, unknown[0], "compound")
    return {compound for name in names for compound in spellings[str(name).lower()]}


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

    See Also:
        `evaluate`, `enzyme_networks` and `plot.taxonomy_scores`.

    Examples:
        >>> import networkx as nx
        >>> graphs = dict(a=nx.path_graph(5), b=nx.path_graph(9), c=nx.star_graph(5))
        >>> genus = pd.Series({"a": "path", "b": "path", "c": "star"}, name="genus")
        >>> score_taxonomy(graphs, genus, "degree")["auc"]["genus"].to_dict()
        {'degree': 1.0, 'size alone': 0.0}

    References:
        Sarajlić, Malod-Dognin, Yaveroğlu and Pržulj, Sci. Rep. 6, 35098 (2016).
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
    found = ResolvedDistances.find(distances, collection)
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
